#compdef warpchalk
# warpchalk itself lists its commands, options and lessons. It exits with 0 where a file's name may come too.
local listed files=
listed=$("${words[1]}" --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null) && files=yes
local -a offers=(${(f)listed})
compadd -- ${offers:#*=}
compadd -S '' -- ${(M)offers:#*=}
[[ -z $files ]] || _files
