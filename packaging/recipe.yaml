# A conda package that brings its own compilers. docs/install.md says how to build it.
context:
  version: "0.1.0"
  git_url: ${{ env.get("WARPCHALK_GIT_URL", default="") }}
  git_rev: ${{ env.get("WARPCHALK_GIT_REV", default="HEAD") }}

package:
  name: warpchalk
  version: ${{ version }}

source:
  - if: git_url == ""
    then:
      path: ..
    else:
      git: ${{ git_url }}
      rev: ${{ git_rev }}

build:
  skip: not linux64
  script:
    env:
      JOBS: ${{ env.get("WARPCHALK_JOBS", default="") }}
      # The build has a home and an environment of its own, where npm would not find a mirror or its certificate.
      NPM_CONFIG_USERCONFIG: ${{ env.get("NPM_CONFIG_USERCONFIG", default=env.get("HOME") ~ "/.npmrc") }}
      NODE_EXTRA_CA_CERTS: ${{ env.get("NODE_EXTRA_CA_CERTS", default="") }}
    content:
      - >
        WARPCHALK_ENV="$PREFIX" WARPCHALK_WEB_ENV="$BUILD_PREFIX" WARPCHALK_BINARYEN_ENV="$PREFIX"
        CMAKE_BUILD_PARALLEL_LEVEL="${JOBS:-$CPU_COUNT}" tools/build-page
      # A warning, which stops a developer's build, should not stop this one.
      - export CXXFLAGS=-w CPPFLAGS=
      - >
        cmake -S . -B build-package -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON -DWARPCHALK_TESTS=OFF
        -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX" -DWARPCHALK_NVCC="$PREFIX/bin/nvcc"
        -DWARPCHALK_PAGE="$PWD/build/share/warpchalk/page"
      - cmake --build build-package --parallel "${JOBS:-$CPU_COUNT}"
      - cmake --install build-package --strip
  prefix_detection:
    ignore:
      - share/warpchalk/page/*

requirements:
  build:
    - gxx_linux-64 14.4.*
    - sysroot_linux-64 2.28.*
    - cmake >=3.25
    - ninja
    - emscripten 4.0.9.*
    - nodejs 26.*
    - util-linux  # For flock.
  host:
    # Emscripten's package pins a Binaryen that cannot read what its compiler writes, so this one lives apart.
    - binaryen 121.*
    - cuda-version 13.0.*
    - cuda-nvcc-tools
    - cuda-nvcc-dev_linux-64
    - cuda-crt-dev_linux-64
    - cuda-nvrtc-dev
    - cuda-cudart-dev
    - cuda-driver-dev
    - cuda-cccl
    - cuda-profiler-api
    - cuda-nvtx-dev
    - libcurand-dev
    - imgui 1.92.3.*
    - libvulkan-headers
    - glfw 3.5.*
    - glad 0.1.36.*
    - libgl-devel
    - libegl-devel
    - libhwy 1.4.*
    - cli11 2.7.*
    - cpp-httplib 0.43.*
    - tomlplusplus 3.3.*
    - nlohmann_json 3.12.*
    - fmt 12.2.*
    - zstd
    - elfutils 0.194.*
    - libcapstone 5.0.*
    - xxhash
    - lz4-c
    - libarchive
    - libiconv
    - libseccomp
    - bubblewrap
    - tbb-devel
    - xbyak 7.37.*
    - libpng
    - zlib
    - libharfbuzz-devel
    - giflib
    - cairo
    - freetype
    - cmark-gfm
    - font-ttf-dejavu-sans-mono
    - font-ttf-ibm-plex-sans
    - font-ttf-source-code-pro
  run:
    - bubblewrap
    # What builds the user's programs.
    - cuda-version 13.0.*
    - cuda-nvcc
    - cuda-cudart-dev
    - cuda-driver-dev
    - cuda-cccl
    - cuda-profiler-api
    - cuda-nvtx-dev
    - libcurand-dev
    - gxx_linux-64 14.4.*
    - sysroot_linux-64 2.28.*
    - make
  ignore_run_exports:
    from_package:
      - binaryen
      - cpp-httplib
      - nodejs
      - util-linux

tests:
  - script:
      - warpchalk --version | grep -F "warpchalk ${{ version }} "
      - warpchalk doctor
      - warpchalk export threads -o threads.png
      - warpchalk export threads -o threads.cu
      - warpchalk check threads.cu
      - warpchalk-nvcc threads.cu -o threads && ./threads
      - test -e "$CONDA_PREFIX/lib/warpchalk/toolkit/include/cuda_runtime.h"
  - script:
      - bash packaging/test-browser.sh
    files:
      source:
        - packaging/test-browser.sh
    requirements:
      run:
        - curl

about:
  summary: Runs real CUDA on a simulated GPU, and shows every thread at work
