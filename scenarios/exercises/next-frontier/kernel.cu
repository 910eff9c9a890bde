#define DEGREE 4

__global__ void expand(const int* neighbours, int* level,
                       const int* frontier, const int* size,
                       int* next, int* next_size, int depth) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= *size) return;
  int v = frontier[t];
  for (int e = 0; e < DEGREE; e++) {
    int u = neighbours[v * DEGREE + e];
    // Claim u, if it is new.
  }
}
