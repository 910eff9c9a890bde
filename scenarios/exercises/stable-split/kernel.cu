#define BLOCK 64

__global__ void split(const unsigned* keys, unsigned* out,
                      int n, int bit) {
  __shared__ int ones[BLOCK];
  int t = threadIdx.x;
  int start = blockIdx.x * BLOCK;
  int count = min(BLOCK, n - start);
  unsigned key = t < count ? keys[start + t] : 0;
  int place = t;  // Work it out.
  if (t < count) out[start + place] = key;
}
