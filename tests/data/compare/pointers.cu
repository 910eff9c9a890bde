// Every kind of address that a host can hand to a kernel, in arguments and inside buffers.
#include <cooperative_groups.h>

#include <cstdio>

struct Node {
    Node* next;
    int* value;
};
using Operation = int (*)(int);

__device__ int twice(int x) { return 2 * x; }
__device__ Operation chosen = twice;
__device__ int table[4] = {10, 20, 30, 40};
__constant__ int bias;
__managed__ int total = 5;

__global__ void walk(Node* node, Operation operation, int* in_table, cudaTextureObject_t row,
                     cudaTextureObject_t picture, int* out, float* sampled) {
    for (; node != nullptr; node = node->next) total += *node->value;
    out[0] = operation(total) + bias;
    out[1] = *in_table;
    out[2] = tex1Dfetch<int>(row, 2);
    *sampled = tex2D<float>(picture, 1.0f, 0.5f);
}

__global__ void rotate(int* out) {
    const int next = out[(blockIdx.x + 1) % gridDim.x];
    cooperative_groups::this_grid().sync();
    out[blockIdx.x] = next;
}

static cudaTextureObject_t texture_of(const cudaResourceDesc& resource, cudaTextureFilterMode filter) {
    cudaTextureDesc sampling{};
    sampling.filterMode = filter;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    return texture;
}

int main() {
    const int numbers[4] = {1, 2, 3, 4};
    const float texels[4] = {1, 3, 5, 7};
    int *device, *pinned, *in_table, *out;
    float* sampled;
    Node* nodes;
    cudaArray_t array;
    Operation operation;
    cudaMalloc(&device, sizeof numbers);
    cudaMemcpy(device, numbers, sizeof numbers, cudaMemcpyHostToDevice);
    cudaMallocHost(&pinned, sizeof(int));
    *pinned = 100;
    cudaGetSymbolAddress((void**)&in_table, table);
    cudaMemcpyToSymbol(bias, &numbers[3], sizeof(int));
    cudaMemcpyFromSymbol(&operation, chosen, sizeof operation);
    cudaMallocManaged(&out, 3 * sizeof(int));
    cudaMallocManaged(&sampled, sizeof(float));
    cudaMalloc(&nodes, 3 * sizeof(Node));
    const Node list[3] = {{nodes + 2, device + 1}, {nullptr, in_table + 3}, {nodes + 1, pinned}};
    cudaMemcpy(nodes, list, sizeof list, cudaMemcpyHostToDevice);

    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, 2, 2);
    cudaMemcpy2DToArray(array, 0, 0, texels, 8, 8, 2, cudaMemcpyHostToDevice);
    cudaResourceDesc row{}, picture{};
    row.resType = cudaResourceTypeLinear;
    row.res.linear = {device, cudaCreateChannelDesc<int>(), sizeof numbers};
    picture.resType = cudaResourceTypeArray;
    picture.res.array.array = array;

    total += 1;
    walk<<<1, 1>>>(nodes, operation, in_table + 1, texture_of(row, cudaFilterModePoint),
                   texture_of(picture, cudaFilterModeLinear), out, sampled);
    void* arguments[] = {&out};
    cudaLaunchCooperativeKernel((void*)rotate, 3, 1, arguments);
    cudaDeviceSynchronize();
    printf("%d %d %d %g\n", out[0], out[1], out[2], *sampled);
}
