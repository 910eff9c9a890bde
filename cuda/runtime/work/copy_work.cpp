// The many ways to describe a copy, brought to one.
#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/work/issue.hpp"

namespace warpchalk::runtime {
namespace {

Rows rows_of_side(std::string_view role, cudaArray_const_t array, const cudaPitchedPtr& pitched, cudaPos position,
                  const Extent& extent, u64 element) {
    require((array == nullptr) != (pitched.ptr == nullptr));
    position.x = checked_product(position.x, element);
    if (array != nullptr) return rows_of_array(array, position, extent);
    check_copied_box(role, pitched, position, extent, element);
    return rows_at({address_of(pitched.ptr), pitched.pitch, pitched.pitch * pitched.ysize}, position);
}

// The size of the elements that a 3D copy counts in: those of its arrays, if it has any.
u64 unit_of_copy(cudaArray_const_t to, cudaArray_const_t from) {
    const auto element = [](cudaArray_const_t array) {
        return array != nullptr ? element_bytes(context().arrays.at(array).format) : 1;
    };
    if (to != nullptr && from != nullptr && element(to) != element(from))
        refuse_copy("its two arrays have elements of different sizes", "cudaMemcpy2DArrayToArray copies by the byte.");
    return element(to != nullptr ? to : from);
}

void* symbol_address(const void* symbol, u64 size, u64 offset, cudaMemcpyKind kind, cudaMemcpyKind usual_kind) {
    if (size == 0) return nullptr;
    const VariableHandle* variable = modules().find_variable(symbol);
    if (variable == nullptr) refuse_unknown_symbol(symbol);
    const Address address = modules().address_of(*variable);
    check_within_variable(usual_kind == cudaMemcpyHostToDevice ? "destination" : "source", address, offset, size);
    check_direction_for("symbol", kind, usual_kind);
    return pointer_to(address + offset);
}

}  // namespace

CopyWork linear_copy(void* to, const void* from, u64 size, cudaMemcpyKind kind) {
    return {{address_of(to), size}, {address_of(from), size}, {size}, kind};
}

// Which copies the host waits for is in the runtime manual's "API synchronization behavior", and was timed on an H100.
void submit_copy(const CopyWork& copy, cudaStream_t stream, bool blocking) {
    if (blocking && copy.extent.empty()) return;
    using enum Place::Kind;
    const Place::Kind to = memory().locate(copy.to.address).kind;
    const Place::Kind from = memory().locate(copy.from.address).kind;
    const bool ends_on_host = to == pageable || (to == pinned && (from == pinned || from == pageable));
    const bool waits_before = blocking ? to != device || from != device : ends_on_host && !stream_at(stream).capture;
    // From ordinary memory, the call returns once the bytes are staged.
    const bool waits_after = waits_before && (to != device || from != pageable);
    if (blocking) {
        uncaptured_stream(stream);
        session().flush_kernel_output();
    }
    if (waits_before) wait_for_stream(stream);
    submit(copy, stream);
    if (waits_after) wait_for_stream(stream);
}

CopyWork box_copy(const cudaMemcpy3DParms& parameters) {
    const auto& [from_array, from_position, from, to_array, to_position, to, size, kind] = parameters;
    Extent extent{size.width, size.height, size.depth};
    if (extent.empty()) return {.extent = extent, .kind = kind};
    check_is_direction(kind);
    if (from_array != nullptr && (kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice))
        check_direction_for("array", kind, cudaMemcpyDeviceToHost, cudaErrorInvalidValue);
    const u64 element = unit_of_copy(to_array, from_array);
    extent.width = checked_product(extent.width, element);
    return {rows_of_side("destination", to_array, to, to_position, extent, element),
            rows_of_side("source", from_array, from, from_position, extent, element), extent, kind};
}

CopyWork batched_copy(const cudaMemcpy3DBatchOp& copy) {
    const auto array_of = [](const cudaMemcpy3DOperand& side) {
        require(side.type == cudaMemcpyOperandTypeArray || side.type == cudaMemcpyOperandTypePointer);
        return side.type == cudaMemcpyOperandTypeArray ? side.op.array.array : nullptr;
    };
    const u64 element = unit_of_copy(array_of(copy.dst), array_of(copy.src));
    const Extent extent{checked_product(copy.extent.width, element), copy.extent.height, copy.extent.depth};
    const auto rows_of = [&](const cudaMemcpy3DOperand& side) {
        if (side.type == cudaMemcpyOperandTypeArray) {
            const cudaOffset3D& offset = side.op.array.offset;
            return rows_of_array(side.op.array.array, {offset.x * element, offset.y, offset.z}, extent);
        }
        const u64 pitch = side.op.ptr.rowLength != 0 ? checked_product(side.op.ptr.rowLength, element) : extent.width;
        const u64 height = side.op.ptr.layerHeight != 0 ? side.op.ptr.layerHeight : extent.height;
        if (pitch < extent.width || height < extent.height)
            refuse_copy("a row length or layer height is less than the copy's",
                        "Give 0 for rows that follow one another.");
        return Rows{address_of(side.op.ptr.ptr), pitch, checked_product(pitch, height)};
    };
    return {rows_of(copy.dst), rows_of(copy.src), extent};
}

CopyWork copy_to_symbol(const void* symbol, const void* from, u64 size, u64 offset, cudaMemcpyKind kind) {
    return linear_copy(symbol_address(symbol, size, offset, kind, cudaMemcpyHostToDevice), from, size, kind);
}

CopyWork copy_from_symbol(void* to, const void* symbol, u64 size, u64 offset, cudaMemcpyKind kind) {
    return linear_copy(to, symbol_address(symbol, size, offset, kind, cudaMemcpyDeviceToHost), size, kind);
}

Rows rows_of_array(cudaArray_const_t handle, cudaPos position, const Extent& extent) {
    const cudaArray& array = context().arrays.at(handle);
    const Extent whole{array.extent.width * element_bytes(array.format), std::max<u64>(array.extent.height, 1),
                       std::max<u64>(array.extent.depth, 1)};
    if (!ends_by(position.x, extent.width, whole.width) || !ends_by(position.y, extent.height, whole.height) ||
        !ends_by(position.z, extent.depth, whole.depth)) {
        refuse_copy_outside_array(array.rows.address, whole, position, extent);
    }
    return rows_at(array.rows, position);
}

}  // namespace warpchalk::runtime
