__global__ void plain(const float* u,
    float* v, int n) {
  int x = blockIdx.x * T + threadIdx.x;
  int y = blockIdx.y * T + threadIdx.y;
  int z = blockIdx.z + 1;
  if (min(x, y) < 1 || max(x, y) > n - 2)
    return;
  int i = (z * n + y) * n + x;
  v[i] = u[i - 1] + u[i + 1]
       + u[i - n] + u[i + n]
       + u[i - n*n] + u[i + n*n]
       - 6 * u[i];
}

// Is place t of a tile, at g in the
// array, on the rim of neither?
__device__ bool inner(int t, int g, int n) {
  return t > 0 && t < T - 1 && g < n - 1;
}

__global__ void cube(const float* u,
    float* v, int n) {
  __shared__ float s[T][T][T];
  int a = threadIdx.x, b = threadIdx.y;
  int c = threadIdx.z;
  int x = blockIdx.x * (T - 2) + a;
  int y = blockIdx.y * (T - 2) + b;
  int z = blockIdx.z * (T - 2) + c;
  int i = (z * n + y) * n + x;
  if (x < n && y < n && z < n)
    s[c][b][a] = u[i];
  __syncthreads();
  if (inner(a, x, n) && inner(b, y, n)
      && inner(c, z, n))
    v[i] = s[c][b][a-1] + s[c][b][a+1]
         + s[c][b-1][a] + s[c][b+1][a]
         + s[c-1][b][a] + s[c+1][b][a]
         - 6 * s[c][b][a];
}

__global__ void march(const float* u,
    float* v, int n) {
  __shared__ float s[T][T];
  int a = threadIdx.x, b = threadIdx.y;
  int x = blockIdx.x * (T - 2) + a;
  int y = blockIdx.y * (T - 2) + b;
  int z = blockIdx.z * (T - 2);
  int i = (z * n + y) * n + x;
  bool real = x < n && y < n;
  float below = real ? u[i] : 0;
  float here = real ? u[i + n*n] : 0;
  for (int c = 1; inner(c, z+c, n); c++) {
    i += n * n;
    float above = real ? u[i + n*n] : 0;
    s[b][a] = here;
    __syncthreads();
    if (inner(a, x, n) && inner(b, y, n))
      v[i] = s[b][a-1] + s[b][a+1]
           + s[b-1][a] + s[b+1][a]
           + below + above - 6 * here;
    __syncthreads();
    below = here, here = above;
  }
}
