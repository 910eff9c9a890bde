#include <cstdio>

__global__ void saxpy(int n, float a,
    const float* x, float* y) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 20;
  size_t bytes = n * sizeof(float);
  float *x, *y;
  cudaMallocManaged(&x, bytes);
  cudaMallocManaged(&y, bytes);
  if (cudaGetLastError()) return 1;
  for (int i = 0; i < n; i++) {
    x[i] = i;
    y[i] = 10;
  }

  saxpy<<<3, 8>>>(n, 2, x, y);
  if (cudaDeviceSynchronize()) return 1;
  y[0] = 0;
  saxpy<<<3, 8>>>(n, 2, x, y);
  if (cudaDeviceSynchronize()) return 1;

  printf("y =");
  for (int i = 0; i < n; i++)
    printf(" %g", y[i]);
  printf("\n");
  cudaFree(x);
  cudaFree(y);
}
