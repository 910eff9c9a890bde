// Arrays with repeatable contents, and a timer as learners write it.
#pragma once
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void succeed(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(2);
}

__host__ __device__ inline unsigned hashed(unsigned x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T, class Value>
__global__ void generate(T* data, int count, Value value) {
    const int i = thread_index();
    if (i < count) data[i] = value(i);
}

inline std::vector<void*> arrays;

template <class T>
T* allocate(int count) {
    T* data;
    succeed(cudaMalloc(&data, count * sizeof(T)));
    arrays.push_back(data);
    return data;
}

inline void free_arrays() {
    for (void* each : arrays) succeed(cudaFree(each));
}

template <class T, class Value>
T* array_of(int count, Value value) {
    T* data = allocate<T>(count);
    generate<<<(count + 255) / 256, 256>>>(data, count, value);
    return data;
}

struct Below {
    unsigned bound, seed;
    __device__ unsigned operator()(int i) const { return hashed(i + seed) % bound; }
};
struct Fraction {
    unsigned seed;
    __device__ float operator()(int i) const { return ((hashed(i + seed) >> 8) + 1) / 16777216.0f; }
};
inline unsigned next_seed() {
    static unsigned seed = 0;
    return seed += 0x9e3779b9u;
}

template <class T = int>
T* integers(int count, unsigned bound) { return array_of<T>(count, Below{bound, next_seed()}); }

// Above 0, and up to 1.
template <class T = float>
T* fractions(int count) { return array_of<T>(count, Fraction{next_seed()}); }

template <class T = float>
T* zeros(int count) {
    T* data = allocate<T>(count);
    succeed(cudaMemset(data, 0, count * sizeof(T)));
    return data;
}

// Does the work twice, and prints the name, which is FAMILY.VARIANT, with the second time's microseconds.
// To time the simulator, which would pass over the second, it is done ONLY_ONCE.
template <class Work>
void timed(const char* name, Work work) {
    cudaEvent_t start, stop;
    succeed(cudaEventCreate(&start));
    succeed(cudaEventCreate(&stop));
#ifndef ONLY_ONCE
    work();
#endif
    succeed(cudaEventRecord(start));
    nvtxRangePushA(name);
    work();
    nvtxRangePop();
    succeed(cudaEventRecord(stop));
    succeed(cudaEventSynchronize(stop));
    succeed(cudaGetLastError());
    float milliseconds;
    succeed(cudaEventElapsedTime(&milliseconds, start, stop));
    std::printf("%s %.2f\n", name, milliseconds * 1000);
    succeed(cudaEventDestroy(start));
    succeed(cudaEventDestroy(stop));
}
