// The cycles of one round of a loop that holds a branch, a barrier or a fence, by the warps on the SM.
#include "measure.cuh"

constexpr int rounds = 1024;
__device__ u32 written[1024];

__device__ void chain(u32& x, u32 a) {
#pragma unroll
    for (int i = 0; i < 16; ++i) asm volatile("fma.rn.f32 %0, %0, %1, %1;" : "+r"(x) : "r"(a));
}
__device__ void other_chain(u32& x, u32 a) {
#pragma unroll
    for (int i = 0; i < 16; ++i) asm volatile("mul.rn.f32 %0, %0, %1;" : "+r"(x) : "r"(a));
}
__device__ __noinline__ u32 called(u32 x) { return x * x + 1; }

#define BODY(Name, ...) struct Name { __device__ static void step(u32& x, u32 side) { __VA_ARGS__; } }
BODY(OneStep, x = x * x + 1);
BODY(Chain, chain(x, side));
BODY(EitherChain, if ((x ^ side) & 1u << 31) chain(x, side); else other_chain(x, side));
BODY(EitherLoad, if ((x ^ side) & 1u << 31) x += __ldcg(written + (x & 1)), chain(x, 0); else x += __ldcg(written + 64 + (x & 2)), other_chain(x, 0));
BODY(Call, x = called(x));
BODY(SpecialRegister, x = x * x + this_sm());
BODY(Barrier, x = x * x + 1; __syncthreads());
BODY(Barriers, x = x * x + 1; for (int i = 0; i < 9; ++i) asm volatile("bar.sync 0;"));
BODY(BarrierCount, x = __syncthreads_count(x));
BODY(Exchange, __shared__ u32 s[1024]; s[threadIdx.x] = x; __syncthreads(); x += s[threadIdx.x ^ 1]; __syncthreads());
BODY(BlockFence, x = x * x + 1; __threadfence_block());
BODY(Fence, x = x * x + 1; __threadfence());
BODY(StoreAndFence, written[threadIdx.x] = ++x; __threadfence());

template <class Body>
__global__ void loop(u32 odd_lanes) {
    const u32 side = (threadIdx.x & odd_lanes) << 31;
    count_cycles([&] {
        u32 x = threadIdx.x;
#pragma unroll 1
        for (int round = 0; round < rounds; ++round) Body::step(x, side);
        return x;
    });
}

template <class Body>
void by_warps(const char* name, u32 odd_lanes = 0) {
    for (const int warps : {1, 4, 8, 16, 32})
        report(cycles_of([&] { loop<Body><<<1, 32 * warps>>>(odd_lanes); }) / rounds, "loop", name, warps);
}

void loops() {
    by_warps<OneStep>("one_step");
    by_warps<Chain>("16_steps");
    by_warps<EitherChain>("16_steps_either_way");
    by_warps<EitherChain>("16_steps_both_ways", 1);
    by_warps<EitherLoad>("load_either_way");
    by_warps<EitherLoad>("load_both_ways", 1);
    by_warps<Call>("call");
    by_warps<SpecialRegister>("special_register");
    by_warps<Barrier>("barrier");
    by_warps<Barriers>("9_barriers");
    for (const int warps : {2, 8, 32}) {
        const int blocks = sms * 64 / warps;
        report(kernel_us([&] { loop<Barriers><<<blocks, 32 * warps>>>(0); }) * cycles_per_microsecond / rounds, "loop.9_barriers.full_sm_of_blocks_of", warps);
    }
    by_warps<BarrierCount>("barrier_count");
    by_warps<Exchange>("exchange");
    by_warps<BlockFence>("block_fence");
    by_warps<Fence>("fence");
    by_warps<StoreAndFence>("store_and_fence");
}

int main(int argc, char** argv) { return run_named(argc, argv, {{"loops", loops}}); }
