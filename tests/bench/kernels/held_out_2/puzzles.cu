// Whole numbers and text: Collatz's steps, primes, checksums, matching, and a split by one bit.
#include "../timer.cuh"

template <class Whole>
__global__ void collatz(int* steps) {
    int taken = 0;
    for (Whole x = thread_index() + 1; x != 1; ++taken) x = x % 2 ? 3 * x + 1 : x / 2;
    steps[thread_index()] = taken;
}

__global__ void primes_by_division(char* composite) {
    const int n = thread_index();
    for (int d = 2; d * d <= n; ++d) {
        if (n % d != 0) continue;
        composite[n] = 1;
        return;
    }
}

__global__ void primes_by_sieve(char* composite, int n) {
    const int p = blockIdx.x + 2;
    for (int multiple = p * (p + threadIdx.x); multiple < n; multiple += p * blockDim.x) composite[multiple] = 1;
}

__constant__ unsigned constant_table[256];
enum class Table { none, constant, global, shared };

template <Table kind>
__global__ void checksum(const unsigned char* text, const unsigned* table, unsigned* sums, int length) {
    __shared__ unsigned near[256];
    if (kind == Table::shared) near[threadIdx.x] = table[threadIdx.x], __syncthreads();
    unsigned sum = ~0u;
    for (int i = 0; i < length; ++i) {
        sum ^= text[i * gridDim.x * blockDim.x + thread_index()];
        if (kind == Table::none)
            for (int bit = 0; bit < 8; ++bit) sum = sum >> 1 ^ (sum & 1 ? 0xedb88320u : 0);
        else
            sum = sum >> 8 ^ (kind == Table::constant ? constant_table : kind == Table::global ? table : near)[sum & 255];
    }
    sums[thread_index()] = sum;
}

// Each thread tries so many neighbouring places.
__global__ void count_matches(const char* text, const char* word, int length, int places, int* count) {
    for (int at = thread_index() * places; at < (thread_index() + 1) * places; ++at) {
        int same = 0;
        while (same < length && text[at + same] == word[same]) ++same;
        if (same == length) atomicAdd(count, 1);
    }
}

__global__ void split_by_ballot(const int* in, int* out) {
    __shared__ int ones[8];
    const int key = in[thread_index()], lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const unsigned set = __ballot_sync(~0u, key & 1);
    if (lane == 0) ones[warp] = __popc(set);
    __syncthreads();
    int before = __popc(set & ((1u << lane) - 1)), all = 0;
    for (int w = 0; w < 8; ++w) before += w < warp ? ones[w] : 0, all += ones[w];
    out[blockIdx.x * 256 + (key & 1 ? 256 - all + before : threadIdx.x - before)] = key;
}

__global__ void split_by_counting(const int* in, int* out) {
    __shared__ int bits[256];
    const int key = in[thread_index()];
    bits[threadIdx.x] = key & 1;
    const int all = __syncthreads_count(key & 1);
    int before = 0;
    for (int i = 0; i < threadIdx.x; ++i) before += bits[i];
    out[blockIdx.x * 256 + (key & 1 ? 256 - all + before : threadIdx.x - before)] = key;
}

int main() {
    constexpr int n = 1 << 17, bytes = 1 << 22, keys = 1 << 20;
    int* out = zeros<int>(keys);
    timed("collatz.32_bits", [&] { collatz<unsigned><<<n / 256, 256>>>(out); });
    timed("collatz.64_bits", [&] { collatz<unsigned long long><<<n / 256, 256>>>(out); });
    char* composite = zeros<char>(n);
    timed("primes.division", [&] { primes_by_division<<<n / 256, 256>>>(composite); });
    timed("primes.sieve", [&] { primes_by_sieve<<<361, 128>>>(composite, n); });
    unsigned char* text = integers<unsigned char>(bytes, 256);
    unsigned *table = integers<unsigned>(256, ~0u), *sums = zeros<unsigned>(n);
    succeed(cudaMemcpyToSymbol(constant_table, table, sizeof constant_table, 0, cudaMemcpyDeviceToDevice));
    timed("checksum.bits", [&] { checksum<Table::none><<<n / 256, 256>>>(text, table, sums, bytes / n); });
    timed("checksum.constant", [&] { checksum<Table::constant><<<n / 256, 256>>>(text, table, sums, bytes / n); });
    timed("checksum.global", [&] { checksum<Table::global><<<n / 256, 256>>>(text, table, sums, bytes / n); });
    timed("checksum.shared", [&] { checksum<Table::shared><<<n / 256, 256>>>(text, table, sums, bytes / n); });
    char *genes = integers<char>(bytes / 2 + 8, 4), *word = integers<char>(8, 4);
    timed("matches.one_place", [&] { count_matches<<<bytes / 2 / 256, 256>>>(genes, word, 8, 1, out); });
    timed("matches.128_places", [&] { count_matches<<<bytes / 2 / 128 / 256, 256>>>(genes, word, 8, 128, out); });
    int* in = integers(keys, 1000);
    timed("split.ballot", [&] { split_by_ballot<<<keys / 256, 256>>>(in, out); });
    timed("split.counting", [&] { split_by_counting<<<keys / 256, 256>>>(in, out); });
    free_arrays();
}
