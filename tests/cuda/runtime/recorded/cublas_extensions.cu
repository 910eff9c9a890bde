// What cuBLAS has beyond the BLAS: factoring a batch of matrices, and cublasXt's products of the host's matrices.
#include <cublasXt.h>

#include "answers.cuh"
#include "cublas_arrays.cuh"

// The device's list of matrices that lie `stride` apart.
template <typename T>
static T** list_of(T* first, int stride, int count) {
    std::vector<T*> pointers;
    for (int i = 0; i < count; ++i) pointers.push_back(first + i * stride);
    T** list;
    cudaMalloc(&list, count * sizeof(T*));
    cudaMemcpy(list, pointers.data(), count * sizeof(T*), cudaMemcpyHostToDevice);
    return list;
}

template <typename T>
static void factors() {
    Array<T> a(3);
    Array<int> pivots(1), info(1);
    T** list = list_of<T>(a, 12, 3);
    const auto getrf = BLAS(getrfBatched);
    SHOW(a, 36, getrf(h, 3, list, 4, pivots, info, 3));
    SHOW(pivots, 10, 0);
    SHOW(info, 4, 0);
    for (const std::vector<double>& values : std::vector<std::vector<double>>{
             {2, 4, -2, 1, 6, 7, 3, 8, 5}, {1, -1, 1, 2, 2, 4, 3, 1, 0}, {0, 0, 0, 1, 2, 4, 3, 1, 5},
             {1, 2, 4, 2, 4, 8, 1, 3, 2}, {1, 2, 4, 1, 3, 2, 2, 5, 6}, {0, 1, 2, 1, 2, 4, 3, 1, 5}}) {
        a.reset(values);
        SHOW(a, 9, getrf(h, 3, list, 3, pivots, info, 1));
        SHOW(pivots, 3, 0);
        SHOW(info, 1, 0);
        a.reset(values);
        SHOW(a, 9, getrf(h, 3, list, 3, nullptr, info, 1));
        SHOW(info, 1, 0);
    }
    SHOW(info, 2, getrf(h, 0, list, 1, pivots, info, 1));
    ASK_EACH(n, (-1, 0, 1), getrf(h, n, list, 3, pivots, info, 1));
    ASK_EACH(lda, (0, 2, 3), getrf(h, 3, list, lda, pivots, info, 1));
    ASK_EACH(count, (-1, 0), getrf(h, 3, list, 3, pivots, info, count));
    ASK(getrf(h, 0, list, 0, pivots, info, 1));
    ASK(getrf(nullptr, 3, list, 3, pivots, info, 1));
    cudaFree(list);
}

static cublasXtHandle_t xt;

static void xt_handles() {
    int size, devices[] = {0, 1};
    float x = 1;
    ASK(cublasXtCreate(&xt));
    GIVES(size, cublasXtGetBlockDim(xt, &size));
    ASK_EACH(v, (-1, 0, 1, 64), cublasXtSetBlockDim(xt, v));
    GIVES(size, cublasXtGetBlockDim(xt, &size));
    ASK(cublasXtDeviceSelect(xt, 0, devices));
    ASK(cublasXtDeviceSelect(xt, -1, devices));
    ASK(cublasXtDestroy(xt));
    ASK(cublasXtCreate(&xt));
    ASK(cublasXtDeviceSelect(xt, 1, devices + 1));
    ASK(cublasXtDestroy(xt));
    ASK(cublasXtCreate(&xt));
    ASK(cublasXtDeviceSelect(xt, 1, devices));
    ASK(cublasXtDeviceSelect(xt, 1, devices));
    ASK(cublasXtDestroy(xt));
    ASK(cublasXtSetBlockDim(nullptr, 64));
    ASK(cublasXtSgemm(nullptr, N, N, 1, 1, 1, &x, &x, 1, &x, 1, &x, &x, 1));
}

static void xt_with_no_device() {
    float x = 2;
    ASK(cublasXtCreate(&xt));
    GIVES(x, cublasXtSgemm(xt, N, N, 1, 1, 1, &x, &x, 1, &x, 1, &x, &x, 1));
    ASK(cublasXtDestroy(xt));
}

template <typename T>
static void xt_products() {
    int device = 0;
    cublasXtCreate(&xt);
    cublasXtDeviceSelect(xt, 1, &device);
    const auto gemm = pick(T(), cublasXtSgemm, cublasXtDgemm);
    const T zero = 0, two = 2, three = 3, a[] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, b[] = {2, -1, 0, 3, 1, -2, 4, 1, 5};
    Array<T> on_device(3), result(7);
    T c[6];
    const auto show = [&](const char* name, auto call) {
        for (T& value : c) value = 1;
        printf("%s: %d ->", name, int(call()));
        for (const T value : c) printf(" %g", double(value));
        printf("\n");
    };
#define HOST(...) show(#__VA_ARGS__, [&] { return __VA_ARGS__; })
    HOST(gemm(xt, N, N, 2, 2, 3, &two, a, 2, b, 3, &zero, c, 2));
    HOST(gemm(xt, X, N, 2, 2, 3, &two, a, 3, b, 3, &three, c, 3));
    HOST(gemm(xt, N, X, 2, 3, 2, &two, a, 3, b, 3, &three, c, 2));
    HOST(gemm(xt, N, N, 2, 2, 3, &two, on_device, 2, b, 3, &zero, c, 2));
    HOST(gemm(xt, N, N, 2, 2, 3, &zero, a, 2, b, 3, &three, c, 2));
    HOST(gemm(xt, N, N, 2, 2, 0, &two, a, 2, b, 3, &three, c, 2));
    HOST(gemm(xt, N, N, 0, 2, 3, &two, a, 2, b, 3, &three, c, 2));
    SHOW(result, 6, gemm(xt, N, N, 2, 2, 3, &two, a, 2, on_device, 3, &three, result, 3));
    ASK(gemm(xt, op(7), N, 2, 2, 3, &two, a, 3, b, 3, &zero, c, 2));
    ASK(gemm(xt, N, N, 2, 2, 3, &two, a, 1, b, 3, &zero, c, 2));
    ASK(gemm(xt, N, N, 2, 2, 3, &two, a, 2, b, 2, &zero, c, 2));
    ASK(gemm(xt, N, N, 2, 2, 3, &two, a, 2, b, 3, &zero, c, 1));
    cublasXtDestroy(xt);
}

int main(int, char** words) {
    cublasCreate(&h);
    ask_about({{"float factors", factors<float>}, {"double factors", factors<double>}, {"xt handles", xt_handles},
               {"xt with no device", xt_with_no_device}, {"float xt", xt_products<float>}, {"double xt", xt_products<double>}},
              words[1]);
    return cublasDestroy(h);
}
