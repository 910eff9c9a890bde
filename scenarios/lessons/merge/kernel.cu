// How many of C's first k come from A?
__device__ int co_rank(int k, const int* A,
    int m, const int* B, int n) {
  int lo = max(0, k - n), hi = min(k, m);
  while (lo < hi) {
    int i = (lo + hi) / 2;
    if (A[i] <= B[k - i - 1]) lo = i + 1;
    else hi = i;
  }
  return lo;
}

__global__ void merge(const int* A, int m,
    const int* B, int n, int* C, int each) {
  int t = threadIdx.x;
  int k = min(t * each, m + n);
  int end = min(k + each, m + n);
  int i = co_rank(k, A, m, B, n);
  int i_end = co_rank(end, A, m, B, n);
  int j = k - i, j_end = end - i_end;
  for (; k < end; k++) {
    bool from_a = j >= j_end
        || (i < i_end && A[i] <= B[j]);
    C[k] = from_a ? A[i++] : B[j++];
  }
}
