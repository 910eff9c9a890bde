#define BLOCK 8
#define RADIUS 2

__constant__ float weights[2 * RADIUS + 1];

__global__ void convolve(const float* x, float* y, int n) {
  __shared__ float tile[BLOCK + 2 * RADIUS];
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n) y[i] = weights[RADIUS] * x[i];
}
