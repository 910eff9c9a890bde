// Surface objects: each shape, size of access and boundary mode.
#include "answers.cuh"

enum Shape { line, plane, volume, lines, planes, cube, cubes };
constexpr cudaSurfaceBoundaryMode zero = cudaBoundaryModeZero, clamp = cudaBoundaryModeClamp, trap = cudaBoundaryModeTrap;

// `z` is also the layer or the face.
template <typename T, cudaSurfaceBoundaryMode mode>
__global__ void load(cudaSurfaceObject_t surface, Shape shape, int x, int y, int z, T* value) {
    if (shape == line) *value = surf1Dread<T>(surface, x, mode);
    if (shape == plane) *value = surf2Dread<T>(surface, x, y, mode);
    if (shape == volume) *value = surf3Dread<T>(surface, x, y, z, mode);
    if (shape == lines) *value = surf1DLayeredread<T>(surface, x, z, mode);
    if (shape == planes) *value = surf2DLayeredread<T>(surface, x, y, z, mode);
    if (shape == cube) *value = surfCubemapread<T>(surface, x, y, z, mode);
    if (shape == cubes) *value = surfCubemapLayeredread<T>(surface, x, y, z, mode);
}

template <typename T, cudaSurfaceBoundaryMode mode>
__global__ void store(cudaSurfaceObject_t surface, Shape shape, int x, int y, int z, T value) {
    if (shape == line) surf1Dwrite(value, surface, x, mode);
    if (shape == plane) surf2Dwrite(value, surface, x, y, mode);
    if (shape == volume) surf3Dwrite(value, surface, x, y, z, mode);
    if (shape == lines) surf1DLayeredwrite(value, surface, x, z, mode);
    if (shape == planes) surf2DLayeredwrite(value, surface, x, y, z, mode);
    if (shape == cube) surfCubemapwrite(value, surface, x, y, z, mode);
    if (shape == cubes) surfCubemapLayeredwrite(value, surface, x, y, z, mode);
}

static cudaArray_t array;
static cudaSurfaceObject_t surface;
static Shape shape;
static cudaExtent size;
static int element;
static void* result;
static unsigned char bytes[2048];

static cudaResourceDesc over(cudaArray_t texels) {
    cudaResourceDesc resource{cudaResourceTypeArray};
    resource.res.array.array = texels;
    return resource;
}

static cudaError_t create(cudaResourceDesc resource) { return cudaCreateSurfaceObject(&surface, &resource); }

static int byte_count() { return size.width * size.height * size.depth * element; }
static unsigned char first_value(int index) { return index % 251 + 1; }

static void copy(bool in) {
    cudaMemcpy3DParms box{};
    (in ? box.dstArray : box.srcArray) = array;
    (in ? box.srcPtr : box.dstPtr) = {bytes, size.width * element, size.width, size.height};
    box.extent = size;
    box.kind = in ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    cudaMemcpy3D(&box);
}

static void fill() {
    for (int index = 0; index < byte_count(); ++index) bytes[index] = first_value(index);
    copy(true);
}

static cudaError_t make(long long wanted, int element_bytes = 4, unsigned flags = cudaArraySurfaceLoadStore) {
    const cudaExtent sizes[] = {{5, 0, 0}, {5, 3, 0}, {5, 3, 4}, {5, 0, 4}, {5, 3, 4}, {5, 5, 6}, {5, 5, 12}};
    const unsigned kinds[] = {0, 0, 0, cudaArrayLayered, cudaArrayLayered, cudaArrayCubemap, cudaArrayCubemap | cudaArrayLayered};
    shape = (Shape)wanted;
    element = element_bytes;
    const int bits = element < 4 ? 8 * element : 32;
    const cudaChannelFormatDesc format{bits, element > 4 ? 32 : 0, element > 8 ? 32 : 0, element > 8 ? 32 : 0, cudaChannelFormatKindUnsigned};
    size = sizes[shape];
    cudaMalloc3DArray(&array, &format, size, flags | kinds[shape]);
    size.height += size.height == 0;
    size.depth += size.depth == 0;
    fill();
    return create(over(array));
}

// The first byte that was read, and the last.
template <cudaSurfaceBoundaryMode mode, typename T = unsigned>
static long long read_at(int x, int y, int z) {
    unsigned char got[sizeof(T)];
    load<T, mode><<<1, 1>>>(surface, shape, x, y, z, (T*)result);
    return RESULT(cudaMemcpy(got, result, sizeof got, cudaMemcpyDeviceToHost), got[0] * 1000 + got[sizeof got - 1]);
}

// The first byte that was changed, and how many were.
template <cudaSurfaceBoundaryMode mode, typename T = unsigned>
static long long write_at(int x, int y, int z) {
    store<T, mode><<<1, 1>>>(surface, shape, x, y, z, T{});
    if (const cudaError_t error = cudaDeviceSynchronize()) return -error;
    copy(false);
    int first = 0, count = 0;
    for (int index = byte_count() - 1; index >= 0; --index)
        if (bytes[index] != first_value(index)) first = index, ++count;
    fill();
    return first * 100 + count;
}

template <cudaSurfaceBoundaryMode mode>
static void edges() {
    for (int each = line; each <= cubes; ++each) {
        printf("shape %d\n", each);
        ASK(make(each));
        ASK(read_at<trap>(8, 1, 2));
        ASK(write_at<trap>(8, 1, 2));
        ASK_EACH(x, (-4, 0, 16, 20, 1 << 20), read_at<mode>(x, 1, 2));
        ASK_EACH(y, (-1, 2, 3, 5, 65536), read_at<mode>(8, y, 2));
        ASK_EACH(z, (-1, 3, 4, 6, 11, 12, 65536, 65537), read_at<mode>(8, 1, z));
        ASK_EACH(x, (-4, 0, 16, 20, 1 << 20), write_at<mode>(x, 1, 2));
        ASK_EACH(y, (-1, 2, 3, 5, 65536), write_at<mode>(8, y, 2));
        ASK_EACH(z, (-1, 3, 4, 6, 11, 12, 65536, 65537), write_at<mode>(8, 1, z));
    }
}

template <typename T>
static void width() {
    for (int each : {1, 4, 16}) {
        printf("%zu bytes in elements of %d\n", sizeof(T), each);
        make(plane, each);
        ASK_EACH(i, (-1, 0, 1, 2, 4, 5, 10, 20, 80), read_at<zero, T>(i * (int)sizeof(T), 1, 0));
        ASK_EACH(i, (-1, 0, 1, 2, 4, 5, 10, 20, 80), read_at<clamp, T>(i * (int)sizeof(T), 1, 0));
        ASK_EACH(i, (-1, 0, 1, 2, 4, 5, 10, 20, 80), write_at<zero, T>(i * (int)sizeof(T), 1, 0));
        ASK_EACH(i, (-1, 0, 1, 2, 4, 5, 10, 20, 80), write_at<clamp, T>(i * (int)sizeof(T), 1, 0));
    }
}

static void widths() {
    width<unsigned char>();
    width<uchar2>();
    width<uchar4>();
    width<ushort4>();
    width<unsigned long long>();
    width<uint4>();
}

static void objects() {
    ASK(make(plane, 4, 0));
    ASK(make(volume, 4, 0));
    ASK(make(plane));
    cudaResourceDesc resource = over(array);
    ASK(cudaCreateSurfaceObject(nullptr, &resource));
    ASK(cudaCreateSurfaceObject(&surface, nullptr));
    ASK(create(over(nullptr)));
    resource = {cudaResourceTypeLinear};
    resource.res.linear = {result, cudaCreateChannelDesc<int>(), 16};
    ASK(create(resource));
    resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {result, cudaCreateChannelDesc<int>(), 4, 1, 32};
    ASK(create(resource));
    resource = {cudaResourceTypeMipmappedArray};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {4, 4, 0}, 2, cudaArraySurfaceLoadStore);
    ASK(create(resource));
    ASK_EACH(type, (-1, 4), (resource.resType = (cudaResourceType)type, create(resource)));
    ASK(create(over(array)));
    ASK(RESULT(cudaGetSurfaceObjectResourceDesc(&resource, surface), resource.resType == cudaResourceTypeArray && resource.res.array.array == array));
    ASK(cudaGetSurfaceObjectResourceDesc(nullptr, surface));
    ASK(cudaGetSurfaceObjectResourceDesc(&resource, 0));
    ASK(cudaDestroySurfaceObject(surface));
    ASK(cudaGetSurfaceObjectResourceDesc(&resource, surface));
    ASK(cudaDestroySurfaceObject(surface));
    ASK(cudaDestroySurfaceObject(0));
    ASK(cudaDestroySurfaceObject(12345));
}

int main(int, char** arguments) {
    cudaMalloc(&result, 512);
    return ask_about({{"zero", edges<zero>}, {"clamp", edges<clamp>}, {"widths", widths}, {"objects", objects}}, arguments[1]);
}
