__global__ void square(const float* x, float* y, int n) {
  int i = threadIdx.x;
  float value = x[i];
  y[i] = value * value;
}
