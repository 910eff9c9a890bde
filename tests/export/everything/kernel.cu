#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include "parts/particle.cuh"
#include "parts/particle.cuh"

enum Sign { minus = -1, plus = 1 };

struct Settings {
  double gain;
  const int* order;
};

__constant__ float weights[2][2];
__device__ int2 corner;

template <typename Number, int Width>
__global__ void scale(const Number* x, Number* y, Settings settings, Sign sign) {
  extern __shared__ unsigned char room[];
  Number* staged = reinterpret_cast<Number*>(room);
  int i = threadIdx.x;
  staged[i] = x[settings.order[i]];
  __syncthreads();
  y[i] = sign * staged[Width - 1 - i] * settings.gain * weights[i % 2][1] + corner.y + BIAS;
}

__global__ void follow(physics::Particle* p, const float4* quads, const half* small, float (*rows)[4],
                       const unsigned* hashes, bool* odd) {
  int i = threadIdx.x;
  p[i].v[0] += p[i].next->tag + quads[i].w + __half2float(small[i]);
  rows[i][i] += hashes[i] % 7;
  odd[i] = p[i].tag % 2;
}

__global__ void total(const float* y, float* sums, int n) {
  if (threadIdx.x == 0) sums[blockIdx.x] = y[blockIdx.x % n];
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0 && blockIdx.x == 0) sums[2] = sums[0] + sums[1];
}
