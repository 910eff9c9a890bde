// cuBLASXt: a product whose matrices are copied to the device and back. Not modelled: the tiles, whose copies overlap.
#include <cublasXt.h>

#include <climits>

#include "cuda/libraries/cublas/gemm.hpp"

struct cublasXtContext {
    bool has_device = false;
    int tile_side = 1024;
};

namespace warpchalk::runtime::cublas {
namespace {

// Never destroyed, since calls come from destructors too.
Handles<cublasXtContext>& xt_handles() {
    static auto* const live = new Handles<cublasXtContext>(cudaErrorInvalidResourceHandle);
    return *live;
}

cublasXtContext& xt_at(cublasXtHandle_t handle, cublasStatus_t otherwise = CUBLAS_STATUS_INVALID_VALUE) {
    if (!xt_handles().has(handle)) fail(otherwise, "Its handle is not from cublasXtCreate, or has been destroyed.");
    return xt_handles().at(handle);
}

cublasStatus_t xt_call(FunctionRef<void()> body, const char* name = __builtin_FUNCTION()) {
    const auto status_of = [](cudaError_t error) { return passed_on(CUBLAS_STATUS_INTERNAL_ERROR, error); };
    return static_cast<cublasStatus_t>(library_call(status_of, body, name));
}

int as_int(size_t size) {
    if (size > INT_MAX) fail(CUBLAS_STATUS_INVALID_VALUE, "A size is negative, or too large.");
    return static_cast<int>(size);
}

// The device's copy of a matrix, with no gaps, which takes the matrix's place in a product.
class Staged {
public:
    Staged(const char* name, Gemm::Matrices& matrix, cublasOperation_t operation, int rows, int columns) {
        const Array array = matrix_at(name, matrix.start, matrix.type, operation, rows, columns, matrix.leading);
        const host::Operand operand = array.operand();
        extent_ = {operand.run_bytes, operand.runs};
        given_ = {operand.address, operand.pitch};
        staged_ = {memory().allocate(operand.bytes(), Origin::device, name), operand.run_bytes};
        matrix = {pointer_to(staged_.address), matrix.type, static_cast<int>(array.rows)};
    }
    Staged(const Staged&) = delete;
    Staged& operator=(const Staged&) = delete;
    ~Staged() { memory().release(staged_.address); }

    void bring() const { submit_copy({staged_, given_, extent_}, cudaStreamLegacy, true); }
    void give_back() const { submit_copy({given_, staged_, extent_}, cudaStreamLegacy, true); }

private:
    Rows given_;
    Rows staged_;
    Extent extent_;
};

template <class T>
cublasStatus_t xt_gemm(cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, size_t m, size_t n,
                       size_t k, const T* alpha, const T* A, size_t lda, const T* B, size_t ldb, const T* beta, T* C,
                       size_t ldc, const char* name = __builtin_FUNCTION()) {
    const auto body = [&] {
        if (!xt_at(handle, CUBLAS_STATUS_NOT_INITIALIZED).has_device)
            fail(CUBLAS_STATUS_NOT_INITIALIZED, "Call cublasXtDeviceSelect first.");
        Gemm request{transa,
                     transb,
                     as_int(m),
                     as_int(n),
                     as_int(k),
                     alpha,
                     {A, type_of<T>, as_int(lda)},
                     {B, type_of<T>, as_int(ldb)},
                     beta,
                     {C, type_of<T>, as_int(ldc)},
                     std::is_same_v<T, float> ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F};
        check_gemm({}, request);
        if (m == 0 || n == 0 || k == 0) return;
        const Staged a("A", request.a, transa, request.m, request.k);
        const Staged b("B", request.b, transb, request.k, request.n);
        const Staged c("C", request.c, CUBLAS_OP_N, request.m, request.n);
        if (Scalar({}, "alpha", alpha, type_of<T>).on_host() != 0.0) {
            a.bring();
            b.bring();
        }
        if (Scalar({}, "beta", beta, type_of<T>).on_host() != 0.0) c.bring();
        submit_gemm({}, request);
        c.give_back();
        wait_for_stream(cudaStreamLegacy);
    };
    return xt_call(body, name);
}

}  // namespace

extern "C" {

cublasStatus_t cublasXtCreate(cublasXtHandle_t* handle) {
    return xt_call([&] {
        require_given("The place for its handle", static_cast<const void*>(handle));
        *handle = xt_handles().add({});
    });
}

cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) {
    return xt_call([&] { xt_handles().remove(&xt_at(handle)); });
}

cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int devices[]) {
    return xt_call([&] {
        cublasXtContext& xt = xt_at(handle);
        if (count <= 0 || xt.has_device)
            fail(CUBLAS_STATUS_INVALID_VALUE, "Select at least one device, and only once for each handle.");
        require_given("deviceId", devices);
        for (const int device : std::span(devices, static_cast<std::size_t>(count)))
            require(device == 0, cudaErrorInvalidDevice);
        xt.has_device = true;
    });
}

cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int side) {
    return xt_call([&] {
        if (side <= 0) fail(CUBLAS_STATUS_INVALID_VALUE, "A block's side must be at least 1.");
        xt_at(handle).tile_side = side;
    });
}

cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int* side) {
    return xt_call([&] {
        require_given("The place for its answer", side);
        *side = xt_at(handle).tile_side;
    });
}

cublasStatus_t cublasXtSgemm(cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, size_t m,
                             size_t n, size_t k, const float* alpha, const float* A, size_t lda, const float* B,
                             size_t ldb, const float* beta, float* C, size_t ldc) {
    return xt_gemm(handle, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc);
}

cublasStatus_t cublasXtDgemm(cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, size_t m,
                             size_t n, size_t k, const double* alpha, const double* A, size_t lda, const double* B,
                             size_t ldb, const double* beta, double* C, size_t ldc) {
    return xt_gemm(handle, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc);
}

}  // extern "C"
}  // namespace warpchalk::runtime::cublas
