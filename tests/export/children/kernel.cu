template <typename Number>
  requires(sizeof(Number) == 4)
__global__ void child(Number* row) {
  row[threadIdx.x] = threadIdx.x + 1;
}

__global__ void parent(int* out) {
  child<<<1, threadIdx.x + 1>>>(out + 4 * threadIdx.x);
}
