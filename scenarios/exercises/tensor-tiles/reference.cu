#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const half* A, const half* W,
                       float* C, int k, int n) {
  int row = blockIdx.y * 16, col = blockIdx.x * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> w;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.0f);
  for (int j = 0; j < k; j += 16) {
    load_matrix_sync(a, A + row * k + j, k);
    load_matrix_sync(w, W + col * k + j, k);
    mma_sync(sum, a, w, sum);
  }
  store_matrix_sync(C + row * n + col, sum, n, mem_row_major);
}
