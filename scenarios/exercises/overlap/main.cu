#include <cstdlib>
#include "samples.h"

int main(int argc, char** argv) {
  int n = atoi(argv[1]);
  size_t bytes = n * sizeof(float);
  float* x = (float*)malloc(bytes);
  float* y = (float*)calloc(n, sizeof(float));
  read_samples(x, n, atoi(argv[2]));

  float *d_x, *d_y;
  cudaMalloc(&d_x, bytes);
  cudaMalloc(&d_y, bytes);
  cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
  soften<<<(n + 255) / 256, 256>>>(d_x, d_y, n);
  // Bring the results back. Then make it fast.

  print_summary(y, n);
  cudaFree(d_x);
  cudaFree(d_y);
  free(x);
  free(y);
}
