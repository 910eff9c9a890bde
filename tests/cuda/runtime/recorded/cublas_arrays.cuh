// Small device arrays of whole numbers, whose sums are exact in any order, and rows that print them after a call.
#pragma once

#include <cublas_v2.h>
#include <cuda_bf16.h>

#include <cmath>
#include <vector>

#include "answers.cuh"

template <typename T>
struct Array {
    static constexpr int size = 256;

    explicit Array(int its_step) : step(its_step) {
        cudaMalloc(&data, size * sizeof(T));
        reset();
    }
    Array(const Array&) = delete;
    ~Array() { cudaFree(data); }
    operator T*() const { return data; }

    // Numbers from -5 to 5, after the given ones.
    void reset(std::vector<double> first = {}) {
        std::vector<T> values;
        for (size_t i = 0; i < size; ++i) values.push_back(T(i < first.size() ? first[i] : double((i + 1) * step % 11) - 5));
        cudaMemcpy(data, values.data(), size * sizeof(T), cudaMemcpyHostToDevice);
    }
    void print(int count) const {
        std::vector<T> values(count);
        cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost);
        for (const T& value : values) std::isnan(double(value)) ? printf(" nan") : printf(" %g", double(value));
    }

    T* data = nullptr;
    int step;
};

// The status, and then the first elements of an array, which is set again for the next row.
#define SHOW(array, count, ...) \
    (printf("%s:", #__VA_ARGS__), printf(" %d ->", int(__VA_ARGS__)), array.print(count), printf("\n"), array.reset())
// Likewise for a result on the host.
#define GIVES(result, ...)                                                                     \
    (result = 77, printf("%s:", #__VA_ARGS__), printf(" %d ->", int(__VA_ARGS__)),             \
     std::isnan(double(result)) ? printf(" nan\n") : printf(" %.9g\n", double(result)))

// The function for T.
#define BLAS(name) pick(T(), cublasS##name, cublasD##name)
template <typename Single, typename Double>
Single pick(float, Single single, Double) { return single; }
template <typename Single, typename Double>
Double pick(double, Single, Double twice) { return twice; }

constexpr cublasOperation_t N = CUBLAS_OP_N, X = CUBLAS_OP_T;
inline cublasOperation_t op(long long value) { return cublasOperation_t(value); }

inline cublasHandle_t h;
