// One kernel for each way in which a GPU may differ from the simulator. Each is launched with 4 blocks of 64 threads.
#include <cassert>
#include <cstdio>
#include <cstdlib>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

// The compiler would fuse this itself; written so, it is left to the assembler.
__global__ void fused(const float* x, float* y, int* k) {
    float product, sum;
    asm("mul.f32 %0, %1, %1;" : "=f"(product) : "f"(x[INDEX]));
    asm("add.f32 %0, %1, %2;" : "=f"(sum) : "f"(product), "f"(-0.3f));
    y[INDEX] = sum;
}

// Runs after each of the others, and makes much of the least difference in y.
__global__ void scramble(const float* y, unsigned* hashes) {
    hashes[INDEX] = __float_as_uint(y[INDEX]) * 2654435761u;
}

__global__ void approximate(const float* x, float* y, int* k) {
    y[INDEX] = __sinf(x[INDEX]) + __expf(x[INDEX]);
}

__global__ void sum(const float* x, float* y, int* k) {
    for (int j = 0; j < 8; j++) atomicAdd(&y[j], x[INDEX] / (j + 3));
}

__global__ void queue(const float* x, float* y, int* k) {
    if (blockIdx.x == 0) __nanosleep(20000);
    y[atomicAdd(k, 1)] = x[INDEX] + 1.0f;
}

__global__ void race(const float* x, float* y, int* k) {
    k[INDEX % 4]++;
}

__global__ void unwritten(const float* x, float* y, int* k) {
    __shared__ int s[64];
    if (threadIdx.x < 32) s[threadIdx.x] = 7;
    __syncthreads();
    k[INDEX] = s[63 - threadIdx.x];
}

__device__ int* kept;

__global__ void heap(const float* x, float* y, int* k) {
    if (INDEX != 0) return;
    kept = (int*)malloc(8);
    kept[1] = 41;
    k[0] = kept[1] + 1;
}

__global__ void print(const float* x, float* y, int* k) {
    if (threadIdx.x == 0) printf("block %d\n", blockIdx.x);
}

__global__ void wild(const float* x, float* y, int* k) {
    y[INDEX] = x[INDEX + (1 << 28)];
}

__global__ void failing(const float* x, float* y, int* k) {
    assert(x[INDEX] < 0.5f);
}

__global__ void endless(const float* x, float* y, int* k) {
    while (atomicAdd(k, 0) == 0) {
    }
}

// The assembler makes one 16-byte load of the four.
__global__ void merged(const float* x, float* y, int* k) {
    __shared__ __align__(16) float s[64];
    s[threadIdx.x] = x[INDEX];
    __syncthreads();
    float most = 0;
    for (int j = 0; j < 4; j++) {
        float each;
        asm("ld.shared.f32 %0, [%1];" : "=f"(each) : "r"((unsigned)__cvta_generic_to_shared(s) + 4 * j) : "memory");
        most = fmaxf(most, each);
    }
    y[INDEX] = most;
}
