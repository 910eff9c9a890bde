#include <cublas_v2.h>

int main() {
    float h_x[4] = {1, 2, 3, 4}, *d_x, *d_y;
    cudaMalloc(&d_x, sizeof h_x);
    cudaMalloc(&d_y, sizeof h_x);
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSetVector(4, sizeof(float), h_x, 1, d_x, 1);
    cublasScopy(handle, 4, d_x, -1, d_y, 1);
    cublasDestroy(handle);
    cudaFree(d_x);
    cudaFree(d_y);
}
