// Kernels' attributes and occupancy, the limits of a launch, and malloc within a kernel.
#include "answers.cuh"

__constant__ int table[100];
__constant__ char letters[3];
__global__ void plain(int* out) { *out = 1; }
__global__ void bare() {}
__global__ void __launch_bounds__(128) bounded(int* out) { *out = 1; }
__global__ void reads_table(int* out) { *out = table[*out] + letters[*out]; }
template <typename T, int count>
__global__ void shares(int* out) {
    __shared__ T tile[count];
    tile[threadIdx.x] = *out;
    __syncthreads();
    *out = tile[*out];
}
__global__ void shares_three(int* out) {
    __shared__ char a[3];
    __shared__ double b[2];
    __shared__ char c[5];
    a[*out] = b[*out] = c[*out] = 1;
    __syncthreads();
    *out = a[threadIdx.x] + b[threadIdx.x] + c[threadIdx.x];
}
__global__ void shares_both(int* out) {
    __shared__ char a[3];
    extern __shared__ char rest[];
    a[*out] = rest[*out] = 1;
    __syncthreads();
    *out = a[threadIdx.x] + rest[threadIdx.x];
}
template <int count>
__global__ void keeps(int* out) {
    volatile char own[count];
    own[*out] = 1;
    *out = own[threadIdx.x];
}
__global__ void allocates(size_t size, int times, int* out) {
    void* blocks[64];
    int got = 0;
    while (got < times && (blocks[got] = malloc(size)) != nullptr) got++;
    *out = got;
    while (got > 0) free(blocks[--got]);
}

static int *device, number;
static size_t size;
static cudaFuncAttributes attributes;
static void host_function() {}

#define ATTRIBUTE(field, ...) RESULT(cudaFuncGetAttributes(&attributes, __VA_ARGS__), attributes.field)
#define LAUNCH(...) (__VA_ARGS__, cudaGetLastError())
static long long blocks(const void* kernel, int threads, size_t shared) { return RESULT(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, kernel, threads, shared), number); }
static long long room(const void* kernel, int count, int threads) { return RESULT(cudaOccupancyAvailableDynamicSMemPerBlock(&size, kernel, count, threads), size); }
static cudaError_t set(const void* kernel, int attribute, int value) { return cudaFuncSetAttribute(kernel, (cudaFuncAttribute)attribute, value); }
constexpr int dynamic_limit = cudaFuncAttributeMaxDynamicSharedMemorySize, carve_out = cudaFuncAttributePreferredSharedMemoryCarveout;

static void sizes() {
    ASK(ATTRIBUTE(constSizeBytes, plain));
    ASK(ATTRIBUTE(constSizeBytes, reads_table));
    ASK(ATTRIBUTE(sharedSizeBytes, plain));
    ASK(ATTRIBUTE(sharedSizeBytes, shares<char, 3>));
    ASK(ATTRIBUTE(sharedSizeBytes, shares<int, 5>));
    ASK(ATTRIBUTE(sharedSizeBytes, shares<double, 33>));
    ASK(ATTRIBUTE(sharedSizeBytes, shares_three));
    ASK(ATTRIBUTE(sharedSizeBytes, shares_both));
    ASK(ATTRIBUTE(maxDynamicSharedSizeBytes, shares<char, 3>));
    ASK(ATTRIBUTE(localSizeBytes, plain));
    ASK(ATTRIBUTE(localSizeBytes, keeps<3>));
    ASK(ATTRIBUTE(localSizeBytes, keeps<17>));
    ASK(ATTRIBUTE(localSizeBytes, keeps<100>));
    ASK(ATTRIBUTE(maxThreadsPerBlock, bounded));
    ASK(ATTRIBUTE(preferredShmemCarveout, plain));
    ASK(ATTRIBUTE(cacheModeCA, plain));
    ASK(ATTRIBUTE(clusterSchedulingPolicyPreference, plain));
}

static void wrong_functions() {
    const char* name;
    cudaKernel_t handle;
    const void* wrong[] = {nullptr, (void*)host_function};
    ASK_EACH(which, (0, 1), cudaFuncGetAttributes(&attributes, wrong[which]));
    ASK_EACH(which, (0, 1), set(wrong[which], carve_out, 0));
    ASK_EACH(which, (0, 1), cudaFuncSetCacheConfig(wrong[which], cudaFuncCachePreferNone));
    ASK_EACH(which, (0, 1), cudaFuncGetName(&name, wrong[which]));
    ASK_EACH(which, (0, 1), cudaFuncGetParamInfo(wrong[which], 0, &size, &size));
    ASK_EACH(which, (0, 1), cudaGetKernel(&handle, wrong[which]));
    ASK_EACH(which, (0, 1), blocks(wrong[which], 32, 0));
    ASK_EACH(which, (0, 1), room(wrong[which], 1, 32));
    ASK_EACH(which, (0, 1), cudaLaunchKernel(wrong[which], 1, 1, nullptr, 0, 0));
    ASK_EACH(which, (0, 1), cudaLaunchCooperativeKernel(wrong[which], 1, 1, nullptr, 0, 0));
    ASK(cudaFuncGetAttributes(nullptr, plain));
    ASK(cudaFuncGetName(nullptr, (void*)plain));
    ASK(cudaFuncGetParamInfo((void*)plain, 1, &size, &size));
    ASK(cudaFuncGetParamInfo((void*)plain, 0, nullptr, &size));
    ASK(cudaFuncGetParamInfo((void*)plain, 0, &size, nullptr));
    ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, plain, 32, 0));
}

static void occupancy() {
    const void *kernel = (void*)plain, *tiled = (void*)shares<double, 33>;
    ASK_EACH(threads, (-1, 0, 1, 33, 65, 96, 160, 1000, 1024, 1025), blocks(kernel, threads, 0));
    ASK_EACH(threads, (128, 129, 256), blocks((void*)bounded, threads, 0));
    ASK_EACH(shared, (6272, 6273, 49152, 49153, 100000), blocks(kernel, 32, shared));
    ASK_EACH(bits, (0, 1, 2, 8), cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, kernel, 32, 0, bits));
    ASK_EACH(count, (-1, 0, 1, 4, 5, 7, 9, 13, 31, 32, 33), room(kernel, count, 32));
    ASK_EACH(count, (1, 5, 7, 32), room(tiled, count, 32));
    ASK_EACH(threads, (-1, 0, 512, 1024, 1025), room(kernel, 3, threads));
    ASK_EACH(percent, (-2, 101), set(kernel, carve_out, percent));
    for (long long shared : {0, 100, 2000, 16384, 40000}) {
        printf("%lld bytes, ", shared);
        ASK_EACH(percent, (0, 1, 3, 4, 7, 8, 14, 15, 28, 29, 43, 44, 57, 58, 71, 72, 85, 86, 100, -1), (set(kernel, carve_out, percent), blocks(kernel, 32, shared)));
    }
    ASK_EACH(percent, (0, 10, 25, 50, 100, -1), (set(kernel, carve_out, percent), room(kernel, 8, 32)));
    ASK_EACH(percent, (0, 10, 25, 50, 100, -1), (set(kernel, carve_out, percent), room(kernel, 1, 32)));
    ASK_EACH(percent, (0, -1), (set(kernel, carve_out, percent), room(kernel, 16, 32)));
    ASK_EACH(choice, (-1, 4), cudaFuncSetCacheConfig(kernel, (cudaFuncCache)choice));
    ASK_EACH(choice, (-1, 0, 1, 2, 3), cudaFuncSetSharedMemConfig(kernel, (cudaSharedMemConfig)choice));
    ASK_EACH(choice, (1, 2, 3, 0), (cudaFuncSetCacheConfig(kernel, (cudaFuncCache)choice), blocks(kernel, 32, 8192)));
    ASK_EACH(choice, (1, 2, 3, 0), (cudaFuncSetCacheConfig(kernel, (cudaFuncCache)choice), ATTRIBUTE(preferredShmemCarveout, kernel)));
    ASK_EACH(choice, (1, 2, 3, 0), (cudaDeviceSetCacheConfig((cudaFuncCache)choice), blocks(tiled, 32, 8192)));
    ASK((set(kernel, carve_out, 50), cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferL1), blocks(kernel, 32, 8192)));
    ASK((set(kernel, carve_out, -1), blocks(kernel, 32, 8192)));
    cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferNone);
    ASK_EACH(bytes, (-1, 0, 232449, 232448), set(kernel, dynamic_limit, bytes));
    ASK_EACH(shared, (100000, 232448, 232449), blocks(kernel, 32, shared));
    ASK_EACH(count, (1, 2, 3), room(kernel, count, 32));
    ASK_EACH(bytes, (232176, 232177, 232184, 232185), set(tiled, dynamic_limit, bytes));
    ASK_EACH(attribute, (-1, 0, 7, 99), set(kernel, attribute, 0));
    ASK_EACH(shared, (100000, 100001, 232448), (set(kernel, dynamic_limit, 100000), blocks(kernel, 32, shared)));
    ASK_EACH(shared, (49152, 49153), (set(kernel, dynamic_limit, 16), blocks(kernel, 32, shared)));
    ASK((set(kernel, dynamic_limit, 16), blocks(kernel, 32, 64)));
    ASK(room(kernel, 2, 32));
    set(kernel, dynamic_limit, 49152);
}

static void launches() {
    cudaMalloc(&device, 4);
    cudaMemset(device, 0, 4);
    void* arguments[] = {&device};
    ASK_EACH(threads, (0, 1024, 1025, -1), LAUNCH(bare<<<1, threads>>>()));
    ASK_EACH(depth, (64, 65), LAUNCH(bare<<<1, dim3(1, 1, depth)>>>()));
    ASK_EACH(count, (0, -1), LAUNCH(bare<<<count, 1>>>()));
    ASK(LAUNCH(bare<<<dim3(1, 65536), 1>>>()));
    ASK_EACH(shared, (49152, 49153, 2 * GiB, -1), LAUNCH(bare<<<1, 1, shared>>>()));
    ASK_EACH(shared, (49136, 49137, 49149, 49150), LAUNCH(shares_both<<<1, 1, shared>>>(device)));
    ASK(LAUNCH(bounded<<<1, 129>>>(device)));
    ASK(cudaLaunchKernel((void*)plain, 1, 1, nullptr, 0, 0));
    ASK(cudaLaunchKernel((void*)bare, 1, 1, nullptr, 0, 0));
    ASK_EACH(count, (0, 264, 265), cudaLaunchCooperativeKernel((void*)bare, count, 1024, nullptr, 0, 0));
    ASK(cudaLaunchCooperativeKernel((void*)bare, 1, 1025, nullptr, 0, 0));
    ASK((set((void*)bare, carve_out, 0), cudaLaunchCooperativeKernel((void*)bare, 264, 1, nullptr, 16384, 0)));
    cudaLaunchAttribute attribute{};
    const cudaLaunchConfig_t shape{1, 1, 0, 0, &attribute, 1};
    ASK_EACH(id, (0, 1, 2, 3, 5, 6, 8, 9, 10, 14, 15, 16, 17, 99), (attribute.id = (cudaLaunchAttributeID)id, cudaLaunchKernelExC(&shape, (void*)plain, arguments)));
}

static long long granted(size_t bytes, int times) {
    allocates<<<1, 1>>>(bytes, times, device);
    return RESULT(cudaMemcpy(&number, device, 4, cudaMemcpyDeviceToHost), number);
}

static void heap() {
    cudaMalloc(&device, 4);
    ASK_EACH(bytes, (0, 1, 7 * MiB, 8 * MiB - 512 * KiB, 8 * MiB, 9 * MiB), granted(bytes, 1));
    ASK_EACH(bytes, (2 * MiB, 4 * MiB), granted(bytes, 64));
}

int main(int, char** arguments) {
    return ask_about({{"sizes", sizes}, {"wrong_functions", wrong_functions}, {"occupancy", occupancy},
                      {"launches", launches}, {"heap", heap}}, arguments[1]);
}
