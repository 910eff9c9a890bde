// The simulator's worst case: every lane updates a word in a line of its own, so no pattern repeats and the race
// detector must remember each lane.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Clock = std::chrono::steady_clock;

// A permutation of each stretch as long as the greatest power of two that divides n.
__host__ __device__ inline unsigned place_of(unsigned i, unsigned n) {
  const unsigned within = (n & -n) - 1;
  return (i & ~within) | (i * (2 * i + 1) * 2654435761u & within);
}

__global__ void scatter(unsigned n, unsigned* values) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[place_of(i, n)] += i;
}

int main(int argc, char** argv) {
  const unsigned n = argc > 1 ? std::atoi(argv[1]) : 1 << 22;  // A multiple of 256.
  std::vector<unsigned> expected(n), result(n);
  unsigned* values;
  cudaMalloc(&values, n * sizeof(unsigned));
  cudaMemset(values, 0, n * sizeof(unsigned));

  const auto loop_start = Clock::now();
  for (unsigned i = 0; i < n; ++i) expected[place_of(i, n)] += i;
  const std::chrono::duration<double> loop_time = Clock::now() - loop_start;

  const auto kernel_start = Clock::now();
  scatter<<<n / 256, 256>>>(n, values);
  cudaDeviceSynchronize();
  const std::chrono::duration<double> kernel_time = Clock::now() - kernel_start;

  cudaMemcpy(result.data(), values, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
  cudaFree(values);
  std::printf("loop_s=%.9f kernel_s=%.9f\n", loop_time.count(), kernel_time.count());
  return result == expected ? 0 : 1;
}
