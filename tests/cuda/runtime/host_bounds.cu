// Copies past each kind of host array, on the lines that say so. The other copies fit.
#include <array>
#include <cstdlib>
#include <vector>

static int table[8];
int* unused = nullptr;
namespace {
std::vector<float> weights(4);
}

struct Image {
    int width = 4;
    std::vector<int> pixels = std::vector<int>(4);
    void upload(void* to, size_t bytes) const {
        cudaMemcpy(to, pixels.data(), bytes, cudaMemcpyHostToDevice);  // wrong: pixels, has only 16 bytes
    }
};

static void download(int* to, const void* from, size_t bytes) {
    cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost);  // wrong: variable counts, has only 16 bytes
}

// The later vector's remains lie on the stack, and point to the block that the earlier one now has.
static void reuse(void* device, size_t count) {
    std::vector<int> spare(count == 2 ? 8 : 0);
    std::vector<int> earlier(count == 2 ? 0 : 8);
    cudaMemcpy(device, earlier.data(), earlier.size() * sizeof(int), cudaMemcpyHostToDevice);
    std::vector<int> later(8);
    later.resize(count);
}

int main(int count, char**) {
    void* device;
    cudaMalloc(&device, 4096);
    cudaMemset(device, 0, 4096);
    // It looks like a large block of malloc's, whose header cannot be read.
    char* volatile inner = static_cast<char*>(device) + 16;
    cudaMemset(inner, 0, 1);
    const auto out = cudaMemcpyDeviceToHost, in = cudaMemcpyHostToDevice;
    bool flags[8];
    int counts[4], grid[4][4] = {}, sum = 0, sized[count + 3];
    struct { int first[2], second[2]; } pair = {};
    std::array<double, 2> fixed{};
    std::vector<int> reserved;
    reserved.reserve(8);
    std::vector<std::vector<int>> rows(3, std::vector<int>(2));
    const Image image;
    int* block = static_cast<int*>(calloc(10, sizeof(int)));

    cudaMemcpy(flags, device, 8, out);
    cudaMemcpy(device, grid[0], sizeof grid, in);
    cudaMemcpy(device, pair.first, sizeof pair, in);
    cudaMemcpy(sized, device, 16, out);
    cudaMemcpy(block + 5, device, 20, out);
    cudaMemcpy(device, &image.width, 4, in);
    cudaMemcpy2D(grid, 16, device, 8, 8, 4, out);
    image.upload(device, 16);
    download(counts, device, 16);
    for (size_t size : {2, 3, 3}) reuse(device, size);

    cudaMemcpy(flags, device, 32, out);            // wrong: 8 elements of type bool
    cudaMemcpy(device, grid[3], 20, in);           // wrong: 20 bytes from byte 48 on
    cudaMemcpy(&sum, device, 8, out);              // wrong: exactly 2 times
    cudaMemcpy(table, device, 36, out);            // wrong: table, has only 32 bytes
    cudaMemcpy(fixed.data(), device, 24, out);     // wrong: fixed, has only 16 bytes
    cudaMemcpy(device, weights.data(), 20, in);    // wrong: vector weights, has only 16 bytes
    cudaMemcpy(reserved.data(), device, 32, out);  // wrong: reserved.resize()
    cudaMemcpy(device, rows[1].data(), 24, in);    // wrong: rows[1], has only 8 bytes
    cudaMemcpy(device, &reserved, 32, in);         // wrong: reserved.data(), not &reserved
    cudaMemcpy(device, &block, 40, in);            // wrong: Pass block itself
    cudaMemcpy(block + 5, device, 40, out);        // wrong: that block points to
    cudaMemcpy(sized, device, 20, out);            // wrong: sized, has only 16 bytes
    cudaMemcpy2D(grid, 32, device, 8, 8, 4, out);  // wrong: grid, has only 64 bytes
    image.upload(device, 20);
    download(counts, device, 20);
    cudaFree(device);
}
