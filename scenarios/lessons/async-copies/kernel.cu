#include "copy.cuh"
// copy_async is __pipeline_memcpy_async.

// How far is t from all the block's x?
__global__ void plain(const float* x,
    float* y, int tiles) {
  __shared__ float s[T];
  int t = threadIdx.x;
  x += blockIdx.x * tiles * T;
  float sum = 0;
  for (int k = 0; k < tiles; k++) {
    s[t] = x[k * T + t];
    __syncthreads();
    for (int j = 0; j < T; j++)
      sum += fabsf(s[j] - t);
    __syncthreads();
  }
  y[blockIdx.x * T + t] = sum;
}

__global__ void ahead(const float* x,
    float* y, int tiles) {
  __shared__ float s[2][T];
  int t = threadIdx.x;
  x += blockIdx.x * tiles * T;
  float sum = 0;
  copy_async(&s[0][t], &x[t], 4);
  __pipeline_commit();
  for (int k = 0; k < tiles; k++) {
    int now = k % 2, next = 1 - now;
    if (k + 1 < tiles)
      copy_async(&s[next][t],
                 &x[(k + 1) * T + t], 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();  // tile is whole
    for (int j = 0; j < T; j++)
      sum += fabsf(s[now][j] - t);
    __syncthreads();  // tile is used
  }
  y[blockIdx.x * T + t] = sum;
}
