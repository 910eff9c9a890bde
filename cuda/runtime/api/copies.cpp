// Every form of copy and memset.
#include <algorithm>
#include <functional>

#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {
namespace {

// Where a copy goes: into a stream, or by a call without "Async".
struct Queue {
    cudaStream_t stream = nullptr;
    bool blocking = true;

    void add(const CopyWork& copy) const { submit_copy(copy, stream, blocking); }
};

constexpr Queue at_once;

Queue in_stream(cudaStream_t stream) {
    return {stream, false};
}

CopyWork copy_2d(void* to, u64 to_pitch, const void* from, u64 from_pitch, u64 width, u64 height, cudaMemcpyKind kind) {
    return {{address_of(to), to_pitch}, {address_of(from), from_pitch}, {width, height}, kind};
}

CopyWork copy_to_array(cudaArray_t to, cudaPos position, const void* from, u64 pitch, Extent extent,
                       cudaMemcpyKind kind) {
    if (extent.empty()) return {};
    check_direction_for("array", kind, cudaMemcpyHostToDevice);
    return {rows_of_array(to, position, extent), {address_of(from), pitch}, extent, kind};
}

CopyWork copy_from_array(void* to, u64 pitch, cudaArray_const_t from, cudaPos position, Extent extent,
                         cudaMemcpyKind kind) {
    if (extent.empty()) return {};
    check_direction_for("array", kind, cudaMemcpyDeviceToHost);
    return {{address_of(to), pitch}, rows_of_array(from, position, extent), extent, kind};
}

CopyWork peer_copy(const cudaMemcpy3DPeerParms& p) {
    require_device_zero(p.srcDevice | p.dstDevice);
    return box_copy(
        {p.srcArray, p.srcPos, p.srcPtr, p.dstArray, p.dstPos, p.dstPtr, p.extent, cudaMemcpyDeviceToDevice});
}

CopyWork peer_copy(void* to, int to_device, const void* from, int from_device, u64 size) {
    if (size != 0) require_device_zero(to_device | from_device);
    return linear_copy(to, from, size, cudaMemcpyDeviceToDevice);
}

// One end of the older array copies, which take the rows as one run of bytes.
struct ByteCursor {
    std::optional<cudaArray_const_t> array;
    cudaPos position{};
    const void* pointer = nullptr;

    u64 row_bytes() const {
        if (!array) return ~u64{0};
        const cudaArray& whole = context().arrays.at(*array);
        return whole.extent.width * element_bytes(whole.format);
    }
    u64 left_in_row() const {
        // From the end of a row, the run goes on in the next. Beyond it, `take` tells the mistake.
        return position.x <= row_bytes() ? row_bytes() - position.x : 1;
    }
    Rows take(u64 bytes) {
        const Rows rows = array ? rows_of_array(*array, position, {bytes}) : Rows{address_of(pointer) + position.x};
        position.x += bytes;
        if (position.x == row_bytes()) position = {0, position.y + 1, 0};
        return rows;
    }
};

void copy_run(Queue queue, ByteCursor to, ByteCursor from, u64 size, cudaMemcpyKind kind) {
    if (size == 0) return;
    check_direction_for("array", kind,
                        !to.array    ? cudaMemcpyDeviceToHost
                        : from.array ? cudaMemcpyDeviceToDevice
                                     : cudaMemcpyHostToDevice);
    // A run that leaves its array copies nothing.
    std::vector<CopyWork> rows;
    while (size > 0) {
        const u64 bytes = std::min({size, to.left_in_row(), from.left_in_row()});
        rows.push_back({to.take(bytes), from.take(bytes), {bytes}, kind});
        size -= bytes;
    }
    for (const CopyWork& row : rows) queue.add(row);
}

void check_batch(size_t count, cudaStream_t stream) {
    if (names_legacy_stream(stream))
        refuse_copy("a batch cannot go into the default stream", "Give it a stream from cudaStreamCreate.");
    require(count != 0);
}

void check_batched_copy(const CopyWork& copy, cudaMemcpySrcAccessOrder order, unsigned flags) {
    if (order < cudaMemcpySrcAccessOrderStream || order > cudaMemcpySrcAccessOrderAny)
        refuse_copy("a copy has no srcAccessOrder", "Set it, as a rule to cudaMemcpySrcAccessOrderStream.");
    if (copy.extent.empty()) refuse_copy("one of its copies is empty", "Leave that one out of the batch.");
    require(flags <= cudaMemcpyFlagPreferOverlapWithCompute);
}

// Each of the hints holds from the copy that it starts at until the next one's.
void check_hint_starts(std::span<const size_t> starts, size_t count) {
    if (starts.empty() || starts.front() != 0 || starts.back() >= count ||
        std::ranges::adjacent_find(starts, std::greater_equal{}) != starts.end()) {
        refuse_copy("its attributes do not cover its copies",
                    "Their indices begin with 0, rise, and stay below the number of copies.");
    }
}

void fill_rows(Rows rows, int value, Extent extent, Queue queue) {
    submit(FillWork{rows, extent, static_cast<u8>(value)}, queue.stream);
    if (queue.blocking && !extent.empty() && memory().locate(rows.address).kind != Place::Kind::device &&
        !stream_at(queue.stream).capture)
        wait_for_stream(queue.stream);
}

void fill_box(const cudaPitchedPtr& to, int value, cudaExtent size, Queue queue) {
    const Extent extent{size.width, size.height, size.depth};
    if (!extent.empty()) check_filled_box(to, extent);
    fill_rows({address_of(to.ptr), to.pitch, to.pitch * to.ysize}, value, extent, queue);
}

const VariableHandle& variable_for(const void* symbol) {
    const VariableHandle* variable = modules().find_variable(symbol);
    require(variable != nullptr, cudaErrorInvalidSymbol);
    return *variable;
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
    return call(copy_request(to, from, size, kind), [&] { at_once.add(linear_copy(to, from, size, kind)); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
    return call(copy_request(to, from, size, kind), [&] { in_stream(stream).add(linear_copy(to, from, size, kind)); });
}

cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* hints, size_t* hint_starts, size_t hint_count,
                                 cudaStream_t stream) {
    return call([&] {
        check_batch(count, stream);
        require(to != nullptr && from != nullptr && sizes != nullptr && hints != nullptr && hint_starts != nullptr);
        check_hint_starts({hint_starts, hint_count}, count);
        std::vector<CopyWork> batch;
        for (size_t each = 0, hint = 0; each < count; ++each) {
            if (hint + 1 < hint_count && hint_starts[hint + 1] == each) ++hint;
            batch.push_back(linear_copy(to[each], from[each], sizes[each], cudaMemcpyDefault));
            check_batched_copy(batch.back(), hints[hint].srcAccessOrder, hints[hint].flags);
        }
        for (const CopyWork& copy : batch) in_stream(stream).add(copy);
    });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
    return call([&] { at_once.add(peer_copy(to, to_device, from, from_device, size)); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t size,
                                cudaStream_t stream) {
    return call([&] { in_stream(stream).add(peer_copy(to, to_device, from, from_device, size)); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    return call([&] { at_once.add(copy_2d(to, to_pitch, from, from_pitch, width, height, kind)); });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return call([&] { in_stream(stream).add(copy_2d(to, to_pitch, from, from_pitch, width, height, kind)); });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
    return call([&] { at_once.add(box_copy(given(parameters))); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
    return call([&] { in_stream(stream).add(box_copy(given(parameters))); });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
    return call([&] { at_once.add(peer_copy(given(parameters))); });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
    return call([&] { in_stream(stream).add(peer_copy(given(parameters))); });
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags,
                                   cudaStream_t stream) {
    return call([&] {
        check_batch(count, stream);
        require(flags == 0);
        std::vector<CopyWork> batch;
        for (const cudaMemcpy3DBatchOp& copy : std::span{&given(copies), count})
            check_batched_copy(batch.emplace_back(batched_copy(copy)), copy.srcAccessOrder, copy.flags);
        for (const CopyWork& copy : batch) in_stream(stream).add(copy);
    });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
    return call([&] { at_once.add(copy_to_array(to, {x, y, 0}, from, pitch, {width, height}, kind)); });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return call([&] { in_stream(stream).add(copy_to_array(to, {x, y, 0}, from, pitch, {width, height}, kind)); });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
    return call([&] { at_once.add(copy_from_array(to, pitch, from, {x, y, 0}, {width, height}, kind)); });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return call([&] { in_stream(stream).add(copy_from_array(to, pitch, from, {x, y, 0}, {width, height}, kind)); });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
    return call([&] {
        const Extent extent{width, height};
        if (extent.empty()) return;
        check_direction_for("array", kind, cudaMemcpyDeviceToDevice);
        require(to != nullptr && from != nullptr);
        at_once.add(CopyWork{rows_of_array(to, {to_x, to_y, 0}, extent),
                             rows_of_array(from, {from_x, from_y, 0}, extent), extent, kind});
    });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size, cudaMemcpyKind kind) {
    return call([&] { copy_run(at_once, {to, {x, y, 0}}, {.pointer = from}, size, kind); });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
    return call([&] { copy_run(in_stream(stream), {to, {x, y, 0}}, {.pointer = from}, size, kind); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
    return call([&] { copy_run(at_once, {.pointer = to}, {from, {x, y, 0}}, size, kind); });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
    return call([&] { copy_run(in_stream(stream), {.pointer = to}, {from, {x, y, 0}}, size, kind); });
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                   size_t from_y, size_t size, cudaMemcpyKind kind) {
    return call([&] { copy_run(at_once, {to, {to_x, to_y, 0}}, {from, {from_x, from_y, 0}}, size, kind); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind) {
    return call([&] { at_once.add(copy_to_symbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return call([&] { in_stream(stream).add(copy_to_symbol(symbol, from, size, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
    return call([&] { at_once.add(copy_from_symbol(to, symbol, size, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    return call([&] { in_stream(stream).add(copy_from_symbol(to, symbol, size, offset, kind)); });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return call([&] { given(pointer) = pointer_to(modules().address_of(variable_for(symbol))); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
    return call([&] { given(size) = variable_for(symbol).size; });
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
    return call([&] { fill_rows({address_of(to)}, value, {size}, at_once); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
    return call([&] { fill_rows({address_of(to)}, value, {size}, in_stream(stream)); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    return call([&] { fill_rows({address_of(to), pitch}, value, {width, height}, at_once); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    return call([&] { fill_rows({address_of(to), pitch}, value, {width, height}, in_stream(stream)); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return call([&] { fill_box(to, value, extent, at_once); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
    return call([&] { fill_box(to, value, extent, in_stream(stream)); });
}
}

}  // namespace warpchalk::runtime
