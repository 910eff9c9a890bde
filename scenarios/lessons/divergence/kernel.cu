__global__ void choose(const int* x,
                       int* y) {
  int t = threadIdx.x, v = x[t];
  if (t % 2) {
    v = v * 2;
  } else {
    v = v + 100;
  }
  y[t] = v;
}
