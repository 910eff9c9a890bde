// The runtime's calls, in microseconds. `call` is the host's time in one, `gap` is the GPU's time for each of many that
// wait in a queue, `timed` is what two events measure around it, and `waited` is the host's time until it is done.
#include "measure.cuh"

template <class Call>
double call_us(Call call) {
    return median(11, [&] {
        CHECK(cudaDeviceSynchronize());
        return host_us([&] { for (int i = 0; i < 100; ++i) call(); }) / 100;
    });
}

template <class Work>
double gap_us(Work work, cudaStream_t stream = nullptr) {
    return median(5, [&] { return queued_us([&] { for (int i = 0; i < 100; ++i) work(); }, 3000, stream) / 100; });
}

template <class Work>
void time_once(const char* name, Work work) {
    report(median(31, [&] { return event_us(work); }), "timed.idle", name);
    report(median(31, [&] { return queued_us(work, 200); }), "timed.queued", name);
    report(median(31, [&] { return work(), event_us(work); }), "timed.second", name);
    report(median(31, [&] { return host_us([&] { work(), cudaDeviceSynchronize(); }); }), "waited", name);
}

cudaStream_t new_stream() {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    return stream;
}

template <int>
__global__ void fresh(u32* word) { *word = 1; }

void first_calls() {
    report(host_us([] { cudaFree(nullptr); }), "first.context");
    u32* word;
    report(host_us([&] { cudaMalloc(&word, 4); }), "first.malloc");
    report(event_us([] {}), "first.timed_nothing");
    report(event_us([&] { fresh<0><<<1, 1>>>(word); }), "first.timed_launch");
    report(event_us([&] { fresh<0><<<1, 1>>>(word); }), "first.timed_launch_again");
    report(event_us([&] { fresh<1><<<1, 1>>>(word); }), "first.timed_launch_of_second_kernel");
    report(event_us([&] { fresh<2><<<1, 1>>>(word); }), "first.timed_launch_of_third_kernel");
    report(host_us([&] { fresh<3><<<1, 1>>>(word); }), "first.call_of_fourth_kernel");
    u32 value = 0;
    report(host_us([&] { cudaMemcpy(word, &value, 4, cudaMemcpyHostToDevice); }), "first.copy_in");
    report(host_us([&] { cudaMemcpy(&value, word, 4, cudaMemcpyDeviceToHost); }), "first.copy_out");
    report(host_us([&] { cudaMemset(word, 0, 4); }), "first.fill");
    report(host_us([] { new_stream(); }), "first.stream");
    report(host_us([&] { cudaMallocHost(&word, 4); }), "first.malloc_host");
    report(host_us([&] { cudaMallocManaged(&word, 4); }), "first.malloc_managed");
}

void calls() {
    const cudaStream_t stream = new_stream(), other = new_stream();
    char *device = zeros(MB), *pinned;
    CHECK(cudaMallocHost(&pinned, MB));
    cudaEvent_t event, untimed;
    CHECK(cudaEventCreate(&event));
    CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    const auto both = [&](const char* name, auto work) {
        report(call_us(work), "call", name);
        report(gap_us(work, stream), "gap", name);
    };
    const auto launch = [&] { empty<<<1, 32, 0, stream>>>(); };
    const auto copy_in = [&] { cudaMemcpyAsync(device, pinned, 4, cudaMemcpyHostToDevice, stream); };
    const auto copy_out = [&] { cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, stream); };
    const auto fill = [&] { cudaMemsetAsync(device, 0, 4, stream); };
    const auto store = [&] { fresh<0><<<1, 32>>>(reinterpret_cast<u32*>(device)); };
    report(call_us([] { empty<<<1, 32>>>(); }), "call.launch");
    report(gap_us([] { empty<<<1, 32>>>(); }), "gap.launch");
    report(call_us(store), "call.launch_that_stores");
    report(gap_us(store), "gap.launch_that_stores");
    report(gap_us([] { spin<<<1, 32>>>(10); }), "gap.launch_of_10_us");
    both("launch_in_stream", launch);
    both("event", [&] { cudaEventRecord(event, stream); });
    both("untimed_event", [&] { cudaEventRecord(untimed, stream); });
    both("copy_in", copy_in);
    both("copy_out", copy_out);
    both("copy_within", [&] { cudaMemcpyAsync(device, device + KB, 4, cudaMemcpyDeviceToDevice, stream); });
    both("fill", fill);
    both("launch+copy_in", [&] { launch(), copy_in(); });
    both("launch+copy_out", [&] { launch(), copy_out(); });
    both("launch+fill", [&] { launch(), fill(); });
    both("launch+event", [&] { launch(), cudaEventRecord(event, stream); });
    both("launch+default_launch", [&] { launch(), empty<<<1, 32>>>(); });
    both("launch+host_function", [&] { launch(), cudaLaunchHostFunc(stream, [](void*) {}, nullptr); });
    both("launch_in_each_of_two_by_events", [&] {
        launch(), cudaEventRecord(untimed, stream), cudaStreamWaitEvent(other, untimed);
        empty<<<1, 32, 0, other>>>(), cudaEventRecord(untimed, other), cudaStreamWaitEvent(stream, untimed);
    });
    report(call_us([&] { cudaStreamWaitEvent(other, event); }), "call.wait_event");
    report(call_us([&] { cudaEventQuery(event); }), "call.event_query");
    report(call_us([&] { cudaEventSynchronize(event); }), "call.event_synchronize");
    report(call_us([&] { float ms; cudaEventElapsedTime(&ms, event, event); }), "call.elapsed_time");
    report(call_us([&] { cudaStreamQuery(stream); }), "call.stream_query");
    report(call_us([&] { cudaStreamSynchronize(stream); }), "call.stream_synchronize");
    report(call_us([] { cudaDeviceSynchronize(); }), "call.synchronize");
    report(call_us([] { cudaGetLastError(); }), "call.last_error");
    report(call_us([] { cudaEvent_t made; cudaEventCreate(&made), cudaEventDestroy(made); }), "call.event_create+destroy");
    report(call_us([] { cudaStreamDestroy(new_stream()); }), "call.stream_create+destroy");
    report(call_us([] { cudaDeviceProp all; cudaGetDeviceProperties(&all, 0); }), "call.properties");
}

void launches() {
    u32* word = zeros<u32>(1);
    const auto stores = [&](int count) { for (int i = 0; i < count; ++i) fresh<0><<<1, 32>>>(word); };
    time_once("nothing", [] {});
    time_once("launch", [] { empty<<<1, 32>>>(); });
    time_once("launch_that_stores", [&] { stores(1); });
    time_once("launch_of_5_us", [] { spin<<<1, 32>>>(5); });
    time_once("launch_of_20_us", [] { spin<<<1, 32>>>(20); });
    time_once("two_launches_of_20_us", [] { spin<<<1, 32>>>(20), spin<<<1, 32>>>(20); });
    time_once("fill+launch_of_20_us", [&] { cudaMemset(word, 0, 4), spin<<<1, 32>>>(20); });
    time_once("launch_of_20_us+copy_out", [&] { u32 value; spin<<<1, 32>>>(20), cudaMemcpy(&value, word, 4, cudaMemcpyDeviceToHost); });
    for (const int count : {10, 100, 1000, 5000}) {
        report(median(7, [&] { return event_us([&] { for (int i = 0; i < count; ++i) empty<<<1, 32>>>(); }); }) / count, "timed.each_of_launches", count);
        report(median(7, [&] { return event_us([&] { stores(count); }); }) / count, "timed.each_of_launches_that_store", count);
    }
    std::vector<cudaStream_t> streams(64);
    for (cudaStream_t& stream : streams) stream = new_stream();
    time_once("launch_among_streams", [] { empty<<<1, 32>>>(); });
    for (const int count : {1, 2, 4, 8, 16, 32, 64}) {
        for (const int us : {100, 1000})
            report(median(5, [&] { return event_us([&] { for (int i = 0; i < count; ++i) spin<<<1, 32, 0, streams[i]>>>(us); }); }), "timed.kernels_of_us", us, "streams", count);
    }
}

template <class Take, class Give>
void allocation(const char* name, size_t bytes, Take take, Give give) {
    void* memory;
    std::vector<double> giving;
    const auto once = [&] {
        const double taking = host_us([&] { CHECK(take(&memory)); });
        giving.push_back(host_us([&] { CHECK(give(memory)); }));
        return taking;
    };
    report(median(bytes > 32 * MB ? 1 : 5, once), "call", name, bytes);
    std::sort(giving.begin(), giving.end());
    report(giving[(giving.size() - 1) / 2], "call", name, bytes, "undo");
}

void allocations() {
    zeros(4);  // Small allocations share a page, which this one keeps.
    std::vector<char> own(256 * MB, 1);
    for (const size_t bytes : {4 * KB, MB, 4 * MB, 32 * MB, 256 * MB}) {
        allocation("malloc", bytes, [&](void** at) { return cudaMalloc(at, bytes); }, cudaFree);
        allocation("malloc_host", bytes, [&](void** at) { return cudaMallocHost(at, bytes); }, cudaFreeHost);
        allocation("malloc_managed", bytes, [&](void** at) { return cudaMallocManaged(at, bytes); }, cudaFree);
        allocation("malloc_async", bytes, [&](void** at) { return cudaMallocAsync(at, bytes, 0); }, [](void* at) { return cudaFreeAsync(at, 0); });
        allocation("host_register", bytes, [&](void** at) { return cudaHostRegister(*at = own.data(), bytes, 0); }, cudaHostUnregister);
    }
}

void graphs() {
    const cudaStream_t stream = new_stream();
    u32* word = zeros<u32>(1);
    for (const int nodes : {1, 10, 100, 1000}) {
        for (const std::string kind : {"empty", "storing"}) {
            cudaGraph_t graph;
            cudaGraphExec_t runnable;
            const double capturing = host_us([&] {
                CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
                for (int i = 0; i < nodes; ++i) kind == "empty" ? empty<<<1, 32, 0, stream>>>() : fresh<0><<<1, 32, 0, stream>>>(word);
                CHECK(cudaStreamEndCapture(stream, &graph));
            });
            const auto launch = [&] { CHECK(cudaGraphLaunch(runnable, stream)); };
            report(capturing, "graph", kind, nodes, "capture");
            report(median(3, [&] { return host_us([&] { CHECK(cudaGraphInstantiate(&runnable, graph)); }); }), "graph", kind, nodes, "instantiate");
            report(event_us(launch, stream), "graph", kind, nodes, "timed_first");
            report(median(9, [&] { return cudaDeviceSynchronize(), host_us(launch); }), "graph", kind, nodes, "call");
            report(median(9, [&] { return event_us(launch, stream); }), "graph", kind, nodes, "timed");
            report(median(3, [&] { return queued_us([&] { for (int i = 0; i < 10; ++i) launch(); }, 1000, stream); }) / 10, "graph", kind, nodes, "gap");
        }
    }
}

int main(int argc, char** argv) {
    return run_named(argc, argv, {{"first_calls", first_calls}, {"calls", calls}, {"launches", launches}, {"allocations", allocations}, {"graphs", graphs}});
}
