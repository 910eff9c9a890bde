// Doubtful mipmapped arrays, and texture objects over arrays of each shape.
#include "answers.cuh"

static const cudaChannelFormatDesc one_float = cudaCreateChannelDesc<float>(), one_byte = cudaCreateChannelDesc<char>();
static cudaMipmappedArray_t mipmap;
static cudaArray_t level;
static cudaTextureObject_t texture;

static cudaError_t make(size_t width, size_t height, size_t depth, unsigned levels, unsigned flags = 0, cudaChannelFormatDesc element = one_byte) {
    return cudaMallocMipmappedArray(&mipmap, &element, {width, height, depth}, levels, flags);
}

// How many levels it gets.
static long long try_levels(size_t width, size_t height, size_t depth, unsigned levels, unsigned flags = 0) {
    if (const cudaError_t error = make(width, height, depth, levels, flags)) return -error;
    int count = 0;
    while (cudaGetMipmappedArrayLevel(&level, mipmap, count) == cudaSuccess) ++count;
    cudaFreeMipmappedArray(mipmap);
    return count;
}

// Width, height, depth and flags, in two digits each.
static long long shape_of(unsigned index) {
    cudaExtent size;
    unsigned flags;
    return RESULT(cudaGetMipmappedArrayLevel(&level, mipmap, index), RESULT(cudaArrayGetInfo(nullptr, &size, &flags, level), ((size.width * 100 + size.height) * 100 + size.depth) * 100 + flags));
}

static cudaError_t create(cudaTextureDesc sampling = {}) {
    cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
    resource.res.mipmap.mipmap = mipmap;
    return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
}

static void levels() {
    for (unsigned flags : {0, 1, 2, 4, 5, 8}) {
        printf("flags %u\n", flags);
        ASK_EACH(levels, (0, 1, 3, 4, 5, 99), try_levels(13, 0, 0, levels, flags));
        ASK_EACH(levels, (0, 1, 3, 4, 5, 99), try_levels(3, 16, 0, levels, flags));
        ASK_EACH(levels, (0, 1, 3, 4, 5, 99), try_levels(2, 2, 6, levels, flags));
        ASK_EACH(levels, (0, 1, 3, 4, 5, 99), try_levels(4, 0, 24, levels, flags));
        ASK_EACH(levels, (0, 1, 3, 4, 5, 99), try_levels(4, 4, 24, levels, flags));
        ASK_EACH(width, (0, 16384, 16385, 32768, 32769, 131072, 131073), try_levels(width, 0, 0, 2, flags));
        ASK_EACH(width, (0, 16384, 16385, 32768, 32769, 131072, 131073), try_levels(width, 4, 0, 2, flags));
        ASK_EACH(width, (32768, 32769, 131072, 131073), try_levels(width, 4, 0, 1, flags));
        ASK_EACH(height, (32768, 32769, 65536, 65537), try_levels(4, height, 0, 2, flags));
        ASK_EACH(width, (16384, 16385, 32768, 32769), try_levels(width, 4, 6, 2, flags));
        ASK_EACH(depth, (2046, 2048, 2049, 16384, 16385, 32768, 32769), try_levels(4, 4, depth, 2, flags));
    }
    ASK_EACH(index, (0, 1, 2, 3, 4), (make(13, 0, 0, 4), shape_of(index)));
    ASK_EACH(index, (0, 1, 2, 3, 4), (make(13, 3, 0, 4, cudaArraySurfaceLoadStore), shape_of(index)));
    ASK_EACH(index, (0, 1, 2, 3, 4), (make(13, 3, 6, 4), shape_of(index)));
    ASK_EACH(index, (0, 1, 2, 3, 4), (make(13, 3, 6, 4, cudaArrayLayered), shape_of(index)));
    ASK_EACH(index, (0, 1, 2, 3, 4), (make(13, 13, 6, 4, cudaArrayCubemap), shape_of(index)));
}

static void handles() {
    ASK(cudaMallocMipmappedArray(nullptr, &one_float, {4, 4, 0}, 2));
    ASK(cudaMallocMipmappedArray(&mipmap, nullptr, {4, 4, 0}, 2));
    ASK(make(4, 4, 0, 2, 0, {7, 0, 0, 0, cudaChannelFormatKindSigned}));
    ASK((make(4, 4, 0, 2), make(0, 4, 0, 2), mipmap == nullptr));
    ASK(create());
    ASK(make(4, 4, 0, 2));
    ASK(cudaGetMipmappedArrayLevel(nullptr, mipmap, 0));
    ASK(cudaGetMipmappedArrayLevel(&level, nullptr, 0));
    ASK((cudaGetMipmappedArrayLevel(&level, mipmap, 0), cudaGetMipmappedArrayLevel(&level, mipmap, 2), level == nullptr));
    cudaArray_t again;
    ASK((cudaGetMipmappedArrayLevel(&level, mipmap, 1), cudaGetMipmappedArrayLevel(&again, mipmap, 1), level == again));
    ASK(cudaFreeMipmappedArray(nullptr));
    ASK(cudaFreeArray(level));
    ASK(shape_of(1));
    ASK(cudaFreeMipmappedArray(mipmap));
}

static void sampling() {
    cudaTextureDesc asked{}, kept;
    make(4, 4, 0, 2);
    ASK(create());
    ASK((asked.mipmapFilterMode = cudaFilterModeLinear, create(asked)));
    ASK((asked.readMode = cudaReadModeNormalizedFloat, create(asked)));
    ASK(RESULT(cudaGetTextureObjectTextureDesc(&kept, texture), kept.normalizedCoords));
    cudaResourceDesc resource;
    ASK(RESULT(cudaGetTextureObjectResourceDesc(&resource, texture), resource.resType == cudaResourceTypeMipmappedArray && resource.res.mipmap.mipmap == mipmap));
    for (unsigned flags : {0, 1, 4, 5}) {
        printf("flags %u\n", flags);
        make(4, 4, 6, 2, flags, one_float);
        ASK_EACH(value, (0, 1, 7), (asked = {}, asked.seamlessCubemap = value, RESULT(create(asked), RESULT(cudaGetTextureObjectTextureDesc(&kept, texture), kept.seamlessCubemap))));
        ASK_EACH(value, (0, 1, 2, 3), (asked = {}, asked.addressMode[2] = (cudaTextureAddressMode)value, RESULT(create(asked), RESULT(cudaGetTextureObjectTextureDesc(&kept, texture), kept.addressMode[2]))));
        ASK((asked = {}, asked.addressMode[2] = (cudaTextureAddressMode)4, create(asked)));
        ASK_EACH(value, (-1, 3, 99), (asked = {}, asked.mipmapLevelBias = value, RESULT(create(asked), RESULT(cudaGetTextureObjectTextureDesc(&kept, texture), kept.mipmapLevelBias))));
    }
}

int main(int, char** arguments) {
    return ask_about({{"levels", levels}, {"sampling", sampling}, {"handles", handles}}, arguments[1]);
}
