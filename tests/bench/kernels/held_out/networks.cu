// The layers of a neural network: softmax, layer norm, pooling, and attention's scores on tensor cores.
#include <cuda_fp16.h>
#include <mma.h>

#include "../timer.cuh"

__device__ float warp_sum(float x) {
    for (int reach = 16; reach > 0; reach /= 2) x += __shfl_xor_sync(~0u, x, reach);
    return x;
}

__global__ void softmax_by_thread(const float* in, float* out, int width) {
    in += thread_index() * width;
    out += thread_index() * width;
    float most = -INFINITY, sum = 0;
    for (int i = 0; i < width; ++i) most = fmaxf(most, in[i]);
    for (int i = 0; i < width; ++i) sum += expf(in[i] - most);
    for (int i = 0; i < width; ++i) out[i] = expf(in[i] - most) / sum;
}

__global__ void softmax_by_warp(const float* in, float* out, int width) {
    in += thread_index() / 32 * width;
    out += thread_index() / 32 * width;
    float most = -INFINITY, sum = 0;
    for (int i = threadIdx.x % 32; i < width; i += 32) most = fmaxf(most, in[i]);
    for (int reach = 16; reach > 0; reach /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, reach));
    for (int i = threadIdx.x % 32; i < width; i += 32) sum += __expf(in[i] - most);
    const float scale = 1 / warp_sum(sum);
    for (int i = threadIdx.x % 32; i < width; i += 32) out[i] = __expf(in[i] - most) * scale;
}

template <bool maximum>
__device__ float over_block(float x) {
    __shared__ float each[256];
    each[threadIdx.x] = x;
    __syncthreads();
    for (int reach = blockDim.x / 2; reach > 0; reach /= 2) {
        if (threadIdx.x < reach) each[threadIdx.x] = x = maximum ? fmaxf(x, each[threadIdx.x + reach]) : x + each[threadIdx.x + reach];
        __syncthreads();
    }
    x = each[0];
    __syncthreads();
    return x;
}

__global__ void softmax_by_block(const float* in, float* out, int width) {
    in += blockIdx.x * width;
    out += blockIdx.x * width;
    float most = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < width; i += blockDim.x) most = fmaxf(most, in[i]);
    most = over_block<true>(most);
    for (int i = threadIdx.x; i < width; i += blockDim.x) sum += out[i] = expf(in[i] - most);
    sum = over_block<false>(sum);
    for (int i = threadIdx.x; i < width; i += blockDim.x) out[i] /= sum;
}

constexpr int features = 768;

__global__ void norm_by_block(const float* in, const float* gain, const float* bias, float* out) {
    in += blockIdx.x * features;
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < features; i += blockDim.x) sum += in[i];
    const float mean = over_block<false>(sum) / features;
    for (int i = threadIdx.x; i < features; i += blockDim.x) squares += (in[i] - mean) * (in[i] - mean);
    const float deviation = sqrtf(over_block<false>(squares) / features + 1e-5f);
    for (int i = threadIdx.x; i < features; i += blockDim.x) out[blockIdx.x * features + i] = (in[i] - mean) / deviation * gain[i] + bias[i];
}

template <class T>
__global__ void norm_in_registers(const T* in, const float* gain, const float* bias, T* out) {
    const int lane = threadIdx.x % 32, first = thread_index() / 32 * features + lane;
    float x[features / 32], sum = 0, squares = 0;
    for (int k = 0; k < features / 32; ++k) {
        x[k] = in[first + 32 * k];
        sum += x[k];
        squares += x[k] * x[k];
    }
    const float mean = warp_sum(sum) / features, scale = rsqrtf(warp_sum(squares) / features - mean * mean + 1e-5f);
    for (int k = 0; k < features / 32; ++k) out[first + 32 * k] = (x[k] - mean) * scale * gain[lane + 32 * k] + bias[lane + 32 * k];
}

// Of planes of `side` by `side`, with a stride of 2. Neighbouring threads take neighbouring pixels, or planes.
template <bool across_planes>
__global__ void max_pool(const float* in, float* out, int planes, int side, int window) {
    const int i = thread_index(), half = side / 2;
    const int plane = across_planes ? i % planes : i / (half * half), pixel = across_planes ? i / planes : i % (half * half);
    float most = -INFINITY;
    for (int y = pixel / half * 2; y < min(side, pixel / half * 2 + window); ++y)
        for (int x = pixel % half * 2; x < min(side, pixel % half * 2 + window); ++x) most = fmaxf(most, in[(plane * side + y) * side + x]);
    out[plane * half * half + pixel] = most;
}

constexpr int tokens = 256, depth = 64, heads = 16;

__global__ void scores_by_thread(const half2* queries, const half2* keys, float* scores) {
    const int column = thread_index(), row = blockIdx.y * blockDim.y + threadIdx.y, head = blockIdx.z * tokens;
    half2 sum = __float2half2_rn(0);
    for (int d = 0; d < depth / 2; ++d) sum = __hfma2(queries[(head + row) * depth / 2 + d], keys[(head + column) * depth / 2 + d], sum);
    scores[(head + row) * tokens + column] = __low2float(sum) + __high2float(sum);
}

// A warp makes 16 rows of `tiles` times 16 scores.
template <int tiles>
__global__ void scores_by_fragments(const half* queries, const half* keys, float* scores) {
    using namespace nvcuda::wmma;
    const int head = blockIdx.z * tokens, row = head + (blockIdx.y * blockDim.y + threadIdx.y) * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> query[depth / 16];
    for (int d = 0; d < depth / 16; ++d) load_matrix_sync(query[d], queries + row * depth + 16 * d, depth);
    for (int column = blockIdx.x * tiles * 16; column < (blockIdx.x + 1) * tiles * 16; column += 16) {
        fragment<accumulator, 16, 16, 16, float> sum;
        fill_fragment(sum, 0);
        for (int d = 0; d < depth / 16; ++d) {
            fragment<matrix_b, 16, 16, 16, half, col_major> key;
            load_matrix_sync(key, keys + (head + column) * depth + 16 * d, depth);
            mma_sync(sum, query[d], key, sum);
        }
        store_matrix_sync(scores + row * tokens + column, sum, tokens, mem_row_major);
    }
}

int main() {
    constexpr int rows = 8192, width = 512, n = rows * features;
    float *in = fractions(n), *out = zeros(n), *gain = fractions(features), *bias = fractions(features);
    timed("softmax.thread", [&] { softmax_by_thread<<<rows / 128, 128>>>(in, out, width); });
    timed("softmax.warp", [&] { softmax_by_warp<<<rows / 4, 128>>>(in, out, width); });
    timed("softmax.block", [&] { softmax_by_block<<<rows, 256>>>(in, out, width); });
    half *halves = fractions<half>(n), *halves_out = zeros<half>(n);
    timed("layer_norm.block", [&] { norm_by_block<<<rows, 256>>>(in, gain, bias, out); });
    timed("layer_norm.warp", [&] { norm_in_registers<<<rows / 4, 128>>>(in, gain, bias, out); });
    timed("layer_norm.warp_halves", [&] { norm_in_registers<<<rows / 4, 128>>>(halves, gain, bias, halves_out); });
    constexpr int planes = 256, side = 112, pooled = planes * side * side / 4;
    timed("pool.2x2", [&] { max_pool<false><<<pooled / 256, 256>>>(in, out, planes, side, 2); });
    timed("pool.3x3", [&] { max_pool<false><<<pooled / 256, 256>>>(in, out, planes, side, 3); });
    timed("pool.3x3_across_planes", [&] { max_pool<true><<<pooled / 256, 256>>>(in, out, planes, side, 3); });
    const half* keys = halves + heads * tokens * depth;
    timed("attention.half2", [&] { scores_by_thread<<<dim3(tokens / 16, tokens / 16, heads), dim3(16, 16)>>>((const half2*)halves, (const half2*)keys, out); });
    timed("attention.tile_to_a_warp", [&] { scores_by_fragments<1><<<dim3(tokens / 16, tokens / 64, heads), dim3(32, 4)>>>(halves, keys, out); });
    timed("attention.strip_to_a_warp", [&] { scores_by_fragments<tokens / 16><<<dim3(1, tokens / 64, heads), dim3(32, 4)>>>(halves, keys, out); });
    free_arrays();
}
