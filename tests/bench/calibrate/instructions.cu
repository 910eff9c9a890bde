// The cycles of each class of instruction. `latency` is of a dependent chain, `interval` is per scheduler with 32
// warps on the SM, and `alone` is of one warp's independent instructions. A name with `+` is of a pair.
#include "measure.cuh"

#define OPERATION(Name, Type, constraint, text)                                          \
    struct Name {                                                                        \
        using Value = Type;                                                              \
        __device__ static void step(Value& x, Value a, Value b) {                        \
            asm volatile(text : "+" constraint(x) : constraint(a), constraint(b));       \
        }                                                                                \
    }
#define NARROW(Name, text) OPERATION(Name, u32, "r", text)
#define WIDE(Name, text) OPERATION(Name, u64, "l", text)

NARROW(Fma, "fma.rn.f32 %0, %0, %1, %2;");
NARROW(FloatAdd, "add.rn.f32 %0, %0, %1;");
NARROW(MinMax, "min.f32 %0, %0, %1; max.f32 %0, %0, %2;");
NARROW(FloatSelect, "{.reg .pred p; setp.lt.f32 p, %0, %1; selp.f32 %0, %2, %0, p;}");
NARROW(Half, "fma.rn.f16x2 %0, %0, %1, %2;");
NARROW(Bfloat, "fma.rn.bf16x2 %0, %0, %1, %2;");
NARROW(Shift, "shf.l.wrap.b32 %0, %0, %1, %2;");
NARROW(AddXor, "add.u32 %0, %0, %1; xor.b32 %0, %0, %2;");
NARROW(Permute, "prmt.b32 %0, %0, %1, %2;");
NARROW(Multiply, "mad.lo.u32 %0, %0, %0, %2;");
NARROW(MultiplyHigh, "mul.hi.u32 %0, %0, %1;");
NARROW(Dot, "dp4a.u32.u32 %0, %0, %1, %2;");
NARROW(BitCount, "popc.b32 %0, %0;");
NARROW(FindBit, "bfind.u32 %0, %0;");
NARROW(ToInteger, "cvt.rzi.s32.f32 %0, %0;");
NARROW(ToFloat, "cvt.rn.f32.s32 %0, %0;");
NARROW(ToFloatUp, "cvt.rp.f32.u32 %0, %0;");
NARROW(ToHalves, "cvt.rn.f16x2.f32 %0, %0, %1;");
NARROW(Exp2, "ex2.approx.ftz.f32 %0, %0;");
NARROW(Rsqrt, "rsqrt.approx.ftz.f32 %0, %0;");
NARROW(Divide, "div.rn.f32 %0, %0, %1;");
NARROW(Root, "sqrt.rn.f32 %0, %0;");
NARROW(Shuffle, "shfl.sync.bfly.b32 %0, %0, 1, 31, -1;");
NARROW(Vote, "{.reg .pred p; setp.ne.u32 p, %0, %1; vote.sync.ballot.b32 %0, p, -1;}");
NARROW(Reduce, "redux.sync.add.u32 %0, %0, -1;");
NARROW(Match, "match.any.sync.b32 %0, %0, -1;");
// These read one register, so that a pair shows whether it shares a unit, and not whether it shares the registers' ports.
NARROW(LoneFma, "fma.rn.f32 %0, %0, %0, 0f3f000000;");
NARROW(LoneMultiply, "mad.lo.u32 %0, %0, %0, 7;");
NARROW(LoneShift, "prmt.b32 %0, %0, 5, 0x0421;");
// No lane takes part in this.
NARROW(SkippedExp2, "{.reg .pred p; setp.eq.u32 p, %1, 0; @p ex2.approx.ftz.f32 %0, %0;}");
WIDE(DoubleFma, "fma.rn.f64 %0, %0, %1, %2;");
WIDE(DoubleAdd, "add.rn.f64 %0, %0, %1;");
WIDE(DoubleDivide, "div.rn.f64 %0, %0, %1;");
WIDE(DoubleRoot, "sqrt.rn.f64 %0, %0;");
WIDE(DoubleSelect, "{.reg .pred p; setp.lt.f64 p, %0, %1; selp.f64 %0, %2, %0, p;}");
WIDE(MultiplyWide, "{.reg .u32 l, h; mov.b64 {l, h}, %0; mul.wide.u32 %0, l, h;}");
WIDE(Widen, "{.reg .b32 l, h; mov.b64 {l, h}, %0; cvt.f64.f32 %0, h;}");
WIDE(DoubleToInteger, "cvt.rzi.s64.f64 %0, %0;");

// 1.0 in each width, which keeps divisions on their common path. The compiler must not know it.
__device__ u32 narrow_ones[2] = {0x3f800000, 0x3f800000};
__device__ u64 wide_ones[2] = {0x3ff0000000000000, 0x3ff0000000000000};
__device__ void load_one(u32& x) { x = static_cast<volatile u32*>(narrow_ones)[threadIdx.x & 1]; }
__device__ void load_one(u64& x) { x = static_cast<volatile u64*>(wide_ones)[threadIdx.x & 1]; }
__device__ u32 folded(u32 x) { return x; }
__device__ u32 folded(u64 x) { return x ^ (x >> 32); }

template <class First, class Second>
struct Pair {
    struct Value {
        typename First::Value first;
        typename Second::Value second;
        friend __device__ void load_one(Value& x) { ::load_one(x.first), ::load_one(x.second); }
        friend __device__ u32 folded(Value x) { return ::folded(x.first) ^ ::folded(x.second); }
    };
    __device__ static void step(Value& x, Value a, Value b) {
        First::step(x.first, a.first, b.first);
        Second::step(x.second, a.second, b.second);
    }
};

template <class Word>
struct Fragment {
    Word w[4];
    friend __device__ void load_one(Fragment& x) {
        for (Word& each : x.w) ::load_one(each);
    }
    friend __device__ u32 folded(Fragment x) { return ::folded(x.w[0] ^ x.w[1] ^ x.w[2] ^ x.w[3]); }
};

#define MATRIX(Name, Word, c, text)                                                                     \
    struct Name {                                                                                       \
        using Value = Fragment<Word>;                                                                   \
        __device__ static void step(Value& x, Value a, Value b) {                                       \
            asm volatile("mma.sync.aligned." text                                                       \
                         : "+" c(x.w[0]), "+" c(x.w[1]), "+" c(x.w[2]), "+" c(x.w[3])                   \
                         : c(a.w[0]), c(a.w[1]), c(a.w[2]), c(a.w[3]), c(b.w[0]), c(b.w[1]));           \
        }                                                                                               \
    }
#define WHOLE " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
#define SHALLOW " {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
MATRIX(MmaHalf, u32, "r", "m16n8k16.row.col.f32.f16.f16.f32" WHOLE);
MATRIX(MmaHalfK8, u32, "r", "m16n8k8.row.col.f32.f16.f16.f32" SHALLOW);
MATRIX(MmaHalfSums, u32, "r", "m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1};");
MATRIX(MmaBfloat, u32, "r", "m16n8k16.row.col.f32.bf16.bf16.f32" WHOLE);
MATRIX(MmaTf32, u32, "r", "m16n8k8.row.col.f32.tf32.tf32.f32" WHOLE);
MATRIX(MmaTf32K4, u32, "r", "m16n8k4.row.col.f32.tf32.tf32.f32" SHALLOW);
MATRIX(MmaBytes, u32, "r", "m16n8k32.row.col.s32.s8.s8.s32" WHOLE);
MATRIX(MmaBytesK16, u32, "r", "m16n8k16.row.col.s32.s8.s8.s32" SHALLOW);
MATRIX(MmaDouble, u64, "l", "m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%8}, {%0,%1};");
MATRIX(MmaDoubleM16K8, u64, "l", "m16n8k8.row.col.f64.f64.f64.f64" WHOLE);

constexpr int rounds = 128;

template <class Operation, int chains, int steps>
__global__ void __launch_bounds__(1024) repeat() {
    typename Operation::Value x[chains], a, b;
    for (auto& each : x) load_one(each);
    load_one(a), load_one(b);
    count_cycles([&] {
#pragma unroll 1
        for (int round = 0; round < rounds; ++round) {
#pragma unroll
            for (int i = 0; i < steps; ++i) Operation::step(x[i % chains], a, b);
        }
        u32 all = 0;
        for (auto& each : x) all ^= folded(each);
        return all;
    });
}

template <class Operation, int chains, int steps>
double cycles_per_step(int warps) {
    return cycles_of([&] { repeat<Operation, chains, steps><<<1, 32 * warps>>>(); }) / rounds / steps;
}

template <class Operation, int steps = 32, int chains = 4>
void rate(const char* name) {
    report(cycles_per_step<Operation, chains, steps>(32) / (32 / schedulers), "sm", name, "interval");
    report(cycles_per_step<Operation, chains, steps>(1), "sm", name, "alone");
}

// The difference between two lengths leaves the loop out.
template <class Operation, int steps = 32, int chains = 4>
void both(const char* name) {
    report(2 * cycles_per_step<Operation, 1, 16>(1) - cycles_per_step<Operation, 1, 8>(1), "sm", name, "latency");
    rate<Operation, steps, chains>(name);
}

// As in a matrix product, where three different registers are read.
__global__ void __launch_bounds__(512) outer_product() {
    u32 a[8], b[8], sums[64];
    for (int i = 0; i < 8; ++i) load_one(a[i]), load_one(b[i]);
    for (u32& sum : sums) load_one(sum);
    count_cycles([&] {
#pragma unroll 4
        for (int round = 0; round < rounds; ++round) {
#pragma unroll
            for (int i = 0; i < 64; ++i) asm volatile("fma.rn.f32 %0, %1, %2, %0;" : "+r"(sums[i]) : "r"(a[i / 8]), "r"(b[i % 8]));
        }
        u32 all = 0;
        for (u32 sum : sums) all ^= sum;
        return all;
    });
}

// Each reads three registers that the last did not.
__global__ void __launch_bounds__(512) three_registers() {
    u32 x[24];
    for (u32& each : x) load_one(each);
    count_cycles([&] {
#pragma unroll 8
        for (int round = 0; round < rounds; ++round) {
#pragma unroll
            for (int i = 0; i < 24; ++i) Fma::step(x[i], x[(i + 7) % 24], x[(i + 13) % 24]);
        }
        u32 all = 0;
        for (u32 each : x) all ^= each;
        return all;
    });
}

void arithmetic() {
    both<Fma, 256, 8>("fp32");
    both<FloatAdd, 256, 8>("fp32_add");
    both<MinMax>("fp32_min+max");
    both<FloatSelect>("fp32_compare+select");
    both<Half, 256, 8>("half");
    both<Bfloat, 256, 8>("bfloat");
    both<Shift, 256, 8>("integer");
    both<AddXor, 128>("add+xor");
    both<Permute, 128>("permute");
    both<Multiply, 128>("multiply");
    both<MultiplyHigh, 128>("multiply_high");
    both<MultiplyWide, 128>("multiply_wide");
    both<Dot, 128>("dp4a");
    both<BitCount>("bit_count");
    both<FindBit>("find_bit");
    both<ToInteger>("convert");
    both<ToFloat, 128>("to_float");
    both<ToFloatUp>("to_float_up");
    both<ToHalves, 128>("to_halves");
    both<Widen>("convert_fp64");
    both<DoubleToInteger>("fp64_to_integer");
    both<Exp2>("special");
    both<Rsqrt>("rsqrt");
    both<DoubleFma, 128>("fp64");
    both<DoubleAdd, 128>("fp64_add");
    both<DoubleSelect>("fp64_compare+select");
    both<Divide, 8>("divide");
    both<Root, 8>("root");
    both<DoubleDivide, 8>("fp64_divide");
    both<DoubleRoot, 8>("fp64_root");
    both<Shuffle>("shuffle");
    both<Vote>("compare+vote");
    both<Reduce>("reduce");
    both<Match>("match");
    report(cycles_of([] { outer_product<<<1, 512>>>(); }) / rounds / 64 / (16 / schedulers), "sm.outer_product.interval");
    report(cycles_of([] { three_registers<<<1, 512>>>(); }) / rounds / 24 / (16 / schedulers), "sm.three_registers.interval");

    rate<SkippedExp2>("skipped_special");
    rate<Pair<LoneFma, LoneMultiply>, 128>("lone_fp32+multiply");
    rate<Pair<LoneFma, LoneShift>, 128>("lone_fp32+integer");
    rate<Pair<LoneShift, LoneMultiply>, 128>("lone_integer+multiply");
    rate<Pair<Fma, Shift>, 128>("fp32+integer");
    rate<Pair<Fma, Multiply>, 128>("fp32+multiply");
    rate<Pair<Fma, Half>, 128>("fp32+half");
    rate<Pair<Fma, DoubleFma>, 128>("fp32+fp64");
    rate<Pair<Fma, MultiplyWide>, 128>("fp32+multiply_wide");
    rate<Pair<Shift, Multiply>, 128>("integer+multiply");
    rate<Pair<Shift, DoubleFma>, 128>("integer+fp64");
    rate<Pair<Shift, ToFloat>, 128>("integer+to_float");
    rate<Pair<Exp2, ToInteger>>("special+convert");
    rate<Pair<Exp2, Shuffle>>("special+shuffle");
    rate<Pair<Exp2, Widen>>("special+convert_fp64");
}

void tensor() {
    both<MmaHalf>("mma_half");
    both<MmaHalfK8>("mma_half_k8");
    both<MmaHalfSums>("mma_half_sums");
    both<MmaBfloat>("mma_bfloat");
    both<MmaTf32>("mma_tf32");
    both<MmaTf32K4>("mma_tf32_k4");
    both<MmaBytes>("mma_int8");
    both<MmaBytesK16>("mma_int8_k16");
    both<MmaDouble>("mma_fp64");
    both<MmaDoubleM16K8, 32, 2>("mma_fp64_m16k8");
}

// Straight code of each length, round and round, and then once in a launch of its own.
template <int steps>
__global__ void straight(int times) {
    u32 x[4], a;
    for (u32& each : x) load_one(each);
    load_one(a);
    count_cycles([&] {
#pragma unroll 1
        for (int round = 0; round < times; ++round) {
#pragma unroll
            for (int i = 0; i < steps; ++i) Fma::step(x[i % 4], a, a);
        }
        return x[0] ^ x[1] ^ x[2] ^ x[3];
    });
}

template <int steps>
void fetch_rate() {
    report(cycles_of([] { straight<steps><<<1, 32>>>(1); }), "fetch.cycles_once", steps);
    report(cycles_of([] { straight<steps><<<1, 32>>>(64); }) / 64 / steps, "fetch.alone", steps);
    report(cycles_of([] { straight<steps><<<sms, 512>>>(64); }) / 64 / steps / (16 / schedulers), "fetch.interval", steps);
}

void fetching() {
    fetch_rate<16>(), fetch_rate<256>(), fetch_rate<1024>(), fetch_rate<4096>();
}

int main(int argc, char** argv) {
    return run_named(argc, argv, {{"arithmetic", arithmetic}, {"tensor", tensor}, {"fetching", fetching}});
}
