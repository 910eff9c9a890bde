// One thread runs this first, in place of host code.
__global__ void choose_launch(int rows, dim3& grid,
                              dim3& block, int& shared_bytes) {
  block = dim3(64);
  grid = dim3((rows + 1) / 2);
  shared_bytes = 0;
}

__global__ void spmv(const int* starts, const int* columns,
                     const float* values, const float* x,
                     float* y, int rows) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0.0f;
  for (int e = starts[row] + lane; e < starts[row + 1]; e += 32)
    sum += values[e] * x[columns[e]];
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, d);
  if (lane == 0) y[row] = sum;
}
