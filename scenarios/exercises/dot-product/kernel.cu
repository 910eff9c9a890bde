#define BLOCK 16

__global__ void dot(const float* a, const float* b,
                    float* result, int n) {
  __shared__ float partial[BLOCK];
  int t = threadIdx.x;
  int i = blockIdx.x * BLOCK + t;
  if (i < n) result[0] += a[i] * b[i];  // A race.
}
