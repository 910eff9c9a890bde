constexpr unsigned ALL = 0xffffffff;

__global__ void shift(const int* x,
    int* y, int d) {
  int t = threadIdx.x, v = x[t];
  y[t] = __shfl_down_sync(ALL, v, d);
}

__global__ void sum(const int* x, int* y) {
  int t = threadIdx.x, v = x[t];
  for (int d = warpSize/2; d > 0; d /= 2)
    v += __shfl_down_sync(ALL, v, d);
  y[t] = v;
}

__global__ void vote(const int* x,
    int* y, unsigned* votes) {
  int t = threadIdx.x, v = x[t];
  bool even = v % 2 == 0;
  unsigned m = __ballot_sync(ALL, even);
  if (even)
    v = __shfl_xor_sync(m, v, 2);
  y[t] = v, votes[t] = m;
}
