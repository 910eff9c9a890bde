// What the benchmarks share. Each prints lines of "NAME VALUE".
#pragma once
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <vector>

using u32 = unsigned;
using u64 = unsigned long long;
constexpr size_t KB = 1024, MB = KB * KB;
constexpr int sms = 132, schedulers = 4;

#define CHECK(call) check(call, __LINE__)
inline void check(cudaError_t status, int line) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
    std::exit(1);
}

inline std::string word(const std::string& text) { return text; }
inline std::string word(size_t number) { return std::to_string(number); }

// The name is the words, joined by dots.
template <class... Words>
void report(double value, const Words&... words) {
    CHECK(cudaGetLastError());
    std::string name;
    ((name += "." + word(words)), ...);
    std::printf("%s %.4g\n", name.c_str() + 1, value);
    std::fflush(stdout);
}

// After one more round, to warm up.
template <class Measure>
double median(int rounds, Measure measure) {
    measure();
    std::vector<double> values(rounds);
    for (double& value : values) value = measure();
    std::sort(values.begin(), values.end());
    return values[rounds / 2];
}

template <class T = char>
T* zeros(size_t count) {
    T* data;
    CHECK(cudaMalloc(&data, count * sizeof(T)));
    CHECK(cudaMemset(data, 0, count * sizeof(T)));
    return data;
}

inline cudaTextureObject_t texture_of_zeros() {
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {zeros(MB), cudaCreateChannelDesc<u32>(), MB};
    const cudaTextureDesc description{};
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    return texture;
}

template <class T>
T fetch(const T* from) {
    T value;
    CHECK(cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

__host__ __device__ inline u32 mixed(u32 x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

__device__ inline u32 this_sm() {
    u32 sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return sm;
}

__device__ inline u64 nanoseconds() {
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

constexpr double cycles_per_microsecond = 1976;  // As `blocks clock` finds.

static __global__ void empty() {}

static __global__ void spin(double microseconds) {
    const long long end = clock64() + static_cast<long long>(microseconds * cycles_per_microsecond);
    while (clock64() < end) {}
}

template <class Work>
double host_us(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

template <class Work>
double event_us(Work work, cudaStream_t stream = nullptr) {
    static cudaEvent_t start, stop;
    if (!start) CHECK(cudaEventCreate(&start)), CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventRecord(start, stream));
    work();
    CHECK(cudaEventRecord(stop, stream));
    CHECK(cudaEventSynchronize(stop));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds * 1e3;
}

// The work waits behind a kernel while the host issues it, so the host's time does not count.
template <class Work>
double queued_us(Work work, double wait_us = 60, cudaStream_t stream = nullptr) {
    spin<<<1, 1, 0, stream>>>(wait_us);
    return event_us(work, stream);
}

// How much longer than an empty kernel a launch takes, straight after another like it.
template <class Launch>
double kernel_us(Launch launch, int rounds = 5) {
    static const double nothing = median(21, [] { return queued_us([] { empty<<<1, 32>>>(); }); });
    const auto second_launch = [&] {
        spin<<<1, 1>>>(40);
        launch();
        return event_us(launch);
    };
    return median(rounds, second_launch) - nothing;
}

// Where a kernel leaves the cycles that it counted, and a value that keeps its work alive.
static __device__ long long counted_cycles;
static __device__ u32 kept;

template <class Launch>
double cycles_of(Launch launch, int rounds = 3) {
    return median(rounds, [&] {
        launch();
        long long cycles;
        CHECK(cudaMemcpyFromSymbol(&cycles, counted_cycles, sizeof cycles));
        return static_cast<double>(cycles);
    });
}

// Counts the cycles in which the whole block does the work, which returns a value that depends on all of it.
template <class Work>
__device__ __forceinline__ void count_cycles(Work work) {
    __syncthreads();
    const long long start = clock64();
    if (work() == 0x12345678u) kept = 1;
    __syncthreads();
    if (threadIdx.x == 0 && blockIdx.x == 0) counted_cycles = clock64() - start;
}

struct Benchmark {
    const char* name;
    void (*run)();
};

// Runs the benchmark that the argument names. With none, lists them.
inline int run_named(int argc, char** argv, std::initializer_list<Benchmark> benchmarks) {
    for (const Benchmark& benchmark : benchmarks) {
        if (argc < 2) {
            std::puts(benchmark.name);
        } else if (std::string(argv[1]) == benchmark.name) {
            benchmark.run();
            CHECK(cudaDeviceSynchronize());
            return 0;
        }
    }
    return argc >= 2;
}
