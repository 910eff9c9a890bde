#include <cmath>

#define ALL 0xffffffff

__global__ void softmax(const float* x, float* y, int cols) {
  const float* in = x + blockIdx.x * cols;
  float* out = y + blockIdx.x * cols;
  int lane = threadIdx.x;
  float top = 0.0f, total = 0.0f;
  for (int c = lane; c < cols; c += 32) top = fmaxf(top, in[c]);
  for (int d = 16; d > 0; d /= 2)
    top = fmaxf(top, __shfl_xor_sync(ALL, top, d));
  for (int c = lane; c < cols; c += 32)
    total += expf(in[c] - top);
  for (int d = 16; d > 0; d /= 2)
    total += __shfl_xor_sync(ALL, total, d);
  for (int c = lane; c < cols; c += 32)
    out[c] = expf(in[c] - top) / total;
}
