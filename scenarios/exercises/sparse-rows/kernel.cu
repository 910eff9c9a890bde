// One thread runs this first, in place of host code.
__global__ void choose_launch(int rows, dim3& grid,
                              dim3& block, int& shared_bytes) {
  block = dim3(64);
  grid = dim3((rows + 63) / 64);
  shared_bytes = 0;
}

__global__ void spmv(const int* starts, const int* columns,
                     const float* values, const float* x,
                     float* y, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0.0f;
  for (int e = starts[row]; e < starts[row + 1]; e++)
    sum += values[e] * x[columns[e]];
  y[row] = sum;
}
