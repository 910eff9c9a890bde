// Doubtful copies and memsets, of every form.
#include "answers.cuh"

__device__ int table[8];
__constant__ int constants[8];
__managed__ int shared_table[8];

enum Kind { null, pageable, device, pinned, managed };
static char *memory[5], *gpu, host[4096];  // 4,096 bytes of each kind.
static cudaStream_t stream;
static cudaArray_t floats, bytes, box, line;  // 8 x 8; 32 x 8; 8 x 4 x 2 floats; 8 floats.
constexpr cudaMemcpyKind in = cudaMemcpyHostToDevice, out = cudaMemcpyDeviceToHost, within = cudaMemcpyDeviceToDevice;

#define ASK_WAYS(...) ASK_ROW(#__VA_ARGS__ " each way", way, (0, 1, 2, 3, 4, 5), __VA_ARGS__)
#define WAY (cudaMemcpyKind) way

struct Side {
    cudaPitchedPtr pitched{};
    cudaArray_t array = nullptr;
    cudaPos position{};
};

static Side rows(void* start, size_t pitch, size_t height, cudaPos position = {}) { return {{start, pitch, pitch, height}, nullptr, position}; }
static Side part(cudaArray_t array, cudaPos position = {}) { return {{}, array, position}; }
static cudaExtent extent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
static cudaPos at(size_t x, size_t y, size_t z) { return {x, y, z}; }

static cudaError_t copy_3d(Side to, Side from, cudaExtent size, cudaMemcpyKind kind = cudaMemcpyDefault) {
    const cudaMemcpy3DParms copy{from.array, from.position, from.pitched, to.array, to.position, to.pitched, size, kind};
    return cudaMemcpy3D(&copy);
}

static void directions() {
    for (int to = null; to <= managed; ++to) {
        for (int from = null; from <= managed; ++from) {
            if ((to == null || from == null) && to + from != device) continue;
            printf("to kind %d from kind %d\n", to, from);
            ASK_WAYS(cudaMemcpy(memory[to], memory[from], 16, WAY));
            ASK_WAYS(cudaMemcpy2D(memory[to], 32, memory[from], 32, 16, 2, WAY));
            ASK_WAYS(copy_3d(rows(memory[to], 32, 2), rows(memory[from], 32, 2), extent(16, 2, 2), WAY));
        }
    }
    ASK_WAYS(cudaMemcpy2D(gpu, 32, host, 32, 0, 2, WAY));
    ASK_WAYS(copy_3d(rows(gpu, 32, 2), rows(host, 32, 2), extent(0, 2, 2), WAY));
    ASK_WAYS(cudaMemcpy2D(gpu, 8, host, 8, 16, 2, WAY));
    ASK_EACH(kind, (null, pageable, device, pinned, managed), cudaMemcpyPeer(memory[kind], 0, gpu, 0, 16));
    ASK_EACH(peer, (-1, 1), cudaMemcpyPeer(gpu, peer, gpu, 0, 16));
    for (size_t width : {0, 16}) {
        cudaMemcpy3DPeerParms copy{};
        copy.srcPtr = copy.dstPtr = rows(gpu, 32, 2).pitched;
        copy.extent = {width, 2, 2};
        ASK_EACH(peer, (1, 0), (copy.dstDevice = peer, cudaMemcpy3DPeer(&copy)));
        ASK_EACH(kind, (pageable, pinned, managed), (copy.dstPtr.ptr = memory[kind], cudaMemcpy3DPeer(&copy)));
    }
    ASK_EACH(peer, (-1, 1), cudaMemcpyPeer(gpu, 0, gpu, peer, 0));
    ASK_EACH(peer, (0, 1), cudaMemcpyPeerAsync(gpu, 0, gpu, peer, 0, stream));
    ASK_EACH(kind, (device, pinned, managed), cudaMemcpy(memory[kind] + 1, gpu, 4096, cudaMemcpyDefault));
    ASK_EACH(kind, (device, pinned, managed), cudaMemcpy(memory[kind] + 1, host, 4096, cudaMemcpyHostToHost));
    ASK(cudaMemcpy(gpu, host, -1, in));
}

static void pitches() {
    ASK_EACH(pitch, (0, 8, 16, 2 * GiB, -1), cudaMemcpy2D(gpu, pitch, host, 16, 16, 1, in));
    ASK_EACH(pitch, (0, 8, 16, 2 * GiB, -1), cudaMemcpy2D(gpu, 16, host, pitch, 16, 1, in));
    ASK_EACH(pitch, (0, 8, 16, 4080, 4081, 2 * GiB - 1, 2 * GiB, 8 * GiB), cudaMemcpy2D(gpu, pitch, host, 16, 16, 2, in));
    ASK_EACH(pitch, (0, 8, 16), cudaMemcpy2D(gpu, 16, host, pitch, 16, 2, in));
    ASK_EACH(pitch, (0, 8, 16), cudaMemcpy2DAsync(gpu, pitch, gpu + 64, 16, 16, 1, within, stream));
    ASK_EACH(pitch, (0, 8, 16), cudaMemcpy2D(host, pitch, host + 64, 16, 16, 1, cudaMemcpyHostToHost));
    ASK_EACH(pitch, (0, 8, 16, 8 * GiB), cudaMemset2D(gpu, pitch, 0, 16, 1));
    ASK_EACH(pitch, (0, 8, 16, 4080, 4081, 8 * GiB), cudaMemset2D(gpu, pitch, 0, 16, 2));
    ASK_EACH(kind, (null, pageable, device, pinned, managed), cudaMemset2D(memory[kind], 32, 0, 16, 2));
    ASK_EACH(kind, (null, pageable, device, pinned, managed), cudaMemsetAsync(memory[kind], 0x1ff, 16, stream));
    ASK(cudaMemset2D(nullptr, 0, 0, 16, 0));
    ASK(cudaMemset3D({}, 0, extent(0, 1, 1)));
    ASK(cudaMemset3D({}, 0, extent(1, 1, 1)));
    ASK(cudaMemset3D({gpu, 32, 8, 2}, 0, extent(16, 2, 2)));
    ASK(cudaMemcpy3D(nullptr));
    ASK(cudaMemcpy3DPeer(nullptr));
    ASK(copy_3d({}, {}, {}));
    ASK(copy_3d({}, rows(host, 32, 2), {}));
    for (size_t depth : {1, 2}) {
        for (size_t height : {1, 3}) {
            printf("height %zu, depth %zu\n", height, depth);
            const cudaExtent size{16, height, depth};
            ASK_EACH(pitch, (0, 8, 16), cudaMemset3D(rows(gpu, pitch, 4).pitched, 0, size));
            ASK_EACH(count, (0, 1, 2, 3, 200), cudaMemset3D(rows(gpu, 32, count).pitched, 0, size));
            ASK_EACH(pitch, (0, 8, 16, 8 * GiB), copy_3d(rows(gpu, pitch, 4), rows(host, 32, 4), size));
            ASK_EACH(pitch, (0, 8, 16), copy_3d(rows(gpu, 32, 4), rows(host, pitch, 4), size));
            ASK_EACH(count, (0, 1, 2, 3, 200), copy_3d(rows(gpu, 32, count), rows(host, 32, 4), size));
            ASK_EACH(count, (0, 1, 2, 3), copy_3d(rows(gpu, 32, 4), rows(host, 32, count), size));
            ASK_EACH(x, (16, 17, 32, 64), copy_3d(rows(gpu, 32, 4, at(x, 0, 0)), rows(host, 32, 4), size));
            ASK_EACH(x, (16, 17, 32, 64), copy_3d(rows(gpu, 32, 4), rows(host, 32, 4, at(x, 0, 0)), size));
            ASK_EACH(y, (1, 2, 3, 4, 8), copy_3d(rows(gpu, 32, 4, at(0, y, 0)), rows(host, 32, 4), size));
            ASK_EACH(z, (1, 30, 31, 32), copy_3d(rows(gpu, 32, 4, at(0, 0, z)), rows(host, 32, 4), size));
            ASK_EACH(count, (0, 1, 2), copy_3d(rows(gpu, 32, count, at(0, 0, 1)), rows(host, 32, 4), size));
            ASK_EACH(count, (0, 1, 2), copy_3d(rows(gpu, 32, count, at(0, 1, 0)), rows(host, 32, 4), size));
            ASK_EACH(pitch, (0, 16), copy_3d(rows(gpu, pitch, 4, at(0, 0, 1)), rows(host, 32, 4), size));
            ASK_EACH(pitch, (0, 16), copy_3d(rows(gpu, pitch, 4, at(4, 0, 0)), rows(host, 32, 4), size));
            ASK_EACH(pitch, (0, 16), copy_3d(rows(gpu, pitch, 4, at(0, 1, 0)), rows(host, 32, 4), size));
        }
    }
}

static void symbols() {
    for (int kind = null; kind <= managed; ++kind) {
        printf("kind %d\n", kind);
        ASK_WAYS(cudaMemcpyToSymbol(table, memory[kind], 16, 0, WAY));
        ASK_WAYS(cudaMemcpyFromSymbol(memory[kind], constants, 16, 0, WAY));
    }
    ASK_WAYS(cudaMemcpyToSymbol(table, host, 0, 0, WAY));
    ASK_WAYS(cudaMemcpyToSymbol(table, host, 33, 0, WAY));
    ASK_WAYS(cudaMemcpyToSymbol(host, host, 4, 0, WAY));
    ASK_WAYS(cudaMemcpyToSymbolAsync(shared_table, host, 4, 0, WAY, stream));
    ASK_WAYS(cudaMemcpyFromSymbolAsync(host, host, 0, 0, WAY, stream));
    ASK_EACH(offset, (28, 29, 32, 256, 64 * GiB, -4), cudaMemcpyToSymbol(table, host, 4, offset));
    ASK_EACH(offset, (28, 29, 32, 256, 64 * GiB, -4), cudaMemcpyFromSymbol(host, shared_table, 4, offset));
    ASK(cudaMemcpyToSymbol((const void*)nullptr, host, 4));
    ASK(cudaMemcpyToSymbol((const void*)gpu, host, 4));
    ASK(cudaMemcpyFromSymbol(host, (const void*)(table + 1), 4));
}

static void arrays() {
    for (int kind = null; kind <= managed; ++kind) {
        printf("kind %d\n", kind);
        ASK_WAYS(cudaMemcpy2DToArray(floats, 0, 0, memory[kind], 32, 32, 8, WAY));
        ASK_WAYS(cudaMemcpy2DFromArray(memory[kind], 32, floats, 0, 0, 32, 8, WAY));
        ASK_EACH(way, (0, 1, 2, 3, 4), cudaMemcpyToArray(floats, 0, 0, memory[kind], 64, WAY));
        ASK_EACH(way, (0, 1, 2, 3, 4), cudaMemcpyFromArray(memory[kind], floats, 0, 0, 64, WAY));
        ASK_WAYS(copy_3d(part(box), rows(memory[kind], 32, 4), extent(8, 4, 2), WAY));
        ASK_WAYS(copy_3d(rows(memory[kind], 32, 4), part(box), extent(8, 4, 2), WAY));
    }
    ASK_WAYS(cudaMemcpy2DArrayToArray(bytes, 0, 0, floats, 0, 0, 32, 8, WAY));
    ASK_WAYS(cudaMemcpyArrayToArray(bytes, 0, 0, floats, 0, 0, 64, WAY));
    ASK_WAYS(copy_3d(part(box), part(floats), extent(8, 4, 1), WAY));
    ASK_WAYS(cudaMemcpy2DToArray(floats, 99, 0, host, 32, 0, 8, WAY));
    ASK_WAYS(cudaMemcpy2DToArray(nullptr, 0, 0, host, 32, 32, 8, WAY));
    ASK_WAYS(cudaMemcpyToArray(floats, 0, 0, host, 0, WAY));
    ASK_EACH(width, (0, 4), cudaMemcpy2DFromArray(host, 32, nullptr, 0, 0, width, 1, out));
    ASK_EACH(size, (0, 4), cudaMemcpyToArray(nullptr, 0, 0, host, size, in));
    ASK_EACH(size, (0, 4), cudaMemcpy2DArrayToArray(nullptr, 0, 0, floats, 0, 0, size, 1, within));
    ASK_EACH(pitch, (0, 8, 16), cudaMemcpy2DToArray(floats, 0, 0, host, pitch, 16, 1, in));
    ASK_EACH(pitch, (0, 8, 16), cudaMemcpy2DToArray(floats, 0, 0, host, pitch, 16, 2, in));
    ASK_EACH(pitch, (0, 8, 16), cudaMemcpy2DFromArray(host, pitch, floats, 0, 0, 16, 2, out));
    ASK_EACH(pitch, (64), cudaMemcpy2DToArray(floats, 0, 0, host, pitch, 64, 2, in));
    ASK_EACH(x, (1, 16, 17, 32), cudaMemcpy2DToArray(floats, x, 0, host, 32, 16, 2, in));
    ASK_EACH(y, (6, 7, 8), cudaMemcpy2DFromArray(host, 32, floats, 0, y, 16, 2, out));
    ASK_EACH(height, (0, 1, 2), cudaMemcpy2DToArray(line, 0, 0, host, 32, 32, height, in));
    ASK_EACH(height, (1, 4, 5), cudaMemcpy2DToArray(box, 0, 0, host, 32, 32, height, in));
    ASK_EACH(size, (3, 255, 256, 257), cudaMemcpyToArray(floats, 0, 0, host, size, in));
    ASK_EACH(x, (2, 28, 32, 36), cudaMemcpyToArray(floats, x, 0, host, 8, in));
    ASK_EACH(size, (32, 33), cudaMemcpyFromArray(host, line, 0, 0, size, out));
    ASK_EACH(width, (8, 9, 32), copy_3d(part(box), rows(host, 256, 4), extent(width, 4, 2)));
    ASK_EACH(pitch, (0, 8, 31, 32), copy_3d(part(box), rows(host, pitch, 4), extent(8, 4, 2)));
    ASK_EACH(count, (0, 3, 4), copy_3d(part(box), rows(host, 32, count), extent(8, 4, 2)));
    ASK_EACH(depth, (0, 1, 2), copy_3d(part(floats), rows(host, 32, 8), extent(8, 8, depth)));
    ASK_EACH(x, (4, 5), copy_3d(part(box, at(x, 0, 0)), rows(host, 32, 4), extent(4, 4, 2)));
    ASK_EACH(x, (4, 5, 16), copy_3d(part(box), rows(host, 32, 4, at(x, 0, 0)), extent(4, 4, 2)));
    for (int i = 0; i < 64; ++i) host[i] = i;
    ASK((copy_3d(part(box), rows(host, 32, 4, at(2, 0, 0)), extent(1, 1, 1)), cudaMemcpy2DFromArray(host, 4, box, 0, 0, 4, 1, out), host[0]));
    ASK_EACH(z, (1, 2), copy_3d(part(box, at(0, 0, z)), rows(host, 32, 4), extent(4, 4, 1)));
    ASK_EACH(width, (0, 4), copy_3d(part(bytes), part(floats), extent(width, 4, 1)));
    ASK_EACH(width, (0, 4), copy_3d({{gpu, 32, 32, 4}, box}, rows(host, 32, 4), extent(width, 4, 1)));
    ASK(copy_3d(part(box, at(99, 0, 0)), rows(host, 32, 4), extent(0, 4, 1)));
}

static void batches() {
    void* to[] = {gpu, gpu + 64};
    const void* from[] = {host, memory[pinned]};
    size_t sizes[] = {16, 16}, starts[] = {0, 1};
    cudaMemcpyAttributes hints[2] = {{cudaMemcpySrcAccessOrderStream}, {cudaMemcpySrcAccessOrderAny}};
    const auto batch = [&](size_t count = 2, size_t hint_count = 2) { return cudaMemcpyBatchAsync(to, from, sizes, count, hints, starts, hint_count, stream); };
    ASK_EACH(count, (0, 1, 2), batch(count, 1));
    ASK_EACH(count, (0, 1, 2), batch(count, 2));
    ASK_EACH(count, (0, 2), batch(count, 0));
    ASK(cudaMemcpyBatchAsync(to, from, sizes, 2, (cudaMemcpyAttributes*)nullptr, starts, 1, stream));
    ASK(cudaMemcpyBatchAsync(to, from, sizes, 2, hints, nullptr, 1, stream));
    ASK(cudaMemcpyBatchAsync(to, from, sizes, 2, hints, starts, 1, cudaStreamPerThread));
    ASK(cudaMemcpyBatchAsync(to, from, sizes, 2, hints, starts, 1, cudaStreamLegacy));
    ASK_EACH(start, (1, 0), (starts[0] = start, batch(2, 1)));
    ASK_EACH(start, (0, 2, 1), (starts[1] = start, batch()));
    ASK_EACH(order, (0, 1, 2, 4, 3), (hints[1].srcAccessOrder = (cudaMemcpySrcAccessOrder)order, batch()));
    ASK_EACH(bits, (1, 2, 0), (hints[1].flags = bits, batch()));
    ASK_EACH(size, (0, 4096, 16), (sizes[1] = size, batch()));
    ASK_EACH(kind, (null, pageable, pinned, managed, device), (to[1] = memory[kind], batch()));
    cudaMemcpy3DBatchOp copy{};
    copy.src.type = copy.dst.type = cudaMemcpyOperandTypePointer;
    copy.src.op.ptr.ptr = memory[pinned];
    copy.dst.op.ptr.ptr = gpu;
    copy.extent = {16, 2, 2};
    copy.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    const auto boxes = [&] { return cudaMemcpy3DBatchAsync(1, &copy, 0, stream); };
    ASK_EACH(count, (0, 1), cudaMemcpy3DBatchAsync(count, &copy, 0, stream));
    ASK(cudaMemcpy3DBatchAsync(1, nullptr, 0, stream));
    ASK(cudaMemcpy3DBatchAsync(1, &copy, 1, stream));
    ASK(cudaMemcpy3DBatchAsync(1, &copy, 0, cudaStreamLegacy));
    ASK_EACH(order, (0, 4, 1), (copy.srcAccessOrder = (cudaMemcpySrcAccessOrder)order, boxes()));
    ASK_EACH(bits, (1, 2, 0), (copy.flags = bits, boxes()));
    ASK_EACH(length, (8, 16, 0), (copy.dst.op.ptr.rowLength = length, boxes()));
    ASK_EACH(height, (1, 2, 0), (copy.dst.op.ptr.layerHeight = height, boxes()));
    ASK_EACH(width, (0, 16), (copy.extent.width = width, boxes()));
    ASK_EACH(type, (0, 3, 1), (copy.dst.type = (cudaMemcpy3DOperandType)type, boxes()));
}

int main(int, char** arguments) {
    const cudaChannelFormatDesc wide = cudaCreateChannelDesc<float>(), narrow = cudaCreateChannelDesc<char>();
    cudaMalloc(&gpu, sizeof host);
    cudaMemset(gpu, 0, sizeof host);
    memory[pageable] = host;
    memory[device] = gpu;
    cudaMallocHost(&memory[pinned], sizeof host);
    cudaMallocManaged(&memory[managed], sizeof host);
    cudaStreamCreate(&stream);
    cudaMallocArray(&floats, &wide, 8, 8);
    cudaMallocArray(&bytes, &narrow, 32, 8);
    cudaMallocArray(&line, &wide, 8);
    cudaMalloc3DArray(&box, &wide, {8, 4, 2});
    return ask_about({{"directions", directions}, {"pitches", pitches}, {"symbols", symbols}, {"arrays", arrays},
                      {"batches", batches}}, arguments[1]);
}
