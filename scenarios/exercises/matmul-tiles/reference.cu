#define TILE 4

__global__ void matmul(const float* A, const float* B,
                       float* C, int m, int k, int n) {
  __shared__ float a[TILE][TILE], b[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * TILE + tx;
  int row = blockIdx.y * TILE + ty;
  float sum = 0.0f;
  for (int at = 0; at < k; at += TILE) {
    bool in_a = row < m && at + tx < k;
    bool in_b = at + ty < k && col < n;
    a[ty][tx] = in_a ? A[row * k + at + tx] : 0.0f;
    b[ty][tx] = in_b ? B[(at + ty) * n + col] : 0.0f;
    __syncthreads();  // The tiles are full.
    for (int j = 0; j < TILE; j++)
      sum += a[ty][j] * b[j][tx];
    __syncthreads();  // All have used them.
  }
  if (row < m && col < n) C[row * n + col] = sum;
}
