/* warpchalk's own declarations of cuBLAS. Names and values are those of cuBLAS 13.1, so the same source builds with
   either. Programs include cublas_v2.h. */
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_

#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

/* A kernel that is compiled by itself has no host code. */
#ifndef __CUDACC_RTC__
#include <cuComplex.h>
#include <driver_types.h>
#include <library_types.h>
#include <stdint.h>

#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 1
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 130100

typedef struct cublasContext* cublasHandle_t;
typedef cudaDataType cublasDataType_t;

typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16,
} cublasStatus_t;

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = 2, CUBLAS_OP_CONJG } cublasOperation_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;

typedef enum {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3,
    CUBLAS_FP32_EMULATED_BF16X9_MATH = 4,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;

typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC = 73,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
    CUBLAS_COMPUTE_32F_EMULATED_16BFX9 = 78,
} cublasComputeType_t;

typedef enum {
    CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1,
    CUBLAS_GEMM_ALGO0, CUBLAS_GEMM_ALGO1, CUBLAS_GEMM_ALGO2, CUBLAS_GEMM_ALGO3, CUBLAS_GEMM_ALGO4, CUBLAS_GEMM_ALGO5,
    CUBLAS_GEMM_ALGO6, CUBLAS_GEMM_ALGO7, CUBLAS_GEMM_ALGO8, CUBLAS_GEMM_ALGO9, CUBLAS_GEMM_ALGO10, CUBLAS_GEMM_ALGO11,
    CUBLAS_GEMM_ALGO12, CUBLAS_GEMM_ALGO13, CUBLAS_GEMM_ALGO14, CUBLAS_GEMM_ALGO15, CUBLAS_GEMM_ALGO16,
    CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19, CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21,
    CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
    CUBLAS_GEMM_ALGO0_TENSOR_OP, CUBLAS_GEMM_ALGO1_TENSOR_OP, CUBLAS_GEMM_ALGO2_TENSOR_OP, CUBLAS_GEMM_ALGO3_TENSOR_OP,
    CUBLAS_GEMM_ALGO4_TENSOR_OP, CUBLAS_GEMM_ALGO5_TENSOR_OP, CUBLAS_GEMM_ALGO6_TENSOR_OP, CUBLAS_GEMM_ALGO7_TENSOR_OP,
    CUBLAS_GEMM_ALGO8_TENSOR_OP, CUBLAS_GEMM_ALGO9_TENSOR_OP, CUBLAS_GEMM_ALGO10_TENSOR_OP,
    CUBLAS_GEMM_ALGO11_TENSOR_OP, CUBLAS_GEMM_ALGO12_TENSOR_OP, CUBLAS_GEMM_ALGO13_TENSOR_OP,
    CUBLAS_GEMM_ALGO14_TENSOR_OP, CUBLAS_GEMM_ALGO15_TENSOR_OP,
    CUBLAS_GEMM_AUTOTUNE = 999,
} cublasGemmAlgo_t;

#ifdef __cplusplus
extern "C" {
#endif

const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasCreate_v2(cublasHandle_t* handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int* version);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t bytes);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode);

cublasStatus_t cublasSetVector(int n, int size, const void* x, int incx, void* y, int incy);
cublasStatus_t cublasSetMatrix(int rows, int columns, int size, const void* A, int lda, void* B, int ldb);
cublasStatus_t cublasGetVector(int n, int size, const void* x, int incx, void* y, int incy);
cublasStatus_t cublasGetMatrix(int rows, int columns, int size, const void* A, int lda, void* B, int ldb);
cublasStatus_t cublasSetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream);
cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int size, const void* A, int lda, void* B, int ldb,
    cudaStream_t stream);
cublasStatus_t cublasGetVectorAsync(int n, int size, const void* x, int incx, void* y, int incy, cudaStream_t stream);
cublasStatus_t cublasGetMatrixAsync(int rows, int columns, int size, const void* A, int lda, void* B, int ldb,
    cudaStream_t stream);

cublasStatus_t cublasSaxpy_v2(cublasHandle_t handle, int n, const float* alpha, const float* x, int incx, float* y,
    int incy);
cublasStatus_t cublasSscal_v2(cublasHandle_t handle, int n, const float* alpha, float* x, int incx);
cublasStatus_t cublasScopy_v2(cublasHandle_t handle, int n, const float* x, int incx, float* y, int incy);
cublasStatus_t cublasSswap_v2(cublasHandle_t handle, int n, float* x, int incx, float* y, int incy);
cublasStatus_t cublasSdot_v2(cublasHandle_t handle, int n, const float* x, int incx, const float* y, int incy,
    float* result);
cublasStatus_t cublasSnrm2_v2(cublasHandle_t handle, int n, const float* x, int incx, float* result);
cublasStatus_t cublasSasum_v2(cublasHandle_t handle, int n, const float* x, int incx, float* result);
cublasStatus_t cublasIsamax_v2(cublasHandle_t handle, int n, const float* x, int incx, int* result);
cublasStatus_t cublasIsamin_v2(cublasHandle_t handle, int n, const float* x, int incx, int* result);
cublasStatus_t cublasSgemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n, const float* alpha,
    const float* A, int lda, const float* x, int incx, const float* beta, float* y, int incy);
cublasStatus_t cublasSger_v2(cublasHandle_t handle, int m, int n, const float* alpha, const float* x, int incx,
    const float* y, int incy, float* A, int lda);
cublasStatus_t cublasSgeam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
    const float* alpha, const float* A, int lda, const float* beta, const float* B, int ldb, float* C, int ldc);
cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
    int k, const float* alpha, const float* A, int lda, const float* B, int ldb, const float* beta, float* C, int ldc);
cublasStatus_t cublasSgemmBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
    int n, int k, const float* alpha, const float* const* A, int lda, const float* const* B, int ldb, const float* beta,
    float* const* C, int ldc, int count);
cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
    int m, int n, int k, const float* alpha, const float* A, int lda, long long strideA, const float* B, int ldb,
    long long strideB, const float* beta, float* C, int ldc, long long strideC, int count);

cublasStatus_t cublasDaxpy_v2(cublasHandle_t handle, int n, const double* alpha, const double* x, int incx, double* y,
    int incy);
cublasStatus_t cublasDscal_v2(cublasHandle_t handle, int n, const double* alpha, double* x, int incx);
cublasStatus_t cublasDcopy_v2(cublasHandle_t handle, int n, const double* x, int incx, double* y, int incy);
cublasStatus_t cublasDswap_v2(cublasHandle_t handle, int n, double* x, int incx, double* y, int incy);
cublasStatus_t cublasDdot_v2(cublasHandle_t handle, int n, const double* x, int incx, const double* y, int incy,
    double* result);
cublasStatus_t cublasDnrm2_v2(cublasHandle_t handle, int n, const double* x, int incx, double* result);
cublasStatus_t cublasDasum_v2(cublasHandle_t handle, int n, const double* x, int incx, double* result);
cublasStatus_t cublasIdamax_v2(cublasHandle_t handle, int n, const double* x, int incx, int* result);
cublasStatus_t cublasIdamin_v2(cublasHandle_t handle, int n, const double* x, int incx, int* result);
cublasStatus_t cublasDgemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n, const double* alpha,
    const double* A, int lda, const double* x, int incx, const double* beta, double* y, int incy);
cublasStatus_t cublasDger_v2(cublasHandle_t handle, int m, int n, const double* alpha, const double* x, int incx,
    const double* y, int incy, double* A, int lda);
cublasStatus_t cublasDgeam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
    const double* alpha, const double* A, int lda, const double* beta, const double* B, int ldb, double* C, int ldc);
cublasStatus_t cublasDgemm_v2(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
    int k, const double* alpha, const double* A, int lda, const double* B, int ldb, const double* beta, double* C,
    int ldc);
cublasStatus_t cublasDgemmBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
    int n, int k, const double* alpha, const double* const* A, int lda, const double* const* B, int ldb,
    const double* beta, double* const* C, int ldc, int count);
cublasStatus_t cublasDgemmStridedBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
    int m, int n, int k, const double* alpha, const double* A, int lda, long long strideA, const double* B, int ldb,
    long long strideB, const double* beta, double* C, int ldc, long long strideC, int count);

cublasStatus_t cublasSgetrfBatched(cublasHandle_t handle, int n, float* const* A, int lda, int* pivots, int* info,
    int count);
cublasStatus_t cublasDgetrfBatched(cublasHandle_t handle, int n, double* const* A, int lda, int* pivots, int* info,
    int count);

cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
    int k, const float* alpha, const void* A, cudaDataType Atype, int lda, const void* B, cudaDataType Btype, int ldb,
    const float* beta, void* C, cudaDataType Ctype, int ldc);
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
    int k, const void* alpha, const void* A, cudaDataType Atype, int lda, const void* B, cudaDataType Btype, int ldb,
    const void* beta, void* C, cudaDataType Ctype, int ldc, cublasComputeType_t compute, cublasGemmAlgo_t algo);
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
    int n, int k, const void* alpha, const void* const* A, cudaDataType Atype, int lda, const void* const* B,
    cudaDataType Btype, int ldb, const void* beta, void* const* C, cudaDataType Ctype, int ldc, int count,
    cublasComputeType_t compute, cublasGemmAlgo_t algo);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
    int m, int n, int k, const void* alpha, const void* A, cudaDataType Atype, int lda, long long strideA,
    const void* B, cudaDataType Btype, int ldb, long long strideB, const void* beta, void* C, cudaDataType Ctype,
    int ldc, long long strideC, int count, cublasComputeType_t compute, cublasGemmAlgo_t algo);

#ifdef __cplusplus
cublasStatus_t cublasHgemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
    int k, const __half* alpha, const __half* A, int lda, const __half* B, int ldb, const __half* beta, __half* C,
    int ldc);
cublasStatus_t cublasHgemmBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
    int n, int k, const __half* alpha, const __half* const* A, int lda, const __half* const* B, int ldb,
    const __half* beta, __half* const* C, int ldc, int count);
cublasStatus_t cublasHgemmStridedBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
    int m, int n, int k, const __half* alpha, const __half* A, int lda, long long strideA, const __half* B, int ldb,
    long long strideB, const __half* beta, __half* C, int ldc, long long strideC, int count);
#define WARPCHALK_LACKS(name) cublasStatus_t cublas##name(...);
#else
#define WARPCHALK_LACKS(name) cublasStatus_t cublas##name();
#endif

/* The rest take any arguments, and are refused when they are called. */
#define WARPCHALK_LACKS_REAL(name) WARPCHALK_LACKS(S##name) WARPCHALK_LACKS(D##name)
#define WARPCHALK_LACKS_COMPLEX(name) WARPCHALK_LACKS(C##name) WARPCHALK_LACKS(Z##name)
#define WARPCHALK_LACKS_ALL(name) WARPCHALK_LACKS_REAL(name) WARPCHALK_LACKS_COMPLEX(name)
WARPCHALK_LACKS_ALL(dgmm) WARPCHALK_LACKS_ALL(gbmv) WARPCHALK_LACKS_ALL(gelsBatched) WARPCHALK_LACKS_ALL(gemvBatched)
WARPCHALK_LACKS_ALL(gemvStridedBatched) WARPCHALK_LACKS_ALL(geqrfBatched) WARPCHALK_LACKS_COMPLEX(getrfBatched)
WARPCHALK_LACKS_ALL(getriBatched) WARPCHALK_LACKS_ALL(getrsBatched) WARPCHALK_LACKS_ALL(matinvBatched)
WARPCHALK_LACKS_ALL(rot) WARPCHALK_LACKS_ALL(rotg) WARPCHALK_LACKS_ALL(symm) WARPCHALK_LACKS_ALL(symv)
WARPCHALK_LACKS_ALL(syr) WARPCHALK_LACKS_ALL(syr2) WARPCHALK_LACKS_ALL(syr2k) WARPCHALK_LACKS_ALL(syrk)
WARPCHALK_LACKS_ALL(syrkx) WARPCHALK_LACKS_ALL(tbmv) WARPCHALK_LACKS_ALL(tbsv) WARPCHALK_LACKS_ALL(tpmv)
WARPCHALK_LACKS_ALL(tpsv) WARPCHALK_LACKS_ALL(tpttr) WARPCHALK_LACKS_ALL(trmm) WARPCHALK_LACKS_ALL(trmv)
WARPCHALK_LACKS_ALL(trsm) WARPCHALK_LACKS_ALL(trsmBatched) WARPCHALK_LACKS_ALL(trsv) WARPCHALK_LACKS_ALL(trttp)
WARPCHALK_LACKS_REAL(gemmGroupedBatched) WARPCHALK_LACKS_REAL(rotm) WARPCHALK_LACKS_REAL(rotmg)
WARPCHALK_LACKS_REAL(sbmv) WARPCHALK_LACKS_REAL(spmv) WARPCHALK_LACKS_REAL(spr) WARPCHALK_LACKS_REAL(spr2)
WARPCHALK_LACKS_COMPLEX(axpy) WARPCHALK_LACKS_COMPLEX(copy) WARPCHALK_LACKS_COMPLEX(dotc) WARPCHALK_LACKS_COMPLEX(dotu)
WARPCHALK_LACKS_COMPLEX(geam) WARPCHALK_LACKS_COMPLEX(gemm) WARPCHALK_LACKS_COMPLEX(gemm3m)
WARPCHALK_LACKS_COMPLEX(gemmBatched) WARPCHALK_LACKS_COMPLEX(gemmStridedBatched) WARPCHALK_LACKS_COMPLEX(gemv)
WARPCHALK_LACKS_COMPLEX(gerc) WARPCHALK_LACKS_COMPLEX(geru) WARPCHALK_LACKS_COMPLEX(hbmv) WARPCHALK_LACKS_COMPLEX(hemm)
WARPCHALK_LACKS_COMPLEX(hemv) WARPCHALK_LACKS_COMPLEX(her) WARPCHALK_LACKS_COMPLEX(her2) WARPCHALK_LACKS_COMPLEX(her2k)
WARPCHALK_LACKS_COMPLEX(herk) WARPCHALK_LACKS_COMPLEX(herkx) WARPCHALK_LACKS_COMPLEX(hpmv) WARPCHALK_LACKS_COMPLEX(hpr)
WARPCHALK_LACKS_COMPLEX(hpr2) WARPCHALK_LACKS_COMPLEX(scal) WARPCHALK_LACKS_COMPLEX(swap)
WARPCHALK_LACKS(AsumEx) WARPCHALK_LACKS(AxpyEx) WARPCHALK_LACKS(Cgemm3mBatched) WARPCHALK_LACKS(Cgemm3mEx)
WARPCHALK_LACKS(Cgemm3mStridedBatched) WARPCHALK_LACKS(CgemmEx) WARPCHALK_LACKS(Cherk3mEx) WARPCHALK_LACKS(CherkEx)
WARPCHALK_LACKS(CopyEx) WARPCHALK_LACKS(Csrot) WARPCHALK_LACKS(Csscal) WARPCHALK_LACKS(Csyrk3mEx)
WARPCHALK_LACKS(CsyrkEx) WARPCHALK_LACKS(DotEx) WARPCHALK_LACKS(DotcEx) WARPCHALK_LACKS(Dzasum) WARPCHALK_LACKS(Dznrm2)
WARPCHALK_LACKS(GemmGroupedBatchedEx) WARPCHALK_LACKS(GetCudartVersion) WARPCHALK_LACKS(GetEmulationStrategy)
WARPCHALK_LACKS(GetLoggerCallback) WARPCHALK_LACKS(GetSmCountTarget) WARPCHALK_LACKS(HSHgemvBatched)
WARPCHALK_LACKS(HSHgemvStridedBatched) WARPCHALK_LACKS(HSSgemvBatched) WARPCHALK_LACKS(HSSgemvStridedBatched)
WARPCHALK_LACKS(IamaxEx) WARPCHALK_LACKS(IaminEx) WARPCHALK_LACKS(Icamax) WARPCHALK_LACKS(Icamin)
WARPCHALK_LACKS(Izamax) WARPCHALK_LACKS(Izamin) WARPCHALK_LACKS(LoggerConfigure) WARPCHALK_LACKS(Nrm2Ex)
WARPCHALK_LACKS(RotEx) WARPCHALK_LACKS(RotgEx) WARPCHALK_LACKS(RotmEx) WARPCHALK_LACKS(RotmgEx) WARPCHALK_LACKS(ScalEx)
WARPCHALK_LACKS(Scasum) WARPCHALK_LACKS(Scnrm2) WARPCHALK_LACKS(SetEmulationStrategy) WARPCHALK_LACKS(SetLoggerCallback)
WARPCHALK_LACKS(SetSmCountTarget) WARPCHALK_LACKS(SwapEx) WARPCHALK_LACKS(TSSgemvBatched)
WARPCHALK_LACKS(TSSgemvStridedBatched) WARPCHALK_LACKS(TSTgemvBatched) WARPCHALK_LACKS(TSTgemvStridedBatched)
WARPCHALK_LACKS(Zdrot) WARPCHALK_LACKS(Zdscal)
WARPCHALK_LACKS(Dasum_64) WARPCHALK_LACKS(Daxpy_64) WARPCHALK_LACKS(Dcopy_64) WARPCHALK_LACKS(Ddot_64)
WARPCHALK_LACKS(Dgeam_64) WARPCHALK_LACKS(Dgemm_64) WARPCHALK_LACKS(DgemmBatched_64)
WARPCHALK_LACKS(DgemmStridedBatched_64) WARPCHALK_LACKS(Dgemv_64) WARPCHALK_LACKS(Dger_64) WARPCHALK_LACKS(Dnrm2_64)
WARPCHALK_LACKS(Dscal_64) WARPCHALK_LACKS(Dswap_64) WARPCHALK_LACKS(GemmBatchedEx_64) WARPCHALK_LACKS(GemmEx_64)
WARPCHALK_LACKS(GemmStridedBatchedEx_64) WARPCHALK_LACKS(GetMatrix_64) WARPCHALK_LACKS(GetMatrixAsync_64)
WARPCHALK_LACKS(GetVector_64) WARPCHALK_LACKS(GetVectorAsync_64) WARPCHALK_LACKS(Hgemm_64)
WARPCHALK_LACKS(HgemmBatched_64) WARPCHALK_LACKS(HgemmStridedBatched_64) WARPCHALK_LACKS(Idamax_64)
WARPCHALK_LACKS(Idamin_64) WARPCHALK_LACKS(Isamax_64) WARPCHALK_LACKS(Isamin_64) WARPCHALK_LACKS(Sasum_64)
WARPCHALK_LACKS(Saxpy_64) WARPCHALK_LACKS(Scopy_64) WARPCHALK_LACKS(Sdot_64) WARPCHALK_LACKS(SetMatrix_64)
WARPCHALK_LACKS(SetMatrixAsync_64) WARPCHALK_LACKS(SetVector_64) WARPCHALK_LACKS(SetVectorAsync_64)
WARPCHALK_LACKS(Sgeam_64) WARPCHALK_LACKS(Sgemm_64) WARPCHALK_LACKS(SgemmBatched_64) WARPCHALK_LACKS(SgemmEx_64)
WARPCHALK_LACKS(SgemmStridedBatched_64) WARPCHALK_LACKS(Sgemv_64) WARPCHALK_LACKS(Sger_64) WARPCHALK_LACKS(Snrm2_64)
WARPCHALK_LACKS(Sscal_64) WARPCHALK_LACKS(Sswap_64)

#ifdef __cplusplus
}

/* Older programs give the type to compute in as a cudaDataType. */
inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int
    n, int k, const void* alpha, const void* A, cudaDataType Atype, int lda, const void* B, cudaDataType Btype, int ldb,
    const void* beta, void* C, cudaDataType Ctype, int ldc, cudaDataType compute, cublasGemmAlgo_t algo) {
    return cublasGemmEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb, beta, C, Ctype, ldc,
        (cublasComputeType_t)compute, algo);
}
inline cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int
    m, int n, int k, const void* alpha, const void* const* A, cudaDataType Atype, int lda, const void* const* B,
    cudaDataType Btype, int ldb, const void* beta, void* const* C, cudaDataType Ctype, int ldc, int count, cudaDataType
    compute, cublasGemmAlgo_t algo) {
    return cublasGemmBatchedEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb, beta, C, Ctype,
        ldc, count, (cublasComputeType_t)compute, algo);
}
inline cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t
    transb, int m, int n, int k, const void* alpha, const void* A, cudaDataType Atype, int lda, long long strideA, const
    void* B, cudaDataType Btype, int ldb, long long strideB, const void* beta, void* C, cudaDataType Ctype, int ldc,
    long long strideC, int count, cudaDataType compute, cublasGemmAlgo_t algo) {
    return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, A, Atype, lda, strideA, B, Btype, ldb,
        strideB, beta, C, Ctype, ldc, strideC, count, (cublasComputeType_t)compute, algo);
}
#endif

#endif
#endif
