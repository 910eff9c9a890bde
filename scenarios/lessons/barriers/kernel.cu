__global__ void reverse(const int* x,
                        int* y) {
  __shared__ int s[8];
  int t = threadIdx.x;
  s[t] = x[t];
  __syncthreads();
  y[t] = s[7 - t];
}

__global__ void across(const int* x,
    int* g, int* y) {
  int i = blockIdx.x * 4 + threadIdx.x;
  g[i] = x[i];
  __syncthreads();
  y[i] = g[7 - i];
}

__global__ void put(const int* x, int* g) {
  int i = blockIdx.x * 4 + threadIdx.x;
  g[i] = x[i];
}

__global__ void get(const int* g, int* y) {
  int i = blockIdx.x * 4 + threadIdx.x;
  y[i] = g[7 - i];
}
