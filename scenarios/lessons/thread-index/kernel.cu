__global__ void update(const int* data,
                       int* out) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  out[i] = data[i] * 2 + 1;
}
