// What a kernel's registers and stack do to its attributes, its occupancy and its launches.
#include <cstdio>

template <int cells>
__device__ __forceinline__ void churn(unsigned* out, int rounds) {
    unsigned ring[cells], digest = 0;
#pragma unroll
    for (int c = 0; c < cells; c++) ring[c] = threadIdx.x * c + rounds;
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int c = 0; c < cells; c++) ring[c] = ring[c] * ring[(c + 1) % cells] + round;
    }
#pragma unroll
    for (int c = 0; c < cells; c++) digest ^= ring[c];
    out[threadIdx.x] = digest;
}

template <int cells>
__global__ void ring(unsigned* out, int rounds) { churn<cells>(out, rounds); }
__global__ void __launch_bounds__(1024) bounded(unsigned* out, int rounds) { churn<90>(out, rounds); }
__global__ void __maxnreg__(40) capped(unsigned* out, int rounds) { churn<60>(out, rounds); }

__device__ __noinline__ unsigned leaf(unsigned* out, int rounds) {
    volatile unsigned kept[50];
    for (int i = 0; i < 50; i++) kept[i] = i;
    churn<70>(out, rounds);
    return kept[rounds];
}
__global__ void calling(unsigned* out, int rounds) {
    volatile unsigned kept[500];
    for (int i = 0; i < 500; i++) kept[i] = i;
    out[1024] = leaf(out, rounds) * 0 + kept[rounds] * 0;
}
__device__ __noinline__ unsigned fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) ^ fibonacci(n - 2) * 3; }
__global__ void recursive(unsigned* out, int rounds) { out[threadIdx.x] = fibonacci(rounds); }

static void show(const char* name, void (*kernel)(unsigned*, int), unsigned* out) {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, kernel);
    printf("%s: %d registers, %zu local bytes, %d threads; blocks", name, attributes.numRegs,
           attributes.localSizeBytes, attributes.maxThreadsPerBlock);
    for (int threads : {32, 96, 160, 256, 416, 672, 1024}) {
        int blocks = -1;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0);
        printf(" %d", blocks);
    }
    int grid = 0, block = 0;
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, kernel);
    printf("; best %d of %d; launches", grid, block);
    for (int more : {0, 1}) {
        kernel<<<1, attributes.maxThreadsPerBlock + more>>>(out, 2);
        printf(" %s", cudaGetErrorName(cudaGetLastError()));
    }
    printf(" %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

int main() {
    unsigned* out;
    cudaMalloc(&out, 8192);
    show("ring 4", ring<4>, out);
    show("ring 35", ring<35>, out);
    show("ring 60", ring<60>, out);
    show("ring 75", ring<75>, out);
    show("ring 96", ring<96>, out);
    show("ring 170", ring<170>, out);
    show("bounded", bounded, out);
    show("capped", capped, out);
    show("calling", calling, out);
    show("recursive", recursive, out);
    cudaFree(out);
}
