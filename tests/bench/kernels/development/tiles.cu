// Blocks that work together: distances between rows, with and without asynchronous copies, dot products, and diffusion.
#include <cuda_pipeline.h>

#include "../timer.cuh"

constexpr int tile = 32;

template <bool asynchronous>
__global__ void distances(const float* a, const float* b, float* out, int n, int depth) {
    __shared__ float left[2][tile][tile], right[2][tile][tile + 1];
    const int x = threadIdx.x, y = threadIdx.y;
    const auto fetch = [&](int step) {
        for (int r = y; r < tile; r += 8) {
            const float* from_a = a + (blockIdx.y * tile + r) * depth + step * tile + x;
            const float* from_b = b + (blockIdx.x * tile + r) * depth + step * tile + x;
            if (asynchronous) {
                __pipeline_memcpy_async(&left[step % 2][r][x], from_a, 4);
                __pipeline_memcpy_async(&right[step % 2][r][x], from_b, 4);
            } else {
                left[step % 2][r][x] = *from_a;
                right[step % 2][r][x] = *from_b;
            }
        }
        if (asynchronous) __pipeline_commit();
    };
    float sums[4] = {};
    fetch(0);
    for (int step = 0; step < depth / tile; ++step) {
        if (asynchronous) __pipeline_wait_prior(0);
        __syncthreads();
        if (step + 1 < depth / tile) fetch(step + 1);
        for (int k = 0; k < tile; ++k)
            for (int r = 0; r < 4; ++r) sums[r] += fabsf(left[step % 2][y + 8 * r][k] - right[step % 2][x][k]);
    }
    for (int r = 0; r < 4; ++r) out[(blockIdx.y * tile + y + 8 * r) * n + blockIdx.x * tile + x] = sums[r];
}

__global__ void dot(const float* a, const float* b, float* total, int n) {
    __shared__ float partial[256];
    float sum = 0;
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    partial[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int i = 1; i < 256; ++i) sum += partial[i];
    atomicAdd(total, sum);
}

template <class Real>
__global__ void diffuse(const Real* in, Real* out, int n) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 4;
}

template <class Real>
void there_and_back(const char* name, int n) {
    Real *a = fractions<Real>(n * n), *b = zeros<Real>(n * n);
    timed(name, [&] {
        diffuse<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, b, n);
        diffuse<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(b, a, n);
    });
}

int main() {
    constexpr int n = 1 << 23;
    float *a = fractions(n), *b = fractions(n), *out = zeros(512 * 512);
    timed("distances.plain", [&] { distances<false><<<dim3(16, 16), dim3(32, 8)>>>(a, b, out, 512, 512); });
    timed("distances.asynchronous", [&] { distances<true><<<dim3(16, 16), dim3(32, 8)>>>(a, b, out, 512, 512); });
    timed("dot.32_blocks", [&] { dot<<<32, 256>>>(a, b, out, n); });
    timed("dot.1024_blocks", [&] { dot<<<1024, 256>>>(a, b, out, n); });
    timed("dot.16384_blocks", [&] { dot<<<16384, 256>>>(a, b, out, n); });
    there_and_back<float>("diffusion.float_1024", 1024);
    there_and_back<float>("diffusion.float_2048", 2048);
    there_and_back<double>("diffusion.double_2048", 2048);
    free_arrays();
}
