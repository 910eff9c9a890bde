// Every kind of memory, and the forms of copy between them.
#include <numeric>

#include "expect.cuh"

using Ints = std::vector<int>;

__device__ int counters[4] = {1, 2, 3, 4};
__constant__ int factor;
__managed__ int total = 5;

__global__ void scale(int* values) {
    values[threadIdx.x] *= factor;
    atomicAdd(&total, values[threadIdx.x]);
}

__global__ void sample(cudaTextureObject_t line, cudaTextureObject_t picture, float* out) {
    out[0] = tex1Dfetch<float>(line, 5);
    out[1] = tex2D<float>(picture, 2.5f, 1.5f);
    out[2] = tex2D<float>(picture, 9.f, -3.f);
}

__global__ void grab(size_t bytes, int* got) {
    void* memory = malloc(bytes);
    *got = memory != nullptr;
    free(memory);
}

static void symbols() {
    const int three = 3, pair[2] = {7, 8};
    OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
    OK(cudaMemcpyToSymbolAsync(counters, pair, sizeof pair, sizeof(int)));
    int* address = nullptr;
    size_t size = 0;
    OK(cudaGetSymbolAddress((void**)&address, counters));
    OK(cudaGetSymbolSize(&size, counters));
    EXPECT(size == 16 && fetch(address, 4) == Ints{1, 7, 8, 4});
    int last = 0;
    OK(cudaMemcpyFromSymbol(&last, counters, sizeof last, 12));
    EXPECT(last == 4);
}

// The host changes the memory between launches, which a recording must notice.
static void shared_with_host(int* values) {
    std::iota(values, values + 4, 1);
    total = 0;
    scale<<<1, 4>>>(values);
    OK(cudaDeviceSynchronize());
    values[0] = 1;
    scale<<<1, 4>>>(values);
    OK(cudaDeviceSynchronize());
    EXPECT(Ints(values, values + 4) == Ints{3, 18, 27, 36} && total == 30 + 84);
}

static void host_visible_memory() {
    int *managed, *pinned, *mapped;
    EXPECT(total == 5);
    OK(cudaMallocManaged(&managed, 16));
    OK(cudaMemPrefetchAsync(managed, 16, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));
    shared_with_host(managed);
    OK(cudaHostAlloc(&pinned, 16, cudaHostAllocMapped));
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    shared_with_host(mapped);
    Ints ordinary(4);
    for (int turn = 0; turn < 2; turn++) {
        OK(cudaHostRegister(ordinary.data(), 16, cudaHostRegisterMapped));
        shared_with_host(ordinary.data());
        OK(cudaHostUnregister(ordinary.data()));
    }
    OK(cudaMemset(managed, 0, 8));
    OK(cudaMemcpy(pinned, managed, 16, cudaMemcpyDefault));
    EXPECT(Ints(pinned, pinned + 4) == Ints{0, 0, 27, 36});
    OK(cudaFree(managed));
    OK(cudaFreeHost(pinned));
}

static void boxes() {
    Ints host(3 * 4 * 5), back(2 * 2 * 2);
    std::iota(host.begin(), host.end(), 0);
    cudaPitchedPtr box;
    OK(cudaMalloc3D(&box, make_cudaExtent(12, 4, 5)));
    cudaMemcpy3DParms in = {};
    in.srcPtr = make_cudaPitchedPtr(host.data(), 12, 12, 4);
    in.dstPtr = box;
    in.extent = make_cudaExtent(12, 4, 5);
    in.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&in));
    OK(cudaMemset3D(box, 0, make_cudaExtent(8, 3, 4)));
    cudaMemcpy3DParms out = {};
    out.srcPtr = box;
    out.srcPos = make_cudaPos(4, 2, 3);
    out.dstPtr = make_cudaPitchedPtr(back.data(), 8, 8, 2);
    out.extent = make_cudaExtent(8, 2, 2);
    out.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3DAsync(&out));
    EXPECT(back == Ints{0, 44, 46, 47, 55, 56, 58, 59});
    OK(cudaFree(box.ptr));
}

static void textures() {
    std::vector<float> host(12);
    std::iota(host.begin(), host.end(), 0.f);
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    float *line, *out;
    cudaArray_t array;
    OK(cudaMallocAsync(&line, 48, 0));
    OK(cudaMalloc(&out, 12));
    OK(cudaMallocArray(&array, &format, 4, 3));
    OK(cudaMemcpy2DToArray(array, 0, 0, host.data(), 16, 16, 3, cudaMemcpyHostToDevice));
    OK(cudaMemcpy2DFromArray(line, 16, array, 0, 0, 16, 3, cudaMemcpyDeviceToDevice));
    cudaResourceDesc of_line = {}, of_array = {};
    of_line.resType = cudaResourceTypeLinear;
    of_line.res.linear = {line, format, 48};
    of_array.res.array.array = array;
    const cudaTextureDesc plain = {};
    cudaTextureObject_t objects[2];
    OK(cudaCreateTextureObject(&objects[0], &of_line, &plain, nullptr));
    OK(cudaCreateTextureObject(&objects[1], &of_array, &plain, nullptr));
    sample<<<1, 1>>>(objects[0], objects[1], out);
    EXPECT(fetch(out, 3) == std::vector<float>{5, 6, 3});
    for (cudaTextureObject_t object : objects) OK(cudaDestroyTextureObject(object));
    OK(cudaFreeArray(array));
    OK(cudaFreeAsync(line, 0));
    OK(cudaFree(out));
}

static void after_reset() {
    int *got, first = 0;
    OK(cudaMalloc(&got, 4));  // Not leaked: the reset frees it.
    OK(cudaDeviceReset());
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    OK(cudaMemcpyFromSymbol(&first, counters, sizeof first, sizeof(int)));
    EXPECT(first == 2);
    OK(cudaMalloc(&got, 4));
    grab<<<1, 1>>>(20 << 20, got);
    EXPECT(fetch(got, 1) == Ints{1});
    OK(cudaFree(got));
}

int main() {
    symbols();
    host_visible_memory();
    boxes();
    textures();
    after_reset();
    return verdict();
}
