#define TILE 4

__global__ void matmul(const float* A, const float* B,
                       float* C, int m, int k, int n) {
  int col = blockIdx.x * TILE + threadIdx.x;
  int row = blockIdx.y * TILE + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0.0f;
  for (int j = 0; j < k; j++)
    sum += A[row * k + j] * B[j * n + col];
  C[row * n + col] = sum;
}
