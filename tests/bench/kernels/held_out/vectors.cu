// Dense and sparse matrices times vectors, and moving averages.
#include "../timer.cuh"

__device__ float warp_sum(float x) {
    for (int reach = 16; reach > 0; reach /= 2) x += __shfl_down_sync(~0u, x, reach);
    return x;
}

__global__ void dense_by_thread(const float* matrix, const float* x, float* y, int n, int row_step, int column_step) {
    float sum = 0;
    for (int j = 0; j < n; ++j) sum += matrix[thread_index() * row_step + j * column_step] * x[j];
    y[thread_index()] = sum;
}

__global__ void dense_by_warp(const float* matrix, const float* x, float* y, int n) {
    const int row = thread_index() / 32;
    float sum = 0;
    for (int j = threadIdx.x % 32; j < n; j += 32) sum += matrix[row * n + j] * x[j];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void dense_by_block(const float4* matrix, const float4* x, float* y, int quads) {
    float sum = 0;
    for (int j = threadIdx.x; j < quads; j += blockDim.x) {
        const float4 a = matrix[blockIdx.x * quads + j], b = x[j];
        sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) atomicAdd(&y[blockIdx.x], sum);
}

// Rows have 24 entries on average, and from 9 to 39.
constexpr int rows = 1 << 16, average = 24, entries = rows * average;

struct RowStart {
    __device__ int operator()(int row) const { return row * average + (row % rows == 0 ? 0 : hashed(row) % 16); }
};
struct RowOfEntry {
    __device__ int operator()(int entry) const { return entry / average - (entry < RowStart{}(entry / average)); }
};

__global__ void csr_by_thread(const int* starts, const int* columns, const float* values, const float* x, float* y) {
    const int row = thread_index();
    float sum = 0;
    for (int e = starts[row]; e < starts[row + 1]; ++e) sum += values[e] * x[columns[e]];
    y[row] = sum;
}

__global__ void csr_by_warp(const int* starts, const int* columns, const float* values, const float* x, float* y) {
    const int row = thread_index() / 32;
    float sum = 0;
    for (int e = starts[row] + threadIdx.x % 32; e < starts[row + 1]; e += 32) sum += values[e] * x[columns[e]];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void ell(const int* columns, const float* values, const float* x, float* y, int width) {
    float sum = 0;
    for (int k = 0; k < width; ++k) sum += values[k * rows + thread_index()] * x[columns[k * rows + thread_index()]];
    y[thread_index()] = sum;
}

__global__ void coo(const int* row_of, const int* columns, const float* values, const float* x, float* y) {
    const int e = thread_index();
    atomicAdd(&y[row_of[e]], values[e] * x[columns[e]]);
}

constexpr int window = 33;

__global__ void average_directly(const float* in, float* out) {
    float sum = 0;
    for (int k = 0; k < window; ++k) sum += in[thread_index() + k];
    out[thread_index()] = sum / window;
}

__global__ void average_in_shared(const float* in, float* out) {
    __shared__ float near[256 + window - 1];
    for (int i = threadIdx.x; i < 256 + window - 1; i += 256) near[i] = in[blockIdx.x * 256 + i];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < window; ++k) sum += near[threadIdx.x + k];
    out[thread_index()] = sum / window;
}

__global__ void average_by_running_sum(const float* in, float* out, int each) {
    const int first = thread_index() * each;
    float sum = 0;
    for (int k = 0; k < window - 1; ++k) sum += in[first + k];
    for (int i = first; i < first + each; ++i) {
        sum += in[i + window - 1];
        out[i] = sum / window;
        sum -= in[i];
    }
}

int main() {
    constexpr int n = 4096, samples = 1 << 21;
    float *matrix = fractions(n * n), *x = fractions(rows), *y = zeros(samples);
    timed("dense.thread", [&] { dense_by_thread<<<n / 128, 128>>>(matrix, x, y, n, n, 1); });
    timed("dense.thread_column_major", [&] { dense_by_thread<<<n / 128, 128>>>(matrix, x, y, n, 1, n); });
    timed("dense.warp", [&] { dense_by_warp<<<n / 8, 256>>>(matrix, x, y, n); });
    timed("dense.block", [&] { dense_by_block<<<n, 128>>>((float4*)matrix, (float4*)x, y, n / 4); });
    int *starts = array_of<int>(rows + 1, RowStart{}), *row_of = array_of<int>(entries, RowOfEntry{}), *columns = integers(entries, rows);
    timed("sparse.csr_thread", [&] { csr_by_thread<<<rows / 256, 256>>>(starts, columns, matrix, x, y); });
    timed("sparse.csr_warp", [&] { csr_by_warp<<<rows / 8, 256>>>(starts, columns, matrix, x, y); });
    timed("sparse.ell", [&] { ell<<<rows / 256, 256>>>(columns, matrix, x, y, average); });
    timed("sparse.coo", [&] { coo<<<entries / 256, 256>>>(row_of, columns, matrix, x, y); });
    timed("average.direct", [&] { average_directly<<<samples / 256, 256>>>(matrix, y); });
    timed("average.shared", [&] { average_in_shared<<<samples / 256, 256>>>(matrix, y); });
    timed("average.running", [&] { average_by_running_sum<<<samples / 16 / 256, 256>>>(matrix, y, 16); });
    free_arrays();
}
