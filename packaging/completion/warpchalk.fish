# warpchalk itself lists its commands, options and lessons. It exits with 0 where a file's name may come too.
function __warpchalk_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -e words[1]
    warpchalk --complete $words "$current" 2>/dev/null
    and __fish_complete_path "$current"
end
complete --command warpchalk --no-files --arguments '(__warpchalk_complete)'
