// The compiler may give each thread
// at most REGISTERS registers.
__global__ void __maxnreg__(REGISTERS)
stir(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  const int N = 120;
  float v[N];  // all wanted at once
  #pragma unroll
  for (int k = 0; k < N; k++)
    v[k] = x[i] + k;
  for (int r = 0; r < n; r++) {
    #pragma unroll
    for (int k = 0; k < N; k++)
      v[k] += 0.01f * v[(k + 1) % N];
  }
  float sum = 0;
  #pragma unroll
  for (int k = 0; k < N; k++)
    sum += v[k];
  y[i] = sum;
}
