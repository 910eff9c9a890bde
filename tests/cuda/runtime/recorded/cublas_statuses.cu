// cuBLAS's constants, and what it returns and prints for doubtful arguments.
#include "answers.cuh"
#include "cublas_arrays.cuh"

static void constants() {
    ASK(CUBLAS_STATUS_SUCCESS); ASK(CUBLAS_STATUS_NOT_INITIALIZED); ASK(CUBLAS_STATUS_ALLOC_FAILED);
    ASK(CUBLAS_STATUS_INVALID_VALUE); ASK(CUBLAS_STATUS_ARCH_MISMATCH); ASK(CUBLAS_STATUS_MAPPING_ERROR);
    ASK(CUBLAS_STATUS_EXECUTION_FAILED); ASK(CUBLAS_STATUS_INTERNAL_ERROR); ASK(CUBLAS_STATUS_NOT_SUPPORTED);
    ASK(CUBLAS_STATUS_LICENSE_ERROR); ASK(CUBLAS_OP_N); ASK(CUBLAS_OP_T); ASK(CUBLAS_OP_C); ASK(CUBLAS_OP_HERMITAN);
    ASK(CUBLAS_OP_CONJG); ASK(CUBLAS_FILL_MODE_LOWER); ASK(CUBLAS_FILL_MODE_UPPER); ASK(CUBLAS_FILL_MODE_FULL);
    ASK(CUBLAS_DIAG_NON_UNIT); ASK(CUBLAS_DIAG_UNIT); ASK(CUBLAS_SIDE_LEFT); ASK(CUBLAS_SIDE_RIGHT);
    ASK(CUBLAS_POINTER_MODE_HOST); ASK(CUBLAS_POINTER_MODE_DEVICE); ASK(CUBLAS_ATOMICS_NOT_ALLOWED);
    ASK(CUBLAS_ATOMICS_ALLOWED); ASK(CUBLAS_DEFAULT_MATH); ASK(CUBLAS_TENSOR_OP_MATH); ASK(CUBLAS_PEDANTIC_MATH);
    ASK(CUBLAS_TF32_TENSOR_OP_MATH); ASK(CUBLAS_FP32_EMULATED_BF16X9_MATH);
    ASK(CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION); ASK(CUBLAS_COMPUTE_16F); ASK(CUBLAS_COMPUTE_16F_PEDANTIC);
    ASK(CUBLAS_COMPUTE_32F); ASK(CUBLAS_COMPUTE_32F_PEDANTIC); ASK(CUBLAS_COMPUTE_32F_FAST_16F);
    ASK(CUBLAS_COMPUTE_32F_FAST_16BF); ASK(CUBLAS_COMPUTE_32F_FAST_TF32); ASK(CUBLAS_COMPUTE_32F_EMULATED_16BFX9);
    ASK(CUBLAS_COMPUTE_64F); ASK(CUBLAS_COMPUTE_64F_PEDANTIC); ASK(CUBLAS_COMPUTE_32I);
    ASK(CUBLAS_COMPUTE_32I_PEDANTIC); ASK(CUBLAS_GEMM_DFALT); ASK(CUBLAS_GEMM_DEFAULT); ASK(CUBLAS_GEMM_ALGO0);
    ASK(CUBLAS_GEMM_ALGO23); ASK(CUBLAS_GEMM_DEFAULT_TENSOR_OP); ASK(CUBLAS_GEMM_DFALT_TENSOR_OP);
    ASK(CUBLAS_GEMM_ALGO0_TENSOR_OP); ASK(CUBLAS_GEMM_ALGO15_TENSOR_OP); ASK(CUBLAS_GEMM_AUTOTUNE);
    ASK(CUBLAS_VER_MAJOR); ASK(CUBLAS_VER_MINOR); ASK(CUBLAS_VER_PATCH); ASK(CUBLAS_VERSION);
    for (const int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16})
        printf("%d: %s: %s\n", status, cublasGetStatusName(cublasStatus_t(status)), cublasGetStatusString(cublasStatus_t(status)));
}

static void handles() {
    int number;
    cudaStream_t stream = cudaStreamPerThread;
    cublasPointerMode_t pointers;
    cublasMath_t math;
    cublasAtomicsMode_t atomics;
    Array<double> room(1);
    GIVES(number, cublasGetVersion(h, &number));
    GIVES(number, cublasGetVersion(nullptr, &number));
    for (const int part : {0, 1, 2, 3}) GIVES(number, cublasGetProperty(libraryPropertyType(part), &number));
    ASK(cublasGetStream(h, &stream) + (long long)stream);
    ASK(cublasGetPointerMode(h, &pointers) + 100 * pointers);
    ASK(cublasGetMathMode(h, &math) + 100 * math);
    ASK(cublasGetAtomicsMode(h, &atomics) + 100 * atomics);
    ASK_EACH(v, (-1, 2, 1, 0), cublasSetPointerMode(h, cublasPointerMode_t(v)));
    ASK_EACH(v, (-1, 2, 1, 0), cublasSetAtomicsMode(h, cublasAtomicsMode_t(v)));
    ASK_EACH(v, (1, 2, 3, 4, 5, 7, 15, 16, 17, 18, 19, 32, 0), cublasSetMathMode(h, cublasMath_t(v)));
    ASK(cublasCreate(nullptr));
    ASK(cublasGetVersion(h, nullptr));
    ASK(cublasGetStream(h, nullptr));
    ASK(cublasDestroy(nullptr));
    ASK(cublasSetStream(nullptr, nullptr));
    ASK(cublasSetPointerMode(nullptr, CUBLAS_POINTER_MODE_HOST));
    ASK(cublasSetMathMode(nullptr, CUBLAS_DEFAULT_MATH));
    ASK(cublasSetWorkspace(h, room + 1, 1024));
    ASK(cublasSetWorkspace(h, room, 1024));
    ASK(cublasSetWorkspace(h, nullptr, 0));
    ASK(cublasSetStream(h, nullptr));
}

template <typename T>
static void arguments() {
    Array<T> a(2), b(3), c(7);
    T** none = nullptr;
    const T one = 1, zero = 0;
    T sum;
    ASK(BLAS(axpy)(nullptr, 1, &one, a, 1, c, 1));
    ASK(BLAS(dot)(nullptr, 1, a, 1, b, 1, &sum));
    ASK(BLAS(gemm)(nullptr, N, N, -1, 1, 1, &one, a, 1, b, 1, &one, c, 1));
    ASK_EACH(v, (-1, 3, 4), BLAS(gemv)(h, op(v), 2, 2, &one, a, 2, b, 1, &one, c, 1));
    ASK_EACH(v, (-1, 0, 3), BLAS(gemv)(h, X, v, 2, &one, a, 2, b, 1, &one, c, 1));
    ASK_EACH(v, (-1, 0, 3), BLAS(gemv)(h, X, 2, v, &one, a, 2, b, 1, &one, c, 1));
    ASK(BLAS(gemv)(h, N, 0, 2, &one, a, 0, b, 1, &one, c, 1));
    ASK(BLAS(gemv)(h, N, 2, 2, &one, a, 2, b, 0, &one, c, 0));
    ASK(BLAS(gemv)(h, N, 2, 2, &one, a, 2, b, 1, &one, c, 0));
    ASK_EACH(v, (-1, 0, 3), BLAS(ger)(h, v, 2, &one, a, 1, b, 1, c, 2));
    ASK(BLAS(ger)(h, 2, -1, &one, a, 1, b, 1, c, 2));
    ASK(BLAS(ger)(h, 2, 2, &one, a, 0, b, 0, c, 1));
    ASK(BLAS(ger)(h, 2, 2, &one, a, 1, b, 0, c, 1));
    ASK(BLAS(ger)(h, 0, 2, &one, a, 1, b, 1, c, 0));
    ASK_EACH(v, (3, 4), BLAS(geam)(h, op(v), N, 2, 2, &one, a, 2, &one, b, 2, c, 2));
    ASK(BLAS(geam)(h, N, op(4), 2, 2, &one, a, 2, &one, b, 2, c, 2));
    ASK(BLAS(geam)(h, N, N, -1, -1, &one, a, 2, &one, b, 2, c, 2));
    ASK(BLAS(geam)(h, N, N, 2, -1, &one, a, 2, &one, b, 2, c, 2));
    ASK_EACH(v, (1, 2, 3), BLAS(geam)(h, X, N, 3, 2, &one, a, v, &one, b, v, c, 3));
    ASK(BLAS(geam)(h, N, N, 3, 2, &one, a, 3, &one, b, 3, c, 2));
    ASK(BLAS(geam)(h, N, N, 3, 2, &one, a, 3, &zero, b, 1, c, 3));
    ASK(BLAS(geam)(h, N, N, 3, 2, &zero, a, 1, &one, b, 3, c, 3));
    ASK(BLAS(geam)(h, N, N, 0, 2, &one, a, 0, &one, b, 0, c, 0));
    ASK(BLAS(geam)(h, X, N, 2, 2, &one, c, 2, &one, b, 2, c, 2));
    ASK(BLAS(geam)(h, N, N, 2, 2, &one, c, 3, &one, b, 2, c, 2));
    ASK(BLAS(geam)(h, N, X, 2, 2, &one, a, 2, &one, c, 2, c, 2));
    ASK(BLAS(geam)(h, N, X, 2, 2, &one, a, 2, &zero, c, 2, c, 2));
    ASK(BLAS(geam)(h, X, N, 3, 2, &one, a, 2, &zero, c, 4, c, 3));
    ASK_EACH(v, (-1, 3, 4), BLAS(gemm)(h, op(v), N, 2, 2, 2, &one, a, 2, b, 2, &one, c, 2));
    ASK(BLAS(gemm)(h, N, op(4), 2, 2, 2, &one, a, 2, b, 2, &one, c, 2));
    ASK(BLAS(gemm)(h, N, N, -1, -1, -1, &one, a, 2, b, 2, &one, c, 2));
    ASK(BLAS(gemm)(h, N, N, 2, -1, -1, &one, a, 2, b, 2, &one, c, 2));
    ASK(BLAS(gemm)(h, N, N, 2, 2, -1, &one, a, 2, b, 2, &one, c, 2));
    ASK_EACH(v, (1, 2, 3, 4), BLAS(gemm)(h, X, X, 4, 3, 2, &one, a, v, b, v, &one, c, v));
    ASK(BLAS(gemm)(h, N, N, 0, 2, 2, &one, a, 0, b, 2, &one, c, 1));
    ASK(BLAS(gemm)(h, N, N, 0, 2, 2, &one, a, 1, b, 2, &one, c, 0));
    ASK(BLAS(gemm)(h, N, N, 2, 2, 0, &one, a, 2, b, 0, &one, c, 2));
    ASK_EACH(v, (-1, 1, 2, 3), BLAS(gemmBatched)(h, X, X, 4, 3, v < 0 ? -1 : 2, &one, none, v, none, v, &one, none, v, 0));
    ASK(BLAS(gemmBatched)(h, N, N, 2, 2, 2, &one, none, 2, none, 2, &one, none, 2, -1));
    ASK_EACH(v, (-1, 1, 2, 3), BLAS(gemmStridedBatched)(h, X, X, 4, 3, v < 0 ? -1 : 2, &one, a, v, 0, b, v, 0, &one, c, v, 0, 1));
    ASK_EACH(v, (-1, 0), BLAS(gemmStridedBatched)(h, N, N, 2, 2, 2, &one, a, 2, 0, b, 2, 0, &one, c, 2, 4, v));
    ASK((BLAS(gemm)(h, N, N, -1, 2, 2, &one, a, 2, b, 2, &one, c, 2), cudaPeekAtLastError()));
}

static void null_pointers() {
    Array<float> a(2), b(3), c(7);
    const float one = 1, zero = 0;
    ASK(cublasSgemm(h, N, N, 2, 2, 2, nullptr, a, 2, b, 2, &one, c, 2));
    ASK(cublasSgemm(h, N, N, 2, 2, 2, &one, nullptr, 2, b, 2, &one, c, 2));
    ASK(cublasSgemm(h, N, N, 2, 2, 2, &one, a, 2, b, 2, &one, nullptr, 2));
    ASK(cublasSgemm(h, N, N, 2, 2, 2, &zero, nullptr, 2, nullptr, 2, &one, c, 2));
    ASK(cublasSgemm(h, N, N, 2, 2, 0, &one, nullptr, 2, nullptr, 2, &zero, c, 2));
    ASK(cublasSgemm(h, N, N, 0, 2, 2, &one, nullptr, 2, nullptr, 2, &one, nullptr, 2));
    ASK(cublasSdot(h, 2, a, 1, b, 1, nullptr));
    ASK(cublasSgemmBatched(h, N, N, 2, 2, 2, &one, nullptr, 2, nullptr, 2, &one, nullptr, 2, 1));
    ASK(cublasSgemmStridedBatched(h, N, N, 2, 2, 2, &one, nullptr, 2, 0, b, 2, 0, &one, c, 2, 4, 2));
    ASK(cublasSgemv(h, N, 2, 2, &one, nullptr, 2, b, 1, &one, c, 1));
}

static void typed_arguments() {
    Array<__half> a(2), b(3), c(7);
    __half** none = nullptr;
    const __half one = 1.0f;
    const float unit = 1;
    const cudaDataType half = CUDA_R_16F;
    const cublasComputeType_t wide = CUBLAS_COMPUTE_32F;
    const cublasGemmAlgo_t any = CUBLAS_GEMM_DEFAULT;
    ASK_EACH(v, (-1, 1, 2, 3), cublasHgemm(h, X, X, 4, 3, v < 0 ? -1 : 2, &one, a, v, b, v, &one, c, v));
    ASK_EACH(v, (1, 2, 3), cublasHgemmBatched(h, X, X, 4, 3, 2, &one, none, v, none, v, &one, none, v, 0));
    ASK_EACH(v, (1, 2, 3), cublasHgemmStridedBatched(h, X, X, 4, 3, 2, &one, a, v, 0, b, v, 0, &one, c, v, 0, 1));
    ASK_EACH(v, (-1, 1, 2, 3), cublasSgemmEx(h, X, X, 4, 3, v < 0 ? -1 : 2, &unit, a, half, v, b, half, v, &unit, c, half, v));
    ASK_EACH(v, (-1, 1, 2, 3), cublasGemmEx(h, X, X, 4, 3, v < 0 ? -1 : 2, &unit, a, half, v, b, half, v, &unit, c, half, v, wide, any));
    ASK_EACH(v, (1, 2, 3, 4), cublasGemmBatchedEx(h, X, X, 4, 3, 2, &unit, nullptr, half, v, nullptr, half, v, &unit, nullptr, half, v, v == 4 ? -1 : 0, wide, any));
    ASK_EACH(v, (1, 2, 3, 4), cublasGemmStridedBatchedEx(h, X, X, 4, 3, 2, &unit, a, half, v, 0, b, half, v, 0, &unit, c, half, v, 0, v == 4 ? -1 : 1, wide, any));
    ASK_EACH(v, (-2, 0, 23, 24, 98, 99, 115, 116, 999), cublasGemmEx(h, N, N, 4, 4, 4, &unit, a, half, 4, b, half, 4, &unit, c, half, 4, wide, cublasGemmAlgo_t(v)));
    ASK(cublasGemmBatchedEx(h, N, N, 4, 4, 4, &unit, nullptr, half, 4, nullptr, half, 4, &unit, nullptr, half, 4, 0, wide, cublasGemmAlgo_t(50)));
    ASK(cublasGemmStridedBatchedEx(h, N, N, 4, 4, 4, &unit, a, half, 4, 0, b, half, 4, 0, &unit, c, half, 4, 0, 1, wide, cublasGemmAlgo_t(50)));
    ASK(cublasGemmEx(h, N, N, 4, 4, 4, &unit, a, half, 4, b, CUDA_R_32F, 4, &unit, c, CUDA_R_32F, 4, wide, any));
}

static void types() {
    Array<double> a(2), b(3), c(7);
    const double scale = 1.2345678901234567;
    const cublasGemmAlgo_t any = CUBLAS_GEMM_DEFAULT;
    for (const cudaDataType in : {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_R_8I, CUDA_R_32I}) {
        for (const cudaDataType out : {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_R_8I, CUDA_R_32I}) {
            printf("%d into %d:", in, out);
            for (const int compute : {64, 65, 68, 69, 74, 75, 77, 78, 70, 71, 72, 73, 50, 0, 1, 2, 10})
                printf(" %d", cublasGemmEx(h, X, N, 4, 4, 4, &scale, a, in, 4, b, in, 4, &scale, c, out, 4, cublasComputeType_t(compute), any));
            printf(", SgemmEx %d\n", cublasSgemmEx(h, X, N, 4, 4, 4, (float*)&scale, a, in, 4, b, in, 4, (float*)&scale, c, out, 4));
        }
    }
    const int one = 1;
    for (const bool ints : {true, false}) {
        // The two bits of `v` say which are transposed.
        const auto bytes = [&](int v, int m, int n, int k, int lda, int ldb, int offset) {
            return cublasGemmEx(h, op(v / 2), op(v % 2), m, n, k, &one, (char*)a.data + offset, CUDA_R_8I, lda, b, CUDA_R_8I, ldb, &one, c,
                                ints ? CUDA_R_32I : CUDA_R_32F, m, ints ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F, any);
        };
        ASK_EACH(v, (0, 1, 2, 3), bytes(v, 3, 4, 4, 4, 4, 0));
        ASK_EACH(v, (0, 1, 2, 3), bytes(v, 4, 3, 4, 4, 4, 0));
        ASK_EACH(v, (0, 1, 2, 3), bytes(v, 4, 4, 3, 4, 4, 0));
        ASK_EACH(v, (0, 1, 2, 3), bytes(v, 4, 4, 4, 5, 4, 0));
        ASK_EACH(v, (0, 1, 2, 3), bytes(v, 4, 4, 4, 4, 6, 0));
        ASK_EACH(v, (0, 1, 2, 3), bytes(v, 4, 4, 4, 4, 4, 1));
    }
}

static void copies() {
    Array<float> x(3);
    float host[16] = {};
    ASK_EACH(v, (-1, 0), cublasSetVector(v, 4, host, 1, x, 1));
    ASK_EACH(v, (-1, 0), cublasSetVector(2, v, host, 1, x, 1));
    ASK_EACH(v, (-1, 0), cublasSetVector(2, 4, host, v, x, 1));
    ASK_EACH(v, (-1, 0), cublasGetVector(2, 4, x, 1, host, v));
    ASK(cublasSetVector(0, 4, host, 0, x, 1));
    ASK_EACH(v, (-1, 0), cublasSetMatrix(v, 2, 4, host, 2, x, 2));
    ASK_EACH(v, (-1, 0), cublasSetMatrix(2, v, 4, host, 2, x, 2));
    ASK_EACH(v, (-1, 0, 1), cublasSetMatrix(2, 2, 4, host, v, x, 2));
    ASK_EACH(v, (-1, 0, 1), cublasGetMatrix(2, 2, 4, x, 2, host, v));
    ASK(cublasSetMatrix(2, 1, 4, host, 1, x, 2));
    ASK(cublasSetMatrix(0, 2, 4, host, 0, x, 2));
    ASK(cublasSetVector(2, 4, host, 1, nullptr, 1));
    ASK(cublasSetVector(2, 4, x, 1, host, 1));
    ASK(cublasGetVector(2, 4, host, 1, x, 1));
    ASK(cublasGetVector(2, 4, x + 255, 1, host, 1));
    ASK((cublasSetVector(2, 4, host, 1, nullptr, 1), cudaPeekAtLastError()));
}

int main(int, char** words) {
    cublasCreate(&h);
    ask_about({{"constants", constants}, {"handles", handles}, {"float", arguments<float>}, {"double", arguments<double>},
               {"null pointers", null_pointers}, {"typed", typed_arguments}, {"types", types}, {"copies", copies}},
              words[1]);
    return cublasDestroy(h);
}
