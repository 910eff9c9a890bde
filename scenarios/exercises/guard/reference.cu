__global__ void square(const float* x, float* y, int n) {
  int i = threadIdx.x;
  if (i < n) {
    float value = x[i];
    y[i] = value * value;
  }
}
