__global__ void add_table(const float* a, const float* b,
                          float* out, int rows, int cols) {
  // Find the row and the column of this thread.
}
