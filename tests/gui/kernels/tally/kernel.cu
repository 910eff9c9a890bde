__global__ void tally(int* bins, int n) {
  __shared__ int own[32];
  int t = threadIdx.x;
  if (t < 32) own[t] = 0;
  __syncthreads();
  atomicAdd(&own[t * t % n], 1);
  __syncthreads();
  if (t < n) atomicAdd(&bins[t], own[t]);
}
