__global__ void add_ten(const float* x, float* y) {
  int i = threadIdx.x;
  // Write y[i] here.
}
