#include <cuda_pipeline.h>

#define TILE 64

__device__ void fetch(float* to, const float* from) {
  int t = threadIdx.x;
  __pipeline_memcpy_async(to + t, from + t, sizeof(float));
  __pipeline_commit();
}

__global__ void fold(const float* x, float* y, int tiles) {
  __shared__ float stage[2][TILE];
  const float* in = x + blockIdx.x * tiles * TILE;
  int t = threadIdx.x;
  float sum = 0.0f;
  fetch(stage[0], in);
  for (int k = 0; k < tiles; k++) {
    if (k + 1 < tiles)
      fetch(stage[(k + 1) % 2], in + (k + 1) * TILE);
    __pipeline_wait_prior(k + 1 < tiles ? 1 : 0);
    __syncthreads();
    sum += stage[k % 2][t] * stage[k % 2][(t + 1) % TILE];
    __syncthreads();
  }
  y[blockIdx.x * TILE + t] = sum;
}
