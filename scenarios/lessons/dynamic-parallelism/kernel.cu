__global__ void child(int* out, int job) {
  int k = threadIdx.x;
  out[job * 8 + k] = job + 1;
}

__global__ void parent(const int* size,
                       int* out) {
  int job = threadIdx.x;
  int n = size[job];
  if (n > 0)
    child<<<1, n>>>(out, job);
}
