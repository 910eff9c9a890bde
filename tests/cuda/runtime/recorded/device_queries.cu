// Prints what the runtime says of the device. Whatever names one card or its slot is left out.
#include <cstdio>
#include <cstring>

__global__ void plain(int* out) { out[threadIdx.x] = 1; }

__global__ void __launch_bounds__(256) tiled(int* out, char step, double scale) {
    __shared__ int tile[3000];
    tile[threadIdx.x * step] = threadIdx.x * scale;
    __syncthreads();
    out[threadIdx.x] = tile[255 - threadIdx.x];
}

static bool names_one_card(int attribute) {
    return attribute == cudaDevAttrPciBusId || attribute == cudaDevAttrPciDeviceId ||
           attribute == cudaDevAttrPciDomainId || attribute == cudaDevAttrHostNumaId;
}

static void attributes() {
    for (int attribute = 0; attribute <= cudaDevAttrMax; attribute++) {
        int value = 0;
        const cudaError_t error = cudaDeviceGetAttribute(&value, (cudaDeviceAttr)attribute, 0);
        if (!names_one_card(attribute)) printf("attribute %d: %d, error %d\n", attribute, value, error);
    }
}

static void properties() {
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    device.pciBusID = device.pciDeviceID = device.pciDomainID = device.hostNumaId = 0;
    printf("%s, %zu bytes\n", device.name, device.totalGlobalMem);
    for (size_t at = offsetof(cudaDeviceProp, sharedMemPerBlock); at < offsetof(cudaDeviceProp, reserved); at += 4) {
        int word = 0;
        memcpy(&word, (char*)&device + at, 4);
        printf("%d%c", word, at % 64 == 60 ? '\n' : ' ');
    }
    printf("\n");
}

static void settings() {
    for (int limit = 0; limit <= 7; limit++) {
        size_t value = 0;
        const cudaError_t error = cudaDeviceGetLimit(&value, (cudaLimit)limit);
        printf("limit %d: %zu, error %d\n", limit, value, error);
    }
    int least = 0, greatest = 0, runtime = 0, driver = 0;
    unsigned flags = 0;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaRuntimeGetVersion(&runtime);
    cudaDriverGetVersion(&driver);
    cudaGetDeviceFlags(&flags);
    printf("priorities %d to %d, runtime %d, driver %d, flags %u\n", least, greatest, runtime, driver, flags);
    for (size_t width : {1, 100, 512, 513, 4000, 70000}) {
        void* rows = nullptr;
        size_t pitch = 0;
        cudaMallocPitch(&rows, &pitch, width, 3);
        cudaPitchedPtr box{};
        cudaMalloc3D(&box, make_cudaExtent(width, 3, 2));
        printf("width %zu: pitch %zu, 3D %zu %zu %zu\n", width, pitch, box.pitch, box.xsize, box.ysize);
        cudaFree(rows);
        cudaFree(box.ptr);
    }
}

template <class Kernel>
static void occupancy(Kernel kernel) {
    cudaFuncAttributes a;
    cudaFuncGetAttributes(&a, kernel);
    printf("shared %zu local %zu threads %d ptx %d binary %d dynamic %d carve-out %d\n", a.sharedSizeBytes,
           a.localSizeBytes, a.maxThreadsPerBlock, a.ptxVersion, a.binaryVersion, a.maxDynamicSharedSizeBytes,
           a.preferredShmemCarveout);
    for (int threads : {0, 1, 33, 96, 256, 700, 1024, 1025}) {
        printf("%d threads:", threads);
        for (size_t shared : {0, 1, 6200, 20000, 37152, 49152, 49153, 100000}) {
            int blocks = -1;
            const cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared);
            printf(" %d/%d", blocks, error);
        }
        printf("\n");
    }
    int grid = 0, block = 0;
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, kernel);
    printf("best: %d blocks of %d\n", grid, block);
    for (int blocks : {1, 4, 6, 8}) {
        size_t room = 0;
        const cudaError_t error = cudaOccupancyAvailableDynamicSMemPerBlock(&room, kernel, blocks, 128);
        printf("room with %d blocks: %zu, error %d\n", blocks, room, error);
    }
}

int main() {
    attributes();
    properties();
    settings();
    occupancy(plain);
    occupancy(tiled);
    for (int code : {0, 1, 2, 9, 21, 101, 400, 600, 700, 710, 716, 719, 900, 999, 12345})
        printf("%d %s: %s\n", code, cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code));
}
