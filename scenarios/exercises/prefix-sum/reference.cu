__global__ void scan(const int* x, int* y) {
  __shared__ int sums[256];
  int t = threadIdx.x;
  sums[t] = x[t];
  __syncthreads();
  for (int d = 1; d < blockDim.x; d *= 2) {
    int earlier = t >= d ? sums[t - d] : 0;
    __syncthreads();  // All have read.
    sums[t] += earlier;
    __syncthreads();  // All have written.
  }
  y[t] = sums[t];
}
