__global__ void label(int* m,
    int rows, int cols) {
  int col = blockIdx.x * blockDim.x
          + threadIdx.x;
  int row = blockIdx.y * blockDim.y
          + threadIdx.y;
  if (row < rows && col < cols)
    m[row * cols + col] = 10*row + col;
}
