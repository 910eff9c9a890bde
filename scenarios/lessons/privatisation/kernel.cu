__global__ void count(const int* keys,
    int* bins, int n) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n) atomicAdd(&bins[keys[i]], 1);
}

__global__ void count_private(
    const int* keys, int* bins, int n) {
  __shared__ int mine[BINS];
  int t = threadIdx.x;
  if (t < BINS) mine[t] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + t;
  int all = gridDim.x * blockDim.x;
  for (; i < n; i += all)
    atomicAdd(&mine[keys[i]], 1);
  __syncthreads();
  if (t < BINS && mine[t] > 0)
    atomicAdd(&bins[t], mine[t]);
}
