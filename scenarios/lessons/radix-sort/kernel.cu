__device__ void scan(int* s, int t, int n);

__global__ void split(const int* in,
    int* out, int bit) {
  extern __shared__ int ones[];
  int t = threadIdx.x, n = blockDim.x;
  int key = in[t];
  int b = (key >> bit) & 1;
  ones[t] = b;
  scan(ones, t, n);
  int before = ones[t] - b;
  int zeros = n - ones[n - 1];
  int to = b ? zeros + before : t - before;
  out[to] = key;
}

// Kogge-Stone, as in the lesson on scan.
__device__ void scan(int* s, int t, int n) {
  for (int d = 1; d < n; d *= 2) {
    __syncthreads();
    int left = t >= d ? s[t - d] : 0;
    __syncthreads();
    if (t >= d) s[t] += left;
  }
  __syncthreads();
}
