// Each gives every thread of a block the result for all. The block's size is a power of two.
#include <cmath>

template <typename Combine>
__device__ float over_block(float v, Combine combine) {
  int lanes = min(blockDim.x, warpSize);
  for (int d = lanes / 2; d > 0; d /= 2)
    v = combine(v, __shfl_xor_sync(~0u, v, d));
  if (blockDim.x <= warpSize) return v;

  __shared__ float of_warp[32];
  if (threadIdx.x % warpSize == 0)
    of_warp[threadIdx.x / warpSize] = v;
  __syncthreads();
  v = of_warp[0];
  for (int w = 1; w < blockDim.x / warpSize; w++)
    v = combine(v, of_warp[w]);
  __syncthreads();
  return v;
}

__device__ float block_max(float v) {
  return over_block(v, [](float a, float b) { return fmaxf(a, b); });
}

__device__ float block_sum(float v) {
  return over_block(v, [](float a, float b) { return a + b; });
}
