#include <cstdio>

__host__ __device__
float axpy(float a, float x, float y) {
  return a * x + y;
}

__global__ void saxpy(int n, float a,
    const float* x, float* y) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  if (i < n) y[i] = axpy(a, x[i], y[i]);
}

int main() {
  const int n = 20;
  size_t bytes = n * sizeof(float);
  float h_x[n], h_y[n];
  for (int i = 0; i < n; i++) {
    h_x[i] = i;
    h_y[i] = 10;
  }

  float *d_x = nullptr, *d_y = nullptr;
  cudaMalloc(&d_x, bytes);
  cudaMalloc(&d_y, bytes);
  cudaMemcpy(d_x, h_x, bytes,
             cudaMemcpyHostToDevice);
  cudaMemcpy(d_y, h_y, bytes,
             cudaMemcpyHostToDevice);
  saxpy<<<3, 8>>>(n, 2, d_x, d_y);
  cudaMemcpy(h_y, d_y, bytes,
             cudaMemcpyDeviceToHost);
  cudaFree(d_x);
  cudaFree(d_y);

  if (auto e = cudaGetLastError()) {
    printf("%s (%d)\n",
           cudaGetErrorName(e), e);
    return 1;
  }
  printf("y =");
  for (float y : h_y) printf(" %g", y);
  printf("\n");
}
