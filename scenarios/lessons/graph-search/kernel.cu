__global__ void visit(const int* start,
    const int* edge, int* level,
    int* frontier, int* size, int d) {
  int t = blockIdx.x * 4 + threadIdx.x;
  if (t >= size[d]) return;
  int v = frontier[d * 8 + t];
  int end = start[v + 1], next = d + 1;
  for (int e = start[v]; e < end; e++) {
    int w = edge[e], *mark = &level[w];
    if (atomicCAS(mark, -1, next) == -1) {
      // Take a place in the next frontier.
      int at = atomicAdd(&size[next], 1);
      frontier[next * 8 + at] = w;
    }
  }
}

// Every level in one launch.
__global__ void search(const int* start,
    const int* edge, int* level,
    int* frontier, int* size, int levels) {
  int t = blockIdx.x * 4 + threadIdx.x;
  for (int d = 1; d < levels; d++) {
    __syncthreads();
    if (t >= size[d - 1]) continue;
    int v = frontier[(d - 1) * 8 + t];
    int end = start[v + 1];
    for (int e = start[v]; e < end; e++) {
      int w = edge[e], *mark = &level[w];
      if (atomicCAS(mark, -1, d) == -1) {
        int at = atomicAdd(&size[d], 1);
        frontier[d * 8 + at] = w;
      }
    }
  }
}
