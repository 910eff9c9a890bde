__global__ void add(const float* a,
    const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void add_backward(
    const float* grad_c, float* grad_a,
    float* grad_b, int n) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n) {
    grad_a[i] += grad_c[i];
    grad_b[i] += grad_c[i];
  }
}
