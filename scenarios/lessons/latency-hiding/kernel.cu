__global__ void scale(const float* in,
                      float* out) {
  int step = blockDim.x;
  int i = blockIdx.x * step * LOADS
        + threadIdx.x;
  float v[LOADS];
  for (int k = 0; k < LOADS; k++)
    v[k] = in[i + k * step];
  for (int k = 0; k < LOADS; k++)
    out[i + k * step] = 2 * v[k];
}
