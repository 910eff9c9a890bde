// Building graphs, asking about them, and updating them once they are instantiated.
#include "answers.cuh"

__global__ void add(int* value, int amount) { atomicAdd(value, amount); }
__global__ void multiply(int* value, int factor) { *value *= factor; }
__device__ int symbol[4];

static int *device, *device2, *pinned, *managed, host[1024];
static cudaStream_t stream;
static cudaEvent_t event;
static cudaGraph_t graph;
static cudaGraphExec_t executable;
static cudaGraphNode_t node, a, b, c, nodes[4], ends[4];
static cudaGraphExecUpdateResultInfo outcome;
static size_t count;
static unsigned enabled;

static void nothing(void*) {}
static cudaGraph_t fresh() { return cudaGraphCreate(&graph, 0), graph; }
static cudaError_t instantiate() { return cudaGraphInstantiate(&executable, graph); }
static cudaError_t edge(cudaGraphNode_t from, cudaGraphNode_t to) { return cudaGraphAddDependencies(graph, &from, &to, nullptr, 1); }
static long long edges() { return RESULT(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count), count); }

static cudaKernelNodeParams launch_of(void* function, int amount, int threads = 1) {
    static int kept;
    static void* arguments[] = {&device, &kept};
    kept = amount;
    return {function, 1, dim3(threads), 0, arguments};
}

// Each of these adds a node to `graph`, and leaves it in `node`.
static cudaError_t kernel(cudaKernelNodeParams launch, std::initializer_list<cudaGraphNode_t> after = {}) {
    return cudaGraphAddKernelNode(&node, graph, after.begin(), after.size(), &launch);
}
static cudaGraphNode_t plus(int amount, std::initializer_list<cudaGraphNode_t> after = {}) { return kernel(launch_of((void*)add, amount), after), node; }
static cudaGraphNode_t times(int factor, std::initializer_list<cudaGraphNode_t> after = {}) { return kernel(launch_of((void*)multiply, factor), after), node; }
static cudaGraphNode_t empty(std::initializer_list<cudaGraphNode_t> after = {}) { return cudaGraphAddEmptyNode(&node, graph, after.begin(), after.size()), node; }
static cudaError_t copy(void* to, void* from, size_t size, int kind = cudaMemcpyDefault) {
    return cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to, from, size, (cudaMemcpyKind)kind);
}
static cudaMemcpy3DParms box(size_t width, size_t height, size_t pitch = 64) {
    return {nullptr, {}, {pinned, pitch, width, height}, nullptr, {}, {device, pitch, width, height}, {width, height, 1}, cudaMemcpyDefault};
}
static cudaError_t copy(cudaMemcpy3DParms rows) { return cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &rows); }
static cudaError_t fill(cudaMemsetParams rows) { return cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &rows); }
static cudaError_t on_host(cudaHostNodeParams call) { return cudaGraphAddHostNode(&node, graph, nullptr, 0, &call); }
static cudaError_t nest() {
    const cudaGraph_t inner = graph;
    return cudaGraphAddChildGraphNode(&node, fresh(), nullptr, 0, inner);
}

// What the graph makes of 1.
static long long run() {
    int value = 1;
    cudaMemcpy(device, &value, 4, cudaMemcpyHostToDevice);
    if (const cudaError_t error = cudaGraphLaunch(executable, 0)) return -error;
    return RESULT(cudaMemcpy(&value, device, 4, cudaMemcpyDeviceToHost), value);
}

#define CAPTURE(...) (cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), __VA_ARGS__, cudaStreamEndCapture(stream, &graph), count = 1, cudaGraphGetNodes(graph, &node, &count))

static void prepare() {
    if (device != nullptr) return;
    for (int** each : {&device, &device2}) cudaMalloc(each, 4096), cudaMemset(*each, 0, 4096);
    cudaMallocHost(&pinned, 4096);
    cudaMallocManaged(&managed, 4096);
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
}

static void building() {
    prepare();
    ASK(cudaGraphCreate(nullptr, 0));
    ASK(cudaGraphCreate(&graph, 1));
    ASK(cudaGraphDestroy(nullptr));
    ASK(cudaGraphDestroyNode(nullptr));
    ASK(cudaGraphExecDestroy(nullptr));
    ASK(cudaGraphLaunch(nullptr, 0));
    ASK(cudaGraphUpload(nullptr, 0));
    ASK(cudaGraphAddEmptyNode(nullptr, fresh(), nullptr, 0));
    ASK(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
    ASK((a = plus(1), kernel(launch_of((void*)add, 1), {a, a})));
    ASK(RESULT(cudaGraphGetNodes(graph, nullptr, &count), count));
    ASK((fresh(), kernel(launch_of((void*)add, 1), {a})));
    ASK(kernel(launch_of((void*)nothing, 1)));
    ASK(kernel(launch_of(nullptr, 1)));
    ASK_EACH(threads, (0, 1024, 1025), kernel(launch_of((void*)add, 1, threads)));
    ASK(kernel({(void*)add, 1, 1, 0, nullptr}));
    ASK(kernel({(void*)add, 0, 1, 0, launch_of(nullptr, 1).kernelParams}));
    ASK(kernel({(void*)add, 1, 1, 100000, launch_of(nullptr, 1).kernelParams}));
    ASK(on_host({nullptr, nullptr}));
    ASK(copy(device, pinned, 1 << 24));
    ASK(copy(nullptr, pinned, 16));
    ASK(copy(device, pinned, 0));
    ASK_EACH(kind, (0, 1, 2, 3, 4, 9), copy(host, device, 16, kind));
    ASK_EACH(kind, (0, 1, 2, 3, 4), copy(device, pinned, 16, kind));
    ASK(copy(box(0, 1)));
    ASK(copy(box(16, 0)));
    ASK(copy(box(16, 4, 8)));
    ASK(copy(box(16, 1, 0)));
    ASK(copy(box(16, 100)));
    ASK_EACH(size, (0, 16, 17), cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, symbol, pinned, size, 0, cudaMemcpyHostToDevice));
    ASK_EACH(element, (0, 1, 2, 3, 4, 8), fill({device, 0, 7, (unsigned)element, 16, 1}));
    ASK_EACH(width, (0, 1024, 1025, 1 << 24), fill({device, 0, 7, 4, (size_t)width, 1}));
    ASK_EACH(height, (0, 64, 65), fill({device, 64, 7, 4, 16, (size_t)height}));
    ASK_EACH(pitch, (0, 60, 64, 66, 68), fill({device, (size_t)pitch, 7, 4, 16, 2}));
    ASK_EACH(pitch, (3, 66), fill({device, (size_t)pitch, 7, 4, 16, 1}));
    ASK_EACH(offset, (1, 2, 4), fill({(char*)device + offset, 0, 7, 4, 16, 1}));
    ASK(fill({nullptr, 0, 7, 4, 16, 1}));
    ASK(fill({host, 0, 7, 4, 16, 1}));
    ASK(fill({pinned, 0, 7, 4, 16, 1}));
    ASK_EACH(element, (1, 2, 4), (fresh(), fill({device, 0, 0x1234567, (unsigned)element, 4, 1}), instantiate(), run()));
    ASK(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr));
    ASK(cudaGraphAddEventWaitNode(&node, graph, nullptr, 0, nullptr));
    ASK(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, nullptr));
    cudaGraphNodeParams any = {(cudaGraphNodeType)77};
    ASK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &any));
    any.type = cudaGraphNodeTypeEmpty;
    ASK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &any));
    ASK(cudaGraphNodeSetParams(node, &any));
}

static void linking() {
    prepare();
    fresh(), a = empty(), b = empty(), c = empty();
    ASK(edge(a, a));
    ASK(edge(a, b));
    ASK(edge(a, b));
    ASK(edge(a, nullptr));
    ASK(cudaGraphAddDependencies(graph, nullptr, nullptr, nullptr, 0));
    ASK(cudaGraphAddDependencies(nullptr, nullptr, nullptr, nullptr, 0));
    ASK(cudaGraphRemoveDependencies(graph, nullptr, nullptr, nullptr, 0));
    ASK(cudaGraphRemoveDependencies(graph, &b, &a, nullptr, 1));
    const cudaGraphNode_t from[] = {b, a}, to[] = {c, b};
    ASK(cudaGraphAddDependencies(graph, from, to, nullptr, 2));
    ASK(edges());
    ASK_EACH(room, (0, 1, 4), (count = room, RESULT(cudaGraphGetNodes(graph, nodes, &count), count)));
    ASK_EACH(room, (0, 1, 4), (count = room, RESULT(cudaGraphGetRootNodes(graph, nodes, &count), count)));
    ASK_EACH(room, (0, 1, 4), (count = room, RESULT(cudaGraphGetEdges(graph, nodes, ends, nullptr, &count), count)));
    ASK_EACH(room, (0, 1, 4), (count = room, RESULT(cudaGraphNodeGetDependencies(b, nodes, nullptr, &count), count)));
    ASK_EACH(room, (0, 1, 4), (count = room, RESULT(cudaGraphNodeGetDependencies(a, nodes, nullptr, &count), count)));
    ASK_EACH(room, (0, 1, 4), (count = room, RESULT(cudaGraphNodeGetDependentNodes(a, nodes, nullptr, &count), count)));
    ASK((count = 4, cudaGraphGetEdges(graph, nodes, nullptr, nullptr, &count)));
    ASK((count = 4, cudaGraphGetEdges(graph, nullptr, ends, nullptr, &count)));
    cudaGraphEdgeData data[4];
    ASK((count = 4, cudaGraphGetEdges(graph, nullptr, nullptr, data, &count)));
    ASK((count = 4, cudaGraphNodeGetDependencies(b, nullptr, data, &count)));
    ASK(cudaGraphGetNodes(graph, nodes, nullptr));
    ASK((cudaGraphDestroyNode(b), edges()));
    ASK((count = 0, cudaGraphGetNodes(fresh(), nodes, &count)));
    cudaGraph_t clone, inner;
    ASK((a = plus(1), cudaGraphClone(&clone, graph), cudaGraphNodeFindInClone(&node, a, clone)));
    ASK(cudaGraphNodeFindInClone(&node, a, graph));
    ASK(cudaGraphNodeFindInClone(&node, plus(2), clone));
    ASK((cudaGraphClone(&clone, clone), cudaGraphNodeFindInClone(&node, a, clone)));
    ASK((nest(), cudaGraphChildGraphNodeGetGraph(node, &inner), cudaGraphNodeFindInClone(&b, a, inner)));
    ASK(cudaGraphInstantiate(&executable, inner));
    ASK(cudaGraphDestroy(inner));
}

static void instantiating() {
    prepare();
    unsigned long long flags;
    cudaGraphInstantiateParams how{};
    fresh(), plus(1);
    ASK(cudaGraphInstantiate(nullptr, graph));
    ASK(cudaGraphInstantiate(&executable, nullptr));
    ASK(cudaGraphInstantiateWithParams(&executable, graph, nullptr));
    ASK_EACH(bits, (0, 1, 2, 5, 8, 9, 16, 256), RESULT(cudaGraphInstantiate(&executable, graph, bits), (cudaGraphExecGetFlags(executable, &flags), flags)));
    ASK_EACH(bits, (0, 1, 2, 3, 8, 16), (how.flags = bits, RESULT(cudaGraphInstantiateWithParams(&executable, graph, &how), (cudaGraphExecGetFlags(executable, &flags), flags))));
    ASK(how.result_out);
    how = {};
    ASK((a = node, b = plus(1, {a}), edge(b, a), cudaGraphInstantiateWithParams(&executable, graph, &how)));
    ASK(how.result_out);
    ASK(how.errNode_out != nullptr);
    ASK(nest());
    ASK(instantiate());
    ASK((fresh(), instantiate(), run()));
}

static void print_copy() {
    cudaMemcpy3DParms p;
    cudaGraphMemcpyNodeGetParams(node, &p);
    printf(" from pitch %zu of %zux%zu, to byte %td+%zu pitch %zu, %zux%zux%zu, kind %d\n", p.srcPtr.pitch, p.srcPtr.xsize, p.srcPtr.ysize,
           (char*)p.dstPtr.ptr - (char*)device, p.dstPos.x, p.dstPtr.pitch, p.extent.width, p.extent.height, p.extent.depth, p.kind);
}

static void print_fill() {
    cudaMemsetParams p;
    cudaGraphMemsetNodeGetParams(node, &p);
    printf(" %u in %u bytes, %zux%zu, pitch %zu\n", p.value, p.elementSize, p.width, p.height, p.pitch);
}
#define COPY_FIELDS(...) (printf("%s:", #__VA_ARGS__), __VA_ARGS__, print_copy())
#define FILL_FIELDS(...) (printf("%s:", #__VA_ARGS__), __VA_ARGS__, print_fill())

static void describing() {
    prepare();
    cudaMemcpy3DParms rows;
    cudaKernelNodeParams launch;
    COPY_FIELDS(fresh(), copy(device + 1, pinned, 16));
    COPY_FIELDS(fresh(), copy(device, pinned, 16, cudaMemcpyHostToDevice));
    COPY_FIELDS(fresh(), copy(box(16, 4)));
    COPY_FIELDS(fresh(), copy(box(16, 1)));
    COPY_FIELDS(fresh(), rows = box(16, 4), rows.dstPos.x = 8, copy(rows));
    COPY_FIELDS(CAPTURE(cudaMemcpyAsync(device + 1, device2, 16, cudaMemcpyDefault, stream)));
    COPY_FIELDS(CAPTURE(cudaMemcpyAsync(device, pinned, 16, cudaMemcpyHostToDevice, stream)));
    COPY_FIELDS(CAPTURE(cudaMemcpy2DAsync(device, 64, pinned, 32, 16, 4, cudaMemcpyHostToDevice, stream)));
    FILL_FIELDS(CAPTURE(cudaMemsetAsync(device, 0x1ff, 64, stream)));
    FILL_FIELDS(CAPTURE(cudaMemset2DAsync(device, 64, 1, 16, 4, stream)));
    FILL_FIELDS(fresh(), fill({device, 64, 0x1ff, 1, 16, 1}));
    ASK(cudaGraphKernelNodeGetParams(node, &launch));
    ASK(cudaGraphMemcpyNodeGetParams(node, &rows));
    ASK((launch = launch_of((void*)add, 1), cudaGraphKernelNodeSetParams(node, &launch)));
    ASK((cudaGraphKernelNodeGetParams(plus(6), &launch), *(int*)launch.kernelParams[1]));
    ASK(launch.func == (void*)add);
}

// The error and the result. Then 1 if a node is blamed, and 2 more if the start of an edge is.
static void print_update() {
    outcome = {};
    print_answer([] { return cudaGraphExecUpdate(executable, graph, &outcome); });
    printf(" %d %d\n", outcome.result, (outcome.errorNode != nullptr) + 2 * (outcome.errorFromNode != nullptr));
}
#define UPDATE(before, after) (printf("%s to %s:", #before, #after), fresh(), before, instantiate(), fresh(), after, print_update())

static void updating() {
    prepare();
    void* arguments[] = {&device, &enabled};
    UPDATE(plus(1), times(3));
    UPDATE(plus(1), kernel(launch_of((void*)add, 1, 64)));
    UPDATE(plus(1), empty());
    UPDATE(plus(1), (plus(1), plus(1)));
    UPDATE((plus(1), plus(1)), plus(1));
    UPDATE((plus(1), plus(1)), plus(1, {plus(1)}));
    UPDATE(plus(1, {plus(1)}), (plus(1), plus(1)));
    UPDATE((plus(1), empty()), (empty(), plus(1)));
    UPDATE(times(5, {plus(2)}), (b = times(7), a = plus(3), edge(a, b)));
    ASK(run());
    UPDATE(empty({plus(1), empty()}), (a = plus(1), b = empty(), empty({b, a})));
    UPDATE(empty({plus(1), empty()}), (b = empty(), a = plus(1), empty({a, b})));
    UPDATE((a = plus(1), b = plus(1), empty({a, b})), (a = plus(1), b = plus(1), empty({b, a})));
    UPDATE((a = plus(1), b = plus(1), empty({a})), (a = plus(1), b = plus(1), empty({b})));
    UPDATE((a = plus(1), plus(1, {a}), empty({a})), (a = plus(1), empty({a}), plus(1, {a})));
    UPDATE((a = plus(1), b = plus(1, {a}), plus(1, {b})), (a = plus(1), plus(1, {a}), plus(1, {a})));
    UPDATE((a = plus(1), b = plus(1, {a}), plus(1, {a, b})), (a = plus(1), b = plus(1, {a}), plus(1, {b, a})));
    UPDATE((a = plus(1), b = plus(1), plus(1, {a}), plus(1, {a, b})), (a = plus(1), b = plus(1), plus(1, {b}), plus(1, {a, b})));
    UPDATE(plus(1, {plus(1)}), (a = plus(1), b = plus(1, {a}), edge(b, a)));
    UPDATE(copy(device, pinned, 16), copy(device2, pinned + 4, 32));
    UPDATE(copy(device, pinned, 16), copy(device, pinned, 16, cudaMemcpyHostToDevice));
    UPDATE(copy(device, pinned, 16), copy(device, device2, 16));
    UPDATE(copy(device, pinned, 16), copy(pinned, device, 16));
    UPDATE(copy(device, pinned, 16), copy(device, host, 16));
    UPDATE(copy(device, host, 16), copy(device, host + 4, 32));
    UPDATE(copy(device, device2, 16), copy(device, managed, 16));
    UPDATE(copy(device, pinned, 16), copy(device, managed, 16));
    UPDATE(copy(device, pinned, 16), copy(box(16, 4)));
    UPDATE(copy(box(16, 4)), copy(box(16, 4)));
    UPDATE(copy(box(16, 4)), copy(box(32, 4)));
    UPDATE(copy(box(16, 4)), copy(box(16, 8)));
    UPDATE(copy(box(16, 4)), copy(box(16, 4, 128)));
    UPDATE(fill({device, 0, 7, 4, 16, 1}), fill({device2, 0, 8, 4, 16, 1}));
    UPDATE(fill({device, 0, 7, 4, 16, 1}), fill({device, 0, 7, 4, 1000, 1}));
    UPDATE(fill({device, 0, 7, 4, 16, 1}), fill({device, 0, 7, 1, 16, 1}));
    UPDATE(fill({device, 0, 7, 4, 16, 1}), fill({pinned, 0, 7, 4, 16, 1}));
    UPDATE(fill({device, 64, 7, 4, 8, 1}), fill({device, 64, 7, 4, 8, 2}));
    UPDATE(fill({device, 64, 7, 4, 8, 4}), fill({device2, 64, 8, 4, 8, 4}));
    UPDATE(fill({device, 64, 7, 4, 8, 4}), fill({device, 64, 7, 4, 4, 4}));
    UPDATE(fill({device, 64, 7, 4, 8, 4}), fill({device, 128, 7, 4, 8, 4}));
    UPDATE(fill({device, 64, 7, 4, 8, 4}), fill({device, 64, 7, 2, 16, 4}));
    UPDATE(fill({device, 64, 7, 4, 8, 4}), fill({device, 64, 7, 4, 8, 1}));
    UPDATE(on_host({nothing, nullptr}), on_host({nothing, host}));
    UPDATE((plus(1), nest()), (times(9), nest()));
    ASK(run());
    UPDATE((plus(1), nest()), (plus(1), plus(1), nest()));
    UPDATE((plus(1), nest()), (empty(), nest()));
    UPDATE(plus(1), CAPTURE(cudaLaunchCooperativeKernel((void*)add, 1, 1, arguments, 0, stream)));
    ASK(cudaGraphExecUpdate(executable, graph, nullptr));
    ASK((outcome = {}, cudaGraphExecUpdate(executable, nullptr, &outcome)));
    ASK(outcome.result);
    ASK(cudaGraphExecUpdate(nullptr, graph, &outcome));
}

static void changing() {
    prepare();
    const auto set_kernel = [&](cudaGraphNode_t which, cudaKernelNodeParams to) { return cudaGraphExecKernelNodeSetParams(executable, which, &to); };
    const auto set_copy = [&](void* to, void* from, size_t size) { return cudaGraphExecMemcpyNodeSetParams1D(executable, node, to, from, size, cudaMemcpyDefault); };
    const auto set_box = [&](cudaMemcpy3DParms to) { return cudaGraphExecMemcpyNodeSetParams(executable, node, &to); };
    const auto set_fill = [&](cudaMemsetParams to) { return cudaGraphExecMemsetNodeSetParams(executable, node, &to); };
    fresh(), a = plus(2), instantiate();
    ASK((set_kernel(a, launch_of((void*)multiply, 9)), run()));
    ASK(set_kernel(a, launch_of((void*)add, 9, 2000)));
    ASK(set_kernel(a, launch_of((void*)nothing, 9)));
    ASK(set_kernel(plus(1), launch_of((void*)add, 9)));
    ASK((cudaGraphNodeSetEnabled(executable, a, 0), run()));
    ASK((set_kernel(a, launch_of((void*)add, 4)), run()));
    ASK((fresh(), b = plus(7), cudaGraphExecUpdate(executable, graph, &outcome), run()));
    ASK(cudaGraphNodeSetEnabled(executable, b, 1));
    ASK((cudaGraphNodeSetEnabled(executable, a, 5), cudaGraphNodeGetEnabled(executable, a, &enabled), enabled));
    ASK(cudaGraphNodeGetEnabled(executable, a, nullptr));
    ASK((fresh(), a = plus(2), instantiate(), cudaGraphDestroyNode(a), cudaGraphNodeSetEnabled(executable, plus(4), 0)));
    ASK((fresh(), copy(device, pinned, 16), instantiate(), cudaGraphNodeSetEnabled(executable, node, 0)));
    ASK_EACH(size, (0, 32, 1 << 24), set_copy(device, pinned, size));
    ASK(set_copy(device, device2, 16));
    ASK(set_copy(device, host, 16));
    ASK(set_copy(pinned, device, 16));
    ASK(cudaGraphExecMemcpyNodeSetParams1D(executable, node, device, pinned, 16, cudaMemcpyHostToDevice));
    ASK(set_box(box(16, 1)));
    ASK(set_box(box(16, 4)));
    ASK(set_fill({device, 0, 7, 4, 16, 1}));
    ASK(cudaGraphMemcpyNodeSetParams1D(node, device, pinned, 0, cudaMemcpyDefault));
    ASK(cudaGraphMemcpyNodeSetParams1D(node, device, device2, 16, cudaMemcpyDefault));
    ASK((fresh(), copy(box(16, 4)), instantiate(), set_box(box(16, 4))));
    ASK(set_copy(device, pinned, 16));
    ASK((fresh(), fill({device, 0, 7, 4, 16, 1}), instantiate(), cudaGraphNodeSetEnabled(executable, node, 0)));
    ASK_EACH(width, (0, 8, 1000), set_fill({device, 0, 7, 4, (size_t)width, 1}));
    ASK(set_fill({device, 0, 7, 1, 16, 1}));
    ASK(set_fill({device, 64, 7, 4, 16, 2}));
    ASK((fresh(), fill({device, 64, 7, 4, 8, 4}), instantiate(), set_fill({device2, 64, 9, 4, 8, 4})));
    ASK(set_fill({device, 64, 7, 4, 4, 4}));
    ASK((fresh(), plus(1), nest(), instantiate(), cudaGraphNodeSetEnabled(executable, node, 0)));
    a = node;
    cudaGraph_t inner;
    ASK((cudaGraphChildGraphNodeGetGraph(a, &inner), count = 1, cudaGraphGetNodes(inner, &b, &count), set_kernel(b, launch_of((void*)add, 4))));
    ASK(run());
    ASK((fresh(), times(8), cudaGraphExecChildGraphNodeSetParams(executable, a, graph), run()));
    ASK((plus(1), cudaGraphExecChildGraphNodeSetParams(executable, a, graph)));
    void* arguments[] = {&device, &enabled};
    CAPTURE(cudaLaunchCooperativeKernel((void*)add, 1, 1, arguments, 0, stream)), instantiate();
    ASK(set_kernel(node, launch_of((void*)add, 4)));
    ASK(set_kernel(node, {(void*)add, 100000, 1, 0, arguments}));
    cudaEvent_t later, found;
    cudaEventCreate(&later);
    fresh(), cudaGraphAddEventRecordNode(&a, graph, nullptr, 0, event), cudaGraphAddEventWaitNode(&b, graph, &a, 1, event), instantiate();
    ASK(cudaGraphNodeSetEnabled(executable, a, 0));
    ASK(RESULT(cudaGraphEventRecordNodeGetEvent(a, &found), found == event));
    ASK((cudaGraphEventWaitNodeSetEvent(b, later), RESULT(cudaGraphEventWaitNodeGetEvent(b, &found), found == later)));
    ASK(cudaGraphEventRecordNodeGetEvent(b, &found));
    ASK(cudaGraphEventRecordNodeSetEvent(b, later));
    ASK(cudaGraphExecEventWaitNodeSetEvent(executable, a, later));
    ASK(cudaGraphExecEventRecordNodeSetEvent(executable, a, later));
    float milliseconds;
    ASK((run(), cudaEventElapsedTime(&milliseconds, later, later)));
    ASK(cudaEventElapsedTime(&milliseconds, event, event));
    ASK((fresh(), a = plus(2), cudaStreamBeginCaptureToGraph(stream, graph, &a, nullptr, 1, cudaStreamCaptureModeGlobal)));
    ASK((multiply<<<1, 1, 0, stream>>>(device, 5), cudaStreamEndCapture(stream, &inner), inner == graph));
    ASK((instantiate(), run()));
}

int main(int, char** arguments) {
    return ask_about({{"building", building}, {"linking", linking}, {"instantiating", instantiating},
                      {"describing", describing}, {"updating", updating}, {"changing", changing}}, arguments[1]);
}
