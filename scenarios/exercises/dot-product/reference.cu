#define BLOCK 16

__global__ void dot(const float* a, const float* b,
                    float* result, int n) {
  __shared__ float partial[BLOCK];
  int t = threadIdx.x;
  int i = blockIdx.x * BLOCK + t;
  partial[t] = i < n ? a[i] * b[i] : 0.0f;
  __syncthreads();
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(result, partial[0]);
}
