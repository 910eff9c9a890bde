// Correct programs in which every wait is needed. `missing_waits NAME` runs one, and `missing_waits NAME N` leaves out
// its Nth wait. Each prints how many it has. Build with -rdc=true.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

int waits = 0, left_out = -1;
bool kept() { return waits++ != left_out; }
#define NEEDED(call) (kept() ? (void)(call) : (void)0)

const int N = 64;
const size_t BYTES = N * sizeof(int);
int *d_a, *d_b, *pinned, plain[N];
cudaStream_t first, second, apart;
cudaEvent_t ready, done;
__constant__ int scales[2];

__global__ void fill(int* out, int value) { out[threadIdx.x] = value + threadIdx.x; }
__global__ void add(const int* in, int* sum) { sum[threadIdx.x] += in[threadIdx.x]; }
__global__ void scale(int* data, int slot) { data[threadIdx.x] *= scales[slot]; }
__global__ void fill_every_other(char* out, int start) { out[2 * threadIdx.x + start] = 1 + start; }
__global__ void count(int* total) { atomicAdd(total, 1); }

void order(cudaStream_t before, cudaStream_t after) {
    cudaEventRecord(ready, before);
    NEEDED(cudaStreamWaitEvent(after, ready));
}

void upload() {
    cudaMemcpyAsync(d_a, pinned, BYTES, cudaMemcpyHostToDevice, first);
    order(first, second);
    add<<<1, N, 0, second>>>(d_a, d_b);
}

void unrecorded() {
    fill<<<1, N, 0, first>>>(d_a, 7);
    NEEDED(cudaEventRecord(done, first));
    cudaStreamWaitEvent(second, done);
    add<<<1, N, 0, second>>>(d_a, d_b);
}

void recorded_again() {
    fill<<<1, N, 0, first>>>(d_a, 7);
    cudaEventRecord(ready, first);
    NEEDED(cudaStreamWaitEvent(apart, ready));
    fill<<<1, N, 0, second>>>(d_b, 9);
    cudaEventRecord(ready, second);
    cudaStreamWaitEvent(apart, ready);
    add<<<1, N, 0, apart>>>(d_a, d_b);
}

// Three streams pass six chunks through two slots.
void pipeline() {
    cudaEvent_t drained[2];
    for (cudaEvent_t& event : drained) cudaEventCreate(&event);
    for (int chunk = 0; chunk < 6; ++chunk) {
        int* slot = d_a + chunk % 2 * 8;
        if (chunk >= 2) NEEDED(cudaStreamWaitEvent(first, drained[chunk % 2]));
        cudaMemcpyAsync(slot, pinned + chunk * 8, 32, cudaMemcpyHostToDevice, first);
        order(first, second);
        add<<<1, 8, 0, second>>>(slot, slot);
        order(second, apart);
        cudaMemcpyAsync(pinned + chunk * 8, slot, 32, cudaMemcpyDeviceToHost, apart);
        cudaEventRecord(drained[chunk % 2], apart);
    }
}

void legacy_between() {
    fill<<<1, N, 0, first>>>(d_a, 7);
    NEEDED(cudaMemsetAsync(d_b, 0, BYTES));
    add<<<1, N, 0, second>>>(d_a, d_a);
}

void made_later() {
    fill<<<1, N>>>(d_a, 7);
    NEEDED(cudaDeviceSynchronize());
    cudaStream_t late;
    cudaStreamCreateWithFlags(&late, cudaStreamNonBlocking);
    add<<<1, N, 0, late>>>(d_a, d_b);
    NEEDED(cudaStreamSynchronize(late));
    cudaMemcpy(plain, d_b, BYTES, cudaMemcpyDeviceToHost);
}

// Calls without "Async" that return before they are done, and those that do not.
void early_returns() {
    cudaMemcpy(d_a, plain, BYTES, cudaMemcpyHostToDevice);
    NEEDED(cudaStreamSynchronize(0));
    add<<<1, N, 0, apart>>>(d_a, d_b);
    NEEDED(cudaMemcpyAsync(plain, d_b, 4, cudaMemcpyDeviceToHost, apart));
    cudaMemset(d_a, 1, BYTES);
    NEEDED(cudaMemcpy(d_b + 1, pinned, 4, cudaMemcpyHostToDevice));
    add<<<1, 1, 0, apart>>>(d_a, d_b);
    int* spare;
    cudaMalloc(&spare, 4);
    if (kept()) cudaFree(spare), spare = nullptr;
    cudaMemcpy(d_a + 8, d_b, 4, cudaMemcpyDeviceToDevice);
    NEEDED(cudaStreamQuery(0));
    add<<<1, 1, 0, apart>>>(d_a + 8, d_a + 9);
    cudaFree(spare);
}

void constants() {
    cudaMemcpyToSymbolAsync(scales, pinned + 2, 4, 0, cudaMemcpyHostToDevice, first);
    scale<<<1, N, 0, first>>>(d_a, 0);
    cudaMemcpyToSymbolAsync(scales, pinned + 3, 4, 4, cudaMemcpyHostToDevice, second);
    scale<<<1, N, 0, second>>>(d_b, 1);
    order(first, second);
    cudaMemcpyToSymbolAsync(scales, pinned + 4, 4, 0, cudaMemcpyHostToDevice, second);
}

// Neighbouring bytes, atomics against atomics, and the same value twice are no races.
void side_by_side() {
    fill_every_other<<<1, N, 0, first>>>((char*)d_a, 0);
    fill_every_other<<<1, N, 0, second>>>((char*)d_a, 1);
    for (cudaStream_t stream : {first, second}) {
        count<<<2, N, 0, stream>>>(d_b);
        fill<<<1, 8, 0, stream>>>(d_b + 8, 5);
        cudaMemsetAsync(d_b + 16, 3, 32, stream);
    }
    order(first, second);
    cudaMemcpyAsync(pinned, d_b, 4, cudaMemcpyDeviceToHost, second);
}

void pinned_between() {
    cudaMemcpyAsync(pinned, d_a, BYTES, cudaMemcpyDeviceToHost, first);
    order(first, second);
    cudaMemcpyAsync(d_b, pinned, BYTES, cudaMemcpyHostToDevice, second);
}

void pool() {
    int* table;
    cudaMallocAsync(&table, BYTES, first);
    order(first, second);
    fill<<<1, N, 0, second>>>(table, 7);
    order(second, first);
    cudaFreeAsync(table, first);
    cudaMallocAsync(&table, BYTES, first);
    fill<<<1, N, 0, first>>>(table, 7);
    NEEDED(cudaStreamSynchronize(first));
    cudaFree(table);
}

void graph() {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    fill<<<1, N, 0, first>>>(d_a, 7);
    fill<<<1, N, 0, second>>>(d_b, 9);
    order(second, first);
    add<<<1, N, 0, first>>>(d_b, d_a);
    cudaStreamWaitEvent(first, ready);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, first);
    cudaGraphLaunch(executable, apart);
    NEEDED(cudaStreamSynchronize(apart));
    cudaMemcpy(plain, d_a, BYTES, cudaMemcpyDeviceToHost);
}

void per_thread() {
    fill<<<1, N, 0, cudaStreamPerThread>>>(d_a, 7);
    order(cudaStreamPerThread, first);
    add<<<1, N, 0, first>>>(d_a, d_b);
}

// Each thread waits for its own stream, and only a join orders the two.
void threads() {
    const auto work = [](cudaStream_t stream) {
        add<<<1, N, 0, stream>>>(d_a, d_b);
        cudaStreamSynchronize(stream);
    };
    std::thread one(work, first);
    NEEDED(one.join());
    std::thread(work, second).join();
    if (one.joinable()) one.join();
    add<<<1, N, 0, apart>>>(d_a, d_b);
}

__global__ void publish(int* data, int* flag) {
    *data = 5;
    __threadfence();
    atomicExch(flag, 1);
}

__global__ void consume(int* data, int* flag, bool waits) {
    while (waits && atomicAdd(flag, 0) == 0) {}
    data[1] = *data;
}

void flag() {
    publish<<<1, 1, 0, first>>>(d_a, d_b);
    consume<<<1, 1, 0, second>>>(d_a, d_b, kept());
}

__global__ void parent(int* a, int* b, bool barrier, bool event, bool tail) {
    a[threadIdx.x] = threadIdx.x;
    if (barrier) __syncthreads();
    if (threadIdx.x != 0) return;
    cudaStream_t own;
    cudaEvent_t added;
    cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&added, cudaEventDisableTiming);
    add<<<1, N>>>(a, b);
    cudaMemcpyAsync(b + 1, b, 4, cudaMemcpyDeviceToDevice);
    cudaEventRecord(added);
    if (event) cudaStreamWaitEvent(own, added, 0);
    add<<<1, 1, 0, own>>>(b, b);
    add<<<1, 1, 0, tail ? cudaStreamTailLaunch : cudaStreamFireAndForget>>>(b, b);
}

void children() {
    const bool barrier = kept(), event = kept(), tail = kept();
    parent<<<1, N, 0, first>>>(d_a, d_b, barrier, event, tail);
    order(first, second);
    add<<<1, N, 0, second>>>(d_b, d_b);
}

__global__ void nothing() {}
__global__ void each_launches(int* refused) {
    nothing<<<1, 1>>>();
    if (cudaGetLastError() != cudaSuccess) atomicAdd(refused, 1);
}

// As on an H100, which refused 8,192 of 10,240.
void many_children() {
    NEEDED(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 2560));
    each_launches<<<10, 256>>>(d_b);
    cudaMemcpy(plain, d_b, 4, cudaMemcpyDeviceToHost);
    printf("%d refused\n", plain[0]);
}

void elapsed() {
    float ms;
    cudaEventRecord(ready);
    fill<<<1, N>>>(d_a, 7);
    cudaEventRecord(done);
    NEEDED(cudaEventSynchronize(done));
    cudaEventElapsedTime(&ms, ready, done);
    cudaEventRecord(done);
    NEEDED(cudaMemcpy(plain, d_a, BYTES, cudaMemcpyDeviceToHost));
    cudaEventElapsedTime(&ms, ready, done);
    fill<<<1, N>>>(d_a, 7);
    fill<<<1, N>>>(d_a, 8);
    fill<<<1, N>>>(d_a, 9);
    cudaEventRecord(done);
    while (cudaEventElapsedTime(&ms, ready, done) == cudaErrorNotReady) {}
}

#define NAMED(function) {#function, function}

int main(int count, char** arguments) {
    const std::map<std::string, void (*)()> programs{
        NAMED(upload),       NAMED(unrecorded),     NAMED(recorded_again), NAMED(pipeline),      NAMED(legacy_between),
        NAMED(made_later),   NAMED(early_returns),  NAMED(constants),      NAMED(side_by_side),  NAMED(pinned_between),
        NAMED(pool),         NAMED(graph),          NAMED(per_thread),     NAMED(threads),       NAMED(flag),
        NAMED(children),     NAMED(many_children),  NAMED(elapsed)};
    if (count > 2) left_out = atoi(arguments[2]);
    cudaMalloc(&d_a, BYTES);
    cudaMalloc(&d_b, BYTES);
    cudaMallocHost(&pinned, BYTES);
    for (int i = 0; i < N; ++i) pinned[i] = plain[i] = 100 + i;
    cudaMemset(d_a, 0, BYTES);
    cudaMemset(d_b, 0, BYTES);
    cudaDeviceSynchronize();
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    if (std::string(arguments[1]) != "made_later") cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&ready);
    cudaEventCreate(&done);
    programs.at(arguments[1])();
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFreeHost(pinned);
    printf("%d waits\n", waits);
}
