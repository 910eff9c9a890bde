__global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = threadIdx.x;  // Is this enough?
  if (i < n) y[i] = a * x[i] + y[i];
}
