// nvcc: -rdc=true
// The runtime as a kernel sees it.
#include "answers.cuh"

__managed__ long long answer;
__managed__ int ran;
__device__ int words[8];

__global__ void leaf() { atomicAdd(&ran, 1); }
__global__ void roomy() {}
__global__ void narrow() {}
__global__ void __launch_bounds__(64) bounded() {}

template <typename Ask>
__global__ void parent(Ask ask, long long value) { answer = ask(value); }

template <typename Ask>
static long long in_kernel(Ask ask, long long value) {
    ran = 0;
    parent<<<1, 1>>>(ask, value);
    return RESULT(cudaDeviceSynchronize(), answer);
}

// A lambda of the host's cannot run on the device, so each row is a struct.
#define ROW(name, ...) \
    struct name { \
        __device__ long long operator()(long long value) const { \
            cudaStream_t stream; cudaEvent_t event; void* pointer; int number; \
            return __VA_ARGS__; \
        } \
    }
#define LAUNCH(...) (__VA_ARGS__, cudaGetLastError())
#define NEW_EVENT cudaEventCreateWithFlags(&event, cudaEventDisableTiming)

__device__ int launch_until_refused(int most, cudaStream_t stream) {
    for (int count = 0; count < most; count++)
        if (LAUNCH(leaf<<<1, 1, 0, stream>>>())) return count;
    return most;
}

ROW(Blocks, LAUNCH(leaf<<<value, 1>>>()));
ROW(Threads, LAUNCH(leaf<<<1, value>>>()));
ROW(Bounded, LAUNCH(bounded<<<1, value>>>()));
ROW(Shared, LAUNCH(leaf<<<1, 1, value>>>()));
ROW(RaisedShared, LAUNCH(roomy<<<1, 1, value>>>()));
ROW(LoweredShared, LAUNCH(narrow<<<1, 1, value>>>()));
ROW(StreamFlags, cudaStreamCreateWithFlags(&stream, value));
ROW(DestroyBuiltIn, cudaStreamDestroy((cudaStream_t)value));
ROW(EventFlags, cudaEventCreateWithFlags(&event, value));
ROW(LastError, (cudaEventCreateWithFlags(&event, value), cudaGetLastError()));
ROW(RecordIn, (NEW_EVENT, cudaEventRecord(event, (cudaStream_t)value)));
ROW(WaitIn, (NEW_EVENT, cudaEventRecord(event, 0), cudaStreamWaitEvent((cudaStream_t)value, event, 0)));
ROW(WaitFlags, (NEW_EVENT, cudaEventRecord(event, 0), cudaStreamWaitEvent(0, event, value)));
ROW(Allocate, cudaMalloc(&pointer, value));
ROW(FreeNull, cudaFree(nullptr));
ROW(CopyKind, cudaMemcpyAsync(words, words + 4, 4, (cudaMemcpyKind)value, 0));
ROW(CopyIn, cudaMemcpyAsync(words, words + 4, 4, cudaMemcpyDeviceToDevice, (cudaStream_t)value));
ROW(FillIn, cudaMemsetAsync(words, 0, 4, (cudaStream_t)value));
ROW(FillBytes, cudaMemsetAsync(words, 0, value, 0));
ROW(Tails, launch_until_refused(value, cudaStreamTailLaunch));
ROW(TailError, (launch_until_refused(value, cudaStreamTailLaunch), LAUNCH(leaf<<<1, 1, 0, cudaStreamTailLaunch>>>())));
ROW(Ordinary, launch_until_refused(value, 0));
ROW(Forgotten, launch_until_refused(value, cudaStreamFireAndForget));
ROW(ErrorText, (printf(" [%s: %s]", cudaGetErrorName((cudaError_t)value), cudaGetErrorString((cudaError_t)value)), 0));

__global__ void nest(int depth, int most, cudaStream_t stream) {
    answer = depth;
    if (depth < most) nest<<<1, 1, 0, stream>>>(depth + 1, most, stream);
}

static void launches() {
    cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
    cudaFuncSetAttribute(narrow, cudaFuncAttributeMaxDynamicSharedMemorySize, 16);
    ASK_EACH(count, (0, 1, -1), in_kernel(Blocks{}, count));
    ASK_EACH(count, (0, 1024, 1025), in_kernel(Threads{}, count));
    ASK_EACH(count, (64, 65), in_kernel(Bounded{}, count));
    ASK_EACH(bytes, (49152, 49153, 100000, 232448, 232449), in_kernel(Shared{}, bytes));
    ASK(ran);
    ASK_EACH(bytes, (100000, 100001, 232448, 232449), in_kernel(RaisedShared{}, bytes));
    ASK_EACH(bytes, (16, 17, 49153), in_kernel(LoweredShared{}, bytes));
}

// Streams 0 to 4 are the default, legacy, per-thread, tail and fire-and-forget ones.
static void calls() {
    ASK_EACH(bits, (0, 1, 2, 3), in_kernel(StreamFlags{}, bits));
    ASK_EACH(bits, (0, 1, 2, 3, 4, 6, 7, 8, 10, 18), in_kernel(EventFlags{}, bits));
    ASK_EACH(bits, (0, 2), in_kernel(LastError{}, bits));
    ASK_EACH(stream, (0, 1, 2, 3, 4), in_kernel(RecordIn{}, stream));
    ASK_EACH(stream, (0, 1, 2, 3, 4), in_kernel(WaitIn{}, stream));
    ASK_EACH(bits, (0, 1, 2), in_kernel(WaitFlags{}, bits));
    ASK_EACH(bytes, (0, 16, GiB), in_kernel(Allocate{}, bytes));
    ASK(in_kernel(FreeNull{}, 0));
    ASK_EACH(kind, (0, 1, 2, 3, 4, 9), in_kernel(CopyKind{}, kind));
    ASK_EACH(stream, (0, 3, 4), in_kernel(CopyIn{}, stream));
    ASK_EACH(stream, (0, 3, 4), in_kernel(FillIn{}, stream));
    ASK_EACH(bytes, (0, 32), in_kernel(FillBytes{}, bytes));
    ASK_EACH(code, (0, 1, 2, 9, 21, 69, 98), in_kernel(ErrorText{}, code));
    ASK_EACH(stream, (0, 3, 4), in_kernel(DestroyBuiltIn{}, stream));
}

static void pending() {
    ASK(in_kernel(Tails{}, 3000));
    cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 40);
    ASK(in_kernel(Tails{}, 100));
    ASK(ran);
    ASK(in_kernel(TailError{}, 100));
    ASK(in_kernel(Ordinary{}, 100));
    ASK(in_kernel(Forgotten{}, 100));
    ASK_EACH(stream, (0, 3, 4), (nest<<<1, 1>>>(1, 100, (cudaStream_t)stream), cudaDeviceSynchronize(), answer));
}

int main(int, char** arguments) { return ask_about({{"launches", launches}, {"calls", calls}, {"pending", pending}}, arguments[1]); }
