// The clock's rate, and what it costs to start and end blocks and kernels.
#include <cooperative_groups.h>

#include "measure.cuh"

__global__ void count_nanoseconds(long long cycles, float x) {
    const u64 start = nanoseconds();
    const long long end = clock64() + cycles;
    while (clock64() < end)
        for (int i = 0; i < 64; ++i) x = x * x + 0.1f * threadIdx.x;
    if (x == 5) kept = 1;
    if (threadIdx.x == 0 && blockIdx.x == 0) counted_cycles = nanoseconds() - start;
}

void clock_rate() {
    constexpr long long cycles = 20'000'000;
    report(cycles / cycles_of([] { count_nanoseconds<<<1, 32>>>(cycles, 0); }) * 1e9, "sm.cycles_per_second");
    report(cycles / cycles_of([] { count_nanoseconds<<<sms, 1024>>>(cycles, 0); }) * 1e9, "sm.busy_cycles_per_second");
    const auto attribute = [](cudaDeviceAttr which) {
        int value;
        CHECK(cudaDeviceGetAttribute(&value, which, 0));
        return value;
    };
    report(2e3 * attribute(cudaDevAttrMemoryClockRate) * attribute(cudaDevAttrGlobalMemoryBusWidth) / 8, "device.dram_bytes_per_second");
    report(attribute(cudaDevAttrL2CacheSize) / MB, "device.l2_mb");
    report(attribute(cudaDevAttrAsyncEngineCount), "device.copy_engines");
}

enum class Ending { nothing, store, load_and_store };

// Lives for so many cycles, and then ends.
template <Ending ending>
__global__ void live(u32 cycles, u32* words) {
    const u32 start = clock();
    while (static_cast<u32>(clock()) - start < cycles) {}
    u32* word = words + (blockIdx.x * blockDim.x + threadIdx.x) % MB;
    if (ending == Ending::store) *word = start;
    if (ending == Ending::load_and_store) *word += start;
}

// Only the first warp lives on, which shows whether the others' places are given to new blocks.
__global__ void straggle(u32 cycles, u32*) {
    const u32 start = clock();
    while (threadIdx.x < 32 && static_cast<u32>(clock()) - start < cycles) {}
}

// One SM in four is free, since the others hold a block that fills them.
__global__ void __launch_bounds__(1024) occupy(long long cycles) {
    const long long end = clock64() + cycles;
    while (this_sm() % 4 != 0 && clock64() < end) __nanosleep(500);
}

// Each is the cycles that an SM takes for one block.
void starts() {
    u32* words = zeros<u32>(MB);
    constexpr int each = 256;
    const auto per_block = [&](auto kernel, int threads, size_t shared, u32 cycles) {
        CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * KB));
        return kernel_us([&] { kernel<<<each * sms, threads, shared>>>(cycles, words); }) * cycles_per_microsecond / each;
    };
    for (const int threads : {32, 64, 128, 256, 512, 1024}) {
        report(kernel_us([&] { empty<<<each * sms, threads>>>(); }) * cycles_per_microsecond / each, "block.empty.threads", threads);
        report(kernel_us([&] { empty<<<each * sms, threads, 16 * KB>>>(); }) * cycles_per_microsecond / each, "block.empty_with_shared.threads", threads);
        report(per_block(straggle, threads, 0, 8000), "block.one_warp_lives.8000.threads", threads);
        for (const u32 cycles : {0, 500, 2000}) {
            report(per_block(live<Ending::nothing>, threads, 0, cycles), "block.lives", cycles, "threads", threads);
            report(per_block(live<Ending::store>, threads, 0, cycles), "block.lives", cycles, "then_stores.threads", threads);
            report(per_block(live<Ending::nothing>, threads, 200 * KB, cycles), "block.alone.lives", cycles, "threads", threads);
            report(per_block(live<Ending::store>, threads, 200 * KB, cycles), "block.alone.lives", cycles, "then_stores.threads", threads);
        }
    }
    cudaStream_t apart;
    CHECK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    const auto beside = [&] {
        CHECK(cudaDeviceSynchronize());
        occupy<<<2 * sms, 1024, 0, apart>>>(8'000'000);
        return queued_us([&] { empty<<<each * sms, 32>>>(); });
    };
    report(median(3, beside) * cycles_per_microsecond / each / 4, "block.empty.on_a_quarter_of_the_sms");
}

__global__ void note_sm(u32* sm_of_block) {
    sm_of_block[blockIdx.x] = this_sm();
    const long long end = clock64() + 40000;
    while (clock64() < end) {}
}

// Microseconds more than an empty kernel of one warp.
void short_kernels() {
    u32* words = zeros<u32>(MB);
    for (const int blocks : {1, 132, 264, 1056, 4224}) {
        for (const int threads : {32, 256, 1024}) {
            report(kernel_us([&] { empty<<<blocks, threads>>>(); }, 15), "kernel.empty.blocks", blocks, "threads", threads);
            report(kernel_us([&] { live<Ending::store><<<blocks, threads>>>(0, words); }, 15), "kernel.store.blocks", blocks, "threads", threads);
            report(kernel_us([&] { live<Ending::load_and_store><<<blocks, threads>>>(0, words); }, 15), "kernel.update.blocks", blocks, "threads", threads);
        }
    }
    for (const u32 cycles : {0, 1000, 2000, 4000, 20000})
        report(kernel_us([&] { live<Ending::nothing><<<1, 32>>>(cycles, words); }, 15), "kernel.lives", cycles);
    for (const int blocks : {66, 132, 200, 528}) {
        note_sm<<<blocks, 128>>>(words);
        std::vector<int> held(256);
        for (int block = 0; block < blocks; ++block) ++held.at(fetch(words + block));
        report(*std::max_element(held.begin(), held.end()), "kernel.most_on_an_sm.blocks", blocks);
    }
    for (const int block : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 66, 67, 132, 133, 134, 135, 264, 265}) report(fetch(words + block), "kernel.sm_of_block", block);
}

__global__ void meet(int times) {
    for (int i = 0; i < times; ++i) cooperative_groups::this_grid().sync();
}

void grid_barrier() {
    int times = 100;
    void* arguments[] = {&times};
    for (const int blocks : {1, 132, 528})
        report(kernel_us([&] { CHECK(cudaLaunchCooperativeKernel(meet, blocks, 256, arguments)); }) / times, "grid_barrier_us.blocks", blocks);
}

int main(int argc, char** argv) {
    return run_named(argc, argv, {{"clock", clock_rate}, {"starts", starts}, {"short_kernels", short_kernels}, {"grid_barrier", grid_barrier}});
}
