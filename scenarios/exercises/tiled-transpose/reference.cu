#define TILE 32

__global__ void transpose(const float* in, float* out,
                          int rows, int cols) {
  __shared__ float tile[TILE][TILE + 1];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * TILE + tx;
  int row = blockIdx.y * TILE + ty;
  if (row < rows && col < cols)
    tile[ty][tx] = in[row * cols + col];
  __syncthreads();
  int out_col = blockIdx.y * TILE + tx;
  int out_row = blockIdx.x * TILE + ty;
  if (out_row < cols && out_col < rows)
    out[out_row * rows + out_col] = tile[tx][ty];
}
