__global__ void reverse(const int* in, int* out, int n) {
  __shared__ int s[96];
  int t = threadIdx.x;
  if (t >= 90) return;
  s[t] = in[t];
  if (t < n) __syncthreads();
  out[t] = s[89 - t];
}
