// LU factors of a batch of matrices, in place. As on an H100, a matrix is left as it is from its first zero pivot on.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cuda/libraries/cublas/arrays.hpp"
#include "cuda/libraries/cublas/speed.hpp"

namespace warpchalk::runtime::cublas {
namespace {

// Rows are counted from 1, as the results give them.
struct Pivots {
    std::vector<f64> rows;
    u64 first_zero = 0;
};

template <class Real>
Pivots factor_in_place(std::vector<Real>& a, u64 n, bool pivoting) {
    Pivots pivots{std::vector<f64>(n)};
    std::iota(pivots.rows.begin(), pivots.rows.end(), 1);
    for (u64 k = 0; k < n; ++k) {
        Real* const column = &a[k * n];
        const auto is_smaller = [](Real left, Real right) { return std::abs(left) < std::abs(right); };
        const u64 row = pivoting ? static_cast<u64>(std::max_element(column + k, column + n, is_smaller) - column) : k;
        if (column[row] == 0) {
            pivots.first_zero = k + 1;
            break;
        }
        pivots.rows[k] = static_cast<f64>(row + 1);
        for (u64 j = 0; j < n; ++j) std::swap(a[j * n + k], a[j * n + row]);
        for (u64 i = k + 1; i < n; ++i) column[i] /= column[k];
        for (u64 j = k + 1; j < n; ++j)
            for (u64 i = k + 1; i < n; ++i) a[j * n + i] = std::fma(-column[i], a[j * n + k], a[j * n + i]);
    }
    return pivots;
}

template <class Real>
cublasStatus_t factor_batch(cublasHandle_t handle, int n, Real* const* matrices, int lda, int* pivots, int* info,
                            int count, const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        const ArgumentJudge judge(letter_of<Real> + std::string("BATCHED_GETRF "));
        judge.size(-1, "n", n);
        if (n != 0) judge.leading_dimension(-3, "A", lda, n);
        judge.size(-6, "batchSize", count);
        if (n == 0 || count == 0) return;
        submit_to(settings, [=](Computation& computation) {
            computation.speed = speed_of_factoring(type_of<Real>, n, count);
            std::vector<f64> rows;
            std::vector<f64> zeros;
            const auto* const list = static_cast<const void*>(matrices);
            for (const void* start : load_pointers(computation, "A", list, static_cast<u64>(count))) {
                const Array matrix = matrix_at("A", start, type_of<Real>, CUBLAS_OP_N, n, n, lda);
                std::vector<Real> values = load<Real>(computation, matrix);
                const Pivots found = factor_in_place(values, static_cast<u64>(n), pivots != nullptr);
                store(computation, matrix, std::move(values));
                rows.insert(rows.end(), found.rows.begin(), found.rows.end());
                zeros.push_back(static_cast<f64>(found.first_zero));
            }
            if (pivots != nullptr)
                store(computation, matrix_at("PivotArray", pivots, CUDA_R_32I, CUBLAS_OP_N, n, count, n), rows);
            store(computation, vector_at("infoArray", info, count, 1), zeros);
        });
    });
}

}  // namespace

extern "C" {

cublasStatus_t cublasSgetrfBatched(cublasHandle_t handle, int n, float* const* A, int lda, int* pivots, int* info,
                                   int count) {
    return factor_batch(handle, n, A, lda, pivots, info, count);
}

cublasStatus_t cublasDgetrfBatched(cublasHandle_t handle, int n, double* const* A, int lda, int* pivots, int* info,
                                   int count) {
    return factor_batch(handle, n, A, lda, pivots, info, count);
}

}  // extern "C"
}  // namespace warpchalk::runtime::cublas
