// Prefix sums and sorting within blocks, a merge, and edit distances.
#include "../timer.cuh"

constexpr int tile = 512;

__global__ void scan_by_doubling(const int* in, int* out) {
    __shared__ int sums[tile];
    const int t = threadIdx.x;
    sums[t] = in[thread_index()];
    for (int reach = 1; reach < tile; reach *= 2) {
        __syncthreads();
        const int before = t >= reach ? sums[t - reach] : 0;
        __syncthreads();
        sums[t] += before;
    }
    out[thread_index()] = sums[t];
}

__global__ void scan_by_tree(const int* in, int* out) {
    __shared__ int sums[tile];
    const int t = threadIdx.x, base = blockIdx.x * tile;
    sums[t] = in[base + t];
    sums[t + tile / 2] = in[base + t + tile / 2];
    for (int reach = 1; reach < tile; reach *= 2) {
        __syncthreads();
        const int i = (t + 1) * 2 * reach - 1;
        if (i < tile) sums[i] += sums[i - reach];
    }
    for (int reach = tile / 4; reach > 0; reach /= 2) {
        __syncthreads();
        const int i = (t + 1) * 2 * reach - 1;
        if (i + reach < tile) sums[i + reach] += sums[i];
    }
    __syncthreads();
    out[base + t] = sums[t];
    out[base + t + tile / 2] = sums[t + tile / 2];
}

__device__ int warp_scan(int x) {
    for (int reach = 1; reach < 32; reach *= 2) {
        const int before = __shfl_up_sync(~0u, x, reach);
        if (threadIdx.x % 32 >= reach) x += before;
    }
    return x;
}

__global__ void scan_by_shuffles(const int* in, int* out) {
    __shared__ int totals[32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int x = warp_scan(in[thread_index()]);
    if (lane == 31) totals[warp] = x;
    __syncthreads();
    if (warp == 0) totals[lane] = warp_scan(lane < tile / 32 ? totals[lane] : 0);
    __syncthreads();
    out[thread_index()] = x + (warp > 0 ? totals[warp - 1] : 0);
}

__global__ void scan_by_one_thread(const int* in, int* out) {
    int sum = 0;
    for (int i = thread_index() * tile; i < (thread_index() + 1) * tile; ++i) out[i] = sum += in[i];
}

__device__ void put_in_order(int& a, int& b, bool rising) {
    if ((a > b) != rising) return;
    const int kept = a;
    a = b;
    b = kept;
}

__global__ void bitonic(const int* in, int* out) {
    __shared__ int keys[tile];
    const int t = threadIdx.x;
    keys[t] = in[thread_index()];
    __syncthreads();
    for (int size = 2; size <= tile; size *= 2) {
        for (int reach = size / 2; reach > 0; reach /= 2) {
            if ((t ^ reach) > t) put_in_order(keys[t], keys[t ^ reach], (t & size) == 0);
            __syncthreads();
        }
    }
    out[thread_index()] = keys[t];
}

__global__ void odd_even(const int* in, int* out) {
    __shared__ int keys[tile];
    for (int i = threadIdx.x; i < tile; i += blockDim.x) keys[i] = in[blockIdx.x * tile + i];
    __syncthreads();
    for (int phase = 0; phase < tile; ++phase) {
        const int i = 2 * threadIdx.x + phase % 2;
        if (i + 1 < tile) put_in_order(keys[i], keys[i + 1], true);
        __syncthreads();
    }
    for (int i = threadIdx.x; i < tile; i += blockDim.x) out[blockIdx.x * tile + i] = keys[i];
}

__global__ void by_rank(const int* in, int* out) {
    in += blockIdx.x * tile;
    const int key = in[threadIdx.x];
    int rank = 0;
    for (int i = 0; i < tile; ++i) rank += in[i] < key || (in[i] == key && i < threadIdx.x);
    out[blockIdx.x * tile + rank] = key;
}

// Each thread merges two sorted runs.
__global__ void merge_runs(const int* in, int* out, int run) {
    const int start = thread_index() * 2 * run, middle = start + run, end = middle + run;
    for (int a = start, b = middle, to = start; to < end; ++to) out[to] = b == end || (a < middle && in[a] <= in[b]) ? in[a++] : in[b++];
}

struct RisingRuns {
    int run;
    __device__ int operator()(int i) const { return i % run * 64 + hashed(i / run) % 128 + hashed(i) % 64; }
};

constexpr int letters = 64;

__global__ void edits_by_thread(const char* a, const char* b, int* distances) {
    a += thread_index() * letters;
    b += thread_index() * letters;
    int row[letters + 1];
    for (int j = 0; j <= letters; ++j) row[j] = j;
    for (int i = 1; i <= letters; ++i) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= letters; ++j) {
            const int best = min(min(row[j], row[j - 1]) + 1, diagonal + (a[i - 1] != b[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    distances[thread_index()] = row[letters];
}

__global__ void edits_by_diagonals(const char* a, const char* b, int* distances) {
    __shared__ short table[letters + 1][letters + 2];
    const int i = threadIdx.x + 1;
    table[i][0] = table[0][i] = i;
    if (i == 1) table[0][0] = 0;
    for (int diagonal = 2; diagonal <= 2 * letters; ++diagonal) {
        __syncthreads();
        const int j = diagonal - i;
        if (j < 1 || j > letters) continue;
        const int differ = a[blockIdx.x * letters + i - 1] != b[blockIdx.x * letters + j - 1];
        table[i][j] = min(min(table[i - 1][j], table[i][j - 1]) + 1, table[i - 1][j - 1] + differ);
    }
    if (i == letters) distances[blockIdx.x] = table[letters][letters];
}

int main() {
    constexpr int n = 1 << 22, few = 1 << 17, pairs = 2048;
    int *in = integers(n, 1000), *out = zeros<int>(n);
    timed("scan.doubling", [&] { scan_by_doubling<<<n / tile, tile>>>(in, out); });
    timed("scan.tree", [&] { scan_by_tree<<<n / tile, tile / 2>>>(in, out); });
    timed("scan.shuffles", [&] { scan_by_shuffles<<<n / tile, tile>>>(in, out); });
    timed("scan.one_thread", [&] { scan_by_one_thread<<<n / tile / 64, 64>>>(in, out); });
    timed("sort.bitonic", [&] { bitonic<<<few / tile, tile>>>(in, out); });
    timed("sort.odd_even", [&] { odd_even<<<few / tile, tile / 2>>>(in, out); });
    timed("sort.rank", [&] { by_rank<<<few / tile, tile>>>(in, out); });
    int *short_runs = array_of<int>(n / 4, RisingRuns{4}), *long_runs = array_of<int>(n / 4, RisingRuns{128});
    timed("merge.runs_of_4", [&] { merge_runs<<<n / 4 / 8 / 128, 128>>>(short_runs, out, 4); });
    timed("merge.runs_of_128", [&] { merge_runs<<<n / 4 / 256 / 128, 128>>>(long_runs, out, 128); });
    char *a = integers<char>(pairs * letters, 4), *b = integers<char>(pairs * letters, 4);
    timed("edits.thread", [&] { edits_by_thread<<<pairs / 64, 64>>>(a, b, out); });
    timed("edits.diagonals", [&] { edits_by_diagonals<<<pairs, letters>>>(a, b, out); });
    free_arrays();
}
