// Makes doubtful calls, and prints what each returns and what it leaves as the last error.
#include <cuda_profiler_api.h>

#include <cstdio>
#include <cstdlib>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) __VA_ARGS__, show(#__VA_ARGS__, cudaPeekAtLastError())
static void show(const char* call, cudaError_t error) { printf("%s: %d, last %d\n", call, error, cudaGetLastError()); }

__device__ int table[8];
__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}

static char *device, *other, *pinned, *managed, host[4096];

static void launches() {
    LAUNCH(nothing<<<0, 1>>>());
    LAUNCH(nothing<<<1, 0>>>());
    LAUNCH(nothing<<<1, 1025>>>());
    LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    LAUNCH(nothing<<<1, 1, 49153>>>());
    LAUNCH(bounded<<<1, 65>>>());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 232449));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    LAUNCH(nothing<<<1, 1, 100000>>>());
    SHOW(cudaLaunchKernel((void*)show, 1, 1, nullptr, 0, 0));
    SHOW(cudaLaunchCooperativeKernel((void*)nothing, 264, 1024, nullptr, 0, 0));
    SHOW(cudaLaunchCooperativeKernel((void*)nothing, 265, 1024, nullptr, 0, 0));
}

static void copies() {
    char local[64] = {};
    SHOW(cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, other, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, other, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, other, 16, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(device, host, 16, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(host, device, 16, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(device, host, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, device, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, local, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, local, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(pinned, device, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, pinned, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, pinned, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(pinned, host, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(managed, device, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(managed, device, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, managed, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 16, (cudaMemcpyKind)7));
    SHOW(cudaMemcpy(device, host, 101, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, device + 99, 2, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, pinned, 101, cudaMemcpyDefault));
    SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, host, 16, 10, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 50, host, 16, 10, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(device, 0, 101));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(pinned, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset2D(device, 8, 0, 10, 2));
    SHOW(cudaMemcpyToSymbol(table, host, 33));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 30));
    SHOW(cudaMemcpyToSymbol("table", host, 4));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(table, device, 4));
    SHOW(cudaMemcpyFromSymbol(host, table, 4, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(table, host, 4, cudaMemcpyHostToDevice));
}

static void allocations() {
    void* pointer = host;
    SHOW(cudaMalloc(&pointer, 0));
    printf("null: %d\n", pointer == nullptr);
    SHOW(cudaMalloc(&pointer, (size_t)1 << 50));
    SHOW(cudaMalloc((void**)nullptr, 4));
    SHOW(cudaMallocManaged(&pointer, 0));
    SHOW(cudaMallocHost(&pointer, 0));
    SHOW(cudaHostGetDevicePointer(&pointer, host, 0));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostRegister(host, 100, 0));
    SHOW(cudaHostRegister(host, 100, 0));
    SHOW(cudaFreeHost(host));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaMemPrefetchAsync(device, 4, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0, 0));
    for (char* each : {host, device, pinned, managed}) {
        cudaPointerAttributes a;
        SHOW(cudaPointerGetAttributes(&a, each + 1));
        printf("type %d device %d, %d %d\n", a.type, a.device, a.devicePointer == each + 1, a.hostPointer == each + 1);
    }
    SHOW(cudaFree(host));
    SHOW(cudaFree(device + 4));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(managed));
    SHOW(cudaFreeAsync(other, 0));
    SHOW(cudaFree(device));
    SHOW(cudaFree(device));
}

static void streams() {
    cudaStream_t stream, second;
    cudaEvent_t timed, untimed;
    cudaGraph_t graph;
    float time;
    int answer;
    SHOW(cudaSetDevice(1));
    SHOW(cudaDeviceCanAccessPeer(&answer, 0, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    SHOW(cudaProfilerStart());
    SHOW(cudaStreamCreateWithFlags(&stream, 8));
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaEventRecord(nullptr));
    cudaStreamCreate(&stream);
    cudaStreamCreate(&second);
    cudaEventCreate(&timed);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaEventRecord(timed);
    cudaEventRecord(untimed);
    cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&time, timed, untimed));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamSynchronize(stream));
    LAUNCH(nothing<<<1, 1, 0, stream>>>());
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    LAUNCH(nothing<<<1, 1>>>());
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaMalloc(&device, 4));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cudaEventRecord(untimed, stream);
    cudaStreamWaitEvent(second, untimed);
    LAUNCH(nothing<<<1, 1, 0, second>>>());
    SHOW(cudaStreamEndCapture(stream, &graph));
}

int main() {
    cudaMalloc(&device, 100);
    cudaMalloc(&other, 100);
    cudaMallocHost(&pinned, 100);
    cudaMallocManaged(&managed, 100);
    cudaMemset(device, 0, 100);
    cudaMemset(other, 0, 100);
    launches();
    copies();
    allocations();
    streams();
}
