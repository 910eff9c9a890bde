// Vectors and matrices to and from the host, as two-dimensional copies.
#include <fmt/format.h>

#include "cuda/libraries/cublas/handle.hpp"

namespace warpchalk::runtime::cublas {
namespace {

// A vector is one row.
struct Transfer {
    cudaMemcpyKind kind = cudaMemcpyDefault;
    int rows = 0;
    int columns = 0;
    int element_bytes = 0;
    const void* from = nullptr;
    int from_leading = 0;
    void* to = nullptr;
    int to_leading = 0;
};

LibraryStatus not_copied(cudaError_t error) {
    return passed_on(CUBLAS_STATUS_MAPPING_ERROR, error);
}

// A copy's own advice would speak of other arguments, in another order.
void check_device_side(const Transfer& transfer) {
    const bool sets = transfer.kind == cudaMemcpyHostToDevice;
    const Address address = address_of(sets ? transfer.to : transfer.from);
    if (address == 0 || memory().locate(address).kind != Place::Kind::pageable) return;
    fail_with(cudaErrorInvalidValue,
              {.kind = FindingKind::bad_copy,
               .message = fmt::format("{} failed and did nothing: its {} is ordinary host memory.", current_site().call,
                                      sets ? "destination" : "source"),
               .advice = "Here the source comes first. Set copies to the device, and Get copies from it."});
}

// Without a stream, the call waits.
cublasStatus_t carry(const Transfer& transfer, bool is_vector, std::optional<cudaStream_t> stream = std::nullopt,
                     const char* name = __builtin_FUNCTION()) {
    const auto body = [&] {
        const auto& [kind, rows, columns, element_bytes, from, from_leading, to, to_leading] = transfer;
        if (element_bytes <= 0 || from_leading <= 0 || to_leading <= 0)
            fail(CUBLAS_STATUS_INVALID_VALUE,
                 "An element's size, and each increment or leading dimension, must be at least 1.");
        if (rows < 0 || columns < 0)
            fail(is_vector ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_INVALID_VALUE, "A size is negative.");
        if (rows == 0 || columns == 0) return;
        if (from_leading < rows || to_leading < rows)
            fail(CUBLAS_STATUS_MAPPING_ERROR,
                 fmt::format("cuBLAS stores a matrix column by column, so each leading dimension must be at least the "
                             "number of rows, {}.",
                             rows));
        check_device_side(transfer);
        const auto bytes = [&](int elements) {
            return static_cast<u64>(elements) * static_cast<u64>(transfer.element_bytes);
        };
        submit_copy({{address_of(to), bytes(to_leading)},
                     {address_of(from), bytes(from_leading)},
                     {bytes(rows), static_cast<u64>(columns)},
                     kind},
                    true_stream(stream.value_or(nullptr)), !stream);
    };
    return static_cast<cublasStatus_t>(library_call(not_copied, body, name));
}

}  // namespace

extern "C" {

cublasStatus_t cublasSetVector(int n, int size, const void* x, int incx, void* y, int incy) {
    return carry({cudaMemcpyHostToDevice, 1, n, size, x, incx, y, incy}, true);
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* A, int lda, void* B, int ldb) {
    return carry({cudaMemcpyHostToDevice, rows, columns, size, A, lda, B, ldb}, false);
}

cublasStatus_t cublasGetVector(int n, int size, const void* x, int incx, void* y, int incy) {
    return carry({cudaMemcpyDeviceToHost, 1, n, size, x, incx, y, incy}, true);
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* A, int lda, void* B, int ldb) {
    return carry({cudaMemcpyDeviceToHost, rows, columns, size, A, lda, B, ldb}, false);
}

cublasStatus_t cublasSetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream) {
    return carry({cudaMemcpyHostToDevice, 1, n, size, x, incx, y, incy}, true, stream);
}

cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void* A, int lda, void* B, int ldb,
                                    cudaStream_t stream) {
    return carry({cudaMemcpyHostToDevice, rows, columns, size, A, lda, B, ldb}, false, stream);
}

cublasStatus_t cublasGetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream) {
    return carry({cudaMemcpyDeviceToHost, 1, n, size, x, incx, y, incy}, true, stream);
}

cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void* A, int lda, void* B, int ldb,
                                    cudaStream_t stream) {
    return carry({cudaMemcpyDeviceToHost, rows, columns, size, A, lda, B, ldb}, false, stream);
}

}  // extern "C"
}  // namespace warpchalk::runtime::cublas
