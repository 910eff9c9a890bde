# The toolkit that was installed with the compiler comes before any on the PATH, such as /usr/local/cuda.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
find_program(WARPCHALK_NVCC nvcc REQUIRED
    HINTS ${CUDAToolkit_ROOT} ${compiler_folder} $ENV{CONDA_PREFIX}
    PATHS /usr/local/cuda
    PATH_SUFFIXES bin
    DOC "nvcc of the CUDA Toolkit to use")
cmake_path(GET WARPCHALK_NVCC PARENT_PATH nvcc_folder)
cmake_path(GET nvcc_folder PARENT_PATH toolkit_root)
file(GLOB toolkit_targets ${toolkit_root}/targets/*)
find_path(WARPCHALK_CUDA_INCLUDE nvrtc.h REQUIRED NO_DEFAULT_PATH
    PATHS ${toolkit_targets} ${toolkit_root} PATH_SUFFIXES include)
find_library(WARPCHALK_NVRTC nvrtc REQUIRED NO_DEFAULT_PATH
    PATHS ${toolkit_root} ${toolkit_targets} PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE})
add_library(toolkit_headers INTERFACE)
target_include_directories(toolkit_headers SYSTEM INTERFACE ${WARPCHALK_CUDA_INCLUDE})

find_library(WARPCHALK_LIBELF elf REQUIRED)
find_library(WARPCHALK_SECCOMP seccomp REQUIRED)
find_program(WARPCHALK_BUBBLEWRAP bwrap REQUIRED)
find_package(Threads REQUIRED)

warpchalk_folder(cuda/elf USES sim/model SHARES ${WARPCHALK_LIBELF})
warpchalk_folder(cuda/protocol USES sim/model)
warpchalk_folder(cuda/handover WARM USES sim/device)
warpchalk_folder(cuda/sandbox USES sim/base LIBRARIES ${WARPCHALK_SECCOMP} Threads::Threads)
warpchalk_folder(cuda/launcher PROGRAM warpchalk_launcher USES cuda/sandbox)
warpchalk_folder(cuda/process USES cuda/sandbox)
warpchalk_folder(cuda/toolchain USES cuda/elf cuda/process sim/compiled sim/machine)
warpchalk_folder(cuda/toolchain/nvrtc USES cuda/toolchain LIBRARIES toolkit_headers ${WARPCHALK_NVRTC})
warpchalk_folder(cuda/toolchain/nvcc USES cuda/protocol cuda/toolchain LIBRARIES ${WARPCHALK_XXHASH})
warpchalk_folder(cuda/runner USES cuda/elf cuda/toolchain/nvcc sim/format LIBRARIES ${CMAKE_DL_LIBS})
# The driver is loaded at run time: only its header is needed here.
warpchalk_folder(cuda/device USES cuda/toolchain sim/compare sim/format LIBRARIES toolkit_headers ${CMAKE_DL_LIBS})
add_subdirectory(runtime)
add_subdirectory(libraries)
include(toolkit.cmake)

target_compile_definitions(warpchalk_launcher PRIVATE WARPCHALK_BUBBLEWRAP="${WARPCHALK_BUBBLEWRAP}")
set_target_properties(warpchalk_launcher PROPERTIES
    OUTPUT_NAME sandbox RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpchalk)
add_dependencies(cuda_runner warpchalk_launcher)
cmake_path(RELATIVE_PATH WARPCHALK_CUDA_INCLUDE BASE_DIRECTORY ${toolkit_root} OUTPUT_VARIABLE include_in_toolkit)
set_property(SOURCE toolchain/toolkit.cpp APPEND PROPERTY COMPILE_DEFINITIONS
    WARPCHALK_NVCC="${WARPCHALK_NVCC}"
    WARPCHALK_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
    WARPCHALK_CUDA_INCLUDE="${WARPCHALK_CUDA_INCLUDE}"
    WARPCHALK_CUDA_INCLUDE_IN_TOOLKIT="${include_in_toolkit}")
