// Reads a count and that many numbers from a file, and prints each times a factor.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void scale(const float* x, float* y, float factor, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = factor * x[i];
}

int main(int argc, char** argv) {
  FILE* file = argc == 3 ? fopen(argv[1], "r") : nullptr;
  int n = 0;
  if (!file || fscanf(file, "%d", &n) != 1) {
    fprintf(stderr, "usage: scale FILE FACTOR\n");
    return 1;
  }
  std::vector<float> x(n), y(n);
  for (float& number : x)
    if (fscanf(file, "%f", &number) != 1) return 1;
  fclose(file);
  float factor = atof(argv[2]);

  float *d_x, *d_y;
  cudaMalloc(&d_x, n * sizeof(float));
  cudaMalloc(&d_y, n * sizeof(float));
  cudaMemcpy(d_x, x.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<(n + 127) / 128, 128>>>(d_x, d_y, factor, n);
  cudaMemcpy(y.data(), d_y, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_x);
  cudaFree(d_y);

  for (float number : y) printf("%g\n", number);
}
