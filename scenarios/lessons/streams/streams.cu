#include <cstdio>
#include <cstdlib>
#include <cstring>

const auto IN = cudaMemcpyHostToDevice;
const auto OUT = cudaMemcpyDeviceToHost;
cudaStream_t s[4];
cudaEvent_t start, stop;

__global__ void polish(float* x) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  float v = x[i];
  for (int k = 0; k < 256; k++)
    v = v * 0.5f + 1;
  x[i] = v;
}

float elapsed() {  // in microseconds
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float ms;
  cudaEventElapsedTime(&ms, start, stop);
  return ms * 1000;
}

void upload(float* h, float* d, int n) {
  cudaMemcpy(d, h, n * 4, IN);
  printf("Upload: %.0f us\n", elapsed());
}

void in_parts(float* h, float* d, int n,
              int streams) {
  int m = n / 4;  // floats in a part
  for (int p = 0; p < 4; p++) {
    cudaStream_t q = s[p % streams];
    cudaMemcpyAsync(d, h, m * 4, IN, q);
    polish<<<m / 256, 256, 0, q>>>(d);
    cudaMemcpyAsync(h, d, m * 4, OUT, q);
    h += m;
    d += m;
  }
  printf("Parts: %.0f us\n", elapsed());
}

void hand_over(float* h, float* d, int n,
               bool wait) {
  cudaEvent_t here;
  cudaEventCreate(&here);
  cudaMemcpyAsync(d, h, n * 4, IN, s[0]);
  if (wait) {
    cudaEventRecord(here, s[0]);
    cudaStreamWaitEvent(s[1], here);
  }
  polish<<<n / 256, 256, 0, s[1]>>>(d);
  printf("Both: %.0f us\n", elapsed());
  cudaEventDestroy(here);
}

int main(int, char** arg) {
  int n = atoi(arg[1]);
  bool pinned = atoi(arg[2]);
  auto job = [&](const char* name) {
    return !strcmp(arg[3], name);
  };
  float *h, *d;
  if (pinned) cudaMallocHost(&h, n * 4);
  else h = (float*)malloc(n * 4);
  for (int i = 0; i < n; i++) h[i] = i;
  cudaMalloc(&d, n * 4);
  for (auto& q : s) cudaStreamCreate(&q);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaMemcpy(d, h, n * 4, IN);  // warm up
  polish<<<1, 256>>>(d);
  cudaDeviceSynchronize();

  cudaEventRecord(start);
  if (job("upload")) upload(h, d, n);
  if (job("1 stream"))
    in_parts(h, d, n, 1);
  if (job("4 streams"))
    in_parts(h, d, n, 4);
  if (job("event"))
    hand_over(h, d, n, true);
  if (job("no event"))
    hand_over(h, d, n, false);

  for (auto q : s) cudaStreamDestroy(q);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaFree(d);
  if (pinned) cudaFreeHost(h);
  else free(h);
}
