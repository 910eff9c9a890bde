__global__ void total(const int* x,
                      int* sum) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  int mine = x[i];
  int old = sum[0];
  sum[0] = old + mine;
}
