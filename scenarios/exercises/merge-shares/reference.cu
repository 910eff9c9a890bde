#define SHARE 4

// How many of the first k outputs come from a.
__device__ int co_rank(int k, const int* a, int m,
                       const int* b, int n) {
  int low = max(0, k - n), high = min(k, m);
  while (low < high) {
    int i = (low + high) / 2;
    if (a[i] <= b[k - i - 1]) low = i + 1;
    else high = i;
  }
  return low;
}

__global__ void merge(const int* a, int m, const int* b,
                      int n, int* out, int* origin) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * SHARE;
  if (first >= m + n) return;
  int i = co_rank(first, a, m, b, n);
  int j = first - i;
  for (int k = first; k < min(first + SHARE, m + n); k++) {
    bool from_a = j == n || (i < m && a[i] <= b[j]);
    origin[k] = from_a ? i : m + j;
    out[k] = from_a ? a[i++] : b[j++];
  }
}
