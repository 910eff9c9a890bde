__global__ void choose(const int* x,
                       int* y) {
  int t = threadIdx.x;
  if (t % 2) {
    y[t] = x[t] * 2;
  } else {
    y[t] = x[t] + 100;
  }
}
