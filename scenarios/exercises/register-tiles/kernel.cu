// One thread runs this first, in place of host code.
__global__ void choose_launch(int m, int k, int n,
                              dim3& grid, dim3& block) {
  block = dim3(8, 8);
  grid = dim3((n + 7) / 8, (m + 7) / 8);
}

__global__ void matmul(const float* A, const float* B,
                       float* C, int m, int k, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0.0f;
  for (int j = 0; j < k; j++)
    sum += A[row * k + j] * B[j * n + col];
  C[row * n + col] = sum;
}
