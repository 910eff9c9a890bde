__constant__ int rate;

__global__ void spaces(const int* in,
                       int* out) {
  __shared__ int team[4];
  int notes[2];
  int t = threadIdx.x;
  int i = blockIdx.x * 4 + t;
  int v = in[i] * rate;
  notes[t % 2] = v;
  team[t] = notes[t % 2];
  __syncthreads();
  out[i] = team[0];
}

__global__ void meet(int* out) {
  out[0] = out[0] + out[4];
}
