// Uses cuBLAS rightly, or makes the one mistake that its argument names.
#include <cublas_v2.h>
#include <cufft.h>

#include <cstdio>
#include <cstring>

__global__ void count_up(float* x) { x[threadIdx.x] = threadIdx.x; }

int main(int, char** words) {
    const auto is = [&](const char* name) { return strcmp(words[1], name) == 0; };
    float *d_a, *d_b, *d_c, *managed, host[8] = {1, 2, 3, 4, 5, 6, 7, 8}, sum = 0;
    const float one = 1, zero = 0;
    const cublasOperation_t N = CUBLAS_OP_N;
    cudaMalloc(&d_a, 8 * sizeof(float));
    cudaMalloc(&d_b, 8 * sizeof(float));
    cudaMalloc(&d_c, 16 * sizeof(float));
    cudaMallocManaged(&managed, 8 * sizeof(float));
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cublasHandle_t h;
    cublasCreate(&h);
    cublasSetVector(8, sizeof(float), host, 1, d_a, 1);
    count_up<<<1, 8>>>(d_b);

    if (is("leading")) cublasSgemm(h, N, N, 4, 4, 2, &one, d_a, 2, d_b, 2, &zero, d_c, 4);
    if (is("no-handle")) cublasSscal(nullptr, 8, &one, d_a, 1);
    if (is("too-long")) cublasSgemm(h, N, N, 4, 4, 4, &one, d_a, 4, d_b, 4, &zero, d_c, 4);
    if (is("stride")) cublasSscal(h, 8, &one, d_a, 2);
    if (is("unset")) cublasSgemm(h, N, N, 4, 4, 2, &one, d_a, 4, d_b, 2, &one, d_c, 4);
    if (is("on-host")) cublasSaxpy(h, 8, &one, host, 1, d_b, 1);
    if (is("alpha")) cublasSaxpy(h, 8, d_a, d_a, 1, d_b, 1);
    if (is("odd")) cublasSscal(h, 2, &one, (float*)((char*)d_a + 2), 1);
    if (is("backwards")) cublasSetVector(8, sizeof(float), d_a, 1, host, 1);
    if (is("lacking")) cublasStrsm(h, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_UNIT, 2, 2, &one, d_a, 2, d_b, 2);
    // A status that is looked at is no mistake.
    if (cublasSger(h, -1, 1, &one, d_a, 1, d_b, 1, d_c, 1) == CUBLAS_STATUS_SUCCESS) return 2;

    // Two streams write the even and the odd elements.
    cublasSetStream(h, first);
    cublasScopy(h, 8, d_a, 1, d_c, 2);
    cublasSetStream(h, second);
    cublasScopy(h, 8, d_b, 1, d_c + 1, 2);
    if (is("no-wait")) cublasSasum(h, 16, d_c, 1, &sum);
    cudaStreamSynchronize(first);
    cublasSasum(h, 16, d_c, 1, &sum);

    cublasScopy(h, 8, d_a, 1, managed, 1);
    if (is("early")) sum += managed[0];
    cublasDestroy(h);
    printf("%g %g\n", sum, managed[7]);
    for (float* each : {d_a, d_b, d_c, managed}) cudaFree(each);
}
