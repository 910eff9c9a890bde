__global__ void gather(const float* in,
    const int* pick, float* out, int n) {
  int i = threadIdx.x;
  if (i < n)
    out[i] = in[pick[i]];
}
