// Kernels for the fuzzers to start from. Between them they use every space and most families of instructions.
// Each takes two buffers of 1,024 bytes, an address in the simulator's own memory, and a small number.
#include <cassert>
#include <cstdio>

struct Pair {
    short tag;
    float weight[2];
};

__constant__ int table[4] = {3, 1, 4, 1};
__device__ unsigned long long total;

__device__ __noinline__ int depth(int n) { return n < 2 ? n : depth(n / 2) + 1; }
__device__ __noinline__ Pair doubled(Pair pair) { return {short(pair.tag * 2), {pair.weight[1], pair.weight[0]}}; }

__global__ void spaces(int* in, int4* out, int* host, int n) {
    __shared__ int tile[40];
    extern __shared__ int rest[];
    int t = threadIdx.x, history[4] = {};
    tile[t] = in[t];
    rest[t % 16] = t;
    __syncthreads();
    for (int k = 0; k < t % n; ++k) history[k % 4] += tile[(t + k) % 40] * table[k % 4];
    out[t] = make_int4(history[t % 4], rest[0], t == 39 ? *host : 0, atomicAdd(&total, t));
    if (t == 38) *host = atomicExch(host + 1, 1);
}

__global__ void calls(Pair* in, double* out, int* host, int n) {
    int (*const ways[])(int) = {depth, [](int x) { return x % 3; }};
    const Pair pair = doubled(in[threadIdx.x]);
    switch (threadIdx.x % n) {
        case 0: out[threadIdx.x] = __dsqrt_rn(pair.weight[0]); break;
        case 1: out[threadIdx.x] = ways[blockIdx.x](pair.tag); break;
        case 2: out[threadIdx.x] = __expf(pair.weight[1]); break;
        default: return;
    }
}

__global__ void warps(unsigned* in, unsigned* out, int* host, int n) {
    unsigned value = in[threadIdx.x], mask = __activemask();
    value += __shfl_down_sync(mask, value, n) + __ballot_sync(mask, value & 1);
    if (threadIdx.x % 2) __syncwarp(mask & 0xaaaaaaaa);
    out[threadIdx.x] = __match_any_sync(mask, value) ^ __reduce_add_sync(mask, __byte_perm(value, n, 0x4215));
    while (threadIdx.x == 0 && atomicCAS(out + 64, 0, 1) != 0) {}
    if (__syncthreads_or(value > 9) && threadIdx.x == 0) atomicExch(out + 64, 0);
}

__global__ void services(char* in, char* out, char* host, int n) {
    __shared__ __align__(16) char stage[64];
    if (threadIdx.x > 1) return;
    char* block = static_cast<char*>(malloc(n));
    for (int i = 0; i < n; ++i) block[i] = in[i];
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(unsigned(__cvta_generic_to_shared(stage))),
                 "l"(threadIdx.x ? host : in));
    printf("%d %5.2f %.3s %s\n", n, 0.5, in, threadIdx.x ? host : "text");
    out[threadIdx.x] = block[1] + stage[n];
    free(threadIdx.x ? host : block);
    assert(n < 3);
}
