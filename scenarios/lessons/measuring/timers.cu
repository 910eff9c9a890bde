#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void twice(const float* x,
                      float* y) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  y[i] = 2 * x[i];
}

double now() {  // in microseconds
  using namespace std::chrono;
  auto t = steady_clock::now();
  return duration<double, std::micro>(
      t.time_since_epoch()).count();
}

void by_clock(float* x, float* y,
              int n, bool wait) {
  double before = now();
  twice<<<n / 256, 256>>>(x, y);
  if (wait) cudaDeviceSynchronize();
  double us = now() - before;
  printf("It took %.0f us\n", us);
}

void by_events(float* x, float* y,
               int n) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  twice<<<n / 256, 256>>>(x, y);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  printf("It took %.0f us\n", ms * 1000);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
}

int main(int, char** arg) {
  int n = atoi(arg[1]);
  bool events = !strcmp(arg[2], "events");
  bool wait = !strcmp(arg[2], "wait");
  bool warm_up = atoi(arg[3]);
  float *x, *y;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  if (warm_up) twice<<<1, 256>>>(x, y);
  cudaDeviceSynchronize();

  if (events) by_events(x, y, n);
  else by_clock(x, y, n, wait);
  cudaFree(x);
  cudaFree(y);
}
