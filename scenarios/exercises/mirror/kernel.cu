__global__ void mirror(const int* in, int* out,
                       int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  // Find the row, and copy one pixel.
}
