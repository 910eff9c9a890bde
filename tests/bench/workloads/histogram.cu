// Times a histogram that each block counts in shared memory and then adds to the global one, against a serial loop.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Clock = std::chrono::steady_clock;
constexpr int kBins = 256, kBlocks = 1024;

__global__ void histogram(int n, const unsigned char* keys, unsigned* bins) {
  __shared__ unsigned own[kBins];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[keys[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1 << 22;
  std::vector<unsigned char> keys(n);
  unsigned state = 1;
  for (unsigned char& key : keys) key = (state = state * 1664525 + 1013904223) >> 24;
  std::vector<unsigned> expected(kBins), result(kBins);
  unsigned char* d_keys;
  unsigned* d_bins;
  cudaMalloc(&d_keys, n);
  cudaMalloc(&d_bins, kBins * sizeof(unsigned));
  cudaMemcpy(d_keys, keys.data(), n, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, kBins * sizeof(unsigned));

  const auto loop_start = Clock::now();
  for (const unsigned char key : keys) ++expected[key];
  const std::chrono::duration<double> loop_time = Clock::now() - loop_start;

  const auto kernel_start = Clock::now();
  histogram<<<kBlocks, kBins>>>(n, d_keys, d_bins);
  cudaDeviceSynchronize();
  const std::chrono::duration<double> kernel_time = Clock::now() - kernel_start;

  cudaMemcpy(result.data(), d_bins, kBins * sizeof(unsigned), cudaMemcpyDeviceToHost);
  cudaFree(d_keys);
  cudaFree(d_bins);
  std::printf("loop_s=%.9f kernel_s=%.9f\n", loop_time.count(), kernel_time.count());
  return result == expected ? 0 : 1;
}
