#include <mma.h>
#include "ptx.cuh"
using namespace nvcuda::wmma;

// A warp for each 16 x 16 tile of C.
__global__ void tensor(const half* A,
    const half* B, float* C, int n) {
  fragment<matrix_a, 16, 16, 16,
           half, row_major> a;
  fragment<matrix_b, 16, 16, 16,
           half, row_major> b;
  fragment<accumulator, 16,16,16, float> c;
  int y = blockIdx.y*16, x = blockIdx.x*16;
  fill_fragment(c, 0);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(a, A + y * n + k, n);
    load_matrix_sync(b, B + k * n + x, n);
    mma_sync(c, a, b, c);
  }
  store_matrix_sync(C + y * n + x, c, n,
                    mem_row_major);
}

// A thread for each element of C.
__global__ void plain(const half* A,
    const half* B, float* C, int n) {
  int y = blockIdx.y * 16 + threadIdx.y;
  int x = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += float(A[y * n + k])
         * float(B[k * n + x]);
  C[y * n + x] = sum;
}

// Where chunk c, of 8 halves, of row r is.
#define AT(r, c) &As[r][8 * (c)]
__global__ void staged(const half* A,
    const half* B, float* C) {
  __shared__ alignas(16) half As[16][64];
  int t = threadIdx.x;
  for (int i = t; i < 128; i += 32)
    COPY_16_BYTES(AT(i/8, i%8), A + 8*i);
  __syncwarp();
  unsigned a[4];
  float c[4] = {};
  for (int k = 0; k < 4; k++) {
    LDMATRIX_4(a, AT(t % 16, 2*k + t/16));
    MMA(c, a, B + 16 * k);
  }
  STORE(C, c);
}
