// Copies and migration, in microseconds by bytes. `call` is the host's time in the call, and `timed` is between events.
#include <sys/mman.h>

#include <cstring>

#include "measure.cuh"

constexpr size_t most = 256 * MB;

char* pinned_memory() {
    char* memory;
    CHECK(cudaMallocHost(&memory, most));
    return static_cast<char*>(std::memset(memory, 1, most));
}

template <class Copy>
void by_size(const char* name, Copy copy) {
    for (const size_t bytes : {size_t{4}, 4 * KB, 32 * KB, 64 * KB, 256 * KB, MB, 4 * MB, 8 * MB, 16 * MB, 32 * MB, 64 * MB, most}) {
        const int rounds = bytes > 32 * MB ? 3 : 9;
        report(median(rounds, [&] { return cudaDeviceSynchronize(), host_us([&] { CHECK(copy(bytes)); }); }), "copy", name, bytes, "call");
        report(median(rounds, [&] { return event_us([&] { CHECK(copy(bytes)); }); }), "copy", name, bytes, "timed");
    }
}

void pageable() {
    char* device = zeros(most);
    std::vector<char> host(most, 1);
    by_size("pageable_in", [&](size_t bytes) { return cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice); });
    by_size("pageable_out", [&](size_t bytes) { return cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost); });
    for (const size_t bytes : {MB, 32 * MB}) {
        const auto into_untouched = [&] {
            void* fresh = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            const double us = host_us([&] { CHECK(cudaMemcpy(fresh, device, bytes, cudaMemcpyDeviceToHost)); });
            munmap(fresh, bytes);
            return us;
        };
        report(median(3, into_untouched), "copy.untouched_out", bytes, "call");
    }
}

void pinned() {
    char *device = zeros(2 * most), *host = pinned_memory();
    by_size("pinned_in", [&](size_t bytes) { return cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice); });
    by_size("pinned_out", [&](size_t bytes) { return cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost); });
    by_size("async_in", [&](size_t bytes) { return cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice); });
    by_size("async_out", [&](size_t bytes) { return cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost); });
    by_size("within", [&](size_t bytes) { return cudaMemcpy(device, device + most, bytes, cudaMemcpyDeviceToDevice); });
    by_size("fill", [&](size_t bytes) { return cudaMemset(device, 1, bytes); });

    cudaStream_t streams[8];
    for (cudaStream_t& stream : streams) CHECK(cudaStreamCreate(&stream));
    for (const size_t bytes : {MB, 8 * MB, 32 * MB}) {
        const auto in = [&](int i) { cudaMemcpyAsync(device + i * bytes, host + i * bytes, bytes, cudaMemcpyHostToDevice, streams[i]); };
        const auto out = [&](int i) { cudaMemcpyAsync(host + i * bytes, device + i * bytes, bytes, cudaMemcpyDeviceToHost, streams[i]); };
        const auto together = [&](const char* name, auto work) { report(median(9, [&] { return event_us(work); }), "copy", name, bytes, "timed"); };
        together("in_beside_out", [&] { in(0), out(1); });
        together("in_beside_in", [&] { in(0), in(1); });
        together("out_beside_out", [&] { out(0), out(1); });
        together("in_then_out", [&] { in(0), out(0); });
        together("in_then_out_in_2_streams", [&] { for (int i = 0; i < 2; ++i) in(i), out(i); });
        together("in_then_out_in_4_streams", [&] { for (int i = 0; i < 4; ++i) in(i), out(i); });
        together("in_then_out_in_8_streams", [&] { for (int i = 0; i < 8; ++i) in(i), out(i); });
        report(median(9, [&] { return cudaDeviceSynchronize(), out(1), event_us([&] { in(0); }, streams[0]); }), "copy.in_during_out", bytes, "timed");
        report(median(9, [&] { return cudaDeviceSynchronize(), in(0), event_us([&] { out(1); }, streams[1]); }), "copy.out_during_in", bytes, "timed");
    }
}

__global__ void read_words(const u32* words) {
    if (words[blockIdx.x * blockDim.x + threadIdx.x] == 0x12345678u) kept = 1;
}

__global__ void write_words(u32* words) { words[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

void managed() {
    const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, cpu{cudaMemLocationTypeHost, 0};
    for (const size_t bytes : {4 * KB, 64 * KB, MB, 4 * MB, 16 * MB, 64 * MB}) {
        u32* words;
        const auto read = [&] { read_words<<<bytes / 1024, 256>>>(words); };
        const auto write = [&] { write_words<<<bytes / 1024, 256>>>(words); };
        const auto host_touch = [&] { for (size_t i = 0; i < bytes / 4; i += 1024) static_cast<volatile u32*>(words)[i]; };
        const auto host_write = [&] { for (size_t i = 0; i < bytes / 4; i += 1024) static_cast<volatile u32*>(words)[i] = 1; };
        const auto prefetch = [&](cudaMemLocation to) { CHECK(cudaMemPrefetchAsync(words, bytes, to, 0)); };
        const auto on_fresh = [&](const char* name, auto measure) {
            const auto once = [&] {
                CHECK(cudaMallocManaged(&words, bytes));
                const double us = measure();
                CHECK(cudaFree(words));
                return us;
            };
            report(median(3, once), "managed", name, bytes);
        };
        on_fresh("host_first_touch", [&] { return host_us(host_write); });
        on_fresh("kernel_first_touch", [&] { return event_us(write); });
        on_fresh("fault_in", [&] { return host_write(), event_us(read); });
        on_fresh("resident", [&] { return write(), event_us(read); });
        on_fresh("fault_out", [&] { return event_us(write), host_us(host_touch); });
        on_fresh("fault_back_out", [&] { return host_write(), event_us(write), host_us(host_touch); });
        on_fresh("prefetch_in", [&] { return host_write(), event_us([&] { prefetch(gpu); }); });
        on_fresh("prefetch_out", [&] { return host_write(), prefetch(gpu), event_us(write), event_us([&] { prefetch(cpu); }); });
    }
}

void mapped() {
    u32* words = reinterpret_cast<u32*>(pinned_memory());
    for (const size_t bytes : {KB, MB, 64 * MB}) {
        report(kernel_us([&] { read_words<<<bytes / 1024, 256>>>(words); }), "mapped.read", bytes);
        report(kernel_us([&] { write_words<<<bytes / 1024, 256>>>(words); }), "mapped.write", bytes);
    }
}

int main(int argc, char** argv) {
    return run_named(argc, argv, {{"pageable", pageable}, {"pinned", pinned}, {"managed", managed}, {"mapped", mapped}});
}
