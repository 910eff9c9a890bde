__global__ void saxpy(const float* x,
    float* y, float a, int rounds) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  float v = x[i], b = y[i];
  for (int r = 0; r < rounds; r++)
    v = a * v + b;
  y[i] = v;
}

__global__ void matmul(const float* A,
    const float* B, float* C, int n) {
  int row = blockIdx.y * T + threadIdx.y;
  int col = blockIdx.x * T + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += A[row*n + k] * B[k*n + col];
  C[row * n + col] = sum;
}

__global__ void tiled(const float* A,
    const float* B, float* C, int n) {
  __shared__ float As[T][T], Bs[T][T];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * T + y;
  int col = blockIdx.x * T + x;
  float sum = 0;
  for (int p = 0; p < n; p += T) {
    As[y][x] = A[row * n + p + x];
    Bs[y][x] = B[(p + y) * n + col];
    __syncthreads();
    for (int k = 0; k < T; k++)
      sum += As[y][k] * Bs[k][x];
    __syncthreads();
  }
  C[row * n + col] = sum;
}
