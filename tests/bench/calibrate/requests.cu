// What one SM's requests cost, by where the lanes point. `interval` is the SM's cycles for each request of 32 busy
// warps, and `latency` those of one warp's dependent requests, with the sum that makes the next address.
#include "accesses.cuh"

__constant__ u32 constants[4 * KB];
__constant__ cudaTextureObject_t linear_texture, plane_texture;

struct Constant {
    static constexpr bool returns = true;
    __device__ static u32 at(char*, size_t at, u32) { return *reinterpret_cast<u32*>(reinterpret_cast<char*>(constants) + at); }
};
struct TextureFetch {
    static constexpr bool returns = true;
    __device__ static u32 at(char*, size_t at, u32) { return tex1Dfetch<u32>(linear_texture, static_cast<u32>(at) / 4); }
};
struct TextureBlend {
    static constexpr bool returns = true;
    __device__ static u32 at(char*, size_t at, u32) { return __float_as_uint(tex2D<float>(plane_texture, __uint_as_float(0x4b000000 + static_cast<u32>(at) / 4) - 8388607.25f, 0.75f)); }
};
struct SharedLoadAndShuffle {
    static constexpr bool returns = true;
    __device__ static u32 at(char* base, size_t at, u32 x) { return __shfl_xor_sync(~0u, SharedLoad4::at(base, at, x), 1); }
};
struct StoreThenLoad {
    static constexpr bool returns = true;
    __device__ static u32 at(char* base, size_t at, u32 x) { return Store4::at(base, at, x), Load4::at(base, at + x, x); }
};

struct Lanes {
    u32 offset[32];
};
constexpr int rounds = 64, unrolled = 8;
constexpr u32 shared_bytes = 16 * KB;

// All memory holds `zero`, which keeps the assembler from seeing that rounds are alike.
template <class Access, bool shared, bool dependent>
__global__ void __launch_bounds__(1024) request(char* global, const Lanes* lanes, u32 warp_stride, u32 zero) {
    __shared__ __align__(128) char scratch[shared ? shared_bytes : 1];
    if (shared)
        for (u32 i = threadIdx.x; i < shared_bytes; i += blockDim.x) scratch[i] = zero;
    char* base = shared ? scratch : global;
    size_t at = lanes->offset[threadIdx.x % 32] + threadIdx.x / 32 * warp_stride;
    const u32 x = zero * threadIdx.x;
    u32 all = 0;
    const auto work = [&] {
#pragma unroll 1
        for (int round = 0; round < rounds; ++round, at += zero) {
#pragma unroll
            for (int i = 0; i < unrolled; ++i) {
                if (dependent) at += Access::at(base, at, x);
                else all ^= Access::at(base, at + i * 128, x);
            }
        }
        return all ^ static_cast<u32>(at);
    };
#pragma unroll 1
    for (int pass = 0; pass < 2; ++pass) count_cycles(work);
}

struct Pattern {
    std::string name;
    Lanes lanes;
};

template <class Offset>
Pattern pattern(const std::string& name, Offset offset) {
    Pattern made{name, {}};
    for (u32 lane = 0; lane < 32; ++lane) made.lanes.offset[lane] = offset(lane);
    return made;
}

std::vector<Pattern> strides(std::initializer_list<u32> steps) {
    std::vector<Pattern> made;
    for (const u32 step : steps) made.push_back(pattern("stride_" + word(step), [&](u32 lane) { return lane * step; }));
    return made;
}

// So many lanes share each word.
std::vector<Pattern> crowds(u32 bytes) {
    std::vector<Pattern> made = strides({128});
    for (const u32 crowd : {1, 2, 4, 8, 32}) made.push_back(pattern("crowd_" + word(crowd), [&](u32 lane) { return lane / crowd * bytes; }));
    return made;
}

std::vector<Pattern> word_patterns() {
    std::vector<Pattern> made = strides({0, 4, 8, 12, 16, 32, 64, 128, 132, 160, 256, 260, 512, 1024, 4096, 4100, 4224});
    made.push_back(pattern("misaligned", [](u32 lane) { return 4 + lane * 4; }));
    for (const u32 rows : {2, 4, 8}) {
        const u32 width = 32 / rows;
        made.push_back(pattern("rows_" + word(rows), [&](u32 lane) { return lane / width * 4096 + lane % width * 4; }));
        made.push_back(pattern("row_starts_" + word(rows), [&](u32 lane) { return lane / width * 4096; }));
    }
    for (const u32 span : {1, 4, 32}) made.push_back(pattern("random_in_kb_" + word(span), [&](u32 lane) { return mixed(lane + 1) % (span * 256) * 4; }));
    return made;
}

template <class Access, bool shared = false>
void cost(const char* name, const std::vector<Pattern>& patterns, u32 warp_stride = 0) {
    static char* const memory = zeros(8 * MB);
    static Lanes* const lanes = zeros<Lanes>(1);
    for (const Pattern& each : patterns) {
        CHECK(cudaMemcpy(lanes, &each.lanes, sizeof(Lanes), cudaMemcpyHostToDevice));
        const double busy = cycles_of([&] { request<Access, shared, false><<<1, 1024>>>(memory, lanes, warp_stride, 0); }, 1);
        report(busy / (32 * rounds * unrolled), name, each.name, "interval");
        if (!Access::returns) continue;
        const double alone = cycles_of([&] { request<Access, shared, true><<<1, 32>>>(memory, lanes, 0, 0); }, 1);
        report(alone / (rounds * unrolled), name, each.name, "latency");
    }
}

void shared_memory() {
    cost<SharedLoad4, true>("shared.load4", strides({0, 4, 8, 16, 32, 128}));
    cost<SharedLoad8, true>("shared.load8", strides({0, 8, 16}));
    cost<SharedLoad16, true>("shared.load16", strides({0, 16, 32}));
    cost<SharedLoad16, true>("shared.load16", crowds(16));
    cost<SharedStore4, true>("shared.store4", strides({0, 4, 8, 128}));
    cost<SharedStore8, true>("shared.store8", strides({0, 8}));
    cost<SharedStore16, true>("shared.store16", strides({0, 16}));
    cost<SharedLoadAndShuffle, true>("shared.load4+shuffle", strides({4}));
    cost<LoadMatrix, true>("shared.matrix", strides({16}));
    cost<LoadMatrices, true>("shared.matrices", strides({16, 32, 128}));
}

void shared_atomics() {
    cost<SharedIncrement, true>("shared.increment", crowds(4));
    cost<SharedAdd, true>("shared.add", crowds(4));
    cost<SharedFetchAdd, true>("shared.fetch_add", crowds(4));
    cost<SharedMaximum, true>("shared.max", crowds(4));
    cost<SharedCompareAndSwap, true>("shared.cas", crowds(4));
}

void l1() {
    cost<Load4>("l1.load4", word_patterns());
    cost<ReadOnly4>("l1.read_only4", strides({0, 4, 32, 128, 132}));
    cost<Load1>("l1.load1", strides({1, 3, 4}));
    cost<Load8>("l1.load8", strides({0, 8, 16, 128}));
    cost<Load16>("l1.load16", strides({0, 16, 32, 64, 128, 144, 4096}));
    cost<StoreThenLoad>("l1.store4+load4", strides({4}), 4096);
}

// Each warp has lines of its own.
void to_l2() {
    constexpr u32 apart = 133 * KB;
    cost<PastL1Load4>("sm_l2.load4", strides({0, 4, 8, 16, 32, 64, 128, 132, 4096}), apart);
    cost<PastL1Load16>("sm_l2.load16", strides({16, 32, 128}), apart);
    cost<Store4>("sm_l2.store4", word_patterns(), apart);
    cost<Store1>("sm_l2.store1", strides({1, 3}), apart);
    cost<Store16>("sm_l2.store16", strides({16, 32, 128}), apart);
    cost<AddInteger>("sm_l2.add", crowds(4), apart);
    cost<AddFloat>("sm_l2.add_float", crowds(4), apart);
    cost<FetchAdd>("sm_l2.fetch_add", crowds(4), apart);
}

void constant_and_texture() {
    cost<Constant>("constant", crowds(4));

    cudaTextureObject_t texture = texture_of_zeros();
    CHECK(cudaMemcpyToSymbol(linear_texture, &texture, sizeof texture));
    cost<TextureFetch>("texture.fetch", strides({0, 4, 32, 128}));

    const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource{cudaResourceTypeArray};
    cudaTextureDesc description{};
    CHECK(cudaMallocArray(&resource.res.array.array, &floats, 2048, 16));
    CHECK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, zeros(MB), 8192, 8192, 16, cudaMemcpyDeviceToDevice));
    description.filterMode = cudaFilterModeLinear;
    CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    CHECK(cudaMemcpyToSymbol(plane_texture, &texture, sizeof texture));
    cost<TextureBlend>("texture.blend", strides({0, 4, 32, 128}));
}

// Sums of floats in shared memory are loops that try again, so the values must change.
template <class T>
__global__ void add_in_shared(u32 words) {
    __shared__ T sums[1024];
    sums[threadIdx.x] = 0;
    count_cycles([&] {
#pragma unroll 1
        for (int round = 0; round < rounds; ++round) atomicAdd(&sums[threadIdx.x & (words - 1)], T{1});
        return 0;
    });
}

void shared_floats() {
    for (const int warps : {1, 8, 32}) {
        for (const u32 words : {1, 8, 32, 1024}) {
            report(cycles_of([&] { add_in_shared<float><<<1, 32 * warps>>>(words); }, 1) / rounds / warps, "shared.add_float.warps", warps, "words", words);
            report(cycles_of([&] { add_in_shared<double><<<1, 32 * warps>>>(words); }, 1) / rounds / warps, "shared.add_double.warps", warps, "words", words);
        }
    }
}

// An array in local memory, at the same index in each lane or at different ones.
template <int words, bool stores>
__global__ void use_local(u32 lane_step, u32 one) {
    u32 array[words];
    for (int i = 0; i < words; ++i) array[i * one] = i;
    count_cycles([&] {
        u32 all = 0, index = threadIdx.x * lane_step;
#pragma unroll 8
        for (int i = 0; i < rounds * unrolled; ++i, index += one) {
            if (stores) array[index % words] = i;
            else all ^= array[index % words];
        }
        return all ^ array[one];
    });
}

template <int words>
void local_costs() {
    for (const u32 step : {0, 1}) {
        constexpr int requests = 32 * rounds * unrolled;
        report(cycles_of([&] { use_local<words, false><<<sms, 1024>>>(step, 1); }) / requests, "local.load.words", words, "lane_step", step);
        report(cycles_of([&] { use_local<words, true><<<sms, 1024>>>(step, 1); }) / requests, "local.store.words", words, "lane_step", step);
    }
}

// Shared loads with 4-way conflicts, beside loads that miss L1, to see whether a fill takes their turn.
template <bool shared, bool global>
__global__ void __launch_bounds__(1024) mix(char* memory, u32 zero) {
    __shared__ char scratch[shared_bytes];
    count_cycles([&] {
        u32 all = 0;
        char* from = memory + threadIdx.x * 4;
#pragma unroll 1
        for (u32 round = 0, at = threadIdx.x % 32 * 16; round < rounds; ++round, at += zero, from += unrolled * 4096) {
#pragma unroll
            for (int i = 0; i < unrolled; ++i) {
                if (global) all ^= Load4::at(from, i * 4096, 0);
                if (shared) all ^= SharedLoad4::at(scratch, at + i * 512, 0);
            }
        }
        return all;
    });
}

// Only the warps of one scheduler load.
__global__ void __launch_bounds__(1024) one_scheduler(u32 zero) {
    __shared__ char scratch[shared_bytes];
    count_cycles([&] {
        u32 all = 0;
        if (threadIdx.x / 32 % schedulers != 0) return all;
#pragma unroll 1
        for (u32 round = 0, at = threadIdx.x % 32 * 4; round < rounds; ++round, at += zero) {
#pragma unroll
            for (int i = 0; i < 4 * unrolled; ++i) all ^= SharedLoad4::at(scratch, at + i * 128, 0);
        }
        return all;
    });
}

void sharing() {
    char* memory = zeros(8 * MB);
    constexpr int requests = 32 * rounds * unrolled;
    report(cycles_of([&] { mix<true, false><<<1, 1024>>>(memory, 0); }) / requests, "mix.shared");
    report(cycles_of([&] { mix<false, true><<<1, 1024>>>(memory, 0); }) / requests, "mix.miss");
    report(cycles_of([&] { mix<true, true><<<1, 1024>>>(memory, 0); }) / requests, "mix.shared+miss");
    report(cycles_of([] { one_scheduler<<<1, 1024>>>(0); }) / requests, "shared.load4.one_scheduler.interval");
}

void local_memory() { local_costs<16>(), local_costs<32>(), local_costs<128>(); }

int main(int argc, char** argv) {
    return run_named(argc, argv, {{"shared", shared_memory}, {"shared_atomics", shared_atomics}, {"shared_floats", shared_floats}, {"l1", l1}, {"to_l2", to_l2},
                      {"constant_and_texture", constant_and_texture}, {"sharing", sharing}, {"local", local_memory}});
}
