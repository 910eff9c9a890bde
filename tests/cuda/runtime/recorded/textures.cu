// Doubtful arrays and texture objects.
#include <type_traits>

#include "answers.cuh"

__global__ void fetch(cudaTextureObject_t texture, int index, float* result) { *result = tex1Dfetch<float>(texture, index); }

static const cudaChannelFormatDesc one_float = cudaCreateChannelDesc<float>(), one_byte = cudaCreateChannelDesc<char>();
static cudaArray_t array;
static cudaTextureObject_t texture;
static char* gpu;

static cudaChannelFormatDesc format(int x, int y, int z, int w, int kind) { return {x, y, z, w, (cudaChannelFormatKind)kind}; }

static cudaError_t try_array(size_t width, size_t height, size_t depth, unsigned flags = 0, cudaChannelFormatDesc element = one_byte) {
    const cudaError_t error = cudaMalloc3DArray(&array, &element, {width, height, depth}, flags);
    if (!error) cudaFreeArray(array);
    return error;
}

static cudaResourceDesc buffer(void* start, size_t size, cudaChannelFormatDesc element = one_float) {
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {start, element, size};
    return resource;
}

static cudaResourceDesc pitched(void* start, size_t width, size_t height, size_t pitch, cudaChannelFormatDesc element = one_float) {
    cudaResourceDesc resource{cudaResourceTypePitch2D};
    resource.res.pitch2D = {start, element, width, height, pitch};
    return resource;
}

static cudaResourceDesc over(cudaArray_t texels) {
    cudaResourceDesc resource{cudaResourceTypeArray};
    resource.res.array.array = texels;
    return resource;
}

static cudaError_t create(cudaResourceDesc resource, cudaTextureDesc sampling = {}) { return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr); }

static cudaTextureDesc reading(int mode, int filter) {
    cudaTextureDesc sampling{};
    sampling.readMode = (cudaTextureReadMode)mode;
    sampling.filterMode = (cudaTextureFilterMode)filter;
    return sampling;
}

static void shapes() {
    for (unsigned flags : {0, 1, 2, 4, 5, 8, 9}) {
        printf("flags %u\n", flags);
        ASK_EACH(width, (0, 4, 32768, 32769, 131072, 131073), try_array(width, 0, 0, flags));
        ASK_EACH(width, (0, 4, 32768, 32769, 131072, 131073), try_array(width, 4, 0, flags));
        ASK_EACH(height, (32768, 32769, 65536, 65537), try_array(4, height, 0, flags));
        ASK_EACH(width, (4, 32768, 32769), try_array(width, 0, 6, flags));
        ASK_EACH(depth, (1, 2048, 2049), try_array(4, 0, depth, flags));
        ASK_EACH(width, (5, 16384, 16385, 32768, 32769), try_array(width, 4, 6, flags));
        ASK_EACH(height, (16384, 16385, 32768, 32769), try_array(4, height, 6, flags));
        ASK_EACH(depth, (1, 6, 7, 12, 2046, 2048, 2049, 2052, 12276, 12282, 16384, 16385, 32768, 32769), try_array(4, 4, depth, flags));
    }
    ASK_EACH(width, (8192, 8193), try_array(width, 1, 16385));
    ASK_EACH(side, (1024, 32769), try_array(side, side, 6, cudaArrayCubemap));
    ASK(try_array(16384, 16384, 16384));
    ASK_EACH(flags, (16, 32, 4096), try_array(4, 4, 0, flags));
    ASK_EACH(flags, (0, 1, 2, 4, 8, 16, 32, 4096), cudaMallocArray(&array, &one_float, 4, 4, flags));
    ASK_EACH(flags, (0, 1, 2, 4, 8), cudaMallocArray(&array, &one_float, 4, 0, flags));
    ASK(cudaMallocArray(&array, &one_float, 0, 4));
    ASK(cudaMallocArray(&array, &one_float, -1, 4));
    ASK((cudaMallocArray(&array, &one_float, 4), cudaMallocArray(&array, &one_float, 0), array == nullptr));
    ASK((cudaMallocArray(&array, &one_float, 4), cudaMallocArray(&array, &one_float, MiB), array == nullptr));
    ASK(cudaMallocArray(nullptr, &one_float, 4));
    ASK(cudaMallocArray(&array, nullptr, 4));
    ASK(cudaMalloc3DArray(nullptr, &one_float, {4, 4, 4}));
    ASK(cudaMalloc3DArray(&array, nullptr, {4, 4, 4}));
    ASK_EACH(width, (0, MiB), try_array(width, 4, 0, 0, format(7, 0, 0, 0, 0)));
}

static void formats() {
    for (int kind : {0, 1, 2, 3, 77}) {
        printf("kind %d\n", kind);
        ASK_EACH(bits, (0, 4, 8, 16, 24, 32, 64), try_array(4, 4, 0, 0, format(bits, 0, 0, 0, kind)));
        ASK_EACH(bits, (0, 4, 8, 16, 24, 32, 64), create(buffer(gpu, 64, format(bits, 0, 0, 0, kind))));
    }
    ASK_EACH(y, (0, 8, 16), try_array(4, 4, 0, 0, format(16, y, 0, 0, 0)));
    ASK_EACH(y, (0, 8, 16), try_array(4, 4, 0, 0, format(16, y, 16, 0, 0)));
    ASK_EACH(y, (0, 8, 16), try_array(4, 4, 0, 0, format(16, y, 16, 16, 0)));
    ASK(try_array(4, 4, 0, 0, format(16, 16, 0, 16, 0)));
    ASK(create(buffer(gpu, 96, format(32, 32, 32, 0, 2))));
    ASK(create(pitched(gpu, 4, 4, 64, format(32, 32, 32, 0, 2))));
    cudaChannelFormatDesc element;
    cudaExtent size;
    unsigned flags;
    cudaMallocArray(&array, &one_float, 8, 0, cudaArraySurfaceLoadStore);
    ASK(RESULT(cudaArrayGetInfo(&element, &size, &flags, array), size.width * 1000 + size.height * 100 + size.depth * 10 + flags));
    ASK(cudaArrayGetInfo(nullptr, nullptr, nullptr, array));
    ASK(cudaArrayGetInfo(&element, &size, &flags, nullptr));
    ASK(cudaGetChannelDesc(nullptr, array));
    ASK(cudaGetChannelDesc(&element, nullptr));
    ASK(cudaFreeArray(nullptr));
}

static void resources() {
    void *pinned, *managed;
    alignas(512) static char host[512];
    cudaMallocHost(&pinned, 4096);
    cudaMallocManaged(&managed, 4096);
    for (void* start : {(void*)nullptr, (void*)host, pinned, managed}) {
        ASK(create(buffer(start, 64)));
        ASK(create(pitched(start, 8, 2, 32)));
    }
    ASK_EACH(size, (0, 1, 3, 4, GiB, GiB + 4, 2 * GiB, 4 * GiB, 4 * GiB + 4, -1), create(buffer(gpu, size)));
    ASK_EACH(size, (GiB, GiB + 1), create(buffer(gpu, size, one_byte)));
    ASK_EACH(size, (4 * GiB, 4 * GiB + 16), create(buffer(gpu, size, cudaCreateChannelDesc<float4>())));
    ASK_EACH(width, (0, 8, 9, 16), create(pitched(gpu, width, 2, 32)));
    ASK_EACH(height, (0, 1, 65000, 65001), create(pitched(gpu, 8, height, 32)));
    ASK_EACH(pitch, (0, 16, 32, 48, 2097120, 2097152), create(pitched(gpu, 4, 1, pitch)));
    ASK(create(pitched(gpu, 131072, 1, 524288)));
    ASK(create(pitched(gpu, 8, 60000, 4096)));
    ASK(create(over(nullptr)));
    cudaResourceDesc resource = buffer(gpu, 64);
    cudaTextureDesc sampling{};
    ASK(cudaCreateTextureObject(nullptr, &resource, &sampling, nullptr));
    ASK(cudaCreateTextureObject(&texture, nullptr, &sampling, nullptr));
    ASK(cudaCreateTextureObject(&texture, &resource, nullptr, nullptr));
    ASK_EACH(type, (-1, 4), (resource.resType = (cudaResourceType)type, create(resource)));
    create(buffer(gpu, 70));
    ASK(RESULT(cudaGetTextureObjectResourceDesc(&resource, texture), resource.res.linear.sizeInBytes));
    ASK(cudaGetTextureObjectResourceDesc(nullptr, texture));
    ASK(cudaGetTextureObjectTextureDesc(nullptr, texture));
    ASK(cudaGetTextureObjectResourceDesc(&resource, 0));
    ASK(cudaGetTextureObjectTextureDesc(&sampling, 0));
    ASK(cudaDestroyTextureObject(texture));
    ASK(cudaGetTextureObjectResourceDesc(&resource, texture));
    ASK(cudaDestroyTextureObject(texture));
    ASK(cudaDestroyTextureObject(12345));
}

static void sampling() {
    for (cudaChannelFormatDesc element : {one_byte, format(16, 0, 0, 0, 1), format(32, 0, 0, 0, 0), format(16, 0, 0, 0, 2), one_float}) {
        printf("%d bits of kind %d\n", element.x, element.f);
        cudaMallocArray(&array, &element, 8, 8);
        for (const cudaResourceDesc& resource : {buffer(gpu, 64, element), over(array)}) {
            ASK_EACH(mode, (0, 1, 2), create(resource, reading(mode, cudaFilterModePoint)));
            ASK_EACH(mode, (0, 1, 2), create(resource, reading(mode, cudaFilterModeLinear)));
        }
    }
    for (const cudaResourceDesc& resource : {buffer(gpu, 64), pitched(gpu, 8, 2, 32), over(array)}) {
        printf("resource type %d\n", resource.resType);
        cudaTextureDesc asked, kept;
        const auto keeps = [&](auto& wanted, auto& got, long long value) {
            asked = {};
            wanted = (std::remove_reference_t<decltype(wanted)>)value;
            return RESULT(create(resource, asked), RESULT(cudaGetTextureObjectTextureDesc(&kept, texture), got));
        };
        ASK_EACH(value, (0, 1, 2, 3, 4), keeps(asked.addressMode[0], kept.addressMode[0], value));
        ASK_EACH(value, (0, 1, 2, 3), keeps(asked.addressMode[2], kept.addressMode[2], value));
        ASK_EACH(value, (0, 1, 2), keeps(asked.filterMode, kept.filterMode, value));
        ASK_EACH(value, (0, 1, 2), keeps(asked.mipmapFilterMode, kept.mipmapFilterMode, value));
        ASK_EACH(value, (0, 2), keeps(asked.readMode, kept.readMode, value));
        ASK_EACH(value, (0, 1, 7), keeps(asked.normalizedCoords, kept.normalizedCoords, value));
        ASK_EACH(value, (0, 1, 16, 99), keeps(asked.maxAnisotropy, kept.maxAnisotropy, value));
        ASK_EACH(value, (0, 7), keeps(asked.disableTrilinearOptimization, kept.disableTrilinearOptimization, value));
        ASK_EACH(value, (0, 7), keeps(asked.seamlessCubemap, kept.seamlessCubemap, value));
        ASK(keeps(asked.borderColor[1], kept.borderColor[1], 9));
        ASK((asked = {{cudaAddressModeBorder, cudaAddressModeBorder}}, asked.borderColor[1] = 9, create(resource, asked), cudaGetTextureObjectTextureDesc(&kept, texture), kept.borderColor[1]));
        ASK(keeps(asked.maxMipmapLevelClamp, kept.maxMipmapLevelClamp, 9));
    }
}

static void fetching() {
    const float texels[] = {1, 2, 3, 4, 5, 6, 7, 8};
    float* result;
    cudaMallocManaged(&result, sizeof *result);
    cudaMemcpy(gpu, texels, sizeof texels, cudaMemcpyHostToDevice);
    const auto fetched = [&](int index) { return fetch<<<1, 1>>>(texture, index, result), RESULT(cudaDeviceSynchronize(), *result); };
    for (size_t size : {0, 3, 6, 16}) {
        ASK(create(buffer(gpu, size), reading(0, cudaFilterModeLinear)));
        ASK_EACH(index, (-1, 0, 1, 3, 4), fetched(index));
    }
}

int main(int, char** arguments) {
    cudaMalloc(&gpu, 8 * MiB);
    return ask_about({{"shapes", shapes}, {"formats", formats}, {"resources", resources}, {"sampling", sampling},
                      {"fetching", fetching}}, arguments[1]);
}
