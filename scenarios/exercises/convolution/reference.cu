#define BLOCK 8
#define RADIUS 2

__constant__ float weights[2 * RADIUS + 1];

__global__ void convolve(const float* x, float* y, int n) {
  __shared__ float tile[BLOCK + 2 * RADIUS];
  int start = blockIdx.x * BLOCK;
  int t = threadIdx.x;
  for (int j = t; j < BLOCK + 2 * RADIUS; j += BLOCK) {
    int from = start + j - RADIUS;
    tile[j] = from >= 0 && from < n ? x[from] : 0.0f;
  }
  __syncthreads();
  if (start + t >= n) return;
  float sum = 0.0f;
  for (int k = 0; k <= 2 * RADIUS; k++)
    sum += weights[k] * tile[t + k];
  y[start + t] = sum;
}
