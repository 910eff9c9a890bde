#define BATCH 8

__global__ void look_up(const float* table, const int* index,
                        float* y, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += BATCH * stride) {
    int at[BATCH];
    float found[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; k++)
      at[k] = i + k * stride < n ? index[i + k * stride] : 0;
#pragma unroll
    for (int k = 0; k < BATCH; k++) found[k] = table[at[k]];
#pragma unroll
    for (int k = 0; k < BATCH; k++)
      if (i + k * stride < n) y[i + k * stride] = found[k];
  }
}
