// Makes the mistake that its argument names. A test finds each one's line by that name.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#define CHECK(call) check(call, #call)
static void check(cudaError_t error, const char* call) {
    if (error != cudaSuccess) printf("%s: %d\n", call, error);
}

__constant__ int table[4];
__global__ void fill(int* values) { values[threadIdx.x] = 1; }
__global__ void spin(volatile int* flag) {
    for (;;) *flag = *flag + 1;
}

__global__ void hungry(int* out, int rounds) {
    unsigned ring[96];
#pragma unroll
    for (int c = 0; c < 96; c++) ring[c] = threadIdx.x * c;
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int c = 0; c < 96; c++) ring[c] = ring[c] * ring[(c + 1) % 96] + round;
    }
#pragma unroll
    for (int c = 1; c < 96; c++) ring[0] ^= ring[c];
    atomicAdd(out, ring[0]);
}

// An H100 has room for 16 of these calls, and fails at 17.
__device__ __noinline__ int descend(int depth) {
    volatile int kept[8];
    for (int i = 0; i < 8; i++) kept[i] = depth + i;
    if (depth == 1) return kept[0];
    const int below = descend(depth - 1);
    return below + kept[depth % 8] - depth % 8;
}
__global__ void descend_from(int* out, int depth) { out[threadIdx.x] = descend(depth); }

static int* upload(const int* host, size_t bytes) {
    int* copy = nullptr;
    cudaMalloc(&copy, 16);
    CHECK(cudaMemcpy(copy, host, bytes, cudaMemcpyHostToDevice));  // "in-helper"
    return copy;
}

static void* zeros(size_t bytes) {
    void* device = nullptr;
    cudaMalloc(&device, bytes);
    cudaMemset(device, 0, bytes);
    return device;
}

// The words before the destination look like the C library's note on a block of 32 bytes.
static void copy_into_middle_of_host_array() {
    long* host = new long[100]{0, 33};
    void* device = zeros(400);
    cudaMemcpy(host + 2, device, 400, cudaMemcpyDeviceToHost);
    cudaFree(device);
}

#define CHOOSE(device) cudaSetDevice(device)
#define UNCHECKED(call) (call)
static cudaError_t choose(int device) {
    return cudaSetDevice(device);  // "handed-on"
}

static void fail_and_look() {
    cudaSetDevice(1);
    CHECK(cudaGetLastError());
    if (cudaSetDevice(2) != cudaSuccess) CHECK(choose(3));
    const cudaError_t error = getpid() == 0 ? cudaSuccess : cudaSetDevice(4);
    CHECK(error);
    atexit([] { cudaSetDevice(5); });
}

static struct FreedLast {
    int* pointer = nullptr;
    ~FreedLast() { cudaFree(pointer); }
} freed_last;

int main(int, char** arguments) {
    const std::string name = arguments[1];
    int host[64] = {}, *d_a, *pinned, *managed, *more = nullptr;
    int* volatile nowhere = nullptr;
    cudaMalloc((void**)&d_a, 16);
    cudaMallocHost(&pinned, 16);
    cudaMallocManaged(&managed, 16);
    cudaMalloc(&freed_last.pointer, 16);
    fill<<<1, 4>>>(d_a);
    printf("started\n");

    if (name == "large-block") fill<<<1, dim3(64, 64)>>>(d_a);
    if (name == "swapped") fill<<<256, 4000>>>(d_a);
    if (name == "no-blocks") fill<<<0, 4>>>(d_a);
    if (name == "shared") fill<<<1, 4, 60000>>>(d_a);
    if (name == "direction") cudaMemcpy(host, d_a, 16, cudaMemcpyHostToDevice);
    if (name == "tolerated") cudaMemcpy(pinned, d_a, 16, cudaMemcpyHostToDevice);
    if (name == "ampersand") cudaMemcpy(&d_a, host, 4, cudaMemcpyHostToDevice);
    if (name == "too-long") CHECK(cudaMemcpy(host, d_a, 64, cudaMemcpyDeviceToHost));
    if (name == "memset") cudaMemset(d_a + 1, 0, 16);
    if (name == "symbol") cudaMemcpyToSymbol(table, host, 20);
    if (name == "shadow") cudaMemcpy(table, host, 16, cudaMemcpyHostToDevice);
    if (name == "in-helper") cudaFree(upload(host, 17));
    if (name == "small-host") cudaMemcpy(malloc(100), zeros(400), 400, cudaMemcpyDeviceToHost);
    if (name == "large-host") cudaMemcpy(malloc(1000000), zeros(4000000), 4000000, cudaMemcpyDeviceToHost);
    if (name == "innocent") copy_into_middle_of_host_array();
    if (name == "innocent") fail_and_look();
    cudaSetDevice(2);  // warpchalk: ignore bad-call (it must hide no later mistake)
    cudaDeviceSynchronize();
    if (name == "no-device") cudaSetDevice(1);
    if (name == "in-macro") CHOOSE(1);
    if (name == "passed-through") UNCHECKED(cudaSetDevice(1));
    if (name == "handed-on") choose(1);
    if (name == "too-much") cudaMalloc(&more, size_t{1} << 40);
    if (name == "too-much") cudaMemset(more, 0, 4);
    if (name == "registers") hungry<<<1, 1024>>>(d_a, 2);
    if (name == "innocent") descend_from<<<1, 2>>>(d_a, 16);
    if (name == "stack") descend_from<<<1, 2>>>(d_a, 17);
    if (name == "free-host") cudaFree(host);
    if (name == "free-inside") cudaFree(d_a + 1);
    if (name == "free-pinned") cudaFree(pinned);
    if (name == "libc-free") free(d_a);
    if (name == "read") printf("%d\n", d_a[2]);
    if (name == "write") *(volatile int*)d_a = 1;
    if (name == "memcpy") memcpy(host, d_a, name.size()), printf("%d\n", host[0]);
    if (name == "printf") printf("<%s>\n", (char*)d_a);
    for (int turn = 0; turn < 3 && name == "leak"; turn++) cudaMalloc(&more, 100);

    if (name == "null") *nowhere = 1;
    if (name == "abort") abort();
    if (name == "_exit") _exit(7);
    if (name == "quick_exit") quick_exit(5);
    if (name == "give-up") exit(4);
    if (name == "killed") raise(SIGKILL);
    if (name == "spin") alarm(1), signal(SIGALRM, [](int) { raise(SIGINT); }), spin<<<1, 1>>>(d_a);
    if (name == "lacking") cudaDestroyExternalMemory(nullptr);

    cudaFree(d_a);
    cudaFreeHost(pinned);
    cudaFree(managed);
    if (name == "free-twice") cudaFree(d_a);
    if (name == "copy-freed") cudaMemcpy(host, d_a, 16, cudaMemcpyDeviceToHost);
    if (name == "last-call") cudaStreamDestroy(nullptr);
    if (name == "stale") printf("%d\n", managed[1]);
}
