// The functions of vectors. None of them rejects a size or an increment: it then does nothing, or gives 0.
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>

#include "cuda/libraries/cublas/arrays.hpp"

namespace warpchalk::runtime::cublas {
namespace {

template <class T>
cublasStatus_t axpy(cublasHandle_t handle, int n, const T* alpha, const T* x, int incx, T* y, int incy,
                    const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        if (n <= 0) return;
        const Scalar factor(settings, "alpha", alpha, type_of<T>);
        const Array from = vector_at("x", x, n, incx);
        const Array to = vector_at("y", y, n, incy);
        submit_to(settings, [=](Computation& computation) {
            combine<T>(
                computation, to, factor.value<T>(computation), [&] { return load<T>(computation, from); }, 1, to);
        });
    });
}

// Even by 0 it multiplies, so a NaN stays.
template <class T>
cublasStatus_t scal(cublasHandle_t handle, int n, const T* alpha, T* x, int incx,
                    const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        if (n <= 0 || incx <= 0) return;
        const Scalar factor(settings, "alpha", alpha, type_of<T>);
        const Array scaled = vector_at("x", x, n, incx);
        submit_to(settings, [=](Computation& computation) {
            const T by = factor.value<T>(computation);
            std::vector<T> values = load<T>(computation, scaled);
            for (T& value : values) value *= by;
            store(computation, scaled, std::move(values));
        });
    });
}

template <class T>
cublasStatus_t copy_or_swap(cublasHandle_t handle, int n, const T* x, int incx, T* y, int incy, bool swaps,
                            const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        if (n <= 0) return;
        const Array from = vector_at("x", x, n, incx);
        const Array to = vector_at("y", y, n, incy);
        submit_to(settings, [=](Computation& computation) {
            store(computation, to, load<T>(computation, from));
            if (swaps) store(computation, from, load<T>(computation, to));
        });
    });
}

// In the host's pointer mode, how a result gets to its place. Only a copy can reach device memory.
enum class Delivery : u8 { stored, copied };

// Makes one number, or 0 if `reduce` is empty. In the host's pointer mode the call waits for it.
template <class Result>
void give_result(const cublasContext& settings, Result* result, Delivery delivery,
                 const std::function<double(Computation&)>& reduce) {
    const Array place = vector_at("result", result, 1, 1);
    const bool waits = settings.pointer_mode == CUBLAS_POINTER_MODE_HOST;
    if (waits && result == nullptr) fail(CUBLAS_STATUS_MAPPING_ERROR, "The place for its result is a null pointer.");
    const Place::Kind kind = memory().locate(place.address).kind;
    const bool by_host =
        waits && (kind == Place::Kind::pageable || (kind == Place::Kind::device && delivery == Delivery::stored));
    void* const on_host = by_host ? reach_on_host(place) : nullptr;
    const cudaStream_t stream = true_stream(settings.stream);
    if (waits && reduce) uncaptured_stream(stream);

    const auto value = std::make_shared<double>();
    if (reduce || !by_host) {
        submit_to(settings, [=](Computation& computation) {
            *value = reduce ? reduce(computation) : 0;
            if (!by_host) store<double>(computation, place, {*value});
        });
        try {
            if (waits) wait_for_stream(stream);
        } catch (const Failure& failure) {
            throw passed_on(CUBLAS_STATUS_MAPPING_ERROR, failure.error);
        }
    }
    if (by_host) *static_cast<Result*>(on_host) = static_cast<Result>(*value);
}

// Sums are taken in long double, where no square overflows. A GPU's may differ in their last bits.
template <class T>
cublasStatus_t dot(cublasHandle_t handle, int n, const T* x, int incx, const T* y, int incy, T* result,
                   const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        if (n <= 0) return give_result(settings, result, Delivery::copied, {});
        const Array first = vector_at("x", x, n, incx);
        const Array second = vector_at("y", y, n, incy);
        give_result(settings, result, Delivery::copied, [=](Computation& computation) {
            const std::vector<T> left = load<T>(computation, first);
            const std::vector<T> right = load<T>(computation, second);
            return static_cast<double>(std::inner_product(left.begin(), left.end(), right.begin(), 0.0L, std::plus(),
                                                          std::multiplies<long double>()));
        });
    });
}

template <class T, class Result>
cublasStatus_t reduce_vector(cublasHandle_t handle, int n, const T* x, int incx, Result* result,
                             double (*reduce)(const std::vector<T>&), const char* name = __builtin_FUNCTION()) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        if (n <= 0 || incx <= 0) return give_result(settings, result, Delivery::stored, {});
        const Array input = vector_at("x", x, n, incx);
        give_result(settings, result, Delivery::stored,
                    [=](Computation& computation) { return reduce(load<T>(computation, input)); });
    });
}

template <class T>
double length(const std::vector<T>& values) {
    long double sum = 0;
    for (const long double value : values) sum += value * value;
    return static_cast<double>(std::sqrt(sum));
}

template <class T>
double sum_of_sizes(const std::vector<T>& values) {
    long double sum = 0;
    for (const T value : values) sum += std::abs(value);
    return static_cast<double>(sum);
}

// Counted from 1. The first of equals wins, and a NaN is passed over.
template <class T, class Beats>
double place_of_best(const std::vector<T>& values) {
    std::size_t best = 0;
    for (std::size_t at = 1; at < values.size(); ++at) {
        if (std::isnan(values[best]) ? !std::isnan(values[at]) : Beats()(std::abs(values[at]), std::abs(values[best])))
            best = at;
    }
    return static_cast<double>(best + 1);
}

}  // namespace

extern "C" {

cublasStatus_t cublasSaxpy_v2(cublasHandle_t handle, int n, const float* alpha, const float* x, int incx, float* y,
                              int incy) {
    return axpy(handle, n, alpha, x, incx, y, incy);
}

cublasStatus_t cublasSscal_v2(cublasHandle_t handle, int n, const float* alpha, float* x, int incx) {
    return scal(handle, n, alpha, x, incx);
}

cublasStatus_t cublasScopy_v2(cublasHandle_t handle, int n, const float* x, int incx, float* y, int incy) {
    return copy_or_swap(handle, n, x, incx, y, incy, false);
}

cublasStatus_t cublasSswap_v2(cublasHandle_t handle, int n, float* x, int incx, float* y, int incy) {
    return copy_or_swap(handle, n, x, incx, y, incy, true);
}

cublasStatus_t cublasSdot_v2(cublasHandle_t handle, int n, const float* x, int incx, const float* y, int incy,
                             float* result) {
    return dot(handle, n, x, incx, y, incy, result);
}

cublasStatus_t cublasSnrm2_v2(cublasHandle_t handle, int n, const float* x, int incx, float* result) {
    return reduce_vector(handle, n, x, incx, result, length<float>);
}

cublasStatus_t cublasSasum_v2(cublasHandle_t handle, int n, const float* x, int incx, float* result) {
    return reduce_vector(handle, n, x, incx, result, sum_of_sizes<float>);
}

cublasStatus_t cublasIsamax_v2(cublasHandle_t handle, int n, const float* x, int incx, int* result) {
    return reduce_vector(handle, n, x, incx, result, place_of_best<float, std::greater<>>);
}

cublasStatus_t cublasIsamin_v2(cublasHandle_t handle, int n, const float* x, int incx, int* result) {
    return reduce_vector(handle, n, x, incx, result, place_of_best<float, std::less<>>);
}

cublasStatus_t cublasDaxpy_v2(cublasHandle_t handle, int n, const double* alpha, const double* x, int incx, double* y,
                              int incy) {
    return axpy(handle, n, alpha, x, incx, y, incy);
}

cublasStatus_t cublasDscal_v2(cublasHandle_t handle, int n, const double* alpha, double* x, int incx) {
    return scal(handle, n, alpha, x, incx);
}

cublasStatus_t cublasDcopy_v2(cublasHandle_t handle, int n, const double* x, int incx, double* y, int incy) {
    return copy_or_swap(handle, n, x, incx, y, incy, false);
}

cublasStatus_t cublasDswap_v2(cublasHandle_t handle, int n, double* x, int incx, double* y, int incy) {
    return copy_or_swap(handle, n, x, incx, y, incy, true);
}

cublasStatus_t cublasDdot_v2(cublasHandle_t handle, int n, const double* x, int incx, const double* y, int incy,
                             double* result) {
    return dot(handle, n, x, incx, y, incy, result);
}

cublasStatus_t cublasDnrm2_v2(cublasHandle_t handle, int n, const double* x, int incx, double* result) {
    return reduce_vector(handle, n, x, incx, result, length<double>);
}

cublasStatus_t cublasDasum_v2(cublasHandle_t handle, int n, const double* x, int incx, double* result) {
    return reduce_vector(handle, n, x, incx, result, sum_of_sizes<double>);
}

cublasStatus_t cublasIdamax_v2(cublasHandle_t handle, int n, const double* x, int incx, int* result) {
    return reduce_vector(handle, n, x, incx, result, place_of_best<double, std::greater<>>);
}

cublasStatus_t cublasIdamin_v2(cublasHandle_t handle, int n, const double* x, int incx, int* result) {
    return reduce_vector(handle, n, x, incx, result, place_of_best<double, std::less<>>);
}

}  // extern "C"
}  // namespace warpchalk::runtime::cublas
