#define BINS 8

__global__ void histogram(const int* values, int* counts, int n) {
  __shared__ int bins[BINS];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) counts[values[i]]++;  // A race.
}
