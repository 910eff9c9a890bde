#define TILE 16

// Each block works out one tile of C, a tile of A and of B at a time.
__global__ void multiply(const float* A, const float* B, float* C, int n) {
    __shared__ float tile_a[TILE][TILE];
    __shared__ float tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int col = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        tile_a[threadIdx.y][threadIdx.x] = A[row * n + start + threadIdx.x];
        tile_b[threadIdx.y][threadIdx.x] = B[(start + threadIdx.y) * n + col];
        __syncthreads();
        for (int k = 0; k < TILE; ++k)
            sum += tile_a[threadIdx.y][k] * tile_b[k][threadIdx.x];
        __syncthreads();
    }
    C[row * n + col] = sum;
}
