// gemv, ger and geam.
#include <fmt/format.h>

#include "cuda/libraries/cublas/arrays.hpp"
#include "cuda/libraries/cublas/product.hpp"

namespace warpchalk::runtime::cublas {
namespace {

template <class T>
std::vector<T> loaded_product(Computation& computation, const Array& a, const Array& b, const ProductShape& shape) {
    const std::vector<T> left = load<T>(computation, a);
    return product(left, load<T>(computation, b), shape);
}

// Unlike the others, it takes any size, increment or operation, and prints nothing.
template <class T>
cublasStatus_t gemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha, const T* a, int lda,
                    const T* x, int incx, const T* beta, T* y, int incy, const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        if (m <= 0 || n <= 0) return;
        ArgumentJudge({}).leading_dimension(0, "A", lda, m);
        const bool transposed = trans == CUBLAS_OP_T || trans == CUBLAS_OP_C;
        const int rows = transposed ? n : m;
        const int columns = transposed ? m : n;
        const Scalar new_factor(settings, "alpha", alpha, type_of<T>);
        const Scalar old_factor(settings, "beta", beta, type_of<T>);
        if (new_factor.on_host() != 0.0) require_given("A", a);
        const Array matrix = matrix_at("A", a, type_of<T>, trans, rows, columns, lda);
        const Array from = vector_at("x", x, columns, incx);
        const Array to = vector_at("y", y, rows, incy);
        submit_to(settings, [=](Computation& computation) {
            const auto term = [&] {
                return loaded_product<T>(computation, matrix, from, {to.count(), 1, from.count()});
            };
            combine<T>(computation, to, new_factor.value<T>(computation), term, old_factor.value<T>(computation), to);
        });
    });
}

template <class T>
cublasStatus_t ger(cublasHandle_t handle, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy,
                   T* a, int lda, const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        const ArgumentJudge judge(fmt::format("{}GER", letter_of<T>));
        judge.size(1, "m", m);
        judge.size(2, "n", n);
        judge.increment(5, "incx", incx);
        judge.increment(7, "incy", incy);
        judge.leading_dimension(9, "A", lda, m);
        if (m == 0 || n == 0) return;
        const Scalar factor(settings, "alpha", alpha, type_of<T>);
        const Array column = vector_at("x", x, m, incx);
        const Array row = vector_at("y", y, n, incy);
        const Array to = matrix_at("A", a, type_of<T>, CUBLAS_OP_N, m, n, lda);
        submit_to(settings, [=](Computation& computation) {
            const auto term = [&] {
                return loaded_product<T>(computation, column, row, {column.count(), row.count(), 1});
            };
            combine<T>(computation, to, factor.value<T>(computation), term, 1, to);
        });
    });
}

void check_in_place(const Array& input, const Array& result) {
    if (input.address == result.address && (input.transposed || input.leading != result.leading))
        fail(CUBLAS_STATUS_INVALID_VALUE,
             fmt::format("C may be {0} itself only if {0} is not transposed, and has the same leading dimension. That "
                         "holds even if {0} is multiplied by 0.",
                         input.name));
}

template <class T>
cublasStatus_t geam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                    const T* alpha, const T* a, int lda, const T* beta, const T* b, int ldb, T* c, int ldc,
                    const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        const Array first = matrix_at("A", a, type_of<T>, transa, m, n, lda);
        const Array second = matrix_at("B", b, type_of<T>, transb, m, n, ldb);
        const Array to = matrix_at("C", c, type_of<T>, CUBLAS_OP_N, m, n, ldc);
        const ArgumentJudge judge(fmt::format("{}GEAM", letter_of<T>));
        judge.operation(1, "transa", transa);
        judge.operation(2, "transb", transb);
        judge.size(3, "m", m);
        judge.size(4, "n", n);
        judge.leading_dimension(7, "A", lda, first.rows);
        judge.leading_dimension(10, "B", ldb, second.rows);
        judge.leading_dimension(12, "C", ldc, m);
        if (m == 0 || n == 0) return;
        check_in_place(first, to);
        check_in_place(second, to);
        const Scalar first_factor(settings, "alpha", alpha, type_of<T>);
        const Scalar second_factor(settings, "beta", beta, type_of<T>);
        submit_to(settings, [=](Computation& computation) {
            combine<T>(
                computation, to, first_factor.value<T>(computation), [&] { return load<T>(computation, first); },
                second_factor.value<T>(computation), second);
        });
    });
}

}  // namespace

extern "C" {

cublasStatus_t cublasSgemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n, const float* alpha,
                              const float* A, int lda, const float* x, int incx, const float* beta, float* y,
                              int incy) {
    return gemv(handle, trans, m, n, alpha, A, lda, x, incx, beta, y, incy);
}

cublasStatus_t cublasSger_v2(cublasHandle_t handle, int m, int n, const float* alpha, const float* x, int incx,
                             const float* y, int incy, float* A, int lda) {
    return ger(handle, m, n, alpha, x, incx, y, incy, A, lda);
}

cublasStatus_t cublasSgeam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                           const float* alpha, const float* A, int lda, const float* beta, const float* B, int ldb,
                           float* C, int ldc) {
    return geam(handle, transa, transb, m, n, alpha, A, lda, beta, B, ldb, C, ldc);
}

cublasStatus_t cublasDgemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n, const double* alpha,
                              const double* A, int lda, const double* x, int incx, const double* beta, double* y,
                              int incy) {
    return gemv(handle, trans, m, n, alpha, A, lda, x, incx, beta, y, incy);
}

cublasStatus_t cublasDger_v2(cublasHandle_t handle, int m, int n, const double* alpha, const double* x, int incx,
                             const double* y, int incy, double* A, int lda) {
    return ger(handle, m, n, alpha, x, incx, y, incy, A, lda);
}

cublasStatus_t cublasDgeam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                           const double* alpha, const double* A, int lda, const double* beta, const double* B, int ldb,
                           double* C, int ldc) {
    return geam(handle, transa, transb, m, n, alpha, A, lda, beta, B, ldb, C, ldc);
}

}  // extern "C"
}  // namespace warpchalk::runtime::cublas
