__global__ void row_sums(const float* m, float* sums, int cols) {
  int row = blockIdx.x;
  int lane = threadIdx.x;
  float total = 0.0f;
  for (int col = lane; col < cols; col += 32)
    total += m[row * cols + col];
  for (int d = 16; d > 0; d /= 2)
    total += __shfl_down_sync(0xffffffff, total, d);
  if (lane == 0) sums[row] = total;
}
