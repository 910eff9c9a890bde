// Times many launches of a single warp.
#include <chrono>
#include <cstdio>

__global__ void bump(int* counts) { counts[threadIdx.x] += 1; }

int main() {
  constexpr int launches = 10000;
  int* counts;
  cudaMalloc(&counts, 32 * sizeof(int));
  cudaMemset(counts, 0, 32 * sizeof(int));
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) bump<<<1, 32>>>(counts);
  int last = 0;
  cudaMemcpy(&last, counts + 31, sizeof last, cudaMemcpyDeviceToHost);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  cudaFree(counts);
  std::printf("loop_s=0 kernel_s=%.9f\n", taken.count());
  return last == launches ? 0 : 1;
}
