#define TEAM 16

__global__ void row_max(const int* m, int* largest,
                        int rows, int cols) {
  int t = threadIdx.x;
  int row = (blockIdx.x * blockDim.x + t) / TEAM;
  int member = t % TEAM;
  unsigned team = 0xffffu << (t & TEAM);
  if (row >= rows) return;
  int best = m[row * cols];
  for (int col = member; col < cols; col += TEAM)
    best = max(best, m[row * cols + col]);
  for (int d = TEAM / 2; d > 0; d /= 2)
    best = max(best, __shfl_down_sync(team, best, d, TEAM));
  if (member == 0) largest[row] = best;
}
