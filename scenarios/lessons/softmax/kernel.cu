#include "block.cuh"

__global__ void plain(const float* x,
                      float* y, int n) {
  int t = threadIdx.x, T = blockDim.x;
  int row = blockIdx.x * n;
  float sum = 0;
  for (int i = t; i < n; i += T)
    sum += expf(x[row + i]);
  sum = block_sum(sum);
  for (int i = t; i < n; i += T)
    y[row + i] = expf(x[row + i]) / sum;
}

__global__ void pass1(const float* x,
                      float* top, int n) {
  int t = threadIdx.x, T = blockDim.x;
  int b = blockIdx.x;
  float m = -INFINITY;
  for (int i = t; i < n; i += T)
    m = fmaxf(m, x[b * n + i]);
  m = block_max(m);
  if (t == 0) top[b] = m;
}

__global__ void pass2(const float* x,
    const float* top, float* sum, int n) {
  int t = threadIdx.x, T = blockDim.x;
  int b = blockIdx.x;
  float m = top[b], s = 0;
  for (int i = t; i < n; i += T)
    s += expf(x[b * n + i] - m);
  s = block_sum(s);
  if (t == 0) sum[b] = s;
}

__global__ void pass3(const float* x,
    const float* top, const float* sum,
    float* y, int n) {
  int t = threadIdx.x, T = blockDim.x;
  int b = blockIdx.x, row = b * n;
  float m = top[b], s = sum[b];
  for (int i = t; i < n; i += T)
    y[row + i] = expf(x[row + i] - m) / s;
}

__global__ void online(const float* x,
                       float* y, int n) {
  int t = threadIdx.x, T = blockDim.x;
  int row = blockIdx.x * n;
  float m = -INFINITY, s = 0;
  for (int i = t; i < n; i += T) {
    float v = x[row + i], old = m;
    m = fmaxf(old, v);
    s *= expf(old - m);  // rescale
    s += expf(v - m);
  }
  float top = block_max(m);
  s = block_sum(s * expf(m - top));
  for (int i = t; i < n; i += T)
    y[row+i] = expf(x[row+i] - top) / s;
}
