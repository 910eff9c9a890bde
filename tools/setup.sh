# shellcheck shell=bash
# Shared by ./run, ./test and tools/lint: makes the conda environments and the build that they need.
# The caller sets `root` to the checkout. Everything is printed to standard error.
#
#   WARPCHALK_ENV, WARPCHALK_LINT_ENV   ready environments, used as they are instead of .env and .env-lint
#   WARPCHALK_MICROMAMBA_URL            the folder from which micromamba and its checksum are downloaded

build=$root/build
built_stamp=$build/up-to-date
source_folders=(cli cuda gui scenarios sim)

say() {
    printf 'warpchalk: %s\n' "$*" >&2
}

# Status 2 is warpchalk's "could not start".
fail() {
    say "error: $*"
    exit 2
}

download() {
    if command -v curl >/dev/null; then
        curl --fail --location --silent --show-error --retry 2 --output "$2" "$1"
    elif command -v wget >/dev/null; then
        wget --quiet --tries 3 --output-document "$2" "$1"
    else
        fail "install micromamba, mamba or conda; or curl or wget, to download micromamba with"
    fi
}

download_micromamba() {
    local program=$1 published actual
    local url=${WARPCHALK_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/latest/download}
    url=${url%/}/micromamba-linux-64
    say "found no conda client, so downloading $url"
    mkdir -p "${program%/*}"
    if ! download "$url" "$program.part" || ! download "$url.sha256" "$program.sha256"; then
        rm -f "$program.part" "$program.sha256"
        fail "cannot download micromamba. Install micromamba, mamba or conda, or set WARPCHALK_MICROMAMBA_URL."
    fi
    published=$(head -c 64 "$program.sha256")
    actual=$(sha256sum <"$program.part")
    if [[ $published != "${actual%% *}" ]]; then
        rm -f "$program.part" "$program.sha256"
        fail "the downloaded micromamba does not match its published checksum, and was deleted"
    fi
    chmod +x "$program.part"
    mv "$program.part" "$program"
}

# Sets `client`. A client that is a shell function is known here only by its variable.
find_conda_client() {
    local name
    for name in micromamba mamba "${MAMBA_EXE:-}" conda "${CONDA_EXE:-}"; do
        if client=$(type -P "$name"); then return; fi
    done
    client=$root/.micromamba/bin/micromamba
    export MAMBA_ROOT_PREFIX=$root/.micromamba
    [[ -x $client ]] || download_micromamba "$client"
}

is_plain_path() {
    local LC_ALL=C
    [[ $1 != *[!A-Za-z0-9/._+@-]* ]]
}

# Conda's compilers and nvcc break in a folder whose path has a space or a quote. Such a checkout gets a link.
environment_folder() {
    local parent id
    if is_plain_path "$root"; then
        echo "$root/$1"
        return
    fi
    parent=${XDG_DATA_HOME:-$HOME/.local/share}/warpchalk
    is_plain_path "$parent" ||
        fail "the compilers cannot live in '$root' or '$parent'. Set XDG_DATA_HOME to a path without spaces."
    id=$(sha256sum <<<"$root")
    echo "$parent/${id:0:16}$1"
}

# Sets `prefix` to the environment NAME, and makes it afresh if FILE has changed or the checkout has moved.
ensure_environment() {
    local name=$1 file=$root/$2 wanted client
    prefix=$(environment_folder "$name") || exit
    wanted="$prefix $(sha256sum <"$file")"
    [[ -f $prefix/made-from && $(<"$prefix/made-from") == "$wanted" ]] && return

    [[ $(uname -sm) == "Linux x86_64" ]] || fail "this needs Linux on x86-64 (WSL2 on Windows), not $(uname -sm)"
    find_conda_client
    say "installing the packages of $2 in $prefix; this is done once"
    rm -rf "$prefix" "${root:?}/$name"
    mkdir -p "${prefix%/*}"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$client" env create --prefix "$prefix" --file "$file" ||
        fail "${client##*/} could not create the environment; its reason is above"
    [[ $prefix == "$root/$name" ]] || ln -s "$prefix" "$root/$name"
    echo "$wanted" >"$prefix/made-from"
}

# Instead of activating the environment: hides every other compiler, library and CUDA Toolkit from the build.
isolate_build() {
    unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH \
        LD_LIBRARY_PATH CMAKE_PREFIX_PATH CMAKE_TOOLCHAIN_FILE CUDA_HOME CUDA_PATH CUDAToolkit_ROOT \
        NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
    export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH
}

# Sets `prefix`, and configures build/ for it.
ensure_configured() {
    local wanted
    prefix=${WARPCHALK_ENV:-}
    [[ -n $prefix ]] || ensure_environment .env environment.yml
    isolate_build
    wanted="$root $prefix $(cat "$root/environment.yml" "$root/tools/setup.sh" | sha256sum)"
    [[ -f $build/configured-for && $(<"$build/configured-for") == "$wanted" ]] && return

    # Conda gives headers old dates, so Ninja would not see that they changed.
    rm -rf "$build/CMakeCache.txt" "$build/.ninja_log" "$built_stamp"
    mkdir -p "$build"
    # The old kind of run path comes before LD_LIBRARY_PATH, where another toolkit's NVRTC may be.
    local link_flags="-Wl,--disable-new-dtags,-rpath,$prefix/lib"
    if ! cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON \
        -DWARPCHALK_WARM_FLAGS=-O1 -DWARPCHALK_COLD_FLAGS=-Og \
        -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-c++" \
        -DCMAKE_EXE_LINKER_FLAGS="$link_flags" -DCMAKE_SHARED_LINKER_FLAGS="$link_flags" \
        -DWARPCHALK_NVCC="$prefix/bin/nvcc" >"$build/configure.log" 2>&1; then
        cat "$build/configure.log"
        fail "CMake could not configure the build"
    fi
    echo "$wanted" >"$build/configured-for"
}

# Builds the product, and any further targets named.
build_targets() {
    ensure_configured
    rm -f "$built_stamp"
    # Dated before the build, so that a file saved during it counts as newer.
    echo "$root ${WARPCHALK_ENV:-}" >"$built_stamp.part"
    [[ -x $build/bin/warpchalk ]] || say "building; the first time takes a few minutes"
    ninja -C "$build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" all "$@" || fail "the build failed"
    mv "$built_stamp.part" "$built_stamp"
}

# One `find`, where Ninja would start CMake to look for new files. A folder's date shows additions and removals.
is_up_to_date() {
    [[ -x $build/bin/warpchalk && -d ${WARPCHALK_ENV:-$root/.env} && -f $built_stamp ]] &&
        [[ $(<"$built_stamp") == "$root ${WARPCHALK_ENV:-}" ]] &&
        [[ -z $(cd "$root" && find "${source_folders[@]}" cmake tools CMakeLists.txt environment.yml \
            -newer "$built_stamp" -print -quit 2>&1) ]]
}

# Runs a command in a subshell, one at a time across the checkout, leaving standard input and output alone.
exclusively() {
    (
        if ! flock --nonblock 9; then
            say "waiting for another build in this checkout"
            flock 9
        fi
        "$@"
    ) 9>"$root/.setup-lock" </dev/null >&2
}
