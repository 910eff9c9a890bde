// T x T threads, R x R outputs each.
__global__ void matmul(const float* A,
    const float* B, float* C, int n) {
  __shared__ float As[T * R][T];
  __shared__ float Bs[T][T * R];
  int x = threadIdx.x, y = threadIdx.y;
  int top = blockIdx.y * T * R;
  int left = blockIdx.x * T * R;
  float sum[R][R] = {}, a[R], b[R];
  for (int p = 0; p < n; p += T) {
    for (int i = 0; i < R; i++) {
      int r = i * T + y, c = i * T + x;
      As[r][x] = A[(top+r) * n + p+x];
      Bs[y][c] = B[(p+y) * n + left+c];
    }
    __syncthreads();
    for (int k = 0; k < T; k++) {
      for (int i = 0; i < R; i++) {
        a[i] = As[y * R + i][k];
        b[i] = Bs[k][x * R + i];
      }
      for (int i = 0; i < R; i++)
        for (int j = 0; j < R; j++)
          sum[i][j] += a[i] * b[j];
    }
    __syncthreads();
  }
  int row = top + y*R, col = left + x*R;
  for (int i = 0; i < R; i++)
    for (int j = 0; j < R; j++)
      C[(row+i) * n + col+j] = sum[i][j];
}
