// Streams, events and callbacks, and what may be done while a stream is captured.
#include <thread>

#include "answers.cuh"

__global__ void add(int* total, int amount) { atomicAdd(total, amount); }
__device__ int symbol;

static cudaStream_t stream, other, apart, made;
static cudaEvent_t earlier, first, second, event;
static cudaGraph_t graph, spare;
static cudaGraphExec_t ready, executable;
static cudaStreamCaptureStatus status;
static cudaStreamAttrValue setting;
static cudaGraphExecUpdateResultInfo outcome;
static int *device, *pinned, *managed, host[1024], number;
static void* pointer;
static unsigned flags;
static unsigned long long id;
static size_t size;
static float milliseconds;

static cudaError_t launch(cudaStream_t where, int threads = 1) { return add<<<1, threads, 0, where>>>(device, 1), cudaGetLastError(); }
static cudaError_t begin(cudaStream_t where = stream, int mode = 0) { return cudaStreamBeginCapture(where, (cudaStreamCaptureMode)mode); }
static void nothing(void*) {}
static void no_callback(cudaStream_t, cudaError_t, void*) {}

// The graph's nodes, or else the error, negated.
static long long end(cudaStream_t where = stream) {
    if (const cudaError_t error = cudaStreamEndCapture(where, &graph)) return cudaGetLastError(), -error;
    return RESULT(cudaGraphGetNodes(graph, nullptr, &size), size);
}

static cudaError_t fork_to(cudaStream_t to, cudaStream_t from = stream) { return cudaEventRecord(first, from), cudaStreamWaitEvent(to, first); }

template <typename Ask>
static long long on_other_thread(Ask ask) {
    long long answer = 0;
    std::thread([&] { answer = ask(); }).join();
    return answer;
}

// The call's answer and the capture's end: in global mode, in relaxed mode, and on a non-blocking stream.
template <typename Ask>
static void during_capture(const char* text, Ask ask) {
    printf("%s:", text);
    for (int round = 0; round < 3; round++) {
        const cudaStream_t captured = round == 2 ? apart : stream;
        begin(captured, round == 1 ? cudaStreamCaptureModeRelaxed : cudaStreamCaptureModeGlobal);
        print_answer([&] { return ask(captured); });
        printf("/%lld", end(captured));
    }
    printf("\n");
}
#define CAPTURING(...) during_capture(#__VA_ARGS__, [&](cudaStream_t own) { return __VA_ARGS__; })

static void prepare() {
    if (device != nullptr) return;
    cudaStreamCreate(&stream);
    cudaStreamCreate(&other);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    for (cudaEvent_t* each : {&earlier, &first, &second}) cudaEventCreate(each);
    cudaMalloc(&device, 4096);
    cudaMemset(device, 0, 4096);
    cudaMallocHost(&pinned, 4096);
    cudaMallocManaged(&managed, 4096);
    memset(pinned, 0, 4096);
    launch(other);
    cudaEventRecord(earlier, other);
    begin(), launch(stream), end();
    spare = graph;
    cudaGraphInstantiate(&ready, spare);
    cudaDeviceSynchronize();
}

static long long attribute_after(int attribute, int value) {
    setting = {};
    setting.priority = value;
    if (const cudaError_t error = cudaStreamSetAttribute(made, (cudaStreamAttrID)attribute, &setting)) return -error;
    return RESULT(cudaStreamGetAttribute(made, (cudaStreamAttrID)attribute, &setting), setting.priority);
}

static void streams() {
    prepare();
    ASK(cudaStreamCreate(nullptr));
    ASK_EACH(bits, (0, 1, 2, 3, 256), cudaStreamCreateWithFlags(&made, bits));
    ASK_EACH(priority, (-9, -5, -1, 0, 3), (cudaStreamCreateWithPriority(&made, 0, priority), cudaStreamGetPriority(made, &number), number));
    ASK_EACH(builtin, (0, 1, 2), cudaStreamDestroy((cudaStream_t)builtin));
    ASK_EACH(builtin, (0, 1, 2), RESULT(cudaStreamGetFlags((cudaStream_t)builtin, &flags), flags));
    ASK_EACH(builtin, (0, 1, 2), RESULT(cudaStreamGetPriority((cudaStream_t)builtin, &number), number));
    ASK(cudaStreamGetFlags(stream, nullptr));
    ASK(cudaStreamGetPriority(stream, nullptr));
    ASK(cudaStreamGetId(stream, nullptr));
    ASK(cudaLaunchHostFunc(stream, nullptr, nullptr));
    ASK(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
    ASK(cudaStreamAddCallback(stream, no_callback, nullptr, 1));
    cudaStreamCreateWithPriority(&made, 0, -2);
    ASK_EACH(attribute, (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 99), (setting = {}, RESULT(cudaStreamGetAttribute(made, (cudaStreamAttrID)attribute, &setting), setting.priority)));
    ASK_EACH(attribute, (0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 99), attribute_after(attribute, 0));
    ASK_EACH(policy, (0, 1, 2, 3, 4, 5), attribute_after(cudaStreamAttributeSynchronizationPolicy, policy));
    ASK_EACH(domain, (0, 1, 2), attribute_after(cudaStreamAttributeMemSyncDomain, domain));
    ASK_EACH(priority, (-9, 3, -1), attribute_after(cudaStreamAttributePriority, priority));
    ASK(RESULT(cudaStreamGetPriority(made, &number), number));
    const cudaStream_t source = made;
    cudaStreamCreate(&made);
    ASK((cudaStreamCopyAttributes(made, source), cudaStreamGetPriority(made, &number), number));
    ASK(RESULT(cudaStreamGetAttribute(made, cudaStreamAttributeSynchronizationPolicy, &setting), setting.syncPolicy));
}

static void events() {
    prepare();
    ASK(cudaEventCreate(nullptr));
    ASK_EACH(bits, (0, 1, 2, 3, 4, 5, 6, 7, 8), cudaEventCreateWithFlags(&event, bits));
    ASK(cudaEventDestroy(nullptr));
    ASK(cudaEventRecord(nullptr));
    ASK(cudaEventQuery(nullptr));
    ASK(cudaEventSynchronize(nullptr));
    ASK(cudaStreamWaitEvent(stream, nullptr));
    cudaEventCreate(&event);
    ASK(cudaEventQuery(event));
    ASK(cudaEventSynchronize(event));
    ASK(cudaStreamWaitEvent(stream, event));
    ASK(cudaEventElapsedTime(&milliseconds, earlier, event));
    ASK(cudaEventElapsedTime(&milliseconds, nullptr, earlier));
    ASK(cudaEventElapsedTime(nullptr, earlier, earlier));
    ASK(cudaEventElapsedTime(nullptr, nullptr, nullptr));
    ASK(RESULT(cudaEventElapsedTime(&milliseconds, earlier, earlier), milliseconds == 0));
    ASK_EACH(bits, (0, 1, 2), cudaEventRecordWithFlags(event, stream, bits));
    ASK_EACH(bits, (0, 1, 2), cudaStreamWaitEvent(stream, earlier, bits));
}

static void own_stream() {
    prepare();
    CAPTURING(launch(own));
    CAPTURING(launch(own, 2000));
    CAPTURING(launch(own, 0));
    CAPTURING((add<<<1, 1, 100000, own>>>(device, 1), cudaGetLastError()));
    CAPTURING(cudaLaunchKernel((void*)nothing, 1, 1, nullptr, 0, own));
    CAPTURING(cudaLaunchKernel((void*)add, 1, 1, nullptr, 0, own));
    CAPTURING(begin(own));
    CAPTURING(cudaStreamSynchronize(own));
    CAPTURING(cudaStreamQuery(own));
    CAPTURING(cudaStreamGetFlags(own, &flags));
    CAPTURING(cudaStreamGetPriority(own, &number));
    CAPTURING(cudaStreamGetId(own, &id));
    CAPTURING(cudaStreamGetDevice(own, &number));
    CAPTURING(cudaStreamGetAttribute(own, cudaStreamAttributePriority, &setting));
    CAPTURING((setting = {}, cudaStreamSetAttribute(own, cudaStreamAttributePriority, &setting)));
    CAPTURING(cudaStreamCopyAttributes(own, other));
    CAPTURING(cudaStreamCopyAttributes(other, own));
    CAPTURING(cudaLaunchHostFunc(own, nothing, nullptr));
    CAPTURING(cudaLaunchHostFunc(own, nullptr, nullptr));
    CAPTURING(cudaStreamAddCallback(own, no_callback, nullptr, 0));
    CAPTURING(cudaGraphLaunch(ready, own));
    CAPTURING(cudaGraphUpload(ready, own));
    CAPTURING(cudaStreamWaitEvent(own, earlier));
    CAPTURING(cudaStreamWaitEvent(own, earlier, cudaEventWaitExternal));
    CAPTURING(cudaStreamWaitEvent(own, earlier, 2));
    CAPTURING((cudaEventCreate(&event), cudaStreamWaitEvent(own, event)));
    CAPTURING(cudaEventRecordWithFlags(first, own, cudaEventRecordExternal));
    CAPTURING(cudaEventRecordWithFlags(first, own, 2));
    CAPTURING((cudaEventCreate(&event), cudaEventRecordWithFlags(event, own, cudaEventRecordExternal), cudaStreamWaitEvent(own, event)));
    CAPTURING((cudaEventRecord(first, own), cudaStreamWaitEvent(own, first, cudaEventWaitExternal)));
    CAPTURING((cudaEventRecord(first, own), cudaStreamWaitEvent(other, first, cudaEventWaitExternal)));
    CAPTURING((cudaEventRecord(first, own), cudaEventQuery(first)));
    CAPTURING((cudaEventRecord(first, own), cudaEventSynchronize(first)));
    CAPTURING((cudaEventRecord(first, own), cudaEventElapsedTime(&milliseconds, earlier, first)));
    CAPTURING((cudaEventCreate(&event), cudaEventRecord(event, own), cudaEventDestroy(event)));
    CAPTURING(cudaStreamEndCapture(other, &graph));
    CAPTURING(cudaStreamUpdateCaptureDependencies(own, nullptr, nullptr, 0, 2));
    CAPTURING(cudaStreamUpdateCaptureDependencies(own, nullptr, nullptr, 1, 0));
    CAPTURING((launch(own), cudaStreamUpdateCaptureDependencies(own, nullptr, nullptr, 0, cudaStreamSetCaptureDependencies)));
    CAPTURING((cudaStreamGetCaptureInfo(own, &status, &id, &graph), cudaGraphInstantiate(&executable, graph)));
    CAPTURING((cudaStreamGetCaptureInfo(own, &status, &id, &graph), cudaGraphClone(&graph, graph)));
}

static void copies() {
    prepare();
    CAPTURING(cudaMemcpyAsync(device, host, 16, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpyAsync(host, device, 16, cudaMemcpyDeviceToHost, own));
    CAPTURING(cudaMemcpyAsync(host, host + 8, 16, cudaMemcpyHostToHost, own));
    CAPTURING(cudaMemcpyAsync(host, device, 16, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpyAsync(device, pinned, 1 << 24, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpyAsync(nullptr, pinned, 16, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpyAsync(device, pinned, 0, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpyAsync(device, pinned, 16, (cudaMemcpyKind)9, own));
    CAPTURING(cudaMemcpy2DAsync(device, 64, pinned, 64, 16, 4, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpy2DAsync(device, 64, pinned, 64, 16, 0, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpy2DAsync(device, 8, pinned, 64, 16, 4, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpyToSymbolAsync(symbol, pinned, 4, 0, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemcpyToSymbolAsync(symbol, pinned, 8, 0, cudaMemcpyHostToDevice, own));
    CAPTURING(cudaMemsetAsync(device, 0, 16, own));
    CAPTURING(cudaMemsetAsync(device, 0, 0, own));
    CAPTURING(cudaMemsetAsync(device, 0, 1 << 24, own));
    CAPTURING(cudaMemsetAsync(nullptr, 0, 16, own));
    CAPTURING(cudaMemsetAsync(host, 0, 16, own));
    CAPTURING(cudaMemset2DAsync(device, 8, 0, 16, 4, own));
    CAPTURING(cudaMemset2DAsync(device, 64, 0, 16, 0, own));
    ASK((begin(), cudaMemsetAsync(host, 0, 16, stream), end(), cudaGraphInstantiate(&executable, graph)));
    ASK((begin(), cudaMemsetAsync(device, 0, 1 << 24, stream), end() < 0 ? -1 : cudaGraphInstantiate(&executable, graph)));
}

static void other_streams() {
    prepare();
    CAPTURING(launch(other));
    CAPTURING(launch(0));
    CAPTURING(launch(0, 2000));
    CAPTURING(launch(cudaStreamPerThread));
    CAPTURING(cudaStreamSynchronize(other));
    CAPTURING(cudaStreamQuery(other));
    CAPTURING(cudaStreamSynchronize(0));
    CAPTURING(cudaStreamQuery(0));
    CAPTURING(cudaStreamIsCapturing(0, &status));
    CAPTURING(cudaStreamGetCaptureInfo(0, &status));
    CAPTURING(cudaStreamGetFlags(0, &flags));
    CAPTURING(cudaStreamGetPriority(0, &number));
    CAPTURING(cudaStreamGetFlags(other, &flags));
    CAPTURING(cudaStreamGetAttribute(0, cudaStreamAttributePriority, &setting));
    CAPTURING(cudaMemsetAsync(device, 0, 0, 0));
    CAPTURING(begin(0));
    CAPTURING(cudaStreamEndCapture(0, &graph));
    CAPTURING(cudaEventRecord(second, 0));
    CAPTURING(cudaEventRecord(second, other));
    CAPTURING(cudaStreamWaitEvent(0, earlier));
    CAPTURING(cudaStreamWaitEvent(other, earlier));
    CAPTURING(fork_to(0, own));
    CAPTURING(cudaEventSynchronize(earlier));
    CAPTURING(cudaEventQuery(earlier));
    CAPTURING((cudaEventCreate(&event), cudaEventQuery(event)));
    CAPTURING((cudaEventCreate(&event), cudaEventSynchronize(event)));
    CAPTURING(cudaEventElapsedTime(&milliseconds, earlier, earlier));
    CAPTURING(cudaLaunchHostFunc(other, nothing, nullptr));
    CAPTURING(cudaStreamAddCallback(other, no_callback, nullptr, 0));
    CAPTURING(cudaGraphLaunch(ready, other));
    CAPTURING(cudaGraphUpload(ready, other));
    CAPTURING(cudaGraphInstantiate(&executable, spare));
    cudaGraphInstantiate(&executable, spare);
    CAPTURING(cudaGraphExecUpdate(executable, spare, &outcome));
    cudaGraphExec_t doomed[3];
    for (cudaGraphExec_t& each : doomed) cudaGraphInstantiate(&each, spare);
    number = 0;
    CAPTURING(cudaGraphExecDestroy(doomed[number++]));
    CAPTURING(cudaMemcpy(host, device, 16, cudaMemcpyDeviceToHost));
    CAPTURING(cudaMemcpy(host, device, 0, cudaMemcpyDeviceToHost));
    CAPTURING(cudaMemcpyAsync(host, device, 16, cudaMemcpyDeviceToHost, other));
    CAPTURING(cudaMemcpyToSymbol(symbol, host, 4));
    CAPTURING(cudaMemset(device, 0, 16));
    CAPTURING((cudaStreamCreate(&made), cudaStreamDestroy(made)));
}

static void whole_device() {
    prepare();
    cudaFuncAttributes attributes;
    cudaPointerAttributes where;
    cudaArray_t array;
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    void* blocks[3];
    int next = 0;
    CAPTURING(cudaDeviceSynchronize());
    CAPTURING(cudaSetDevice(0));
    CAPTURING(cudaMalloc(&pointer, 16));
    CAPTURING(cudaMalloc(&pointer, 0));
    CAPTURING(cudaMallocPitch(&pointer, &size, 16, 4));
    CAPTURING(cudaMallocHost(&pointer, 16));
    CAPTURING(cudaMallocManaged(&pointer, 16));
    CAPTURING(cudaMallocAsync(&pointer, 16, other));
    CAPTURING(cudaMallocArray(&array, &format, 16, 16));
    CAPTURING(cudaFree(nullptr));
    CAPTURING(cudaFreeHost(nullptr));
    CAPTURING(cudaFreeArray(nullptr));
    for (void*& block : blocks) cudaMalloc(&block, 16);
    CAPTURING(cudaFree(blocks[next++ % 3]));
    for (void*& block : blocks) cudaMallocHost(&block, 16);
    CAPTURING(cudaFreeHost(blocks[next++ % 3]));
    for (void*& block : blocks) cudaMallocAsync(&block, 16, other);
    CAPTURING(cudaFreeAsync(blocks[next++ % 3], other));
    CAPTURING(cudaHostRegister(host, sizeof host, 0));
    CAPTURING(cudaHostUnregister(host));
    CAPTURING(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    CAPTURING(cudaDeviceGetLimit(&size, cudaLimitStackSize));
    CAPTURING(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
    CAPTURING(cudaPointerGetAttributes(&where, device));
    CAPTURING(cudaGetSymbolAddress(&pointer, symbol));
    CAPTURING(cudaFuncGetAttributes(&attributes, add));
    CAPTURING(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
    CAPTURING(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, add, 32, 0));
    CAPTURING(cudaMemPrefetchAsync(managed, 16, {cudaMemLocationTypeDevice, 0}, 0, own));
    CAPTURING(cudaStreamAttachMemAsync(own, managed, 0, cudaMemAttachGlobal));
    CAPTURING(cudaMemAdvise(managed, 16, cudaMemAdviseSetReadMostly, {cudaMemLocationTypeDevice, 0}));
}

// The answer within a capture that a query has invalidated.
#define SPOILED(...) \
    (printf("%s:", #__VA_ARGS__), begin(), cudaEventRecord(second, stream), cudaStreamQuery(stream), cudaGetLastError(), \
     print_answer([&] { return __VA_ARGS__; }), end(), printf("\n"))

static void spoiled() {
    prepare();
    SPOILED(launch(stream));
    SPOILED(launch(stream, 2000));
    SPOILED(launch(0));
    SPOILED(launch(other));
    SPOILED(begin());
    SPOILED(cudaMemsetAsync(device, 0, 4, stream));
    SPOILED(cudaMemcpyAsync(device, pinned, 4, cudaMemcpyDefault, stream));
    SPOILED(cudaEventRecord(first, stream));
    SPOILED(cudaStreamWaitEvent(stream, earlier));
    SPOILED(cudaStreamWaitEvent(stream, second));
    SPOILED(cudaStreamWaitEvent(other, second));
    SPOILED(cudaEventQuery(second));
    SPOILED(cudaStreamSynchronize(stream));
    SPOILED(cudaStreamQuery(stream));
    SPOILED(cudaStreamSynchronize(other));
    SPOILED(cudaStreamGetFlags(stream, &flags));
    SPOILED(cudaStreamAddCallback(stream, no_callback, nullptr, 0));
    SPOILED(cudaGraphLaunch(ready, stream));
    SPOILED(cudaDeviceSynchronize());
    SPOILED(cudaMalloc(&pointer, 4));
    SPOILED(RESULT(cudaStreamIsCapturing(stream, &status), status));
    SPOILED(RESULT(cudaStreamGetCaptureInfo(stream, &status), status));
    SPOILED(cudaStreamIsCapturing(0, &status));
    SPOILED(cudaStreamUpdateCaptureDependencies(stream, nullptr, nullptr, 0));
    ASK(cudaEventQuery(second));
}

static long long edges() { return RESULT(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &size), size); }
static long long status_of(cudaStream_t which) { return RESULT(cudaStreamIsCapturing(which, &status), status); }

static void forks() {
    prepare();
    ASK((begin(), launch(stream), fork_to(other), end()));
    ASK((begin(), fork_to(other), launch(other), end()));
    ASK(status_of(stream));
    ASK(status_of(other));
    ASK((begin(), fork_to(other), launch(other), fork_to(stream, other), end()));
    ASK((begin(), launch(stream), fork_to(other), launch(stream), fork_to(stream, other), launch(stream), end(), edges()));
    ASK((begin(), launch(stream), fork_to(other), fork_to(stream, other), launch(stream), end(), edges()));
    ASK((begin(), fork_to(other), cudaStreamEndCapture(other, &graph)));
    ASK(status_of(other));
    ASK(end());
    ASK((begin(), fork_to(other), begin(other)));
    ASK(end());
    ASK((begin(), begin(other), fork_to(other)));
    ASK(end());
    ASK(end(other));
    ASK((begin(), begin(other, 2), cudaMalloc(&pointer, 4)));
    ASK(end());
    ASK(end(other));
    ASK((begin(), begin(other), cudaMalloc(&pointer, 4)));
    ASK(end());
    ASK(end(other));
    ASK((begin(), begin(other), begin(apart), launch(0)));
    ASK(end());
    ASK(end(other));
    ASK(end(apart));
    ASK((begin(), begin(apart), cudaDeviceSynchronize()));
    ASK(end());
    ASK(end(apart));
    ASK((begin(apart), fork_to(other, apart), launch(0)));
    ASK(end(apart));
    ASK((begin(cudaStreamPerThread), launch(cudaStreamPerThread), end(cudaStreamPerThread)));
    ASK((begin(), cudaEventRecord(first, stream), end(), cudaEventQuery(first)));
    ASK(cudaEventSynchronize(first));
    ASK(cudaStreamWaitEvent(other, first));
    ASK(cudaEventElapsedTime(&milliseconds, earlier, first));
    CAPTURING(cudaStreamWaitEvent(own, first));
    CAPTURING(cudaStreamWaitEvent(own, first, cudaEventWaitExternal));
    CAPTURING(cudaEventQuery(first));
    ASK((cudaEventRecord(first, stream), cudaEventSynchronize(first)));
    ASK((begin(), cudaEventRecord(first, stream), end(), begin(), cudaEventRecordWithFlags(first, stream, cudaEventRecordExternal), end(), cudaEventQuery(first)));
    ASK((cudaGraphInstantiate(&executable, graph), cudaGraphLaunch(executable, stream), cudaEventSynchronize(first)));
    ASK(cudaEventElapsedTime(&milliseconds, earlier, first));
    ASK(cudaStreamUpdateCaptureDependencies(stream, nullptr, nullptr, 0));
    ASK((begin(), cudaStreamEndCapture(stream, nullptr)));
    ASK(end());
}

static long long with_mode(int mode) {
    auto exchanged = (cudaStreamCaptureMode)mode;
    if (const cudaError_t error = cudaThreadExchangeStreamCaptureMode(&exchanged)) return -error;
    const cudaError_t error = cudaMalloc(&pointer, 4);
    cudaThreadExchangeStreamCaptureMode(&exchanged);
    return error;
}

static void threads() {
    prepare();
    ASK_EACH(mode, (-1, 0, 1, 2, 3), (number = begin(stream, mode), end(), number));
    for (int captured = 0; captured < 3; captured++) {
        ASK_EACH(mode, (0, 1, 2), (begin(stream, captured), number = with_mode(mode), end(), number));
        ASK_EACH(mode, (0, 1, 2), (begin(stream, captured), number = on_other_thread([&] { return with_mode(mode); }), end(), number));
        ASK_EACH(mode, (0, 1, 2), (begin(stream, captured), on_other_thread([&] { return with_mode(mode); }), end()));
    }
    CAPTURING(on_other_thread([&] { return end(own); }));
    CAPTURING(on_other_thread([&] { return launch(own); }));
    CAPTURING(on_other_thread([] { return cudaDeviceSynchronize(); }));
    ASK(on_other_thread([] { return with_mode(3); }));
}

static void destroyed() {
    prepare();
    ASK((cudaStreamCreate(&made), begin(), fork_to(made), launch(made), fork_to(stream, made), cudaStreamDestroy(made)));
    ASK(end());
    ASK((cudaStreamCreate(&made), begin(), fork_to(made), launch(made), cudaStreamDestroy(made)));
    ASK(end());
    ASK((cudaStreamCreate(&made), begin(made), fork_to(other, made), cudaStreamDestroy(made)));
    ASK(status_of(other));
    ASK(cudaMalloc(&pointer, 4));
    ASK(launch(0));
}

template <typename Ask>
static long long in_host_function(Ask ask) {
    static Ask* asked;
    asked = &ask;
    cudaLaunchHostFunc(stream, [](void*) { number = (*asked)(); }, nullptr);
    cudaStreamSynchronize(stream);
    return number;
}
#define CALLED_BACK(...) ASK(in_host_function([&] { return __VA_ARGS__; }))

static void callbacks() {
    prepare();
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    int answer;
    CALLED_BACK(cudaMalloc(&pointer, 4));
    CALLED_BACK(cudaFree(nullptr));
    CALLED_BACK(launch(other));
    CALLED_BACK(cudaMemcpyAsync(device, pinned, 4, cudaMemcpyDefault, other));
    CALLED_BACK(cudaStreamQuery(other));
    CALLED_BACK(cudaEventRecord(first, other));
    CALLED_BACK(cudaEventQuery(earlier));
    CALLED_BACK(cudaEventSynchronize(earlier));
    CALLED_BACK(cudaEventElapsedTime(&milliseconds, earlier, earlier));
    CALLED_BACK(cudaEventCreate(&event));
    CALLED_BACK(cudaStreamCreate(&made));
    CALLED_BACK(cudaGraphCreate(&graph, 0));
    CALLED_BACK(cudaFuncGetAttributes(&attributes, add));
    CALLED_BACK(cudaGetDevice(&answer));
    CALLED_BACK(cudaSetDevice(0));
    CALLED_BACK(cudaGetDeviceCount(&answer));
    CALLED_BACK(cudaGetDeviceProperties(&properties, 0));
    CALLED_BACK(cudaDeviceGetAttribute(&answer, cudaDevAttrWarpSize, 0));
    CALLED_BACK(cudaRuntimeGetVersion(&answer));
    CALLED_BACK(cudaDeviceSynchronize());
    ASK((in_host_function([] { return cudaMalloc(&pointer, 4); }), cudaGetLastError()));
}

int main(int, char** arguments) {
    return ask_about({{"streams", streams}, {"events", events}, {"own_stream", own_stream}, {"copies", copies},
                      {"other_streams", other_streams}, {"whole_device", whole_device}, {"spoiled", spoiled},
                      {"forks", forks}, {"threads", threads}, {"destroyed", destroyed}, {"callbacks", callbacks}},
                     arguments[1]);
}
