// Doubtful allocations, frees, pools, and questions and advice about pointers.
#include <sys/mman.h>

#include "answers.cuh"

__device__ int table[8];
__constant__ int constants[8];
__managed__ int shared_table[8];

enum Kind { null, pageable, device, pinned, managed, registered, pooled, variable, managed_variable, kinds };
#define ASK_KINDS(...) ASK_ROW(#__VA_ARGS__ " for each kind", kind, (null, pageable, device, pinned, managed, registered, pooled, variable, managed_variable), __VA_ARGS__)

static cudaStream_t stream;
static void* pointer;
static size_t pitch;
static unsigned flags;
static const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};

static cudaMemLocation place(int type, int id) { return {(cudaMemLocationType)type, id}; }

static char* pages(size_t size = 64 * KiB) {
    return (char*)mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static char* fresh(int kind, size_t size = 32) {
    void* made = nullptr;
    if (kind == pageable || kind == registered) made = pages();
    if (kind == registered) cudaHostRegister(made, size, 0);
    if (kind == device) cudaMalloc(&made, size);
    if (kind == pinned) cudaMallocHost(&made, size);
    if (kind == managed) cudaMallocManaged(&made, size);
    if (kind == pooled) cudaMallocAsync(&made, size, stream), cudaStreamSynchronize(stream);
    if (kind == variable) cudaGetSymbolAddress(&made, table);
    if (kind == managed_variable) made = shared_table;
    return (char*)made;
}

static void* unset() { return pointer = &pointer; }

__global__ void allocate(void** kept) { *kept = malloc(64); }

static void kernel_heap() {
    void** kept = (void**)fresh(managed);
    cudaPointerAttributes a;
    allocate<<<1, 1>>>(kept);
    cudaDeviceSynchronize();
    ASK(cudaMemset(*kept, 0, 4));
    ASK_EACH(kind, (pageable, device, pinned, managed), cudaMemcpy(fresh(kind), *kept, 4, cudaMemcpyDefault));
    ASK_EACH(kind, (pageable, device, pinned, managed), cudaMemcpy(*kept, fresh(kind), 4, cudaMemcpyDefault));
    ASK(cudaMemcpy(fresh(device), *kept, 4, cudaMemcpyDeviceToDevice));
    ASK(cudaMemcpy(*kept, fresh(pageable), 4, cudaMemcpyHostToDevice));
    ASK(RESULT(cudaPointerGetAttributes(&a, *kept), a.type));
    ASK(cudaFree(*kept));
    ASK(cudaFreeAsync(*kept, stream));
}

static void allocating() {
    cudaPitchedPtr box;
    ASK(cudaMalloc((void**)nullptr, 0));
    ASK(cudaMallocHost((void**)nullptr, 0));
    ASK(cudaMallocHost((void**)nullptr, 4));
    ASK(cudaHostAlloc((void**)nullptr, 0, 0));
    ASK(cudaHostAlloc((void**)nullptr, 4, 0));
    ASK(cudaMallocManaged((void**)nullptr, 0));
    ASK(cudaMallocManaged((void**)nullptr, 4));
    ASK(cudaMallocAsync((void**)nullptr, 0, stream));
    ASK(cudaMallocAsync((void**)nullptr, 4, stream));
    ASK(cudaMallocPitch((void**)nullptr, &pitch, 4, 4));
    ASK(cudaMallocPitch(&pointer, nullptr, 4, 4));
    ASK(cudaMallocPitch(&pointer, nullptr, 0, 0));
    ASK(cudaMalloc3D(nullptr, {4, 4, 4}));
    ASK_EACH(size, (0, 4, 200 * GiB, -4), (unset(), cudaMalloc(&pointer, size), pointer == nullptr));
    ASK_EACH(size, (0, 4, -4), (unset(), cudaMallocHost(&pointer, size), pointer == nullptr));
    ASK_EACH(size, (0, 4), (unset(), cudaMallocManaged(&pointer, size), pointer == nullptr));
    ASK_EACH(size, (0, 4, 200 * GiB, -4), (unset(), cudaMallocAsync(&pointer, size, stream), pointer == nullptr));
    ASK_EACH(size, (1024 * GiB, 1LL << 62, -1), cudaMalloc(&pointer, size));
    ASK_EACH(size, (1LL << 50, 1LL << 62, -1), cudaMallocHost(&pointer, size));
    ASK_EACH(size, (200 * GiB, 1LL << 50, -4), cudaMallocAsync(&pointer, size, stream));
    ASK_EACH(bits, (0, 1, 2, 3, 4, 8), cudaMallocManaged(&pointer, 4, bits));
    ASK_EACH(bits, (0, 1, 3), cudaMallocManaged(&pointer, 0, bits));
    ASK((unset(), cudaMallocManaged(&pointer, 4, 0), pointer == nullptr));
    ASK((unset(), cudaHostAlloc(&pointer, 4, 8), pointer == nullptr));
    ASK_EACH(bits, (0, 1, 2, 3, 4, 7, 8, 16), RESULT(cudaHostAlloc(&pointer, 4, bits), (cudaHostGetFlags(&flags, pointer), flags)));
    ASK_EACH(bits, (0, 8), cudaHostAlloc(&pointer, 0, bits));
    ASK_EACH(width, (0, 1, 512, 513, 200 * GiB), RESULT(cudaMallocPitch(&pointer, &pitch, width, 1), (cudaFree(pointer), pitch)));
    ASK_EACH(rows, (0, 1, 4 * GiB, -1), RESULT(cudaMallocPitch(&pointer, &pitch, 100, rows), pitch));
    ASK((pitch = 77, cudaMallocPitch(&pointer, &pitch, 100, 4 * GiB), pitch));
    ASK_EACH(depth, (0, 1, 3, 4 * GiB, -1), RESULT(cudaMalloc3D(&box, {100, 2, (size_t)depth}), box.pitch));
    ASK_EACH(depth, (0, 3), RESULT(cudaMalloc3D(&box, {100, 2, (size_t)depth}), box.xsize * 1000 + box.ysize));
    ASK_EACH(height, (0, 3), RESULT(cudaMalloc3D(&box, {100, (size_t)height, 2}), box.ptr == nullptr));
    ASK_KINDS(kind == variable || kind == managed_variable ? 0 : (size_t)fresh(kind) % 512);
}

static void freeing() {
    ASK_EACH(kind, (null, pageable, device, pinned, managed, registered, pooled), cudaFree(fresh(kind)));
    ASK_EACH(kind, (null, pageable, device, pinned, managed, registered, pooled), cudaFreeAsync(fresh(kind), stream));
    ASK_KINDS(cudaFreeHost(fresh(kind)));
    ASK_KINDS(cudaHostUnregister(fresh(kind)));
    ASK_KINDS(cudaFree(fresh(kind) + 4));
    ASK_KINDS(cudaFreeHost(fresh(kind) + 4));
    ASK_KINDS(cudaFreeAsync(fresh(kind) + 4, stream));
    ASK_KINDS(cudaHostUnregister(fresh(kind) + 4));
    ASK_EACH(kind, (device, managed, pooled), (cudaFree(pointer = fresh(kind)), cudaFree(pointer)));
    ASK_EACH(kind, (device, pooled), (cudaFreeAsync(pointer = fresh(kind), stream), cudaStreamSynchronize(stream), cudaFreeAsync(pointer, stream)));
    ASK((cudaFreeHost(pointer = fresh(pinned)), cudaFreeHost(pointer)));
    ASK((cudaHostUnregister(pointer = fresh(registered)), cudaHostUnregister(pointer)));
    ASK_EACH(kind, (variable, managed_variable), cudaFree(fresh(kind)));
    ASK_EACH(kind, (variable, managed_variable), cudaFreeAsync(fresh(kind), stream));
}

static void registering() {
    char* page = pages();
    ASK_KINDS(cudaHostRegister(fresh(kind), 16, 0));
    ASK_KINDS(cudaHostRegister(fresh(kind), 0, 0));
    ASK_EACH(bits, (0, 1, 2, 3, 4, 8, 11, 16, 32, 128), RESULT(cudaHostRegister(pointer = pages(), 64, bits), (cudaHostGetFlags(&flags, pointer), flags)));
    ASK(cudaHostRegister(page + 100, 100, 0));
    ASK_EACH(start, (50, 100, 150, 199, 200, 0), cudaHostRegister(page + start, 100, 0));
    ASK(cudaHostRegister(page, 8192, 0));
    ASK(cudaHostRegister(page + 100, 100, 256));
    page = pages();
    mprotect(page, 4096, PROT_READ);
    mprotect(page + 8192, 4096, PROT_NONE);
    ASK_EACH(bits, (0, 8), cudaHostRegister(page, 4096, bits));
    ASK_EACH(bits, (0, 8), cudaHostRegister(page + 8192, 4096, bits));
    munmap(page + 16384, 4096);
    ASK(cudaHostRegister(page + 16384, 4096, 0));
    ASK(cudaHostRegister(page + 12288, 8192, 0));
    ASK(cudaHostRegister(pages(), -1, 0));
}

static void pointers() {
    cudaPointerAttributes a;
    ASK_KINDS(RESULT(cudaPointerGetAttributes(&a, fresh(kind)), a.type));
    ASK_KINDS(RESULT(cudaPointerGetAttributes(&a, fresh(kind)), a.device));
    ASK_KINDS(RESULT(cudaPointerGetAttributes(&a, pointer = fresh(kind) + 4), (a.devicePointer == pointer) * 10 + (a.hostPointer == pointer)));
    ASK_EACH(kind, (device, pinned, managed, registered, pooled), RESULT(cudaPointerGetAttributes(&a, fresh(kind) + 32), a.type));
    ASK_EACH(kind, (device, managed, pooled), RESULT((cudaFree(pointer = fresh(kind)), cudaPointerGetAttributes(&a, pointer)), a.type));
    ASK(RESULT(cudaPointerGetAttributes(&a, table), a.type));
    ASK(cudaPointerGetAttributes(nullptr, fresh(device)));
    ASK_KINDS(cudaHostGetDevicePointer(&pointer, fresh(kind), 0));
    ASK_KINDS(RESULT(cudaHostGetFlags(&flags, fresh(kind) + 4), flags));
    ASK_EACH(kind, (pinned, registered), cudaHostGetDevicePointer(&pointer, fresh(kind) + 32, 0));
    ASK_EACH(kind, (pinned, registered), cudaHostGetFlags(&flags, fresh(kind) + 32));
    ASK(cudaHostGetDevicePointer(&pointer, fresh(pinned), 1));
    ASK(cudaHostGetDevicePointer((void**)nullptr, fresh(pinned), 0));
    ASK((unset(), cudaHostGetDevicePointer(&pointer, pages(), 0), pointer == nullptr));
    ASK(cudaHostGetFlags(nullptr, fresh(pinned)));
    ASK(cudaGetSymbolAddress(&pointer, (const void*)nullptr));
    ASK(cudaGetSymbolSize(&pitch, (const void*)nullptr));
    ASK(cudaGetSymbolAddress(&pointer, (const void*)(table + 1)));
    ASK(cudaGetSymbolAddress(&pointer, (const void*)fresh(variable)));
    ASK(cudaGetSymbolAddress(&pointer, (const void*)pointers));
    ASK(RESULT(cudaGetSymbolAddress(&pointer, shared_table), pointer == shared_table));
    ASK(RESULT(cudaGetSymbolSize(&pitch, shared_table), pitch));
    ASK(RESULT(cudaGetSymbolSize(&pitch, constants), pitch));
}

static void advice() {
    char* memory = fresh(managed, 100);
    ASK_KINDS(cudaMemPrefetchAsync(fresh(kind), 16, gpu, 0, stream));
    ASK_KINDS(cudaMemAdvise(fresh(kind), 16, cudaMemAdviseSetReadMostly, gpu));
    ASK_KINDS(cudaStreamAttachMemAsync(stream, fresh(kind), 0, cudaMemAttachGlobal));
    ASK_KINDS(cudaStreamAttachMemAsync(stream, fresh(kind), 32, cudaMemAttachGlobal));
    ASK_EACH(size, (0, 1, 96, 97), cudaMemPrefetchAsync(memory + 4, size, gpu, 0, stream));
    ASK_EACH(size, (0, 1, 96, 97), cudaMemAdvise(memory + 4, size, cudaMemAdviseSetReadMostly, gpu));
    ASK_EACH(id, (-2, -1, 0, 1, 77), cudaMemPrefetchAsync(memory, 100, place(cudaMemLocationTypeDevice, id), 0, stream));
    ASK_EACH(type, (0, 1, 2, 3, 4, 5), cudaMemPrefetchAsync(memory, 100, place(type, 0), 0, stream));
    ASK_EACH(type, (0, 1, 2, 3, 4, 5), cudaMemPrefetchAsync(memory, 100, place(type, 77), 0, stream));
    ASK_EACH(type, (0, 1, 2, 3, 4, 5), cudaMemPrefetchAsync(memory, 100, place(type, -1), 0, stream));
    ASK_KINDS(cudaMemPrefetchAsync(fresh(kind), 16, place(1, 77), 0, stream));
    ASK(cudaMemPrefetchAsync(memory, 0, place(1, 77), 0, stream));
    ASK(cudaMemPrefetchAsync(memory, 100, place(1, 77), 1, stream));
    for (int type = 0; type <= 5; ++type) {
        printf("location type %d\n", type);
        ASK_EACH(what, (0, 1, 2, 3, 4, 5, 6, 7), cudaMemAdvise(memory, 100, (cudaMemoryAdvise)what, place(type, 0)));
        ASK_EACH(what, (1, 2, 3, 4, 5, 6), cudaMemAdvise(memory, 100, (cudaMemoryAdvise)what, place(type, 77)));
        ASK_EACH(what, (1, 2, 3, 4, 5, 6), cudaMemAdvise(memory, 100, (cudaMemoryAdvise)what, place(type, -1)));
    }
    ASK_EACH(bits, (2, 4, 1), cudaStreamAttachMemAsync(stream, memory, 0, bits));
    ASK_EACH(bits, (1, 2, 4), cudaStreamAttachMemAsync(nullptr, memory, 0, bits));
    ASK_EACH(bits, (1, 2, 4), cudaStreamAttachMemAsync(cudaStreamLegacy, memory, 0, bits));
    ASK_EACH(bits, (2, 4, 1), cudaStreamAttachMemAsync(cudaStreamPerThread, memory, 0, bits));
    ASK_EACH(size, (0, 99, 100, 101, 4096), cudaStreamAttachMemAsync(stream, memory, size, cudaMemAttachGlobal));
    ASK_EACH(size, (0, 96, 100), cudaStreamAttachMemAsync(stream, memory + 4, size, cudaMemAttachGlobal));
}

static cudaMemPool_t pool;

static cudaError_t create_pool(int type, cudaMemLocation location, size_t most = 0, int handles = 0, int usage = 0) {
    cudaMemPoolProps properties{};
    properties.allocType = (cudaMemAllocationType)type;
    properties.handleTypes = (cudaMemAllocationHandleType)handles;
    properties.location = location;
    properties.maxSize = most;
    properties.usage = usage;
    return cudaMemPoolCreate(&pool, &properties);
}

static long long pool_attribute(int attribute) {
    long long value = 0;
    return RESULT(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)attribute, &value), value);
}

static long long pool_attribute_after(int attribute, long long value) {
    return RESULT(cudaMemPoolSetAttribute(pool, (cudaMemPoolAttr)attribute, &value), pool_attribute(attribute));
}

static cudaError_t try_pool(size_t size) {
    const cudaError_t error = cudaMallocFromPoolAsync(&pointer, size, pool, stream);
    if (!error) cudaFreeAsync(pointer, stream);
    cudaStreamSynchronize(stream);
    return error;
}

static void pools() {
    cudaMemPool_t usual, current;
    cudaMemPoolProps zeroed{};
    cudaDeviceGetDefaultMemPool(&usual, 0);
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetDefaultMemPool(nullptr, device));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetDefaultMemPool(&current, device));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetMemPool(nullptr, device));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetMemPool(&current, device));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceSetMemPool(device, usual));
    ASK(cudaDeviceSetMemPool(0, nullptr));
    ASK(cudaMemPoolDestroy(usual));
    ASK(cudaMemPoolDestroy(nullptr));
    ASK(cudaMemPoolTrimTo(nullptr, 0));
    ASK(cudaMemPoolCreate(&pool, nullptr));
    ASK(cudaMemPoolCreate(nullptr, &zeroed));
    ASK(cudaMemPoolCreate(&pool, &zeroed));
    ASK_EACH(size, (0, 4), cudaMallocFromPoolAsync(&pointer, size, nullptr, stream));
    ASK_EACH(type, (0, 1, 3), create_pool(type, gpu));
    ASK_EACH(type, (0, 1, 4, 5), create_pool(1, place(type, 0)));
    ASK_EACH(type, (1, 3), create_pool(1, place(type, 77)));
    ASK_EACH(id, (-1, 1), create_pool(1, place(1, id)));
    ASK_EACH(handles, (1, 2, 4, 16), create_pool(1, gpu, 0, handles));
    ASK_EACH(usage, (1, 2, 4), create_pool(1, gpu, 0, 0, usage));
    for (long long most : {1LL, MiB, 32 * MiB, 33 * MiB, 100 * MiB}) {
        printf("at most %lld\n", most);
        ASK(create_pool(1, gpu, most));
        ASK_EACH(size, (1, 2 * MiB + 1, 32 * MiB, 32 * MiB + 1, 64 * MiB, 64 * MiB + 1, 128 * MiB, 128 * MiB + 1), try_pool(size));
    }
    create_pool(1, gpu);
    ASK_EACH(what, (0, 1, 2, 3, 4, 7, 8, 9), pool_attribute(what));
    ASK_EACH(what, (0, 1, 2, 3, 4, 5, 7, 8, 9), pool_attribute_after(what, 0));
    ASK_EACH(what, (0, 1, 2, 3, 4, 5, 6, 7, 8, 9), pool_attribute_after(what, 7));
    ASK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, nullptr));
    ASK(cudaMemPoolGetAttribute(nullptr, cudaMemPoolAttrReleaseThreshold, &pitch));
    ASK(RESULT(cudaDeviceSetMemPool(0, pool), (cudaDeviceGetMemPool(&current, 0), current == pool)));
    ASK(RESULT(cudaMallocAsync(&pointer, 100, stream), pool_attribute(cudaMemPoolAttrUsedMemCurrent)));
    ASK(RESULT(cudaMemPoolDestroy(pool), (cudaDeviceGetMemPool(&current, 0), current == usual)));
    ASK(cudaMemsetAsync(pointer, 0, 100, stream));
    ASK(cudaFreeAsync(pointer, stream));
}

static void pool_usage() {
    void *small, *large;
#define ASK_USAGE(...) (__VA_ARGS__, printf("after %s\n", #__VA_ARGS__)); ASK_EACH(what, (cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh), pool_attribute(what))
    create_pool(1, gpu);
    ASK_USAGE(cudaMallocFromPoolAsync(&small, 1000, pool, stream));
    ASK_USAGE(cudaMallocFromPoolAsync(&large, 40 * MiB, pool, stream));
    ASK_USAGE(cudaStreamSynchronize(stream), cudaFreeAsync(large, stream));
    ASK_USAGE(pool_attribute_after(cudaMemPoolAttrUsedMemHigh, 0));
    ASK_USAGE(cudaFreeAsync(small, stream), cudaStreamSynchronize(stream));
}

int main(int, char** arguments) {
    cudaStreamCreate(&stream);
    return ask_about({{"allocating", allocating}, {"registering", registering}, {"pointers", pointers}, {"advice", advice},
                      {"pools", pools}, {"pool_usage", pool_usage}, {"freeing", freeing}, {"kernel_heap", kernel_heap}}, arguments[1]);
}
