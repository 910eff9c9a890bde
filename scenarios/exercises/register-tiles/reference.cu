#define PATCH 4

// One thread runs this first, in place of host code.
__global__ void choose_launch(int m, int k, int n,
                              dim3& grid, dim3& block) {
  int side = 8 * PATCH;
  block = dim3(8, 8);
  grid = dim3((n + side - 1) / side, (m + side - 1) / side);
}

__global__ void matmul(const float* A, const float* B,
                       float* C, int m, int k, int n) {
  int col = (blockIdx.x * blockDim.x + threadIdx.x) * PATCH;
  int row = (blockIdx.y * blockDim.y + threadIdx.y) * PATCH;
  if (row >= m || col >= n) return;
  float sum[PATCH][PATCH] = {};
  for (int j = 0; j < k; j++) {
    float a[PATCH], b[PATCH];
    for (int p = 0; p < PATCH; p++) {
      a[p] = row + p < m ? A[(row + p) * k + j] : 0.0f;
      b[p] = col + p < n ? B[j * n + col + p] : 0.0f;
    }
    for (int r = 0; r < PATCH; r++)
      for (int c = 0; c < PATCH; c++) sum[r][c] += a[r] * b[c];
  }
  for (int r = 0; r < PATCH; r++)
    for (int c = 0; c < PATCH; c++)
      if (row + r < m && col + c < n)
        C[(row + r) * n + col + c] = sum[r][c];
}
