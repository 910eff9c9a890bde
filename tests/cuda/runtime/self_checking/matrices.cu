// Tensor cores on bytes and doubles, against the host's product. A is stored by rows, and B by columns.
#include <mma.h>

#include "expect.cuh"

using namespace nvcuda::wmma;

template <class In, class Sum, int M, int N, int K>
__global__ void by_fragments(const In* a, const In* b, Sum* c) {
    fragment<matrix_a, M, N, K, In, row_major> left;
    fragment<matrix_b, M, N, K, In, col_major> right;
    fragment<accumulator, M, N, K, Sum> sum;
    load_matrix_sync(left, a, K);
    load_matrix_sync(right, b, K);
    load_matrix_sync(sum, c, N, mem_row_major);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, N, mem_row_major);
}

// With the layout that the PTX manual gives for m16n8k32.
__global__ void by_registers(const signed char* a, const signed char* b, int* c) {
    const int group = threadIdx.x / 4, member = threadIdx.x % 4;
    const int* left = reinterpret_cast<const int*>(a) + 8 * group + member;
    const int* right = reinterpret_cast<const int*>(b) + 8 * group + member;
    int* sum = c + 8 * group + 2 * member;
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[64]), "+r"(sum[65])
        : "r"(left[0]), "r"(left[64]), "r"(left[4]), "r"(left[68]), "r"(right[0]), "r"(right[4]));
}

template <class In, class Sum>
void expect_product(void (*kernel)(const In*, const In*, Sum*), int m, int n, int k) {
    In* a;
    Sum* c;
    OK(cudaMallocManaged(&a, (m + n) * k * sizeof(In)));
    OK(cudaMallocManaged(&c, m * n * sizeof(Sum)));
    const In* b = a + m * k;
    for (int i = 0; i < (m + n) * k; ++i) a[i] = In(i * 37 % 251 - 125);
    std::vector<Sum> expected(m * n);
    for (int i = 0; i < m * n; ++i) {
        expected[i] = c[i] = i;
        for (int j = 0; j < k; ++j) expected[i] += a[i / n * k + j] * b[i % n * k + j];
    }
    kernel<<<1, 32>>>(a, b, c);
    EXPECT(fetch(c, m * n) == expected);
    OK(cudaFree(a));
    OK(cudaFree(c));
}

int main() {
    expect_product(by_fragments<unsigned char, int, 16, 16, 16>, 16, 16, 16);
    expect_product(by_fragments<signed char, int, 32, 8, 16>, 32, 8, 16);
    expect_product(by_fragments<signed char, int, 8, 32, 16>, 8, 32, 16);
    expect_product(by_fragments<double, double, 8, 8, 4>, 8, 8, 4);
    expect_product(by_registers, 16, 8, 32);
    return verdict();
}
