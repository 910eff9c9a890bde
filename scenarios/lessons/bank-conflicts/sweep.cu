// The lesson's read, repeated until it is what the kernel spends its time on.
__global__ void spread(float* out, int stride) {
  __shared__ float s[2048];
  int t = threadIdx.x;
  for (int j = t; j < 2048; j += blockDim.x)
    s[j] = j;
  __syncthreads();
  // volatile keeps each read a 4-byte one: the compiler would merge neighbours.
  const volatile float* mine = &s[t % 32 * stride];
  float sum = 0;
  for (int j = 0; j < 256; j++)
    sum += mine[j];
  out[blockIdx.x * blockDim.x + t] = sum;
}
