#include "tests/cli/user.hpp"

namespace warpchalk::testing {

TEST_CASE("a CMake project builds with an installed warpchalk-nvcc and nothing else set", "[install]") {
    const User user;
    user.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES native)
project(demo CUDA)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(cublas_helpers STATIC twice.cu)
add_executable(demo main.cu)
target_link_libraries(demo cublas_helpers CUDA::cudart_static CUDA::cublas CUDA::curand CUDA::nvtx3)
)");
    user.write("twice.cu", "__device__ float twice(float x) { return 2 * x; }\n");
    user.write("main.cu", R"(#include <cublas_v2.h>
#include <cstdio>
__device__ float twice(float x);
__global__ void fill(float* x) { x[threadIdx.x] = twice(threadIdx.x); }
int main(int count, char**) {
  float *x, sum;
  cublasHandle_t handle;
  cudaMalloc(&x, 4 * sizeof(float));
  fill<<<1, 4>>>(x);
  cublasCreate(&handle);
  if (count > 1) cublasSdgmm(handle, CUBLAS_SIDE_LEFT, 1, 1, x, 1, x, 1, x, 1);
  cublasSasum(handle, 4, x, 1, &sum);
  printf("%g\n", sum);
  return cudaFree(x);
}
)");
    const std::string cmake = shell_quoted(WARPCHALK_CMAKE);
    user.run(cmake + " --install " + shell_quoted(WARPCHALK_BUILD_DIR) + " --prefix \"$PWD/first\" && mv first moved",
             0);
    user.run(
        cmake + " -B b -G Ninja -DCMAKE_CUDA_COMPILER=\"$PWD/moved/bin/warpchalk-nvcc\" && " + cmake + " --build b", 0);
    const ShellResult result = user.run("b/demo", 0);
    CHECK(result.out == "12\n");
    CHECK_THAT(result.err, ContainsSubstring("Kernel fill"));
    CHECK_THAT(user.run("b/demo more", 3).err, ContainsSubstring("cublasSdgmm is not supported"));
}

}  // namespace warpchalk::testing
