// What a kernel learns of its own addresses and shared memory, and atomics on odd values.
#include <cuda_fp16.h>

#include "answers.cuh"

using Word = unsigned long long;
struct Arguments {
    int values[4];
};

__managed__ Word results[8];
__constant__ int constants[4] = {11, 12, 13, 14}, more_constants[4] = {21, 22, 23, 24};
__device__ int table[4];

// Keeps the compiler from knowing a value.
template <typename T>
__device__ __noinline__ T hidden(T value) {
    Word bits = (Word)value;
    asm volatile("" : "+l"(bits));
    return (T)bits;
}

template <int Bytes>
__global__ void shared_sizes() {
    __shared__ volatile char fixed[Bytes + !Bytes];
    if (Bytes) fixed[hidden(0)] = 1;
    unsigned total;
    asm volatile("mov.u32 %0, %%total_smem_size;" : "=r"(total));
    results[0] = total;
}

__global__ void spaces(const __grid_constant__ Arguments arguments, int which) {
    __shared__ int shared[2];
    int local[2] = {};
    const void* all[] = {table, shared, constants, local, &arguments, nullptr, results};
    const void* pointer = hidden(all[which]);
    results[0] = __isGlobal(pointer) | __isShared(pointer) << 1 | __isConstant(pointer) << 2 | __isLocal(pointer) << 3 | __isGridConstant(pointer) << 4;
}

__device__ __noinline__ int through_local_offset(unsigned offset, int depth) {
    int own[4] = {};
    own[hidden(2)] = 100 * depth;
    const unsigned own_offset = hidden((unsigned)__cvta_generic_to_local(own));
    const int sum = ((int*)__cvta_local_to_generic(own_offset))[2] + *(int*)__cvta_local_to_generic(offset);
    return depth == 0 ? sum : sum + through_local_offset(own_offset + 8, depth - 1);
}

__global__ void narrow_addresses(const __grid_constant__ Arguments arguments) {
    int first[4], second[4], loaded;
    for (int i = 0; i < 4; ++i) first[hidden(i)] = 30 + i, second[hidden(i)] = 40 + i;
    results[0] = *(int*)__cvta_constant_to_generic(hidden((unsigned)__cvta_generic_to_constant(constants)) + 4);
    results[1] = *(int*)__cvta_constant_to_generic(hidden((unsigned)__cvta_generic_to_constant(more_constants + 2)));
    results[2] = *(int*)__cvta_local_to_generic(hidden((unsigned)__cvta_generic_to_local(first)) + 4);
    results[3] = *(int*)__cvta_local_to_generic(hidden((unsigned)__cvta_generic_to_local(second + 3)));
    results[4] = *(int*)__cvta_grid_constant_to_generic(hidden((unsigned)__cvta_generic_to_grid_constant(&arguments)) + 8);
    results[5] = through_local_offset(hidden((unsigned)__cvta_generic_to_local(second)), 2);
    asm volatile("ld.const.u32 %0, [%1+4];" : "=r"(loaded) : "r"(hidden((unsigned)__cvta_generic_to_constant(more_constants))));
    results[6] = loaded;
    asm volatile("ld.local.u32 %0, [%1+8];" : "=r"(loaded) : "r"(hidden((unsigned)__cvta_generic_to_local(first))) : "memory");
    results[7] = loaded;
}

template <typename Float, typename Bits>
__global__ void add_atomically(Bits old, Bits added, bool in_shared) {
    __shared__ Word shared;
    Word* cell = in_shared ? &shared : &results[1];
    Float value;
    *cell = old;
    memcpy(&value, &added, sizeof value);
    in_shared ? atomicAdd((Float*)&shared, value) : atomicAdd((Float*)&results[1], value);
    results[0] = *cell;
}

// Of a pair of halves, the first.
__global__ void keep_extremes(unsigned short old, unsigned short given) {
    results[0] = results[1] = old;
    asm volatile("red.global.v2.f16.min.noftz [%0], {%1, %1};" ::"l"(__cvta_generic_to_global(&results[0])), "h"(given) : "memory");
    asm volatile("red.global.v2.f16.max.noftz [%0], {%1, %1};" ::"l"(__cvta_generic_to_global(&results[1])), "h"(given) : "memory");
}

static long long result(int index = 0) { return RESULT(cudaDeviceSynchronize(), results[index]); }

static void registers() {
    ASK_EACH(dynamic, (0, 1, 128, 129, 1000), (shared_sizes<0><<<1, 1, dynamic>>>(), result()));
    ASK_EACH(dynamic, (0, 1, 108, 109, 112, 113, 128, 129, 1000), (shared_sizes<20><<<1, 1, dynamic>>>(), result()));
    ASK_EACH(dynamic, (0, 1, 56, 57, 1000), (shared_sizes<200><<<1, 1, dynamic>>>(), result()));
    ASK_EACH(which, (0, 1, 2, 3, 4, 5, 6), (spaces<<<1, 1>>>({}, which), result()));
}

static void offsets() {
    narrow_addresses<<<1, 1>>>({{51, 52, 53, 54}});
    ASK_EACH(index, (0, 1, 2, 3, 4, 5, 6, 7), result(index));
}

template <typename Float, typename Bits>
static void print_sums(std::initializer_list<Bits> values) {
    for (bool in_shared : {false, true}) {
        for (Bits old : values) {
            printf("%s %llx +", in_shared ? "shared" : "global", (Word)old);
            for (Bits added : values) add_atomically<Float><<<1, 1>>>(old, added, in_shared), printf(" %llx", result());
            printf("\n");
        }
    }
}

// Each of these is added to each: -0, the least denormal, 1, both infinities, and a quiet and a signalling NaN.
static void atomics() {
    print_sums<__half, unsigned short>({0x8000, 1, 0x3c00, 0x7c00, 0xfc00, 0x7e12, 0xfc01});
    print_sums<float, unsigned>({0x80000000, 1, 0x3f800000, 0x7f800000, 0xff800000, 0x7fc00123, 0xff800001});
    print_sums<double, Word>({1ull << 63, 1, 0x3ffull << 52, 0x7ffull << 52, 0xfffull << 52, 0x7ff8000000000123, 0xfff0000000000001});
    for (unsigned short old : {0, 0x8000, 1, 0x7e12, 0xfc01}) {
        printf("least and greatest of %x and", old);
        for (unsigned short given : {0, 0x8000, 1, 0x7e12, 0xfc01}) keep_extremes<<<1, 1>>>(old, given), printf(" %llx/%llx", result(0) & 0xffff, result(1) & 0xffff);
        printf("\n");
    }
}

int main(int, char** arguments) { return ask_about({{"registers", registers}, {"atomics", atomics}, {"offsets", offsets}}, arguments[1]); }
