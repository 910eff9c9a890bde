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

add_subdirectory(sandbox)

add_library(warpchalk_compile STATIC)
warpchalk_sources(warpchalk_compile FOLDERS compile)
target_include_directories(warpchalk_compile SYSTEM PRIVATE ${WARPCHALK_CUDA_INCLUDE})
target_link_libraries(warpchalk_compile PUBLIC warpchalk_sim warpchalk_sandbox PRIVATE ${WARPCHALK_NVRTC})
cmake_path(RELATIVE_PATH WARPCHALK_CUDA_INCLUDE BASE_DIRECTORY ${toolkit_root} OUTPUT_VARIABLE include_in_toolkit)
set_property(SOURCE compile/toolkit.cpp APPEND PROPERTY COMPILE_DEFINITIONS
    WARPCHALK_NVCC="${WARPCHALK_NVCC}"
    WARPCHALK_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
    WARPCHALK_CUDA_INCLUDE="${WARPCHALK_CUDA_INCLUDE}"
    WARPCHALK_CUDA_INCLUDE_IN_TOOLKIT="${include_in_toolkit}")

find_path(WARPCHALK_XXHASH_INCLUDE xxhash.h REQUIRED)
find_library(WARPCHALK_XXHASH xxhash REQUIRED)
target_include_directories(warpchalk_compile SYSTEM PRIVATE ${WARPCHALK_XXHASH_INCLUDE})
target_link_libraries(warpchalk_compile PRIVATE ${WARPCHALK_XXHASH})

find_path(WARPCHALK_ELF_INCLUDE gelf.h REQUIRED)
find_library(WARPCHALK_LIBELF elf REQUIRED)
add_library(warpchalk_elf STATIC)
warpchalk_sources(warpchalk_elf FOLDERS elf)
target_include_directories(warpchalk_elf SYSTEM PUBLIC ${WARPCHALK_ELF_INCLUDE})
target_link_libraries(warpchalk_elf PUBLIC ${WARPCHALK_LIBELF})

add_library(warpchalk_cuda STATIC)
warpchalk_sources(warpchalk_cuda FOLDERS runner)
target_link_libraries(warpchalk_cuda PUBLIC warpchalk_compile PRIVATE warpchalk_elf ${CMAKE_DL_LIBS})

add_subdirectory(runtime)
add_dependencies(warpchalk_cuda warpchalk_cudart warpchalk_launcher)

# The driver is loaded at run time: only its header is needed here.
add_library(warpchalk_device STATIC)
warpchalk_sources(warpchalk_device FOLDERS device)
target_include_directories(warpchalk_device SYSTEM PRIVATE ${WARPCHALK_CUDA_INCLUDE})
target_link_libraries(warpchalk_device PUBLIC warpchalk_compile PRIVATE ${CMAKE_DL_LIBS})
