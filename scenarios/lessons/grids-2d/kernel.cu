__global__ void label(int* m,
    int rows, int cols) {
  int col = blockIdx.x * blockDim.x
          + threadIdx.x;
  int row = blockIdx.y * blockDim.y
          + threadIdx.y;
  if (row < rows && col < cols)
    m[row * cols + col] = 10*row + col;
}

__global__ void label3d(int* box) {
  int x = threadIdx.x, y = threadIdx.y;
  int z = blockIdx.z * blockDim.z
        + threadIdx.z;
  box[(z * 2 + y) * 2 + x] =
      100 * z + 10 * y + x;
}
