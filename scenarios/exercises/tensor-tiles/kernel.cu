#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const half* A, const half* W,
                       float* C, int k, int n) {
  int row = blockIdx.y * 16, col = blockIdx.x * 16;
  for (int cell = threadIdx.x; cell < 256; cell += 32) {
    int r = row + cell / 16, c = col + cell % 16;
    float sum = 0.0f;
    for (int j = 0; j < k; j++)
      sum += float(A[r * k + j]) * float(W[c * k + j]);
    C[r * n + c] = sum;
  }
}
