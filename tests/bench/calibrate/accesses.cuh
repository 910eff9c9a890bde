// One memory instruction each. `at` is a byte offset from the start of the memory.
#pragma once
#include <string_view>

#include "measure.cuh"

#define ACCESS(Name, width, address, text)                                                             \
    struct Name {                                                                                      \
        static constexpr u32 bytes = width;                                                            \
        static constexpr bool returns = std::string_view(text).find("%0") != std::string_view::npos;   \
        __device__ static u32 at(char* base, size_t at, u32 x) {                                       \
            u32 a = 0, b = 0, c = 0, d = 0;                                                            \
            asm volatile("{.reg .b64 w; mov.b64 w, {%5, %5}; " text "}"                                \
                         : "+r"(a), "+r"(b), "+r"(c), "+r"(d) : address, "r"(x) : "memory");           \
            return a ^ b ^ c ^ d;                                                                      \
        }                                                                                              \
    }
#define GLOBAL(Name, width, text) ACCESS(Name, width, "l"(base + at), text)
#define SHARED(Name, width, text) ACCESS(Name, width, "r"(static_cast<u32>(__cvta_generic_to_shared(base) + at)), text)

GLOBAL(Load1, 1, "ld.global.u8 %0, [%4];");
GLOBAL(Load4, 4, "ld.global.u32 %0, [%4];");
GLOBAL(Load8, 8, "ld.global.v2.u32 {%0, %1}, [%4];");
GLOBAL(Load16, 16, "ld.global.v4.u32 {%0, %1, %2, %3}, [%4];");
GLOBAL(ReadOnly4, 4, "ld.global.nc.u32 %0, [%4];");
GLOBAL(PastL1Load4, 4, "ld.global.cg.u32 %0, [%4];");
GLOBAL(PastL1Load16, 16, "ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];");
GLOBAL(Store1, 1, "st.global.u8 [%4], %5;");
GLOBAL(Store4, 4, "st.global.u32 [%4], %5;");
GLOBAL(Store8, 8, "st.global.v2.u32 [%4], {%5, %5};");
GLOBAL(Store16, 16, "st.global.v4.u32 [%4], {%5, %5, %5, %5};");
GLOBAL(AddInteger, 4, "red.global.add.u32 [%4], %5;");
GLOBAL(AddFloat, 4, "red.global.add.f32 [%4], %5;");
GLOBAL(AddDouble, 8, "red.global.add.f64 [%4], w;");
GLOBAL(AddLong, 8, "red.global.add.u64 [%4], w;");
GLOBAL(Maximum, 4, "red.global.max.u32 [%4], %5;");
GLOBAL(FetchAdd, 4, "atom.global.add.u32 %0, [%4], %5;");
GLOBAL(CompareAndSwap, 4, "atom.global.cas.b32 %0, [%4], 0, %5;");

SHARED(SharedLoad4, 4, "ld.shared.u32 %0, [%4];");
SHARED(SharedLoad8, 8, "ld.shared.v2.u32 {%0, %1}, [%4];");
SHARED(SharedLoad16, 16, "ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];");
SHARED(SharedStore4, 4, "st.volatile.shared.u32 [%4], %5;");
SHARED(SharedStore8, 8, "st.volatile.shared.v2.u32 [%4], {%5, %5};");
SHARED(SharedStore16, 16, "st.volatile.shared.v4.u32 [%4], {%5, %5, %5, %5};");
SHARED(LoadMatrix, 16, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%4];");
SHARED(LoadMatrices, 16, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];");
SHARED(SharedIncrement, 4, "red.shared.add.u32 [%4], 1;");
SHARED(SharedAdd, 4, "red.shared.add.u32 [%4], %5;");
SHARED(SharedFetchAdd, 4, "atom.shared.add.u32 %0, [%4], %5;");
SHARED(SharedMaximum, 4, "red.shared.max.u32 [%4], %5;");
SHARED(SharedCompareAndSwap, 4, "atom.shared.cas.b32 %0, [%4], 0, %5;");
