# warpchalk itself lists its commands, options and lessons. It exits with 0 where a file's name may come too.
_warpchalk() {
    local current=${COMP_WORDS[COMP_CWORD]} offers files=
    offers=$("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null) && files=yes
    COMPREPLY=()
    [[ -z $offers ]] || mapfile -t COMPREPLY <<<"$offers"
    if [[ $files ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
    elif [[ $offers == *= ]]; then
        compopt -o nospace 2>/dev/null
    fi
    return 0
}
complete -o default -F _warpchalk warpchalk
