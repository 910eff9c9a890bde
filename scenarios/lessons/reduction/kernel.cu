__global__ void reduce(const int* x,
                       int* sum) {
  __shared__ int s[N];
  int t = threadIdx.x, n = blockDim.x;
  int i = blockIdx.x * N + t;
  s[t] = x[i];
  __syncthreads();
  for (int d = 1; d < n; d *= 2) {
    int j = 2 * d * t;
    if (j < n)
      s[j] += s[j + d];
    __syncthreads();
  }
  if (t == 0) sum[blockIdx.x] = s[0];
}
