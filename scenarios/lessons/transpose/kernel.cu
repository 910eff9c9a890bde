__global__ void transpose(
    const float* in, float* out, int n) {
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * T;
  int top = blockIdx.y * T;
  float v = in[(top + y) * n + left + x];
  __shared__ float tile[T][T];
  tile[y][x] = v;
  __syncthreads();
  v = tile[x][y];
  out[(left + y) * n + top + x] = v;
}
