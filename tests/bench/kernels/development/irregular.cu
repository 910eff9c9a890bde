// Work that follows its data: searches, a graph's frontier, compaction, clustering, and a table of rows.
#include "../timer.cuh"

struct Multiples {
    int step;
    __device__ int operator()(int i) const { return i * step; }
};

__global__ void binary_search(const int* sorted, int n, const int* keys, int* found) {
    const int key = keys[thread_index()];
    int low = 0, high = n;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    found[thread_index()] = low;
}

__global__ void expand(const int* level, const int* degree, const int* edges, int* reached, int current) {
    const int v = thread_index();
    if (level[v] != current) return;
    for (int e = 0; e < degree[v]; ++e) {
        const int w = edges[v * 16 + e];
        if (level[w] > current) atomicExch(&reached[w], 1);
    }
}

__global__ void keep_by_atomic(const float* in, float* out, int* count) {
    const float x = in[thread_index()];
    if (x > 0.5f) out[atomicAdd(count, 1)] = x;
}

__global__ void keep_by_block(const float* in, float* out, int* count) {
    __shared__ int kept, base;
    if (threadIdx.x == 0) kept = 0;
    __syncthreads();
    const float x = in[thread_index()];
    const int place = x > 0.5f ? atomicAdd(&kept, 1) : -1;
    __syncthreads();
    if (threadIdx.x == 0) base = atomicAdd(count, kept);
    __syncthreads();
    if (place >= 0) out[base + place] = x;
}

template <bool by_feature>
__global__ void nearest_centre(const float* points, const float* centres, int* labels, int n, int k, int features) {
    const int i = thread_index();
    float best = 1e30f;
    int label = 0;
    for (int c = 0; c < k; ++c) {
        float sum = 0;
        for (int f = 0; f < features; ++f) {
            const float d = points[by_feature ? f * n + i : i * features + f] - centres[c * features + f];
            sum += d * d;
        }
        if (sum < best) best = sum, label = c;
    }
    labels[i] = label;
}

__global__ void sum_clusters(const float* values, const int* labels, float* sums) {
    atomicAdd(&sums[labels[thread_index()]], values[thread_index()]);
}

__global__ void sum_clusters_in_shared(const float* values, const int* labels, float* sums) {
    __shared__ float own[16];
    if (threadIdx.x < 16) own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[labels[thread_index()]], values[thread_index()]);
    __syncthreads();
    if (threadIdx.x < 16) atomicAdd(&sums[threadIdx.x], own[threadIdx.x]);
}

__global__ void row_by_thread(const float* table, const int* rows, float* out) {
    const int i = thread_index();
    for (int f = 0; f < 128; ++f) out[i * 128 + f] = table[rows[i] * 128 + f];
}

__global__ void row_by_block(const float* table, const int* rows, float* out) {
    out[thread_index()] = table[rows[blockIdx.x] * 128 + threadIdx.x];
}

int main() {
    constexpr int n = 1 << 22, queries = 1 << 18;
    int *sorted = array_of<int>(n, Multiples{1}), *found = zeros<int>(queries);
    int *random_keys = integers(queries, n), *rising_keys = array_of<int>(queries, Multiples{n / queries});
    timed("search.random_keys", [&] { binary_search<<<queries / 256, 256>>>(sorted, n, random_keys, found); });
    timed("search.rising_keys", [&] { binary_search<<<queries / 256, 256>>>(sorted, n, rising_keys, found); });

    int *wide = integers(queries, 2), *narrow = integers(queries, 32), *degree = integers(queries, 17), *edges = integers(16 * queries, queries);
    timed("frontier.wide", [&] { expand<<<queries / 256, 256>>>(wide, degree, edges, found, 0); });
    timed("frontier.narrow", [&] { expand<<<queries / 256, 256>>>(narrow, degree, edges, found, 0); });

    float *values = fractions(n), *out = zeros(n);
    int* counts = zeros<int>(2);
    timed("compact.one_counter", [&] { keep_by_atomic<<<n / 2 / 256, 256>>>(values, out, counts); });
    timed("compact.by_block", [&] { keep_by_block<<<n / 2 / 256, 256>>>(values, out, counts + 1); });

    constexpr int points = 1 << 16;
    float *centres = fractions(16 * 16), *sums = zeros(16);
    timed("kmeans.by_point", [&] { nearest_centre<false><<<points / 256, 256>>>(values, centres, found, points, 16, 16); });
    timed("kmeans.by_feature", [&] { nearest_centre<true><<<points / 256, 256>>>(values, centres, found, points, 16, 16); });
    int* labels = integers(queries, 16);
    timed("cluster_sums.global", [&] { sum_clusters<<<queries / 256, 256>>>(values, labels, sums); });
    timed("cluster_sums.shared", [&] { sum_clusters_in_shared<<<queries / 256, 256>>>(values, labels, sums); });

    int* rows = integers(16384, n / 128);
    timed("embedding.thread", [&] { row_by_thread<<<16384 / 128, 128>>>(values, rows, out); });
    timed("embedding.block", [&] { row_by_block<<<16384, 128>>>(values, rows, out); });
    free_arrays();
}
