__global__ void kogge_stone(const int* x,
                            int* y) {
  extern __shared__ int s[];
  int t = threadIdx.x, n = blockDim.x;
  s[t] = x[blockIdx.x * n + t];
  for (int d = 1; d < n; d *= 2) {
    __syncthreads();
    int left = t >= d ? s[t - d] : 0;
    __syncthreads();  // all have read
    if (t >= d) s[t] += left;
  }
  y[blockIdx.x * n + t] = s[t];
}

__global__ void brent_kung(const int* x,
                           int* y) {
  extern __shared__ int s[];
  int t = threadIdx.x, n = blockDim.x;
  s[t] = x[blockIdx.x * n + t];
  for (int d = 1; d < n; d *= 2) {
    __syncthreads();
    int j = (t + 1) * 2 * d - 1;
    if (j < n) s[j] += s[j - d];
  }
  for (int d = n / 4; d > 0; d /= 2) {
    __syncthreads();
    int j = (t + 1) * 2 * d - 1 + d;
    if (j < n) s[j] += s[j - d];
  }
  __syncthreads();
  y[blockIdx.x * n + t] = s[t];
}

__global__ void take_last(const int* y,
    int* totals, int n) {
  int b = threadIdx.x;
  totals[b] = y[b * n + n - 1];
}

__global__ void add_earlier(int* y,
    const int* totals) {
  int b = blockIdx.x, t = threadIdx.x;
  if (b > 0)
    y[b * blockDim.x + t] += totals[b - 1];
}

__global__ void flag(const int* x,
                     int* keep) {
  int t = threadIdx.x;
  keep[t] = x[t] > 2;
}

__global__ void compact(const int* x,
    const int* keep, const int* y,
    int* out) {
  int t = threadIdx.x;
  if (keep[t]) out[y[t] - 1] = x[t];
}
