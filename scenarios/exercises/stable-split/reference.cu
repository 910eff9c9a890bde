#define BLOCK 64

__global__ void split(const unsigned* keys, unsigned* out,
                      int n, int bit) {
  __shared__ int ones[BLOCK];
  int t = threadIdx.x;
  int start = blockIdx.x * BLOCK;
  int count = min(BLOCK, n - start);
  unsigned key = t < count ? keys[start + t] : 0;
  int one = key >> bit & 1;
  ones[t] = one;
  __syncthreads();
  for (int d = 1; d < BLOCK; d *= 2) {
    int earlier = t >= d ? ones[t - d] : 0;
    __syncthreads();  // All have read.
    ones[t] += earlier;
    __syncthreads();  // All have written.
  }
  int before = ones[t] - one;
  int zeros = count - ones[BLOCK - 1];
  int place = one ? zeros + before : t - before;
  if (t < count) out[start + place] = key;
}
