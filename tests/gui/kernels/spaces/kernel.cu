__constant__ float weights[4] = {1, 2, 3, 4};

__global__ void blend(const float4* in,
    double* out, int* count) {
  int t = threadIdx.x;
  float4 v = in[t];
  float mine[2];
  mine[t % 2] = v.x * weights[t % 4];
  out[t] = mine[t % 2] + weights[0];
  atomicAdd(count, 1);
}
