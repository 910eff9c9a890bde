__global__ void row_sums(const float* m, float* sums, int cols) {
  int row = blockIdx.x;
  int lane = threadIdx.x;
  if (lane != 0) return;
  float total = 0.0f;
  for (int col = 0; col < cols; col++)
    total += m[row * cols + col];
  sums[row] = total;
}
