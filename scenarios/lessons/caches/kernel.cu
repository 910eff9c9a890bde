__device__ unsigned jumble(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3b;
  x = (x ^ x >> 16) * 0x45d9f3b;
  return x ^ x >> 16;
}

// size is a power of two.
__global__ void look_up(float* out,
    const float* table, unsigned size) {
  unsigned i = blockIdx.x * blockDim.x
             + threadIdx.x;
  unsigned at = jumble(i) & (size - 1);
  out[i] = table[at];
}
