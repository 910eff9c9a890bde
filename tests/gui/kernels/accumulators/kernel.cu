__global__ void outer(const float* x, float* y) {
  int t = threadIdx.x;
  float acc[4][4] = {};
  for (int k = 0; k < 2; ++k) {
    float a[4];
    for (int i = 0; i < 4; ++i)
      a[i] = x[t + i + k];
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j)
        acc[i][j] += a[i] * a[j];
  }
  for (int i = 0; i < 16; ++i)
    y[t * 16 + i] = acc[i / 4][i % 4];
}
