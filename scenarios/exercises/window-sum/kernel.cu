#define BLOCK 8

__global__ void window_sum(const float* x, float* y, int n) {
  __shared__ float tile[BLOCK + 2];
  int t = threadIdx.x;
  int i = blockIdx.x * BLOCK + t;
  // Fill the tile, wait, and add.
}
