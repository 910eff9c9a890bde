// The cycles of one load that waits for the last, by how many kilobytes the chain runs through.
#include <cmath>
#include <numeric>
#include <random>

#include "measure.cuh"

constexpr int hops = 2048;

__global__ void link(char* memory, const u32* order, u32 count, u32 spacing) {
    const u32 i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= 2 * count) return;
    // Two lanes write a whole sector, which L2 then need not fetch.
    const u64 next = reinterpret_cast<u64>(memory + size_t{order[(i / 2 + 1) % count]} * spacing);
    reinterpret_cast<ulonglong2*>(memory + size_t{order[i / 2]} * spacing)[i % 2] = {next, next};
}

// One cycle through all the lines in a random order, which all the SMs write.
void make_chain(char* memory, size_t bytes, u32 spacing = 128) {
    static u32* const on_device = zeros<u32>(4 * MB);
    std::vector<u32> order(bytes / spacing);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin() + 1, order.end(), std::mt19937{});
    CHECK(cudaMemcpy(on_device, order.data(), order.size() * sizeof(u32), cudaMemcpyHostToDevice));
    link<<<order.size() / 128 + 1, 256>>>(memory, on_device, order.size(), spacing);
}

__device__ char* follow(char* link) {
    asm volatile("ld.global.u64 %0, [%0];" : "+l"(link));
    return link;
}

__device__ u32 touch(char* at) {
    u32 word;
    asm volatile("ld.global.L1::no_allocate.u32 %0, [%1];" : "=r"(word) : "l"(at));
    return word;
}

// First the block reads `warm_bytes` in order, and its first thread follows `warm_hops` links.
__global__ void chase(char* start, size_t warm_bytes, u32 warm_hops) {
    u32 all = 0;
    for (int pass = 0; pass < 2; ++pass) {
#pragma unroll 8
        for (size_t at = threadIdx.x * 128; at < warm_bytes; at += blockDim.x * 128) all ^= touch(start + at);
    }
    if (all == 0x12345678u) kept = 1;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (u32 i = 0; i < warm_hops; ++i) start = follow(start);
    const long long begin = clock64();
#pragma unroll 16
    for (int i = 0; i < hops; ++i) start = follow(start);
    if (start == nullptr) kept = 1;
    counted_cycles = clock64() - begin;
}

void l1_capacity() {
    char* memory = zeros(MB);
    CHECK(cudaFuncSetAttribute(chase, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * KB));
    for (const size_t kb : {8, 16, 24, 32, 48, 64, 96, 112, 128, 160, 192, 208, 224, 240, 256, 320, 512}) {
        make_chain(memory, kb * KB);
        for (const size_t shared : {0, 15, 49, 227})
            report(cycles_of([&] { chase<<<1, 1024, shared * KB>>>(memory, 0, kb * 16); }, 1) / hops, "chase.shared_kb", shared, "kb", kb);
    }
}

__global__ void read_all(const uint4* memory) {
    if (memory[blockIdx.x * size_t{blockDim.x} + threadIdx.x].x == 0x12345678u) kept = 1;
}

__global__ void time_each_hop(char* start, u32* cycles) {
    __shared__ u32 each[hops];
#pragma unroll 1
    for (int i = 0; i < hops; ++i) {
        const u32 begin = clock();
        start = follow(start);
        static_cast<volatile u32*>(each)[i] = start == nullptr;
        each[i] = clock() - begin;
    }
    for (int i = 0; i < hops; ++i) cycles[i] = each[i];
}

double chase_once(char* memory, size_t warm_bytes) {
    chase<<<1, 1024>>>(memory, warm_bytes, 0);
    long long cycles;
    CHECK(cudaMemcpyFromSymbol(&cycles, counted_cycles, sizeof cycles));
    return static_cast<double>(cycles) / hops;
}

void l2_and_dram() {
    char *memory = zeros(1024 * MB), *other = zeros(256 * MB);
    const auto evict = [&] { read_all<<<256 * MB / 4096, 256>>>(reinterpret_cast<uint4*>(other)); };
    for (const size_t mb : {4, 8, 16, 20, 24, 28, 32, 36, 40, 48, 64, 128}) {
        evict();
        make_chain(memory, mb * MB);
        report(chase_once(memory, 0), "chase.written_by_all.mb", mb);
        report(chase_once(memory, mb * MB), "chase.read_by_this_sm.mb", mb);
    }
    for (const size_t mb : {4, 64, 1024}) {
        make_chain(memory, mb * MB, mb * 2 < 128 ? 128 : mb * 2);
        report(median(3, [&] { return evict(), chase_once(memory, 0); }), "chase.evicted.mb", mb);
    }

    // These include the clock's own cycles, which the quantiles of L1 hits show.
    u32* on_device = zeros<u32>(hops);
    const auto quantiles = [&](const char* name) {
        time_each_hop<<<1, 1>>>(memory, on_device);
        std::vector<u32> cycles(hops);
        CHECK(cudaMemcpy(cycles.data(), on_device, hops * sizeof(u32), cudaMemcpyDeviceToHost));
        std::sort(cycles.begin(), cycles.end());
        const double mean = std::accumulate(cycles.begin(), cycles.end(), 0.0) / hops;
        const double squares = std::inner_product(cycles.begin(), cycles.end(), cycles.begin(), 0.0) / hops;
        report(mean, "hop", name, "mean");
        report(std::sqrt(squares - mean * mean), "hop", name, "deviation");
        for (const int percent : {5, 25, 45, 55, 75, 95, 99}) report(cycles[hops * percent / 100], "hop", name, "percentile", percent);
    };
    make_chain(memory, KB), quantiles("l1");
    make_chain(memory, 4 * MB), quantiles("written_by_all"), quantiles("read_again");
    evict(), quantiles("evicted");
    evict(), read_all<<<4 * MB / 4096, 256>>>(reinterpret_cast<uint4*>(memory)), quantiles("read_by_others");
}

__constant__ u32 constant_links[16 * KB];

template <bool shared>
__global__ void chase_on_chip(u32 warm_hops) {
    __shared__ u32 own_address;
    u32 at = shared ? __cvta_generic_to_shared(&own_address) : threadIdx.x;
    own_address = at;
    const auto hop = [&] {
        if (shared) asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(at)::"memory");
        else at = *reinterpret_cast<u32*>(reinterpret_cast<char*>(constant_links) + at);
    };
    for (u32 i = 0; i < warm_hops; ++i) hop();
    count_cycles([&] {
#pragma unroll 32
        for (int i = 0; i < hops; ++i) hop();
        return at;
    });
}

__global__ void chase_texture(cudaTextureObject_t texture) {
    u32 at = tex1Dfetch<u32>(texture, threadIdx.x);
    count_cycles([&] {
#pragma unroll 32
        for (int i = 0; i < hops; ++i) at = tex1Dfetch<u32>(texture, at);
        return at;
    });
}

__global__ void chase_matrices() {
    __shared__ __align__(16) u32 rows[128];
    for (int i = 0; i < 4; ++i) rows[i * 32 + threadIdx.x] = __cvta_generic_to_shared(rows + threadIdx.x * 4);
    u32 at = rows[threadIdx.x], b, c, d;
    count_cycles([&] {
#pragma unroll 32
        for (int i = 0; i < hops; ++i)
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%0];" : "+r"(at), "=r"(b), "=r"(c), "=r"(d));
        return at ^ b ^ c ^ d;
    });
}

// All the lanes read the same constants in order, as they would a filter's weights.
__global__ void sweep_constants(u32 words) {
    count_cycles([&] {
        float sum = threadIdx.x;
        for (u32 pass = 0; pass < 16 * KB / words; ++pass) {
#pragma unroll 8
            for (u32 i = 0; i < words; ++i) sum = sum * __uint_as_float(constant_links[i]) + 1;
        }
        return __float_as_uint(sum);
    });
}

void on_chip() {
    report(cycles_of([] { chase_matrices<<<1, 32>>>(); }) / hops, "chase.matrices");
    const cudaTextureObject_t texture = texture_of_zeros();
    report(cycles_of([&] { chase_texture<<<1, 1>>>(texture); }) / hops, "chase.texture");
    for (const u32 kb : {1, 2, 4, 16, 64})
        for (const int warps : {1, 32})
            report(cycles_of([&] { sweep_constants<<<1, 32 * warps>>>(kb * 256); }) / (16 * KB), "constant.sweep.warps", warps, "kb", kb);
    report(cycles_of([] { chase_on_chip<true><<<1, 1>>>(0); }) / hops, "chase.shared");
    for (const u32 kb : {1, 2, 4, 8, 16, 32, 64}) {
        std::vector<u32> links(16 * KB);
        for (u32 i = 0; i < links.size(); ++i) links[i] = (i * 4 + 64) % (kb * KB);
        CHECK(cudaMemcpyToSymbol(constant_links, links.data(), 64 * KB));
        report(cycles_of([&] { chase_on_chip<false><<<1, 1>>>(hops); }) / hops, "chase.constant.kb", kb);
        report(cycles_of([&] { chase_on_chip<false><<<1, 1>>>(0); }) / hops, "chase.constant_from_launch.kb", kb);
    }
}

int main(int argc, char** argv) {
    return run_named(argc, argv, {{"l1_capacity", l1_capacity}, {"l2_and_dram", l2_and_dram}, {"on_chip", on_chip}});
}
