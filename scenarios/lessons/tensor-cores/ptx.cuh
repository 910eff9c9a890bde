// Three steps of a warp on the tensor cores, for which CUDA C++ has no names.

// Lanes 0 to 7 give the rows of the first 8 x 8 tile, 8 to 15 those of the second, and so on.
#define LDMATRIX_4(r, row) \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) \
               : "r"((unsigned)__cvta_generic_to_shared(row)) : "memory")

// c, of 16 x 8, gains a, of 16 x 16, times the 16 x 8 halves at B, which lie column by column, 64 apart.
#define MMA(c, a, B) \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 " \
               "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), \
                 "r"(((const unsigned*)(B))[threadIdx.x / 4 * 32 + threadIdx.x % 4]), \
                 "r"(((const unsigned*)(B))[threadIdx.x / 4 * 32 + threadIdx.x % 4 + 4]))

// A lane has two neighbours in each half of c.
#define STORE(C, c) \
  ((float2*)(C))[threadIdx.x] = make_float2(c[0], c[1]), \
  ((float2*)(C))[threadIdx.x + 32] = make_float2(c[2], c[3])

// Eight halves at once.
#define COPY_16_BYTES(to, from) *(uint4*)(to) = *(const uint4*)(from)
