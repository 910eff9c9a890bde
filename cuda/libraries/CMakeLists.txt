# Programs find these beside the runtime. The header of a library that we lack is empty, so including it does no harm.
set(library_headers ${PROJECT_BINARY_DIR}/lib/warpchalk/include)
file(GLOB own_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*.h)
foreach(header IN LISTS own_headers)
    configure_file(include/${header} ${library_headers}/${header} COPYONLY)
endforeach()
foreach(header cublasLt cudnn cufft cufftXt cufftw cusolverDn cusolverSp cusolver_common cusparse cusparse_v2
        nccl npp nppi npps nvjpeg nvml)
    file(CONFIGURE OUTPUT ${library_headers}/${header}.h CONTENT "/* warpchalk lacks this library. */\n")
endforeach()

set(CMAKE_UNITY_BUILD ON) # Every file includes the same large headers.
warpchalk_folder(cuda/libraries USES cuda/runtime/work)

# A library's entry points are part of our libcudart. Other arguments are those of warpchalk_folder.
function(warpchalk_library name)
    warpchalk_folder(cuda/libraries/${name} ${ARGN} USES cuda/libraries)
    set_target_properties(cuda_libraries_${name} PROPERTIES CXX_VISIBILITY_PRESET default DISABLE_PRECOMPILE_HEADERS ON)
    target_link_libraries(warpchalk_cudart PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,cuda_libraries_${name}>")
endfunction()

warpchalk_library(cublas HOT)
target_include_directories(cuda_libraries_cublas PRIVATE include)

warpchalk_library(nvtx)
warpchalk_library(launcher WARM USES sim/guess/launcher)

cmake_path(GET WARPCHALK_REAL_CUDART PARENT_PATH toolkit_libraries)
find_library(WARPCHALK_CURAND curand REQUIRED NO_DEFAULT_PATH PATHS ${toolkit_libraries})
warpchalk_library(curand WARM LIBRARIES ${CMAKE_DL_LIBS})
add_custom_command(OUTPUT shaping_ptx.cpp VERBATIM
    COMMAND ${WARPCHALK_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -ptx -arch=compute_90 -I${PROJECT_SOURCE_DIR}
        ${CMAKE_CURRENT_SOURCE_DIR}/curand/shaping.cu -o shaping.ptx
    COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/curand/embed_shaping.cmake
    DEPENDS curand/shaping.cu curand/shaping.hpp curand/embed_shaping.cmake
    COMMENT "Compiling the kernels that make cuRAND's normals")
target_sources(cuda_libraries_curand PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/shaping_ptx.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/shaping_ptx.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_LINTING ON)
target_compile_definitions(cuda_libraries_curand PRIVATE WARPCHALK_CURAND="${WARPCHALK_CURAND}")
