__global__ void twice(const int* price,
                      int* out, int n) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n) {
    out[i] = price[i] * 2;
  }
}
