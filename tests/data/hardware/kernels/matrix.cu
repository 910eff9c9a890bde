// Tensor-core instructions. Each kernel is one warp.
#include <mma.h>
using namespace nvcuda::wmma;

__device__ unsigned mix(unsigned x) {
    x = (x + 0x9e3779b9u) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

// Any sign and fraction, with one of eight exponents, so that sums must round.
__device__ unsigned random_halves(unsigned seed) { return (mix(seed) & 0x9fff9fffu) + 0x2c002c00u; }
__device__ float random_float(unsigned seed) { return __uint_as_float((mix(seed) & 0x83ffffffu) + 0x3e000000u); }

// Lane after lane, the words of the fragment.
template <class Fragment>
__device__ void dump(unsigned*& out, const Fragment& fragment) {
    constexpr int words = sizeof fragment / 4;
    for (int i = 0; i < words; ++i) out[threadIdx.x * words + i] = reinterpret_cast<const unsigned*>(&fragment)[i];
    out += 32 * words;
}

// Each element holds its own offset, which shows where each lane's elements come from.
template <int M, int N, int K>
__device__ void layouts(unsigned* out) {
    __shared__ __align__(32) unsigned short halves[1024];
    __shared__ __align__(32) unsigned words[1024];
    for (int i = threadIdx.x; i < 1024; i += 32) words[i] = halves[i] = i;
    __syncwarp();
    fragment<matrix_a, M, N, K, half, row_major> a_rows;
    fragment<matrix_a, M, N, K, half, col_major> a_columns;
    fragment<matrix_b, M, N, K, half, row_major> b_rows;
    fragment<matrix_b, M, N, K, half, col_major> b_columns;
    fragment<accumulator, M, N, K, float> c;
    fragment<accumulator, M, N, K, half> h;
    load_matrix_sync(a_rows, (half*)halves, 32), dump(out, a_rows);
    load_matrix_sync(a_columns, (half*)halves, 32), dump(out, a_columns);
    load_matrix_sync(b_rows, (half*)halves, 32), dump(out, b_rows);
    load_matrix_sync(b_columns, (half*)halves, 32), dump(out, b_columns);
    load_matrix_sync(c, (float*)words, 32, mem_row_major), dump(out, c);
    load_matrix_sync(c, (float*)words, 32, mem_col_major), dump(out, c);
    load_matrix_sync(h, (half*)halves, 32, mem_row_major), dump(out, h);
    load_matrix_sync(h, (half*)halves, 32, mem_col_major), dump(out, h);
}
extern "C" __global__ void layouts_16x16(unsigned* out) { layouts<16, 16, 16>(out); }
extern "C" __global__ void layouts_32x8(unsigned* out) { layouts<32, 8, 16>(out); }
extern "C" __global__ void layouts_8x32(unsigned* out) { layouts<8, 32, 16>(out); }

template <class Layout>
constexpr bool by_rows = false;
template <>
constexpr bool by_rows<row_major> = true;

template <int M, int N, class In, class LayoutA, class LayoutB, class Sum, class Result>
__device__ void product(unsigned* out, layout_t layout) {
    __shared__ __align__(32) unsigned inputs[512];
    __shared__ __align__(32) unsigned sums[256];
    for (int i = threadIdx.x; i < 512; i += 32) inputs[i] = random_halves(i);
    for (int i = threadIdx.x; i < 256; i += 32)
        sums[i] = sizeof(Sum) == 2 ? random_halves(i + 512) : __float_as_uint(random_float(i + 512));
    __syncwarp();
    fragment<matrix_a, M, N, 16, In, LayoutA> a;
    fragment<matrix_b, M, N, 16, In, LayoutB> b;
    fragment<accumulator, M, N, 16, Sum> c;
    fragment<accumulator, M, N, 16, Result> d;
    const int stride = layout == mem_row_major ? N : M;
    load_matrix_sync(a, (In*)inputs, by_rows<LayoutA> ? 16 : M);
    load_matrix_sync(b, (In*)(inputs + 256), by_rows<LayoutB> ? N : 16);
    load_matrix_sync(c, (Sum*)sums, stride, layout);
    mma_sync(d, a, b, c);
    store_matrix_sync((Result*)out, d, stride, layout);
}
extern "C" __global__ void float_sums(unsigned* out) {
    product<16, 16, half, row_major, col_major, float, float>(out, mem_row_major);
}
extern "C" __global__ void float_sums_transposed(unsigned* out) {
    product<16, 16, half, col_major, row_major, float, float>(out, mem_col_major);
}
extern "C" __global__ void half_sums(unsigned* out) {
    product<16, 16, half, row_major, row_major, half, half>(out, mem_row_major);
}
extern "C" __global__ void half_sums_transposed(unsigned* out) {
    product<16, 16, half, col_major, col_major, half, half>(out, mem_col_major);
}
extern "C" __global__ void half_to_float_sums(unsigned* out) {
    product<16, 16, half, row_major, col_major, half, float>(out, mem_row_major);
}
extern "C" __global__ void float_to_half_sums(unsigned* out) {
    product<16, 16, half, row_major, col_major, float, half>(out, mem_row_major);
}
extern "C" __global__ void tall_product(unsigned* out) {
    product<32, 8, half, row_major, col_major, float, float>(out, mem_row_major);
}
extern "C" __global__ void wide_product(unsigned* out) {
    product<8, 32, half, col_major, row_major, float, float>(out, mem_col_major);
}
extern "C" __global__ void bfloat_product(unsigned* out) {
    product<16, 16, __nv_bfloat16, row_major, col_major, float, float>(out, mem_row_major);
}

#define SOURCES(n) "r"(random_halves(threadIdx.x * 8 + n))
#define SUMS(d) "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])

extern "C" __global__ void warp_mma(unsigned* out) {
    float d[5][4];
    for (int i = 0; i < 20; ++i) d[i / 4][i % 4] = random_float(threadIdx.x * 20 + i) * (i / 4 == 2 ? 1e-6f : 1.0f);
    unsigned h[2] = {random_halves(threadIdx.x + 900), random_halves(threadIdx.x + 950)};
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : SUMS(d[0]) : SOURCES(0), SOURCES(1), SOURCES(2), SOURCES(3), SOURCES(4), SOURCES(5));
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : SUMS(d[1]) : SOURCES(0), SOURCES(1), SOURCES(2));
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : SUMS(d[2]) : SOURCES(0), SOURCES(1), SOURCES(2), SOURCES(3), SOURCES(4), SOURCES(5));
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : SUMS(d[3]) : SOURCES(0), SOURCES(1), SOURCES(2), SOURCES(3), SOURCES(4), SOURCES(5));
    asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
        : "+r"(h[0]), "+r"(h[1]) : SOURCES(0), SOURCES(1), SOURCES(2), SOURCES(3), SOURCES(4), SOURCES(5));
    for (int i = 0; i < 4; ++i) dump(out, d[i]);
    dump(out, h);
}

extern "C" __global__ void shared_matrices(unsigned* out) {
    __shared__ __align__(16) unsigned short tile[512];
    for (int i = threadIdx.x; i < 512; i += 32) tile[i] = i;
    __syncwarp();
    const unsigned row = __cvta_generic_to_shared(tile + threadIdx.x * 7 % 32 * 16);
    unsigned r[7];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(row));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2+16];" : "=r"(r[4]), "=r"(r[5]) : "r"(row));
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(r[6]) : "r"(row));
    dump(out, r);
    __syncwarp();
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1,%2};" ::"r"(row), "r"(r[2]), "r"(r[3]) : "memory");
    __syncwarp();
    for (int i = threadIdx.x; i < 256; i += 32) out[i] = reinterpret_cast<unsigned*>(tile)[i];
}
