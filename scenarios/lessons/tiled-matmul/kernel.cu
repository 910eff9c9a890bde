__global__ void matmul(const float* A,
    const float* B, float* C, int n) {
  __shared__ float As[T][T], Bs[T][T];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * T + y;
  int col = blockIdx.x * T + x;
  float sum = 0;
  for (int p = 0; p < n; p += T) {
    As[y][x] = A[row * n + p + x];
    Bs[y][x] = B[(p + y) * n + col];
    __syncthreads();  // tiles are full
    for (int k = 0; k < T; k++)
      sum += As[y][k] * Bs[k][x];
    __syncthreads();  // tiles are used
  }
  C[row * n + col] = sum;
}
