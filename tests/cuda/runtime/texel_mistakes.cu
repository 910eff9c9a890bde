// Textures and surfaces of each shape, used rightly. An argument names one mistake to make.
#include <cstdio>
#include <string>

std::string mistake;
bool makes(const char* name) { return mistake == name; }

__global__ void paint(cudaSurfaceObject_t surface, int width, int height, int step) {
    const int x = threadIdx.x, y = threadIdx.y;
    if (x < width && y < height) surf2Dwrite(10.f * y + x, surface, x * step, y);
}

__global__ void shift(cudaSurfaceObject_t surface, bool waits) {
    const int x = threadIdx.x, y = threadIdx.y;
    const float value = surf2Dread<float>(surface, (x + 1) * sizeof(float), y, cudaBoundaryModeClamp);
    if (waits) __syncthreads();
    surf2Dwrite(value, surface, x * sizeof(float), y);
}

__global__ void pick(cudaTextureObject_t texture, float* out) {
    out[0] = tex2D<float>(texture, 2.5f, 2.5f);
    const float4 around = tex2Dgather<float4>(texture, 1.f, 1.f);
    out[1] = around.x - around.z;
}

__global__ void look_in_volume(cudaTextureObject_t texture, float* out) { *out = tex3D<float>(texture, 1.f, 1.f, 1.25f); }
__global__ void look_in_layer(cudaTextureObject_t texture, float* out) { *out = tex2DLayered<float>(texture, 1.f, .5f, 2); }
__global__ void look_in_cube(cudaTextureObject_t texture, float* out) { *out = texCubemap<float>(texture, 0.f, -2.f, 0.f); }
__global__ void look_in_cubes(cudaTextureObject_t texture, float* out) { *out = texCubemapLayered<float>(texture, 0.f, 0.f, 1.f, 1); }
__global__ void look_between_levels(cudaTextureObject_t texture, float* out) { *out = tex2DLod<float>(texture, .75f, .75f, .5f); }

const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
float* out;

void print_results(int count) {
    float results[2] = {};
    cudaMemcpy(results, out, count * sizeof(float), cudaMemcpyDeviceToHost);
    for (int index = 0; index < count; ++index) printf("%g ", results[index]);
}

cudaResourceDesc over(cudaArray_t array) {
    cudaResourceDesc resource{cudaResourceTypeArray};
    resource.res.array.array = array;
    return resource;
}

cudaTextureObject_t filtered(cudaResourceDesc resource) {
    cudaTextureDesc sampling{{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
    sampling.filterMode = sampling.mipmapFilterMode = cudaFilterModeLinear;
    sampling.maxMipmapLevelClamp = 1;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    return texture;
}

void count_up(cudaArray_t array, cudaExtent extent) {
    float numbers[48];
    for (int index = 0; index < 48; ++index) numbers[index] = index + 1;
    cudaMemcpy3DParms copy{};
    copy.srcPtr = {numbers, extent.width * sizeof(float), extent.width, extent.height};
    copy.dstArray = array;
    copy.extent = extent;
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
}

void look(void (*kernel)(cudaTextureObject_t, float*), size_t depth, unsigned flags, size_t filled) {
    cudaArray_t block;
    cudaMalloc3DArray(&block, &format, {2, 2, depth}, flags);
    count_up(block, {2, 2, filled});
    const cudaTextureObject_t texture = filtered(over(block));
    kernel<<<1, 1>>>(texture, out);
    print_results(1);
    cudaDestroyTextureObject(texture);
    cudaFreeArray(block);
}

void mipmap() {
    cudaMipmappedArray_t pyramid;
    cudaMallocMipmappedArray(&pyramid, &format, {2, 2, 0}, 2);
    for (unsigned index = 0; index < (makes("empty_level") ? 1 : 2); ++index) {
        cudaArray_t level;
        cudaGetMipmappedArrayLevel(&level, pyramid, index);
        count_up(level, {2u >> index, 2u >> index, 1});
    }
    cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
    resource.res.mipmap.mipmap = pyramid;
    const cudaTextureObject_t texture = filtered(resource);
    look_between_levels<<<1, 1>>>(texture, out);
    print_results(1);
    cudaDestroyTextureObject(texture);
    if (!makes("kept_mipmap")) cudaFreeMipmappedArray(pyramid);
}

void surfaces() {
    cudaArray_t image;
    cudaMallocArray(&image, &format, 5, 3, cudaArraySurfaceLoadStore);
    const cudaResourceDesc resource = over(image);
    const cudaTextureObject_t texture = filtered(resource);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);

    paint<<<1, dim3(8, 4), 0, first>>>(surface, makes("wide") ? 6 : 5, makes("tall") ? 4 : 3, makes("columns") ? 1 : sizeof(float));
    if (cudaDeviceSynchronize() != cudaSuccess) return;
    shift<<<1, dim3(5, 3), 0, first>>>(surface, !makes("no_barrier"));
    pick<<<1, 1, 0, makes("no_wait") ? second : first>>>(makes("swapped") ? surface : texture, out);
    print_results(2);

    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaDestroySurfaceObject(surface);
    cudaDestroyTextureObject(texture);
    cudaFreeArray(image);
}

int main(int count, char** arguments) {
    mistake = count > 1 ? arguments[1] : "";
    cudaMalloc(&out, 2 * sizeof(float));
    look(look_in_volume, 3, makes("layered") ? cudaArrayLayered : 0, 3);
    look(look_in_layer, 3, cudaArrayLayered, makes("short_copy") ? 2 : 3);
    look(look_in_cube, 6, cudaArrayCubemap, 6);
    look(look_in_cubes, 12, cudaArrayCubemap | cudaArrayLayered, 12);
    mipmap();
    surfaces();
    cudaFree(out);
    printf("\n");
}
