__global__ void reverse(int* data) {
  __shared__ int copy[32];
  int* own = data + blockIdx.x * blockDim.x;
  int t = threadIdx.x;
  own[t] = own[blockDim.x - 1 - t];
}
