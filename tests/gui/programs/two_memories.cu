// With no argument it copies its arrays; with one, it lets their pages move; with two, it makes a mistake.
#include <cstdio>

__global__ void add(int n, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += x[i];
  if (i == 0) printf("from the kernel\n");
}

void with_copies() {
  float h_x[20], h_y[20];
  for (int i = 0; i < 20; ++i) h_x[i] = i, h_y[i] = 100;
  float *d_x = nullptr, *d_y = nullptr;
  cudaMalloc(&d_x, sizeof h_x);
  cudaMalloc(&d_y, sizeof h_y);
  cudaMemcpy(d_x, h_x, sizeof h_x, cudaMemcpyHostToDevice);
  cudaMemcpy(d_y, (const void*)h_y, sizeof h_y, cudaMemcpyHostToDevice);
  add<<<3, 8>>>(18, d_x, d_y);
  cudaGetLastError();
  cudaMemcpy(h_y, d_y, sizeof h_y, cudaMemcpyDeviceToHost);
  printf("y[1] = %g\n", h_y[1]);
  cudaFree(d_x);
  cudaFree(d_y);
  cudaFree(d_y);
}

void with_pages() {
  const int page = 16384;
  float *x, *y;
  cudaMallocManaged(&x, 4 * page * sizeof(float));
  cudaMallocManaged(&y, 4 * page * sizeof(float));
  for (int i = 0; i < 3 * page; ++i) x[i] = i, y[i] = 100;
  add<<<65, 256>>>(page + 1, x, y);
  cudaDeviceSynchronize();
  printf("y[1] = %g\n", y[1]);
  cudaMemPrefetchAsync(x, 4 * page * sizeof(float), {cudaMemLocationTypeHost}, 0);
  cudaFree(x);
  cudaFree(y);
}

void upload(float* device, const float* host) {
  cudaMemcpy(device, host, 4 * sizeof(float), cudaMemcpyHostToDevice);
}

void with_a_host_pointer() {
  float left[4] = {1, 2, 3, 4}, right[4] = {}, *d;
  cudaMalloc(&d, sizeof left);
  upload(d, left), upload(d, right);
  add<<<1, 4>>>(4, left, d);
}

int main(int argc, char**) {
  printf("start\n");
  argc > 2 ? with_a_host_pointer() : argc > 1 ? with_pages() : with_copies();
}
