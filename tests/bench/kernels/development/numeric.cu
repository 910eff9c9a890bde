// Options' prices, activations, sums of columns, shortest paths, butterflies, and arrays of a thread's own.
#include "../timer.cuh"

template <class Real>
__global__ void price(const float* spot, const float* strike, const float* years, float* call) {
    const int i = thread_index();
    const Real s = 10 + 90 * spot[i], k = 10 + 90 * strike[i], t = years[i], rate = 0.02f, volatility = 0.3f;
    const Real spread = volatility * sqrt(t), d1 = (log(s / k) + (rate + volatility * volatility / 2) * t) / spread;
    const Real half_root = 0.70710678f;
    call[i] = (s * erfc(-d1 * half_root) - k * exp(-rate * t) * erfc((spread - d1) * half_root)) / 2;
}

__global__ void gelu(float* x) {
    const float v = x[thread_index()];
    x[thread_index()] = 0.5f * v * (1 + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
}
__global__ void add_bias(float* x, const float* bias) { x[thread_index()] += bias[thread_index() % 1024]; }
__global__ void scale(float* x) { x[thread_index()] *= 1.1f; }
__global__ void all_three(float* x, const float* bias) {
    const float v = x[thread_index()] + bias[thread_index() % 1024];
    x[thread_index()] = 0.55f * v * (1 + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
}

__global__ void column_sums(const float* matrix, float* sums, int rows, int columns) {
    float sum = 0;
    for (int r = 0; r < rows; ++r) sum += matrix[(blockIdx.y * rows + r) * columns + thread_index()];
    atomicAdd(&sums[thread_index()], sum);
}

__global__ void relax(int* distance, int n, int k) {
    const int j = thread_index(), i = blockIdx.y;
    const int through = distance[i * n + k] + distance[k * n + j];
    if (through < distance[i * n + j]) distance[i * n + j] = through;
}

__device__ void butterfly(float2& a, float2& b, int k, int half) {
    float s, c;
    __sincosf(-3.14159265f * k / half, &s, &c);
    const float2 t{c * b.x - s * b.y, c * b.y + s * b.x};
    b = {(a.x - t.x) / 2, (a.y - t.y) / 2};
    a = {(a.x + t.x) / 2, (a.y + t.y) / 2};
}

__global__ void fft_stage(float2* x, int half) {
    const int k = thread_index() & (half - 1), i = 2 * thread_index() - k;
    butterfly(x[i], x[i + half], k, half);
}

__global__ void fft_in_shared(float2* x) {
    __shared__ float2 own[512];
    x += blockIdx.x * 512;
    for (int i = threadIdx.x; i < 512; i += 256) own[i] = x[i];
    __syncthreads();
    for (int half = 1; half < 512; half *= 2) {
        const int k = threadIdx.x & (half - 1), i = 2 * threadIdx.x - k;
        butterfly(own[i], own[i + half], k, half);
        __syncthreads();
    }
    for (int i = threadIdx.x; i < 512; i += 256) x[i] = own[i];
}

// The largest 8 of 64 values. Indices that are not constants put the array in local memory.
template <bool in_registers>
__global__ void largest(const float* in, float* out, int n) {
    float best[8] = {};
    for (int k = 0; k < 64; ++k) {
        float x = in[k * n + thread_index()];
        if (in_registers) {
            for (float& each : best) {
                const float low = fminf(each, x);
                each = fmaxf(each, x), x = low;
            }
        } else if (x > best[7]) {
            int at = 7;
#pragma unroll 1
            for (; at > 0 && best[at - 1] < x; --at) best[at] = best[at - 1];
            best[at] = x;
        }
    }
    for (int k = 0; k < 8; ++k) out[k * n + thread_index()] = best[k];
}

template <int blocks>
__global__ void __launch_bounds__(256, blocks) many_values(const float* in, float* out, int n, int rounds) {
    float x[48];
    for (int k = 0; k < 48; ++k) x[k] = in[k * n + thread_index()];
    for (int round = 0; round < rounds; ++round)
        for (int k = 0; k < 48; ++k) x[k] = 0.5f * x[k] + 0.5f * x[(k + 7) % 48];
    for (int k = 0; k < 48; ++k) out[k * n + thread_index()] = x[k];
}

int main() {
    constexpr int n = 1 << 22, options = 1 << 19, few = 1 << 16;
    float *a = fractions(n), *b = zeros(n), *bias = fractions(1024);
    timed("options.float", [&] { price<float><<<options / 256, 256>>>(a, a + options, a + 2 * options, b); });
    timed("options.double", [&] { price<double><<<options / 256, 256>>>(a, a + options, a + 2 * options, b); });
    timed("activation.three_kernels", [&] {
        add_bias<<<n / 256, 256>>>(b, bias);
        gelu<<<n / 256, 256>>>(b);
        scale<<<n / 256, 256>>>(b);
    });
    timed("activation.fused", [&] { all_three<<<n / 256, 256>>>(b, bias); });
    timed("columns.whole", [&] { column_sums<<<8, 256>>>(a, b, 2048, 2048); });
    timed("columns.in_strips", [&] { column_sums<<<dim3(8, 64), 256>>>(a, b, 32, 2048); });
    int* distance = integers(1 << 20, 1000);
    int k = 0;
    timed("paths.8_steps_of_1024", [&] { for (int step = 0; step < 8; ++step) relax<<<dim3(4, 1024), 256>>>(distance, 1024, k++); });
    timed("paths.32_steps_of_256", [&] { for (int step = 0; step < 32; ++step) relax<<<dim3(1, 256), 256>>>(distance, 256, k++); });
    float2* signal = reinterpret_cast<float2*>(fractions(n / 2));
    timed("fft.stages", [&] { for (int half = 1; half < 512; half *= 2) fft_stage<<<n / 8 / 256, 256>>>(signal, half); });
    timed("fft.shared", [&] { fft_in_shared<<<n / 4 / 512, 256>>>(signal); });
    timed("top_8.registers", [&] { largest<true><<<few / 256, 256>>>(a, b, few); });
    timed("top_8.local", [&] { largest<false><<<few / 256, 256>>>(a, b, few); });
    timed("many_values.registers", [&] { many_values<1><<<few / 256, 256>>>(a, b, few, 16); });
    timed("many_values.spilled", [&] { many_values<8><<<few / 256, 256>>>(a, b, few, 16); });
    free_arrays();
}
