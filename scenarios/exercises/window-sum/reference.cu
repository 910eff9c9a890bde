#define BLOCK 8

__global__ void window_sum(const float* x, float* y, int n) {
  __shared__ float tile[BLOCK + 2];
  int t = threadIdx.x;
  int i = blockIdx.x * BLOCK + t;
  if (i < n) tile[t + 2] = x[i];
  if (t < 2) tile[t] = i >= 2 ? x[i - 2] : 0.0f;
  __syncthreads();
  if (i < n) y[i] = tile[t] + tile[t + 1] + tile[t + 2];
}
