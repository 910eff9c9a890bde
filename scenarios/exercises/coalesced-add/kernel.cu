__global__ void add(const float* a, const float* b,
                    float* c, int n) {
  int start = blockIdx.x * 128;
  for (int k = 0; k < 4; k++) {
    int i = start + threadIdx.x * 4 + k;
    if (i < n) c[i] = a[i] + b[i];
  }
}
