// Times a kernel whose lines all race with each other. LINES names a file that has them.
#include <chrono>
#include <cstdio>

__global__ void crowd(volatile int* counts) {
#include LINES
}

int main() {
  int* counts;
  cudaMalloc(&counts, 64 * sizeof(int));
  cudaMemset(counts, 0, 64 * sizeof(int));
  const auto start = std::chrono::steady_clock::now();
  crowd<<<16, 128>>>(counts);
  cudaDeviceSynchronize();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  cudaFree(counts);
  std::printf("loop_s=0 kernel_s=%.9f\n", taken.count());
}
