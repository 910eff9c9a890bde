// Times each family of cuBLAS functions on a real GPU: nvcc -O2 -arch=sm_90 cublas_rates.cu -lcublas
// A family's smallest size gives its fixed cost, and its largest its rate.
#include <cublas_v2.h>
#include <cuda_bf16.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

constexpr size_t most_elements = size_t{1} << 27;

// Not zeros, on which a GPU draws less power and runs faster.
template <typename T>
__global__ void scatter(T* values) {
    const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    values[i] = T(float(unsigned(i * 2654435761u) >> 16) / 32768 - 1);
}

template <typename T>
static void fill(void* a, void* b, void* c) {
    for (void* each : {a, b, c}) scatter<<<most_elements / 256, 256>>>(static_cast<T*>(each));
}

// The best of five rounds of calls that follow one another, and the time in which the host issued them.
static void measure(const char* name, long size, double operations, double bytes, const std::function<int()>& call) {
    using Clock = std::chrono::steady_clock;
    const auto since = [](Clock::time_point start) { return std::chrono::duration<double, std::micro>(Clock::now() - start).count(); };
    constexpr int calls = 10;
    double whole = 1e30, issuing = 1e30;
    int status = call();
    for (int round = 0; round < 5; ++round) {
        cudaDeviceSynchronize();
        const Clock::time_point start = Clock::now();
        for (int i = 0; i < calls; ++i) status |= call();
        issuing = std::min(issuing, since(start) / calls);
        cudaDeviceSynchronize();
        whole = std::min(whole, since(start) / calls);
    }
    if (status != 0) return (void)printf("%s %ld failed\n", name, size);
    printf("%-22s %9ld %10.2f %8.2f %10.1f %8.1f\n", name, size, whole, issuing, operations / whole / 1e3, bytes / whole / 1e3);
}

template <typename T, typename Getrf>
static void factors(const char* name, void* a, void* b, void* c, Getrf getrf) {
    constexpr int count = 1024;
    for (const int n : {2, 8, 32, 128, 256}) {
        T* matrices[count];
        for (int i = 0; i < count; ++i) matrices[i] = static_cast<T*>(a) + i * n * n;
        cudaMemcpy(b, matrices, sizeof matrices, cudaMemcpyHostToDevice);
        int* const info = static_cast<int*>(c);
        measure(name, n, count * 2.0 * n * n * n / 3, count * 2.0 * sizeof(T) * n * n,
                [&] { return getrf(n, static_cast<T**>(b), n, info + count, info, count); });
    }
}

int main() {
    cublasHandle_t h;
    cublasCreate(&h);
    float *a, *b, *c, sum;
    int at;
    for (float** each : {&a, &b, &c}) cudaMalloc(each, most_elements * sizeof(double));
    const float one = 1, zero = 0, minus_one = -1;
    const double wide_one = 1, wide_zero = 0;
    const __half half_one = 1.0f, half_zero = 0.0f;
    const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
    printf("%-22s %9s %10s %8s %10s %8s\n", "function", "size", "us", "host_us", "GFLOP/s", "GB/s");

    fill<float>(a, b, c);
    for (const int n : {32, 1 << 16, 1 << 20, 1 << 24, 1 << 27}) {
        measure("Saxpy", n, 2.0 * n, 12.0 * n, [&] { return cublasSaxpy(h, n, &one, a, 1, c, 1); });
        measure("Sscal", n, n, 8.0 * n, [&] { return cublasSscal(h, n, &minus_one, c, 1); });
        measure("Scopy", n, 0, 8.0 * n, [&] { return cublasScopy(h, n, a, 1, c, 1); });
        measure("Sswap", n, 0, 16.0 * n, [&] { return cublasSswap(h, n, a, 1, c, 1); });
        measure("Sdot", n, 2.0 * n, 8.0 * n, [&] { return cublasSdot(h, n, a, 1, b, 1, &sum); });
        measure("Snrm2", n, 2.0 * n, 4.0 * n, [&] { return cublasSnrm2(h, n, a, 1, &sum); });
        measure("Sasum", n, n, 4.0 * n, [&] { return cublasSasum(h, n, a, 1, &sum); });
        measure("Isamax", n, n, 4.0 * n, [&] { return cublasIsamax(h, n, a, 1, &at); });
        cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
        measure("Sdot-to-device", n, 2.0 * n, 8.0 * n, [&] { return cublasSdot(h, n, a, 1, b, 1, c); });
        cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
    }
    for (const int n : {16, 256, 1024, 4096, 8192}) {
        const double cells = double(n) * n;
        measure("Sgemv-N", n, 2 * cells, 4 * cells, [&] { return cublasSgemv(h, N, n, n, &one, a, n, b, 1, &zero, c, 1); });
        measure("Sgemv-T", n, 2 * cells, 4 * cells, [&] { return cublasSgemv(h, T, n, n, &one, a, n, b, 1, &zero, c, 1); });
        measure("Sger", n, 2 * cells, 8 * cells, [&] { return cublasSger(h, n, n, &one, a, 1, b, 1, c, n); });
        measure("Sgeam-NN", n, 3 * cells, 12 * cells, [&] { return cublasSgeam(h, N, N, n, n, &one, a, n, &one, b, n, c, n); });
        measure("Sgeam-transpose", n, cells, 8 * cells, [&] { return cublasSgeam(h, T, N, n, n, &one, a, n, &zero, b, n, c, n); });
    }
    const auto products = [&](const char* name, cudaDataType type, int bytes, cublasComputeType_t compute, const void* alpha, const void* beta) {
        for (const int n : {16, 128, 256, 512, 1024, 2048, 4096, 8192}) {
            measure(name, n, 2.0 * n * n * n, 3.0 * bytes * n * n, [&] {
                return cublasGemmEx(h, N, N, n, n, n, alpha, a, type, n, b, type, n, beta, c, type, n, compute, CUBLAS_GEMM_DEFAULT);
            });
        }
    };
    products("gemm-float", CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, &one, &zero);
    products("gemm-tf32", CUDA_R_32F, 4, CUBLAS_COMPUTE_32F_FAST_TF32, &one, &zero);
    for (const int n : {8, 32, 128, 256}) {
        measure("Sgemm-batch-of-1024", n, 2048.0 * n * n * n, 12288.0 * n * n, [&] {
            return cublasSgemmStridedBatched(h, N, N, n, n, n, &one, a, n, n * n, b, n, n * n, &zero, c, n, n * n, 1024);
        });
    }
    factors<float>("Sgetrf-batch-of-1024", a, b, c, [&](auto... arguments) { return cublasSgetrfBatched(h, arguments...); });
    fill<double>(a, b, c);
    factors<double>("Dgetrf-batch-of-1024", a, b, c, [&](auto... arguments) { return cublasDgetrfBatched(h, arguments...); });
    fill<double>(a, b, c);
    products("gemm-double", CUDA_R_64F, 8, CUBLAS_COMPUTE_64F, &wide_one, &wide_zero);
    fill<__half>(a, b, c);
    products("gemm-half", CUDA_R_16F, 2, CUBLAS_COMPUTE_16F, &half_one, &half_zero);
    products("gemm-half-in-float", CUDA_R_16F, 2, CUBLAS_COMPUTE_32F, &one, &zero);
    fill<__nv_bfloat16>(a, b, c);
    products("gemm-bfloat16", CUDA_R_16BF, 2, CUBLAS_COMPUTE_32F, &one, &zero);
    return cublasDestroy(h);
}
