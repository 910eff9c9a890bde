# lib/warpchalk/toolkit is laid out as a CUDA Toolkit is, for builds that look for one. It holds only links: to the real
# toolkit's headers and ours, and to warpchalk under the names of tools.
set(own_toolkit ${PROJECT_BINARY_DIR}/lib/warpchalk/toolkit)
file(MAKE_DIRECTORY ${own_toolkit}/bin ${own_toolkit}/include ${own_toolkit}/lib64 ${own_toolkit}/libexec
    ${PROJECT_BINARY_DIR}/bin)

file(CREATE_LINK warpchalk ${PROJECT_BINARY_DIR}/bin/warpchalk-nvcc SYMBOLIC)
foreach(tool bin/nvcc bin/warpchalk-link libexec/ld)
    file(CREATE_LINK ../../../../bin/warpchalk ${own_toolkit}/${tool} SYMBOLIC)
endforeach()

file(GLOB headers RELATIVE ${WARPCHALK_CUDA_INCLUDE} ${WARPCHALK_CUDA_INCLUDE}/*)
foreach(header IN LISTS headers)
    file(CREATE_LINK ${WARPCHALK_CUDA_INCLUDE}/${header} ${own_toolkit}/include/${header} SYMBOLIC)
endforeach()
file(GLOB headers RELATIVE ${PROJECT_BINARY_DIR}/lib/warpchalk/include ${PROJECT_BINARY_DIR}/lib/warpchalk/include/*)
foreach(header IN LISTS headers)
    file(CREATE_LINK ../../include/${header} ${own_toolkit}/include/${header} SYMBOLIC)
endforeach()

find_file(WARPCHALK_LIBSTDCXX libstdc++.so.6 REQUIRED NO_DEFAULT_PATH
    PATHS ${toolkit_root}/lib ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
file(CREATE_LINK ${WARPCHALK_LIBSTDCXX} ${own_toolkit}/lib64/libstdc++.so.6 SYMBOLIC)
file(CREATE_LINK ../../libcudart.so.13 ${own_toolkit}/lib64/libcudart.so.13 SYMBOLIC)
# Each library is a linker script for our runtime. The static ones are named .so too, so that CMake gives a run path.
foreach(library cublas cublasLt cuda cudadevrt cudart cufft cufftw culibos curand cusolver cusparse nppc nvJitLink nvjpeg
        nvrtc nvToolsExt nvtx3interop)
    foreach(name ${library} ${library}_static)
        file(CONFIGURE OUTPUT ${own_toolkit}/lib64/lib${name}.so CONTENT "INPUT(libcudart.so.13 libstdc++.so.6)\n")
    endforeach()
endforeach()
