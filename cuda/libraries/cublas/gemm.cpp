#include "cuda/libraries/cublas/gemm.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "cuda/libraries/cublas/product.hpp"
#include "cuda/libraries/cublas/speed.hpp"

namespace warpchalk::runtime::cublas {
namespace {

// That of alpha and beta, and of the sums. Older programs give it in place of a compute type.
cudaDataType scale_type(cublasComputeType_t compute) {
    switch (compute) {
        case CUBLAS_COMPUTE_16F:
        case CUBLAS_COMPUTE_16F_PEDANTIC:
            return CUDA_R_16F;
        case CUBLAS_COMPUTE_32F:
        case CUBLAS_COMPUTE_32F_PEDANTIC:
        case CUBLAS_COMPUTE_32F_FAST_16F:
        case CUBLAS_COMPUTE_32F_FAST_16BF:
        case CUBLAS_COMPUTE_32F_FAST_TF32:
        case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
            return CUDA_R_32F;
        case CUBLAS_COMPUTE_64F:
        case CUBLAS_COMPUTE_64F_PEDANTIC:
            return CUDA_R_64F;
        case CUBLAS_COMPUTE_32I:
        case CUBLAS_COMPUTE_32I_PEDANTIC:
            return CUDA_R_32I;
    }
    return static_cast<cudaDataType>(compute);
}

void check_types(const Gemm& request) {
    using Types = std::array<cudaDataType, 3>;  // Of A and B, of C, and of the sums.
    static constexpr auto known = std::to_array<Types>({
        {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
        {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
        {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
        {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
        {CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
    });
    if (request.c.type == CUDA_C_32F || request.c.type == CUDA_C_64F)
        refuse(current_site().call + " of complex numbers");
    const Types given{request.a.type, request.c.type, scale_type(request.compute)};
    if (request.a.type != request.b.type || std::ranges::count(known, given) == 0)
        fail(CUBLAS_STATUS_NOT_SUPPORTED,
             "Its types do not go together. A and B have one type, and C has that or the type of the sums. Halves, "
             "bfloat16s and floats take CUBLAS_COMPUTE_32F, doubles CUBLAS_COMPUTE_64F, and bytes that give ints "
             "CUBLAS_COMPUTE_32I.");
}

void check_byte_matrices(const Gemm& request) {
    const auto is_aligned = [&](const Gemm::Matrices& matrices) {
        return matrices.leading % 4 == 0 && address_of(matrices.start) % 4 == 0;
    };
    if (!is_aligned(request.a) || !is_aligned(request.b))
        fail(CUBLAS_STATUS_NOT_SUPPORTED,
             "For bytes that give ints, the addresses and leading dimensions of A and B must be multiples of 4.");
    if (request.transb == CUBLAS_OP_N) return;
    if (request.m % 4 != 0 || (request.transa != CUBLAS_OP_N && (request.n % 4 != 0 || request.k % 4 != 0)))
        fail(CUBLAS_STATUS_NOT_SUPPORTED,
             "For bytes that give ints, a transposed B needs m to be a multiple of 4; and n and k too, if A is "
             "transposed as well.");
}

bool is_algorithm(cublasGemmAlgo_t value) {
    return (value >= CUBLAS_GEMM_DEFAULT && value <= CUBLAS_GEMM_ALGO23) ||
           (value >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && value <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
           value == CUBLAS_GEMM_AUTOTUNE;
}

// An H100 uses TF32 for each of the fast types, but not for a product of a column and a row.
bool uses_tf32(const cublasContext& settings, const Gemm& request) {
    const u32 mode = settings.math_mode % CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    const bool allowed = mode == CUBLAS_TF32_TENSOR_OP_MATH || mode == CUBLAS_TENSOR_OP_MATH;
    const bool asked =
        request.compute >= CUBLAS_COMPUTE_32F_FAST_16F && request.compute <= CUBLAS_COMPUTE_32F_FAST_TF32;
    return request.a.type == CUDA_R_32F && request.k > 1 &&
           (asked || (allowed && request.compute <= CUBLAS_COMPUTE_32F));
}

f32 nearest_tf32(f32 value) {
    constexpr u32 dropped = 13;
    const u32 bits = std::bit_cast<u32>(value);
    const u32 rounded = (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1U)) >> dropped << dropped;
    return std::isnan(value) ? value : std::bit_cast<f32>(rounded);
}

class GemmWork {
public:
    GemmWork(const cublasContext& settings, const Gemm& request)
        : request_(request),
          alpha_(settings, "alpha", request.alpha, scale_type(request.compute)),
          beta_(settings, "beta", request.beta, scale_type(request.compute)),
          tf32_(uses_tf32(settings, request)) {
        require_given("C", request.c.start);
        if (request.k == 0 || alpha_.on_host() == 0.0) return;
        require_given("A", request.a.start);
        require_given("B", request.b.start);
    }

    // A double holds any sum of products of bytes.
    void operator()(Computation& computation) const {
        const cudaDataType type = scale_type(request_.compute);
        computation.speed =
            speed_of_product(request_.a.type, tf32_, 2.0 * request_.m * request_.n * request_.k * request_.count);
        type == CUDA_R_64F || type == CUDA_R_32I ? run<f64>(computation) : run<f32>(computation);
    }

private:
    // Where one matrix of a batch starts.
    const void* start_of(Computation& computation, const char* name, const Gemm::Matrices& matrices, u64 index) const {
        const Address start = address_of(matrices.start);
        if (request_.batch != Gemm::Batch::listed)
            return pointer_to(start + index * static_cast<u64>(matrices.stride) * size_of(matrices.type));
        return load_pointers(computation, name, pointer_to(start + index * sizeof(Address)), 1).front();
    }

    template <class Real>
    void run(Computation& computation) const {
        const Real alpha = request_.k == 0 ? 0 : alpha_.value<Real>(computation);
        const Real beta = beta_.value<Real>(computation);
        const ProductShape shape{static_cast<u64>(request_.m), static_cast<u64>(request_.n),
                                 static_cast<u64>(request_.k), scale_type(request_.compute) == CUDA_R_16F};
        for (u64 index = 0; index < static_cast<u64>(request_.count); ++index) {
            const auto matrix = [&](const char* name, const Gemm::Matrices& matrices, cublasOperation_t operation,
                                    int rows, int columns) {
                return matrix_at(name, start_of(computation, name, matrices, index), matrices.type, operation, rows,
                                 columns, matrices.leading);
            };
            const auto factor = [&](const Array& array) {
                std::vector<Real> values = load<Real>(computation, array);
                if (tf32_)
                    for (Real& value : values) value = nearest_tf32(static_cast<f32>(value));
                return values;
            };
            const auto term = [&] {
                const std::vector<Real> a = factor(matrix("A", request_.a, request_.transa, request_.m, request_.k));
                return product(a, factor(matrix("B", request_.b, request_.transb, request_.k, request_.n)), shape);
            };
            const Array c = matrix("C", request_.c, CUBLAS_OP_N, request_.m, request_.n);
            combine<Real>(computation, c, alpha, term, beta, c);
        }
    }

    Gemm request_;
    Scalar alpha_;
    Scalar beta_;
    bool tf32_;
};

}  // namespace

void check_gemm(const GemmForm& form, const Gemm& request) {
    const ArgumentJudge judge(form.routine);
    judge.operation(1, "transa", request.transa);
    judge.operation(2, "transb", request.transb);
    judge.size(3, "m", request.m);
    judge.size(4, "n", request.n);
    judge.size(5, "k", request.k);
    judge.leading_dimension(form.lda, "A", request.a.leading, request.transa == CUBLAS_OP_N ? request.m : request.k);
    judge.leading_dimension(form.ldb, "B", request.b.leading, request.transb == CUBLAS_OP_N ? request.k : request.n);
    judge.leading_dimension(form.ldc, "C", request.c.leading, request.m);
    if (form.count) judge.size(*form.count, "batchCount", request.count);
    if (!is_algorithm(request.algorithm)) judge.reject(form.algorithm, "For its algorithm, pass CUBLAS_GEMM_DEFAULT.");
}

void submit_gemm(const cublasContext& settings, const Gemm& request) {
    if (request.m == 0 || request.n == 0 || request.count <= 0) return;
    check_types(request);
    if (request.c.type == CUDA_R_32I) check_byte_matrices(request);
    submit_to(settings, GemmWork(settings, request));
}

cublasStatus_t gemm(cublasHandle_t handle, const GemmForm& form, const Gemm& request, const char* name) {
    return with_handle(handle, name, [&](const cublasContext& settings) {
        check_gemm(form, request);
        submit_gemm(settings, request);
    });
}

}  // namespace warpchalk::runtime::cublas
