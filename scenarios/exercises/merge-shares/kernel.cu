#define SHARE 4

// How many of the first k outputs come from a.
__device__ int co_rank(int k, const int* a, int m,
                       const int* b, int n) {
  return 0;  // Search for it.
}

__global__ void merge(const int* a, int m, const int* b,
                      int n, int* out, int* origin) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * SHARE;
  if (first >= m + n) return;
  int i = co_rank(first, a, m, b, n);
  int j = first - i;
  // Merge from a[i] and b[j] on.
}
