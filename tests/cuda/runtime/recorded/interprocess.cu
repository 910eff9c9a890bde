// Memory and events that two processes share. The program starts itself again, and its handles go through a pipe.
#include <sys/wait.h>
#include <unistd.h>

#include "answers.cuh"

struct Handles {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
};

__global__ void add(int* x, int amount) { x[threadIdx.x] += amount; }

static long long element(int* x, int index) {
    int value;
    return RESULT(cudaMemcpy(&value, x + index, sizeof value, cudaMemcpyDeviceToHost), value);
}

static int borrower() {
    Handles handles, blank{};
    if (read(0, &handles, sizeof handles) != sizeof handles) return 1;
    void *x, *again;
    cudaEvent_t event;
    cudaPointerAttributes attributes;
    cudaIpcMemHandle_t memory;
    constexpr unsigned lazy = cudaIpcMemLazyEnablePeerAccess;
    ASK(cudaIpcOpenMemHandle(&x, blank.memory, lazy));
    ASK(cudaIpcOpenEventHandle(&event, blank.event));
    ASK_EACH(flags, (0, 2), cudaIpcOpenMemHandle(&x, handles.memory, flags));
    ASK(cudaIpcOpenMemHandle(&x, handles.memory, lazy));
    ASK(RESULT(cudaIpcOpenMemHandle(&again, handles.memory, lazy), again == x));
    ASK(cudaIpcCloseMemHandle(again));
    ASK(RESULT(cudaPointerGetAttributes(&attributes, x), attributes.type));
    ASK(cudaIpcGetMemHandle(&memory, x));
    ASK(cudaIpcOpenEventHandle(&event, handles.event));
    ASK(cudaStreamWaitEvent(nullptr, event));
    ASK(element((int*)x, 3));
    add<<<1, 4>>>((int*)x, 10);
    ASK(cudaEventRecord(event));
    ASK(cudaEventSynchronize(event));
    ASK(cudaEventDestroy(event));
    ASK(cudaIpcCloseMemHandle(x));
    ASK(cudaIpcCloseMemHandle(x));
    return 0;
}

static void lend(const char* program, const Handles& handles) {
    int ends[2], status;
    if (pipe(ends) != 0 || write(ends[1], &handles, sizeof handles) != sizeof handles) return;
    fflush(stdout);
    if (fork() == 0) {
        dup2(ends[0], 0);
        execl(program, program, "borrower", nullptr);
    }
    wait(&status);
}

int main(int count, char** words) {
    if (count > 1) return borrower();
    int *x, *managed, *pinned, *pooled, on_stack;
    void* opened;
    cudaEvent_t plain, shared, other;
    Handles handles, spare;
    cudaMalloc(&x, 8 * sizeof(int));
    cudaMallocManaged(&managed, 4);
    cudaMallocHost(&pinned, 4);
    cudaMallocAsync(&pooled, 4, nullptr);
    cudaEventCreate(&plain);
    cudaEventCreateWithFlags(&shared, cudaEventInterprocess | cudaEventDisableTiming);
    cudaMemset(x, 0, 8 * sizeof(int));
    void* const pointers[] = {nullptr, &on_stack, managed, pinned, pooled, x + 1};
    ASK_EACH(i, (0, 1, 2, 3, 4, 5), cudaIpcGetMemHandle(&spare.memory, pointers[i]));
    ASK(cudaIpcGetMemHandle(&handles.memory, x));
    ASK(cudaIpcGetEventHandle(&handles.event, plain));
    ASK(cudaIpcGetEventHandle(&handles.event, shared));
    ASK(cudaIpcOpenMemHandle(&opened, handles.memory, cudaIpcMemLazyEnablePeerAccess));
    ASK(cudaIpcOpenEventHandle(&other, handles.event));
    ASK(cudaIpcCloseMemHandle(nullptr));
    ASK(cudaIpcCloseMemHandle(x));
    add<<<1, 8>>>(x, 5);
    ASK(cudaEventRecord(shared));
    ASK(cudaDeviceSynchronize());
    lend(words[0], handles);
    ASK(cudaStreamWaitEvent(nullptr, shared));
    ASK(element(x, 3));
    ASK(element(x, 4));
    ASK(cudaFree(x));
    cudaFree(managed);
    cudaFreeHost(pinned);
    cudaFree(pooled);
}
