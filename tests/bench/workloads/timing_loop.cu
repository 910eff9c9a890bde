// Launches a large tiled product twenty times, as a learner's benchmark does.
#include <cstdio>
#include <vector>

constexpr int kSide = 2048, kTile = 16;

__global__ void product(int n, const float* a, const float* b, float* c) {
  __shared__ float tile_a[kTile][kTile], tile_b[kTile][kTile];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * kTile + ty, col = blockIdx.x * kTile + tx;
  float sum = 0.0f;
  for (int base = 0; base < n; base += kTile) {
    tile_a[ty][tx] = a[row * n + base + tx];
    tile_b[ty][tx] = b[(base + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += tile_a[ty][k] * tile_b[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

int main() {
  std::vector<float> host(kSide * kSide, 2.0f);
  const size_t bytes = host.size() * sizeof(float);
  float *a, *b, *c;
  for (float** array : {&a, &b, &c}) cudaMalloc(array, bytes);
  for (float* array : {a, b}) cudaMemcpy(array, host.data(), bytes, cudaMemcpyHostToDevice);
  for (int launch = 0; launch < 20; ++launch)
    product<<<dim3(kSide / kTile, kSide / kTile), dim3(kTile, kTile)>>>(kSide, a, b, c);
  cudaMemcpy(host.data(), c, bytes, cudaMemcpyDeviceToHost);
  for (float* array : {a, b, c}) cudaFree(array);
  return host == std::vector<float>(host.size(), 4.0f * kSide) ? 0 : 1;
}
