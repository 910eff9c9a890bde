// Doubtful questions about the device, and doubtful settings.
#include "answers.cuh"

__global__ void nothing() {}
__global__ void prints() { printf("%s", ""); }
__global__ void allocates(void** kept) { *kept = malloc(16); }
__device__ int counter = 5;

static int number;
static unsigned flags;
static size_t size;

static long long limit_after(cudaLimit limit, size_t value) {
    const cudaError_t error = cudaDeviceSetLimit(limit, value);
    return error ? -error : RESULT(cudaDeviceGetLimit(&size, limit), size);
}

static long long flags_after(cudaError_t error) { return error ? -error : RESULT(cudaGetDeviceFlags(&flags), flags); }

static long long widest_texture(int x, int y, int z, int w, int kind) {
    const cudaChannelFormatDesc format{x, y, z, w, (cudaChannelFormatKind)kind};
    return RESULT(cudaDeviceGetTexture1DLinearMaxWidth(&size, &format, 0), size);
}

static void queries() {
    cudaDeviceProp properties{};
    char bus[32];
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    ASK(cudaGetDeviceCount(nullptr));
    ASK(cudaGetDevice(nullptr));
    ASK(cudaChooseDevice(&number, nullptr));
    ASK(cudaChooseDevice(nullptr, &properties));
    ASK(RESULT(cudaChooseDevice(&number, &properties), number));
    ASK(cudaDriverGetVersion(nullptr));
    ASK(cudaRuntimeGetVersion(nullptr));
    ASK(cudaGetDeviceFlags(nullptr));
    ASK(cudaDeviceGetCacheConfig(nullptr));
    ASK(cudaDeviceGetSharedMemConfig(nullptr));
    ASK(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
    ASK(cudaMemGetInfo(nullptr, nullptr));
    ASK_EACH(device, (-2, -1, 0, 1), cudaSetDevice(device));
    ASK_EACH(device, (-1, 0, 1), cudaGetDeviceProperties(nullptr, device));
    ASK_EACH(device, (-1, 0, 1), cudaGetDeviceProperties(&properties, device));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, device));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, device));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetAttribute(&number, (cudaDeviceAttr)9999, device));
    ASK_EACH(id, (-1, 0, 147, 148, 149), cudaDeviceGetAttribute(&number, (cudaDeviceAttr)id, 0));
    ASK_EACH(length, (-1, 0, 1, 11, 12, 13, 32), cudaDeviceGetPCIBusId(bus, length, 0));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetPCIBusId(nullptr, 32, device));
    ASK_EACH(device, (-1, 0, 1), cudaDeviceGetPCIBusId(bus, 32, device));
    ASK(strlen(bus));
    ASK(RESULT(cudaDeviceGetByPCIBusId(&number, bus), number));
    ASK(RESULT(cudaDeviceGetByPCIBusId(&number, bus + 5), number));
    ASK(cudaDeviceGetByPCIBusId(nullptr, bus));
    ASK(cudaDeviceGetByPCIBusId(&number, nullptr));
    ASK(cudaDeviceGetByPCIBusId(&number, "0000:fe:1f.0"));
    ASK(cudaDeviceGetByPCIBusId(&number, "nonsense"));
    ASK(cudaDeviceGetByPCIBusId(&number, ""));
    ASK_EACH(bits, (0, 7, 8, 16, 32, 64), widest_texture(bits, 0, 0, 0, cudaChannelFormatKindSigned));
    ASK_EACH(bits, (8, 16, 32), widest_texture(bits, bits, 0, 0, cudaChannelFormatKindUnsigned));
    ASK_EACH(bits, (8, 16, 32), widest_texture(bits, bits, bits, 0, cudaChannelFormatKindUnsigned));
    ASK_EACH(bits, (8, 16, 32), widest_texture(bits, bits, bits, bits, cudaChannelFormatKindFloat));
    ASK(cudaDeviceGetTexture1DLinearMaxWidth(&size, nullptr, 0));
    ASK(cudaDeviceGetTexture1DLinearMaxWidth(nullptr, &format, 0));
    ASK(cudaDeviceGetTexture1DLinearMaxWidth(&size, &format, 1));
}

static void peers() {
    int devices[] = {0, 0, 1, -1};
    ASK_EACH(peer, (-1, 0, 1), RESULT(cudaDeviceCanAccessPeer(&number, 0, peer), number));
    ASK_EACH(peer, (0, 1), cudaDeviceCanAccessPeer(nullptr, 0, peer));
    ASK_EACH(peer, (-1, 0, 1), cudaDeviceEnablePeerAccess(peer, 0));
    ASK_EACH(peer, (-1, 0, 1), cudaDeviceEnablePeerAccess(peer, 1));
    ASK_EACH(peer, (-1, 0, 1), cudaDeviceDisablePeerAccess(peer));
    ASK_EACH(peer, (-1, 0, 1), cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, peer));
    ASK_EACH(peer, (0, 1), cudaDeviceGetP2PAttribute(nullptr, cudaDevP2PAttrAccessSupported, 0, peer));
    ASK(cudaDeviceGetP2PAttribute(&number, (cudaDeviceP2PAttr)77, 0, 0));
    ASK_EACH(count, (-1, 0, 1, 2, 3), cudaSetValidDevices(devices, count));
    ASK_EACH(count, (-1, 0, 1), cudaSetValidDevices(nullptr, count));
    ASK_EACH(first, (2, 3), cudaSetValidDevices(devices + first, 1));
}

static void settings() {
    cudaFuncCache cache;
    cudaSharedMemConfig banks;
    ASK(flags_after(cudaSuccess));
    ASK_EACH(bits, (0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128, 256, 0), flags_after(cudaSetDeviceFlags(bits)));
    ASK_EACH(bits, (1, 3, 4, 8, 16, 32, 64, 128, 256, 0), flags_after(cudaInitDevice(0, bits, cudaInitDeviceFlagsAreValid)));
    ASK_EACH(bits, (1, 3, 256), flags_after(cudaInitDevice(0, bits, 0)));
    ASK_EACH(bits, (2, 3, 8), flags_after(cudaInitDevice(0, 2, bits)));
    ASK_EACH(device, (-1, 1), cudaInitDevice(device, 3, 8));
    ASK_EACH(choice, (-1, 1, 2, 3, 4, 0), cudaDeviceSetCacheConfig((cudaFuncCache)choice));
    ASK_EACH(choice, (1, 2, 3, 0), (cudaDeviceSetCacheConfig((cudaFuncCache)choice), cudaDeviceGetCacheConfig(&cache), cache));
    ASK_EACH(choice, (-1, 0, 1, 2, 3), cudaDeviceSetSharedMemConfig((cudaSharedMemConfig)choice));
    ASK_EACH(choice, (2, 1, 0), (cudaDeviceSetSharedMemConfig((cudaSharedMemConfig)choice), cudaDeviceGetSharedMemConfig(&banks), banks));
    ASK(cudaCtxResetPersistingL2Cache());
}

static void limits() {
    cudaDeviceReset();
    ASK_EACH(limit, (-1, 0, 3, 8, 9, 10, 77), cudaDeviceGetLimit(&size, (cudaLimit)limit));
    ASK_EACH(limit, (-1, 3, 7, 8, 9, 10, 77), cudaDeviceSetLimit((cudaLimit)limit, 4));
    ASK_EACH(limit, (0, 3, 77), cudaDeviceGetLimit(nullptr, (cudaLimit)limit));
    ASK_EACH(bytes, (0, 1, 17, 1000, 4097, 64 * KiB), limit_after(cudaLimitStackSize, bytes));
    ASK_EACH(bytes, (256 * KiB, 523713, 523728, 524000, 512 * KiB, MiB, GiB, -1, 1024), limit_after(cudaLimitStackSize, bytes));
    ASK_EACH(bytes, (0, 1, 4097, 100000, 500000, MiB, MiB + 1, 3000001, 10 * MiB, 100 * MiB + 1), limit_after(cudaLimitPrintfFifoSize, bytes));
    ASK_EACH(bytes, (GiB, 2 * GiB, 4 * GiB, 1024 * GiB, -1, MiB), limit_after(cudaLimitPrintfFifoSize, bytes));
    ASK_EACH(bytes, (0, 1, 4097, MiB, 4 * MiB + 1, 5000001, 100 * MiB + 1), limit_after(cudaLimitMallocHeapSize, bytes));
    ASK_EACH(bytes, (GiB, 16 * GiB, 20 * GiB, 70 * GiB, 1024 * GiB, -1, 8 * MiB), limit_after(cudaLimitMallocHeapSize, bytes));
    ASK_EACH(count, (0, 1, 31, 33, 100, 2049, 100000, 4 * GiB, -1, 2048), limit_after(cudaLimitDevRuntimePendingLaunchCount, count));
    ASK_EACH(bytes, (0, 1, 31, 32, 33, 63, 64, 65, 96, 127, 128, 129, 256, -1), limit_after(cudaLimitMaxL2FetchGranularity, bytes));
    ASK_EACH(bytes, (0, GiB, -1), limit_after(cudaLimitPersistingL2CacheSize, bytes));
}

static void limits_in_use() {
    void** kept;
    cudaDeviceReset();
    cudaMalloc(&kept, sizeof *kept);
    nothing<<<1, 1>>>();
    cudaDeviceSynchronize();
    ASK_EACH(limit, (0, 1, 2), cudaDeviceSetLimit((cudaLimit)limit, limit ? 16 * MiB : 2048));
    prints<<<1, 1>>>();
    cudaDeviceSynchronize();
    ASK_EACH(limit, (0, 1, 2), cudaDeviceSetLimit((cudaLimit)limit, limit ? 32 * MiB : 4096));
    ASK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 * MiB));
    allocates<<<1, 1>>>(kept);
    cudaDeviceSynchronize();
    ASK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 * MiB));
    ASK_EACH(limit, (0, 1, 2), cudaDeviceSetLimit((cudaLimit)limit, limit ? 64 * MiB : 8192));
    cudaDeviceReset();
    ASK_EACH(limit, (0, 1, 2, 4, 5), RESULT(cudaDeviceGetLimit(&size, (cudaLimit)limit), size));
    ASK_EACH(limit, (0, 1, 2), cudaDeviceSetLimit((cudaLimit)limit, limit ? 16 * MiB : 2048));
}

static void resets() {
    void *device, *pinned, *pooled;
    cudaMemPool_t pool;
    cudaPointerAttributes attributes;
    unsigned long long threshold = 77;
    cudaFuncCache cache;
    cudaMalloc(&device, 16);
    cudaMallocHost(&pinned, 16);
    cudaMallocAsync(&pooled, 16, nullptr);
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    cudaDeviceSetCacheConfig(cudaFuncCachePreferL1);
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
    number = 9;
    cudaMemcpyToSymbol(counter, &number, sizeof number);
    ASK((cudaSetDevice(7), cudaDeviceReset(), cudaGetLastError()));
    ASK(cudaDeviceReset());
    ASK(flags_after(cudaFree(nullptr)));
    ASK(RESULT(cudaDeviceGetCacheConfig(&cache), cache));
    ASK(RESULT(cudaPointerGetAttributes(&attributes, device), attributes.type));
    ASK(RESULT(cudaPointerGetAttributes(&attributes, pinned), attributes.type));
    ASK(cudaFree(device));
    ASK(cudaFreeHost(pinned));
    ASK(cudaMemset(pooled, 0, 16));
    ASK(cudaFree(pooled));
    ASK(RESULT(cudaMemcpyFromSymbol(&number, counter, sizeof number), number));
    ASK(RESULT(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold), threshold));
}

static void errors() {
    ASK((cudaSetDevice(7), cudaSetDevice(0), cudaPeekAtLastError()));
    ASK((cudaSetDevice(7), cudaGetDevice(nullptr), cudaGetLastError()));
    ASK((cudaSetDevice(7), cudaGetLastError(), cudaGetLastError()));
    ASK((cudaDriverGetVersion(nullptr), cudaGetLastError()));
    ASK((cudaRuntimeGetVersion(nullptr), cudaGetLastError()));
    ASK((cudaGetDeviceCount(nullptr), cudaGetLastError()));
    ASK_EACH(code, (-1, 0, 10, 999, 10000, 12345), strlen(cudaGetErrorName((cudaError_t)code)));
}

int main(int, char** arguments) {
    return ask_about({{"queries", queries}, {"peers", peers}, {"settings", settings}, {"limits", limits},
                      {"limits_in_use", limits_in_use}, {"resets", resets}, {"errors", errors}}, arguments[1]);
}
