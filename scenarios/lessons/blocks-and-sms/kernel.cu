__global__ void square(const int* x,
                       int* y) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  y[i] = x[i] * x[i];
}
