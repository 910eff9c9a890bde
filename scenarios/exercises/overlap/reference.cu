#include <cstdlib>
#include "samples.h"

int main(int argc, char** argv) {
  int n = atoi(argv[1]);
  size_t bytes = n * sizeof(float);
  float *x, *y, *d_x, *d_y;
  cudaMallocHost(&x, bytes);
  cudaMallocHost(&y, bytes);
  cudaMalloc(&d_x, bytes);
  cudaMalloc(&d_y, bytes);
  read_samples(x, n, atoi(argv[2]));

  const int CHUNKS = 4;
  cudaStream_t streams[CHUNKS];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  int chunk = (n + CHUNKS - 1) / CHUNKS;
  for (int first = 0; first < n; first += chunk) {
    cudaStream_t stream = streams[first / chunk];
    int count = min(chunk, n - first);
    cudaMemcpyAsync(d_x + first, x + first, count * sizeof(float), cudaMemcpyHostToDevice, stream);
    soften<<<(count + 255) / 256, 256, 0, stream>>>(d_x + first, d_y + first, count);
    cudaMemcpyAsync(y + first, d_y + first, count * sizeof(float), cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();

  print_summary(y, n);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(d_x);
  cudaFree(d_y);
  cudaFreeHost(x);
  cudaFreeHost(y);
}
