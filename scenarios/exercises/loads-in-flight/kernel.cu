__global__ void look_up(const float* table, const int* index,
                        float* y, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += stride)
    y[i] = table[index[i]];
}
