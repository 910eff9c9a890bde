#!/usr/bin/env bash
# Tries `site` and `serve` of the warpchalk on the PATH, as the package's own test.
set -euxo pipefail
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || :; rm -rf "$work"' EXIT
cd "$work"

warpchalk site public threads add-ten
for file in index.html main.js warpchalk.wasm course.json; do test -s "public/$file"; done

mkfifo printed
warpchalk serve threads add-ten --port 0 >printed &
read -r link <printed

fetch() {
    curl --noproxy '*' --fail-with-body --silent --show-error --compressed --max-time 300 "$@"
}

order() {
    fetch --header 'Content-Type: application/json' --data "{\"format\": 1, $2}" --output answer "${link}api/$1"
}

fetch "${link}warpchalk.wasm" | cmp - public/warpchalk.wasm
# A container may allow no sandbox, and the server then takes no code.
if [[ $(warpchalk doctor) != *"ok      Sandbox"* ]]; then
    [[ $(fetch "${link}server.json") == *'"compiles":false'* ]]
    exit
fi
order kernel '"scenario": "add-ten", "source": "__global__ void edited() {}"'
grep -F '.entry _Z6editedv' answer >/dev/null
order program '"files": [{"name": "main.cu", "text": "__global__ void k(int* x) { *x = 1; } int main() { k<<<1, 1>>>(0); }"}]'
mv answer main.chalk
[[ $(warpchalk check main.chalk 2>&1) == *"null pointer"* ]]
