// Each gives every thread of a block the result for all. The block's size is a power of two.
#include <cmath>

template <bool is_max>
__device__ float combine(float a, float b) {
  if constexpr (is_max) return fmaxf(a, b);
  else return a + b;
}

template <bool is_max>
__device__ float over_block(float v) {
  int lanes = min(blockDim.x, warpSize);
  for (int d = lanes / 2; d > 0; d /= 2)
    v = combine<is_max>(v, __shfl_xor_sync(~0u, v, d));
  if (blockDim.x <= warpSize) return v;

  __shared__ float of_warp[32];
  if (threadIdx.x % warpSize == 0)
    of_warp[threadIdx.x / warpSize] = v;
  __syncthreads();
  v = of_warp[0];
  for (int w = 1; w < blockDim.x / warpSize; w++)
    v = combine<is_max>(v, of_warp[w]);
  __syncthreads();
  return v;
}

__device__ float block_max(float v) {
  return over_block<true>(v);
}

__device__ float block_sum(float v) {
  return over_block<false>(v);
}
