__global__ void order(const float* x,
                      float* sums) {
  float a = x[0], b = x[1], c = x[2];
  sums[0] = (a + c) + b;
  sums[1] = (a + b) + c;
}

// From each number to the next float.
__global__ void gaps(const float* number,
                     float* gap) {
  int t = threadIdx.x;
  float v = number[t];
  gap[t] = nextafterf(v, 2 * v) - v;
}

// A block for each number.
__global__ void total(const float* x,
                      float* sum) {
  atomicAdd(sum, x[blockIdx.x]);
}

// Adds up ones.
__global__ void count(const int* goal,
                      float* reached) {
  int t = threadIdx.x, n = goal[t];
  float sum = 0, one = 1;
  for (int k = 0; k < n; k++)
    sum += one;
  reached[t] = sum;
}

__global__ void sines(const float* angle,
    float* y, int times) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  float v = angle[i];
  for (int k = 0; k < times; k++)
    v = sinf(v);
  y[i] = v;
}
