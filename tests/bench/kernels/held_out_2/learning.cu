// Training and statistics: optimisers, batch norm, losses, the largest of a row, upsampling, and covariances.
#include "../timer.cuh"

__global__ void sgd(float* weights, const float* gradients) { weights[thread_index()] -= 0.01f * gradients[thread_index()]; }

template <bool with_powers>
__global__ void adam(float* weights, const float* gradients, float* first, float* second, float step) {
    const int i = thread_index();
    const float g = gradients[i], m = 0.9f * first[i] + 0.1f * g, v = 0.999f * second[i] + 0.001f * g * g;
    first[i] = m, second[i] = v;
    if (with_powers) weights[i] -= 0.001 * (m / (1 - pow(0.9, step))) / (sqrt(v / (1 - pow(0.999, step))) + 1e-8);
    else weights[i] -= 0.001f * m / (sqrtf(v) + 1e-8f);
}

constexpr int batch = 32, channels = 64, pixels = 784;

__global__ void moments_by_thread(const float* in, float* out) {
    const int plane = thread_index();
    float sum = 0, squares = 0;
    for (int p = 0; p < pixels; ++p) sum += in[plane * pixels + p], squares += in[plane * pixels + p] * in[plane * pixels + p];
    atomicAdd(&out[plane % channels], sum);
    atomicAdd(&out[channels + plane % channels], squares);
}

// A block takes one channel of so many images.
__global__ void moments_by_block(const float* in, float* out, int images) {
    float sum = 0, squares = 0;
    for (int image = blockIdx.y * images; image < (blockIdx.y + 1) * images; ++image) {
        for (int p = threadIdx.x; p < pixels; p += blockDim.x) {
            const float x = in[(image * channels + blockIdx.x) * pixels + p];
            sum += x, squares += x * x;
        }
    }
    for (int reach = 16; reach > 0; reach /= 2) sum += __shfl_down_sync(~0u, sum, reach), squares += __shfl_down_sync(~0u, squares, reach);
    if (threadIdx.x % 32 != 0) return;
    atomicAdd(&out[blockIdx.x], sum);
    atomicAdd(&out[channels + blockIdx.x], squares);
}

__global__ void best_by_thread(const float* scores, int* best, int classes) {
    scores += thread_index() * classes;
    int at = 0;
    for (int c = 1; c < classes; ++c)
        if (scores[c] > scores[at]) at = c;
    best[thread_index()] = at;
}

__global__ void best_by_block(const float* scores, int* best, int classes) {
    __shared__ float value[1024];
    __shared__ int place[1024];
    const int t = threadIdx.x;
    float most = -1;
    int at = 0;
    for (int c = t; c < classes; c += blockDim.x)
        if (scores[blockIdx.x * classes + c] > most) most = scores[blockIdx.x * classes + c], at = c;
    value[t] = most, place[t] = at;
    for (int reach = blockDim.x / 2; reach > 0; reach /= 2) {
        __syncthreads();
        if (t < reach && value[t + reach] > value[t]) value[t] = value[t + reach], place[t] = place[t + reach];
    }
    if (t == 0) best[blockIdx.x] = place[0];
}

constexpr int small = 1024, large = 2 * small;

__global__ void enlarge_by_output(const float* in, float* out) {
    const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * large + x] = in[y / 2 * small + x / 2];
}

__global__ void enlarge_by_columns(const float* in, float* out) {
    const int y = thread_index(), x = blockIdx.y * blockDim.y + threadIdx.y;
    for (int k = 0; k < 4; ++k) out[(2 * y + k / 2) * large + 2 * x + k % 2] = in[y * small + x];
}

__global__ void enlarge_smoothly(const float* in, float* out) {
    const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    const float u = x * (small - 1.0f) / large, v = y * (small - 1.0f) / large, a = u - floorf(u), b = v - floorf(v);
    const float* p = in + static_cast<int>(v) * small + static_cast<int>(u);
    out[y * large + x] = (1 - b) * ((1 - a) * p[0] + a * p[1]) + b * ((1 - a) * p[small] + a * p[small + 1]);
}

template <bool by_variable>
__global__ void covariance(const float* data, float* out, int variables, int samples) {
    const int i = thread_index(), j = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < j) return;
    float sum = 0;
    for (int s = 0; s < samples; ++s) {
        sum += by_variable ? (data[i * samples + s] - 0.5f) * (data[j * samples + s] - 0.5f)
                           : (data[s * variables + i] - 0.5f) * (data[s * variables + j] - 0.5f);
    }
    out[j * variables + i] = sum / (samples - 1);
}

int main() {
    constexpr int n = 1 << 22;
    float *a = fractions(n), *b = fractions(n), *first = zeros(n), *second = zeros(n), *out = zeros(n);
    timed("optimiser.sgd", [&] { sgd<<<n / 2 / 256, 256>>>(out, a); });
    timed("optimiser.adam", [&] { adam<false><<<n / 2 / 256, 256>>>(out, a, first, second, 3); });
    timed("optimiser.adam_with_powers", [&] { adam<true><<<n / 2 / 256, 256>>>(out, a, first, second, 3); });
    timed("moments.thread", [&] { moments_by_thread<<<batch * channels / 64, 64>>>(a, out); });
    timed("moments.channel", [&] { moments_by_block<<<channels, 256>>>(a, out, batch); });
    timed("moments.plane", [&] { moments_by_block<<<dim3(channels, batch), 128>>>(a, out, 1); });
    int* best = zeros<int>(4096);
    timed("argmax.thread", [&] { best_by_thread<<<4096 / 128, 128>>>(b, best, 1000); });
    timed("argmax.block_of_128", [&] { best_by_block<<<4096, 128>>>(b, best, 1000); });
    timed("argmax.block_of_1024", [&] { best_by_block<<<4096, 1024>>>(b, best, 1000); });
    timed("enlarge.by_output", [&] { enlarge_by_output<<<dim3(large / 32, large / 8), dim3(32, 8)>>>(a, out); });
    timed("enlarge.by_columns", [&] { enlarge_by_columns<<<dim3(small / 32, small / 8), dim3(32, 8)>>>(a, out); });
    timed("enlarge.smoothly", [&] { enlarge_smoothly<<<dim3(large / 32, large / 8), dim3(32, 8)>>>(a, out); });
    timed("covariance.by_sample", [&] { covariance<false><<<dim3(16, 16), dim3(16, 16)>>>(b, out, 256, 512); });
    timed("covariance.by_variable", [&] { covariance<true><<<dim3(16, 16), dim3(16, 16)>>>(b, out, 256, 512); });
    free_arrays();
}
