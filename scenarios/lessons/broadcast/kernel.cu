__global__ void add(const int* a,
    const int* b, int* out, int n) {
  int col = threadIdx.x;
  int row = threadIdx.y;
  if (row < n && col < n) {
    int x = a[row * 0 + col * 1];
    int y = b[row * 1 + col * 0];
    out[row * n + col] = x + y;
  }
}
