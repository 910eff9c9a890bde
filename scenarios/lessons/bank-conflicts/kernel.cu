__global__ void spread(float* out, int stride) {
  __shared__ float s[1024];
  int t = threadIdx.x;
  for (int j = t; j < 1024; j += 32)
    s[j] = j;
  __syncthreads();
  out[t] = s[t * stride];
}
