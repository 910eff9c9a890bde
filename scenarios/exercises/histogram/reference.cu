#define BINS 8

__global__ void histogram(const int* values, int* counts, int n) {
  __shared__ int bins[BINS];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  if (t < BINS) bins[t] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&bins[values[i]], 1);
  __syncthreads();
  if (t < BINS) atomicAdd(&counts[t], bins[t]);
}
