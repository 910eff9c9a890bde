template <class T>
__device__ T warp_sum(T v) {
  for (int d = 16; d > 0; d /= 2)
    v += __shfl_down_sync(~0u, v, d);
  return v;
}

__global__ void ints(int* out) {
  out[threadIdx.x] = warp_sum<int>(threadIdx.x);
}

__global__ void floats(const float* x, float* y) {
  float v = x[threadIdx.x];
  for (int d = 1; d < 32; d *= 2)
    v += __shfl_xor_sync(~0u, v, d);
  y[threadIdx.x] = v;
}

__global__ void doubles(const float* x, float* y) {
  y[threadIdx.x] = warp_sum<double>(x[threadIdx.x]);
}

__global__ void votes(int* out) {
  int lane = threadIdx.x;
  unsigned even = __ballot_sync(~0u, lane % 2 == 0);
  int any = __any_sync(~0u, lane == 7);
  unsigned peers = __match_any_sync(~0u, lane / 8);
  int sum = __reduce_add_sync(~0u, lane);
  out[lane] = even + any + peers + sum;
}

__global__ void half_warp(int* out) {
  int lane = threadIdx.x;
  if (lane < 16)
    out[lane] = __shfl_down_sync(0xffff, lane * 10, 4);
}
