#include <cmath>

#define D 4

__device__ float dot(const float* q, const float* k) {
  float sum = 0.0f;
  for (int d = 0; d < D; d++) sum += q[d] * k[d];
  return sum;
}

__global__ void attend(const float* Q, const float* K,
                       const float* V, float* scores,
                       float* O, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float top = -INFINITY, total = 0.0f, mix[D] = {};
  for (int j = 0; j < n; j++) {
    scores[i * n + j] = dot(Q + i * D, K + j * D);
    top = fmaxf(top, scores[i * n + j]);
  }
  for (int j = 0; j < n; j++) {
    float weight = expf(scores[i * n + j] - top);
    total += weight;
    for (int d = 0; d < D; d++) mix[d] += weight * V[j * D + d];
  }
  for (int d = 0; d < D; d++) O[i * D + d] = mix[d] / total;
}
