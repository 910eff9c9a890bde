__global__ void scan(const int* x, int* y) {
  __shared__ int sums[256];
  int t = threadIdx.x;
  int total = 0;
  for (int k = 0; k <= t; k++) total += x[k];
  y[t] = total;
}
