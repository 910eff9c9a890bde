// What all the SMs together get from L2 and DRAM. Rates are lanes' accesses a nanosecond, unless the name says `gbs`.
#include "accesses.cuh"

constexpr size_t most_bytes = 1024 * MB;

__global__ void scramble(u32* words) {
    const u32 i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] = mixed(i) >> 2;
}

// Not zeros, which cost less power.
char* memory() {
    static char* const made = [] {
        u32* words = zeros<u32>(3 * most_bytes / 4);
        scramble<<<3 * most_bytes / 4 / 256, 256>>>(words);
        return reinterpret_cast<char*>(words);
    }();
    return made;
}

struct Sweep {
    size_t footprint;
    u32 stride;              // Between lanes.
    bool scattered = false;  // Each lane takes any multiple of the stride.
    u32 group = 1;           // So many neighbouring lanes count as one, and take neighbouring elements.
    u32 lanes = 32;          // That are active.
    u32 rounds = 64;
    u32 blocks = 2 * sms;
    u32 threads = 1024;
    u32 shared = 0;
};

// A thread has `depth` accesses in flight. `zero` makes each batch wait for the last.
template <class Access, int depth>
__global__ void __launch_bounds__(1024, depth > 4 ? 1 : 2) sweep(char* base, Sweep how, u32 places, u32 step, u32 zero) {
    if (threadIdx.x % 32 >= how.lanes) return;
    const u32 thread = (blockIdx.x * blockDim.x + threadIdx.x) / how.group;
    base += threadIdx.x % how.group * Access::bytes;
    u32 place = thread % places, random = mixed(thread + 1), all = 0;
#pragma unroll 1
    for (u32 round = 0; round < how.rounds; round += depth) {
        place += all & zero;
#pragma unroll
        for (int i = 0; i < depth; ++i) {
            random = random * 1664525 + 1013904223;
            all ^= Access::at(base, size_t{how.scattered ? __umulhi(random, places) + (place & zero) : place} * how.stride, thread);
            place = min(place + step, place + step - places);
        }
    }
    if (all == 0x12345678u) kept = 1;
}

template <class Access, int depth = 4>
double rate(const Sweep& how) {
    char* base = memory();
    const u32 places = how.footprint / how.stride, step = how.blocks * how.threads / how.group % places;
    CHECK(cudaFuncSetAttribute(sweep<Access, depth>, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * KB));
    const double us = kernel_us([&] { sweep<Access, depth><<<how.blocks, how.threads, how.shared>>>(base, how, places, step, 0); }, 3);
    return static_cast<double>(how.blocks) * how.threads / 32 * how.lanes * how.rounds / us / 1e3;
}

void by_stride(const char* level, size_t footprint) {
    for (const u32 stride : {4, 8, 16, 32, 64, 128, 256, 512, 4096, 4224}) {
        if (footprint == most_bytes && stride > 512) break;  // L2 would hold so few lines.
        const Sweep how{.footprint = footprint, .stride = stride, .rounds = std::max(2048 / stride, 32u)};
        report(rate<PastL1Load4>(how), level, "load4.stride", stride);
        report(rate<Store4>(how), level, "store4.stride", stride);
        if (footprint == most_bytes || stride <= 128) report(rate<Load4>(how), level, "cached_load4.stride", stride);
    }
    for (const u32 stride : {16, 32, 128}) {
        const Sweep how{.footprint = footprint, .stride = stride, .rounds = 240};
        report(16 * rate<PastL1Load16>(how), level, "load16_gbs.stride", stride);
        report(16 * rate<Store16>(how), level, "store16_gbs.stride", stride);
    }
    for (const u32 bytes : {16, 32, 64, 128}) {
        const Sweep how{.footprint = footprint, .stride = 128, .scattered = true, .group = bytes / 4, .rounds = 128};
        report(4 * rate<Load4>(how), level, "scattered_load_gbs.bytes", bytes);
        report(4 * rate<Store4>(how), level, "scattered_store_gbs.bytes", bytes);
    }
    report(rate<Store1>({.footprint = footprint, .stride = 1, .rounds = 1024}), level, "store1.stride.1");
    for (const u32 lanes : {1, 8, 16}) {
        const Sweep how{.footprint = footprint, .stride = 4, .lanes = lanes, .rounds = 512};
        report(rate<PastL1Load4>(how), level, "load4.lanes", lanes);
        report(rate<Store4>(how), level, "store4.lanes", lanes);
    }
}

void l2_rates() {
    by_stride("l2", 8 * MB);
    for (const u32 blocks : {1, 2, 8, 16, 32, 66, 100, 132}) {
        const Sweep how{.footprint = 8 * MB + 16 * KB, .stride = 16, .rounds = 256, .blocks = blocks};
        report(16 * rate<PastL1Load16, 8>(how), "l2.load16_gbs.sms", blocks);
        report(16 * rate<Store16>(how), "l2.store16_gbs.sms", blocks);
    }
    for (const size_t bytes : {4, 128, 1024, 16384, 262144}) {
        report(rate<PastL1Load4>({.footprint = bytes, .stride = 4}), "l2.load4.all_in_bytes", bytes);
        report(rate<Store4>({.footprint = bytes, .stride = 4}), "l2.store4.all_in_bytes", bytes);
    }
}

void dram_rates() { by_stride("dram", most_bytes); }

void scattered() {
    for (const size_t kb : {16, 64, 128, 256, 512, 1024, 4096, 16384, 24576, 32768, 40960, 49152, 65536, 131072, 262144, 1048576}) {
        const Sweep how{.footprint = kb * KB, .stride = 4, .scattered = true};
        report(rate<Load4>(how), "scattered.load4.kb", kb);
        report(rate<Store4>(how), "scattered.store4.kb", kb);
    }
}

// Each warp has one load in flight, and the next waits for it.
template <class Load, class Store>
__global__ void __launch_bounds__(1024, 2) one_at_a_time(char* base, u32 footprint, u32 rounds, u32 zero) {
    const u32 step = gridDim.x * blockDim.x * Load::bytes;
    u32 at = (blockIdx.x * blockDim.x + threadIdx.x) * Load::bytes;
#pragma unroll 4
    for (u32 round = 0; round < rounds; ++round) {
        const u32 value = Load::at(base, at, 0);
        if constexpr (!std::is_void_v<Store>) Store::at(base + footprint, at, value);
        at = ((at + step) & (footprint - 1)) | (value & zero);
    }
    if (at == 0x12345679u) kept = 1;
}

// By Little's law, these are the latencies under each load. They include about 20 cycles that make the next address.
template <class Load, class Store = void>
void by_warps(const char* name, u32 footprint) {
    char* base = memory();
    for (const u32 warps : {1, 4, 8, 16, 24, 32, 48, 64}) {
        const u32 blocks = warps > 32 ? 2 : 1, rounds = 65536 / Load::bytes / warps;
        const double us = kernel_us([&] { one_at_a_time<Load, Store><<<blocks * sms, 32 * warps / blocks>>>(base, footprint, rounds, 0); }, 3);
        const double bytes = 32.0 * sms * warps * rounds * Load::bytes * (std::is_void_v<Store> ? 1 : 2);
        report(bytes / us / 1e3, "loaded", name, "warps", warps, "gbs");
        report(us * cycles_per_microsecond / rounds, "loaded", name, "warps", warps, "cycles");
    }
}

void in_flight() {
    by_warps<Load4>("dram_read4", most_bytes);
    by_warps<Load8>("dram_read8", most_bytes);
    by_warps<Load16>("dram_read16", most_bytes);
    by_warps<Load4, Store4>("dram_copy4", most_bytes);
    by_warps<Load8, Store8>("dram_copy8", most_bytes);
    by_warps<Load16, Store16>("dram_copy16", most_bytes);
    by_warps<Load4>("l2_read4", 16 * MB);
    by_warps<Load16>("l2_read16", 16 * MB);
    by_warps<Load4, Store4>("l2_copy4", 8 * MB);
    by_warps<Load16, Store16>("l2_copy16", 8 * MB);
    // One SM, whose L1 must hold a place for each miss.
    for (const u32 shared : {0, 227}) {
        for (const u32 threads : {32, 256, 1024}) {
            for (const u32 stride : {4, 32, 128}) {
                const Sweep how{.footprint = 8 * MB, .stride = stride, .rounds = 1024, .blocks = 1, .threads = threads, .shared = shared * 1024};
                report(rate<Load4, 16>(how), "one_sm.l2.shared_kb", shared, "threads", threads, "stride", stride);
            }
        }
        for (const u32 threads : {32, 256, 1024}) {
            const Sweep how{.footprint = most_bytes, .stride = 4, .scattered = true, .rounds = 2 * 1024 * 1024 / threads, .blocks = 1, .threads = threads, .shared = shared * 1024};
            report(rate<Load4, 16>(how), "one_sm.dram_scattered.shared_kb", shared, "threads", threads);
        }
    }
}

// One element to a thread, as most kernels have it.
template <class T, int reads, int writes>
__global__ void stream(const T* a, const T* b, T* out) {
    const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    T value{};
    if (reads > 0) value = a[i];
    if (reads > 1) {
        const T other = b[i];
        for (int w = 0; w < sizeof(T) / 4; ++w) reinterpret_cast<u32*>(&value)[w] ^= reinterpret_cast<const u32*>(&other)[w];
    }
    u32 all = 0;
    for (int w = 0; w < sizeof(T) / 4; ++w) all ^= reinterpret_cast<u32*>(&value)[w];
    value.x += i;
    if (writes > 0 || all == 0x92345678u) out[i] = value;
}

// The footprint is that of all the arrays, and the rate is of the second launch over them.
template <class T, int reads, int writes>
void by_footprint(const char* name, bool in_place = false) {
    for (const size_t mb : {3, 6, 12, 18, 24, 30, 36, 42, 48, 54, 60, 72, 96, 192, 960}) {
        const size_t count = mb * MB / sizeof(T) / (in_place ? 1 : reads + writes);
        T* a = reinterpret_cast<T*>(memory());
        T* out = in_place ? a : a + reads * count;
        const double us = kernel_us([&] { stream<T, reads, writes><<<count / 512, 512>>>(a, a + count, out); });
        report(count * sizeof(T) * (reads + writes) / us / 1e3, "stream", name, "mb", mb);
    }
}

void streams() {
    by_footprint<uint4, 1, 0>("read16_gbs");
    by_footprint<uint4, 0, 1>("write16_gbs");
    by_footprint<uint4, 1, 1>("copy16_gbs");
    by_footprint<uint4, 1, 1>("update16_gbs", true);
    by_footprint<uint4, 2, 1>("add16_gbs");
    by_footprint<uint1, 1, 0>("read4_gbs");
    by_footprint<uint1, 1, 1>("copy4_gbs");
}

// Each block reads a part of its own again and again.
__global__ void reread(const uint4* base, u32 part, u32 passes) {
    u32 all = 0;
    for (u32 pass = 0; pass < passes; ++pass) {
#pragma unroll 4
        for (u32 i = threadIdx.x; i < part; i += blockDim.x) all ^= PastL1Load16::at((char*)base, (size_t{blockIdx.x} * part + i) * 16, 0);
    }
    if (all == 0x12345678u) kept = 1;
}

// Only the SMs whose number is a multiple of `apart`, and below `limit`, take part.
template <class Access>
__global__ void __launch_bounds__(1024) use_some_sms(char* base, u32 apart, u32 limit) {
    const u32 sm = this_sm();
    if (sm % apart != 0 || sm >= limit) return;
    u32 all = 0;
#pragma unroll 8
    for (u32 i = 0; i < 256; ++i) all ^= Access::at(base, (sm * 4 + i) % 1024 * 16 * KB + threadIdx.x * 16, sm);
    if (all == 0x12345678u) kept = 1;
}

// Bytes a cycle for each SM, which show which of them share a path to L2.
template <class Access>
void paths(const char* name) {
    char* base = memory();
    CHECK(cudaFuncSetAttribute(use_some_sms<Access>, cudaFuncAttributeMaxDynamicSharedMemorySize, 120 * KB));
    for (const u32 apart : {1, 2}) {
        for (const u32 used : {1, 2, 4, 8, 16, 32, 48, 66, 132}) {
            if (used * apart > sms) break;
            const double us = kernel_us([&] { use_some_sms<Access><<<sms, 1024, 120 * KB>>>(base, apart, used * apart); });
            report(256 * 16 * KB / us / cycles_per_microsecond, "path", name, "sms_apart", apart, "used", used);
        }
    }
}

// The rate of reading 8 MB, by how much else was read or written since they were.
template <int reads, int writes>
void recency(const char* name) {
    uint4* base = reinterpret_cast<uint4*>(memory());
    constexpr size_t count = 8 * MB / 16;
    for (const size_t mb : {0, 8, 12, 16, 20, 24, 28, 32, 40, 48, 64}) {
        const auto after_others = [&] {
            stream<uint4, 1, 0><<<256 * MB / 16 / 512, 512>>>(base + most_bytes / 16, nullptr, base);
            stream<uint4, reads, writes><<<(count + mb * MB / 16) / 512, 512>>>(base, nullptr, base);
            return event_us([&] { stream<uint4, 1, 0><<<count / 512, 512>>>(base, nullptr, base); });
        };
        report(median(7, after_others), "l2.timed_us_of_8_mb", name, "then_mb", mb);
    }
}

void sharing() {
    paths<PastL1Load16>("read");
    paths<Store16>("write");
    recency<1, 0>("read");
    recency<0, 1>("written");
}

void capacity() {
    const uint4* base = reinterpret_cast<uint4*>(memory());
    for (const size_t mb : {8, 16, 20, 24, 28, 32, 36, 40, 44, 48, 56, 64, 96, 128}) {
        const u32 part = mb * MB / 16 / (2 * sms) / 1024 * 1024;
        const double us = kernel_us([&] { reread<<<2 * sms, 1024>>>(base, part, 16); }, 3);
        report(16.0 * part * 16 * 2 * sms / us / 1e3, "l2.reread_by_one_sm_gbs.mb", mb);
        report(16 * rate<Load16>({.footprint = mb * MB, .stride = 16, .rounds = 256}), "l2.cached_reread_by_any_sm_gbs.mb", mb);
        report(16 * rate<PastL1Load16>({.footprint = mb * MB, .stride = 16, .rounds = 256}), "l2.reread_by_any_sm_gbs.mb", mb);
    }
}

template <class Access>
void atomic_rates(const char* name) {
    constexpr u32 size = Access::bytes;
    report(rate<Access>({.footprint = size, .stride = size, .rounds = 4}), "atomic", name, "one_address");
    report(rate<Access>({.footprint = size, .stride = size, .lanes = 1, .rounds = 16}), "atomic", name, "one_address_one_lane");
    for (const size_t words : {8, 32, 256, 4096, 1048576})
        report(rate<Access>({.footprint = words * size, .stride = size, .rounds = 16}), "atomic", name, "in_order.words", words);
    for (const size_t words : {2, 8, 32, 64, 256, 1024, 4096, 65536, 1048576, 67108864})
        report(rate<Access>({.footprint = words * size, .stride = size, .scattered = true, .rounds = 8}), "atomic", name, "scattered.words", words);
    for (const size_t lines : {2, 8, 32, 256})
        report(rate<Access>({.footprint = lines * 128, .stride = 128, .scattered = true, .rounds = 8}), "atomic", name, "one_word_each.lines", lines);
}

void atomics() {
    for (const u32 apart : {4, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192}) {
        const Sweep how{.footprint = 2 * apart, .stride = apart, .scattered = true, .lanes = 1, .rounds = 16};
        report(rate<AddInteger>(how), "atomic.add.two_words_apart", apart);
        report(rate<AddFloat>(how), "atomic.add_float.two_words_apart", apart);
    }
    atomic_rates<AddInteger>("add");
    atomic_rates<AddFloat>("add_float");
    atomic_rates<AddDouble>("add_double");
    atomic_rates<AddLong>("add_long");
    atomic_rates<Maximum>("max");
    atomic_rates<FetchAdd>("fetch_add");
    atomic_rates<CompareAndSwap>("cas");
}

int main(int argc, char** argv) {
    return run_named(argc, argv, {{"l2", l2_rates}, {"dram", dram_rates}, {"scattered", scattered}, {"in_flight", in_flight}, {"streams", streams}, {"capacity", capacity}, {"sharing", sharing}, {"atomics", atomics}});
}
