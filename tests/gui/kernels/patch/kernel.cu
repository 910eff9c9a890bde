__constant__ float weights[3][3];

// A block makes ACROSS tiles of 4 x 4 side by side, from one patch with its halo.
__global__ void smooth(const float* in, float* out, int n) {
    __shared__ float patch[6][4 * ACROSS + 2];
    int left = blockIdx.x * 4 * ACROSS, top = blockIdx.y * 4;
    for (int y = threadIdx.y; y < 6; y += 4) {
        for (int x = threadIdx.x; x < 4 * ACROSS + 2; x += 4) {
            int row = top + y - 1, col = left + x - 1;
            patch[y][x] = row >= 0 && row < n && col >= 0 && col < n ? in[row * n + col] : 0;
        }
    }
    __syncthreads();
    for (int x = threadIdx.x; x < 4 * ACROSS; x += 4) {
        float sum = 0;
        for (int k = 0; k < 9; ++k) sum += weights[k / 3][k % 3] * patch[threadIdx.y + k / 3][x + k % 3];
        out[(top + threadIdx.y) * n + left + x] = sum;
    }
}
