// Graphs that allocate, free and decide.
#include "expect.cuh"

__global__ void count_down(int* left, int* turns, cudaGraphConditionalHandle again) {
    ++*turns;
    cudaGraphSetConditional(again, --*left > 0);
}
__global__ void choose(cudaGraphConditionalHandle choice, const int* value) { cudaGraphSetConditional(choice, *value); }
__global__ void put(int* place, int value) { *place = value; }

size_t held_by_graphs() {
    size_t bytes = 1;
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &bytes));
    return bytes;
}

void allocate_in_graphs(cudaStream_t stream, int* result) {
    int *scratch, *kept;
    cudaGraph_t graph, clone;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&scratch, 4, stream));
    OK(cudaMallocAsync(&kept, 4, stream));
    OK(cudaMemsetAsync(kept, 0, 4, stream));
    put<<<1, 1, 0, stream>>>(scratch, 7);
    OK(cudaMemcpyAsync(result, scratch, 4, cudaMemcpyDeviceToDevice, stream));
    OK(cudaFreeAsync(scratch, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    EXPECT(cudaGraphClone(&clone, graph) != cudaSuccess);
    EXPECT(held_by_graphs() == 0);
    for (const int flags : {0, int{cudaGraphInstantiateFlagAutoFreeOnLaunch}}) {
        cudaGraphExec_t executable;
        OK(cudaGraphInstantiate(&executable, graph, flags));
        OK(cudaGraphLaunch(executable, stream));
        EXPECT((cudaGraphLaunch(executable, stream) == cudaSuccess) == (flags != 0));
        EXPECT(fetch(result, 1)[0] == 7 && fetch(kept, 1)[0] == 0);
        OK(cudaFree(kept));
        OK(cudaGraphExecDestroy(executable));
    }
    EXPECT(held_by_graphs() > 0);
    OK(cudaDeviceGraphMemTrim(0));
    EXPECT(held_by_graphs() == 0);
}

template <class Launch>
void capture_into(cudaGraph_t graph, cudaStream_t stream, Launch launch) {
    OK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    launch();
    OK(cudaStreamEndCapture(stream, nullptr));
}

// What values[1] is after a launch with each of 0 to 3 in values[0].
std::vector<int> decided(cudaGraphConditionalNodeType type, unsigned bodies, cudaStream_t stream, int* values) {
    const bool loops = type == cudaGraphCondTypeWhile;
    cudaGraph_t graph;
    cudaGraphNode_t first, node;
    size_t before = 1;
    cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
    cudaGraphConditionalHandle& handle = parameters.conditional.handle;
    parameters.conditional.type = type;
    parameters.conditional.size = bodies;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
    if (!loops) capture_into(graph, stream, [&] { choose<<<1, 1, 0, stream>>>(handle, values); });
    OK(cudaGraphGetNodes(graph, &first, &before));
    OK(cudaGraphAddNode(&node, graph, &first, nullptr, before, &parameters));
    for (unsigned body = 0; body < bodies; ++body) {
        capture_into(parameters.conditional.phGraph_out[body], stream, [&] {
            if (loops) count_down<<<1, 1, 0, stream>>>(values, values + 1, handle);
            if (!loops) put<<<1, 1, 0, stream>>>(values + 1, 10 + body);
        });
    }
    cudaGraphExec_t executable;
    OK(cudaGraphInstantiate(&executable, graph, 0));
    std::vector<int> results;
    for (int value = 0; value < 4; ++value) {
        const int start[2] = {value, 0};
        OK(cudaMemcpy(values, start, sizeof start, cudaMemcpyHostToDevice));
        OK(cudaGraphLaunch(executable, stream));
        results.push_back(fetch(values, 2)[1]);
    }
    return results;
}

int main() {
    cudaStream_t stream;
    int* values;
    OK(cudaStreamCreate(&stream));
    OK(cudaMalloc(&values, 8));
    allocate_in_graphs(stream, values);
    EXPECT(decided(cudaGraphCondTypeIf, 1, stream, values) == std::vector{0, 10, 10, 10});
    EXPECT(decided(cudaGraphCondTypeIf, 2, stream, values) == std::vector{11, 10, 10, 10});
    EXPECT(decided(cudaGraphCondTypeSwitch, 3, stream, values) == std::vector{10, 11, 12, 0});
    EXPECT(decided(cudaGraphCondTypeWhile, 1, stream, values) == std::vector{1, 1, 2, 3});
    OK(cudaFree(values));
    return verdict();
}
