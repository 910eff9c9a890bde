/* The first interface of cuBLAS, which had no handles. Its functions are refused when they are called. */
#ifndef CUBLAS_H_
#define CUBLAS_H_

#include "cublas_api.h"

#if !defined(CUBLAS_V2_H_) && !defined(__CUDACC_RTC__)
#include <cuda_runtime.h>

typedef cublasStatus_t cublasStatus;

#ifdef __cplusplus
extern "C" {
#endif
WARPCHALK_LACKS(Init) WARPCHALK_LACKS(Shutdown) WARPCHALK_LACKS(Alloc) WARPCHALK_LACKS(Free) WARPCHALK_LACKS(GetError)
WARPCHALK_LACKS(SetKernelStream) WARPCHALK_LACKS(Isamax) WARPCHALK_LACKS(Isamin) WARPCHALK_LACKS(Idamax)
WARPCHALK_LACKS(Idamin) WARPCHALK_LACKS_REAL(asum) WARPCHALK_LACKS_REAL(axpy) WARPCHALK_LACKS_REAL(copy)
WARPCHALK_LACKS_REAL(dot) WARPCHALK_LACKS_REAL(gemm) WARPCHALK_LACKS_REAL(gemv) WARPCHALK_LACKS_REAL(ger)
WARPCHALK_LACKS_REAL(nrm2) WARPCHALK_LACKS_REAL(scal) WARPCHALK_LACKS_REAL(swap)
#ifdef __cplusplus
}
#endif
#endif

#endif
