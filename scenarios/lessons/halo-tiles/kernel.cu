constexpr int W = 2 * R + 1;
__constant__ float F[W][W];

__global__ void direct(const float* in,
    float* out, int n) {
  int col = blockIdx.x * T + threadIdx.x;
  int row = blockIdx.y * T + threadIdx.y;
  float sum = 0;
  for (int i = 0; i < W; i++)
    for (int j = 0; j < W; j++) {
      int r = row+i-R, c = col+j-R;
      if (r>=0 && r<n && c>=0 && c<n)
        sum += F[i][j] * in[r * n + c];
    }
  out[row * n + col] = sum;
}

__global__ void tiled(const float* in,
    float* out, int n) {
  __shared__ float tile[T+2*R][T+2*R];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * T;
  int top = blockIdx.y * T;
  for (int i = y; i < T+2*R; i += T)
    for (int j = x; j < T+2*R; j += T) {
      int r = top+i-R, c = left+j-R;
      bool real = r >= 0 && r < n
               && c >= 0 && c < n;
      tile[i][j] = real ? in[r*n + c] : 0;
    }
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < W; i++)
    for (int j = 0; j < W; j++)
      sum += F[i][j] * tile[y+i][x+j];
  out[(top + y) * n + left + x] = sum;
}
