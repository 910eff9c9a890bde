#include <cmath>
const int D = 4;  // numbers for each word

__global__ void scores(const float* Q,
    const float* K, float* S, int n) {
  int i = blockIdx.y * 4 + threadIdx.y;
  int j = blockIdx.x * 4 + threadIdx.x;
  float s = 0;
  for (int c = 0; c < D; c++)
    s += Q[i * D + c] * K[j * D + c];
  S[i * n + j] = s / sqrtf(D);
}

__global__ void softmax(const float* S,
                        float* P, int n) {
  int i = blockIdx.y * 4 + threadIdx.y;
  int j = blockIdx.x * 4 + threadIdx.x;
  float m = -INFINITY, sum = 0;
  for (int k = 0; k < n; k++)
    m = fmaxf(m, S[i * n + k]);
  for (int k = 0; k < n; k++)
    sum += expf(S[i * n + k] - m);
  P[i*n + j] = expf(S[i*n + j] - m) / sum;
}

__global__ void mix(const float* P,
    const float* V, float* O, int n) {
  int i = blockIdx.y * 4 + threadIdx.y;
  int c = threadIdx.x;
  float o = 0;
  for (int j = 0; j < n; j++)
    o += P[i * n + j] * V[j * D + c];
  O[i * D + c] = o;
}

__global__ void fused(const float* Q,
    const float* K, const float* V,
    float* O, int n) {
  __shared__ float tile[4][4];
  int x = threadIdx.x, y = threadIdx.y;
  int i = blockIdx.y * 4 + y;
  float m = -INFINITY, sum = 0, o = 0;
  for (int p = 0; p < n; p += 4) {
    float s = 0;
    for (int c = 0; c < D; c++)
      s += Q[i*D + c] * K[(p + x)*D + c];
    tile[y][x] = s / sqrtf(D);
    __syncthreads();
    for (int j = 0; j < 4; j++) {
      float old = m, score = tile[y][j];
      m = fmaxf(old, score);
      float w = expf(score - m);
      sum = sum * expf(old - m) + w;
      o *= expf(old - m);  // rescale
      o += w * V[(p + j) * D + x];
    }
    __syncthreads();
  }
  O[i * D + x] = o / sum;
}
