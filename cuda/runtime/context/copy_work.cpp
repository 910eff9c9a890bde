// The many ways to describe a copy, brought to one.
#include <algorithm>

#include "cuda/runtime/context/arrays.hpp"
#include "cuda/runtime/context/handles.hpp"
#include "cuda/runtime/context/memory.hpp"
#include "cuda/runtime/context/modules.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"

namespace warpchalk::runtime {
namespace {

Rows rows_at(Rows rows, cudaPos position) {
    rows.address += position.z * rows.slice_pitch + position.y * rows.pitch + position.x;
    return rows;
}

Rows rows_of_side(cudaArray_const_t array, const cudaPitchedPtr& pitched, cudaPos position, const Extent& extent) {
    require((array == nullptr) != (pitched.ptr == nullptr));
    if (array == nullptr)
        return rows_at({address_of(pitched.ptr), pitched.pitch, pitched.pitch * pitched.ysize}, position);
    position.x *= element_bytes(handles<cudaArray>().at(array).format);
    return rows_of_array(array, position, extent);
}

void* symbol_address(const void* symbol, u64 offset, cudaMemcpyKind kind, cudaMemcpyKind usual_kind) {
    const VariableHandle* variable = modules().find_variable(symbol);
    if (variable == nullptr) refuse_unknown_symbol(symbol);
    const Address address = modules().address_of(*variable);
    if (kind != usual_kind && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
        refuse_symbol_direction(kind, usual_kind);
    }
    return pointer_to(address + offset);
}

}  // namespace

Rows rows_of_array(cudaArray_const_t handle, cudaPos position, const Extent& extent) {
    const cudaArray& array = handles<cudaArray>().at(handle);
    const Extent whole{array.extent.width * element_bytes(array.format), std::max<u64>(array.extent.height, 1),
                       std::max<u64>(array.extent.depth, 1)};
    const auto fits = [](u64 start, u64 size, u64 limit) { return start <= limit && size <= limit - start; };
    if (!fits(position.x, extent.width, whole.width) || !fits(position.y, extent.height, whole.height) ||
        !fits(position.z, extent.depth, whole.depth)) {
        refuse_copy_outside_array(array.rows.address, whole, position, extent);
    }
    return rows_at(array.rows, position);
}

CopyWork linear_copy(void* to, const void* from, u64 size, cudaMemcpyKind kind) {
    return {{address_of(to), size}, {address_of(from), size}, {size}, kind};
}

CopyWork box_copy(const cudaMemcpy3DParms& parameters) {
    Extent extent{parameters.extent.width, parameters.extent.height, parameters.extent.depth};
    // Where an array takes part, the width is in its elements.
    if (cudaArray_const_t array = parameters.srcArray != nullptr ? parameters.srcArray : parameters.dstArray) {
        extent.width = checked_product(extent.width, element_bytes(handles<cudaArray>().at(array).format));
    }
    return {rows_of_side(parameters.dstArray, parameters.dstPtr, parameters.dstPos, extent),
            rows_of_side(parameters.srcArray, parameters.srcPtr, parameters.srcPos, extent), extent, parameters.kind};
}

CopyWork batched_copy(const cudaMemcpy3DBatchOp& copy) {
    u64 element = 1;
    for (const cudaMemcpy3DOperand* side : {&copy.src, &copy.dst}) {
        if (side->type == cudaMemcpyOperandTypeArray)
            element = element_bytes(handles<cudaArray>().at(side->op.array.array).format);
    }
    const Extent extent{checked_product(copy.extent.width, element), copy.extent.height, copy.extent.depth};
    const auto rows_of = [&](const cudaMemcpy3DOperand& side) {
        if (side.type == cudaMemcpyOperandTypeArray) {
            const cudaOffset3D& offset = side.op.array.offset;
            return rows_of_array(side.op.array.array, {offset.x * element, offset.y, offset.z}, extent);
        }
        const u64 pitch = side.op.ptr.rowLength != 0 ? side.op.ptr.rowLength * element : extent.width;
        return Rows{address_of(side.op.ptr.ptr), pitch, pitch * std::max<u64>(side.op.ptr.layerHeight, extent.height)};
    };
    return {rows_of(copy.dst), rows_of(copy.src), extent};
}

CopyWork copy_to_symbol(const void* symbol, const void* from, u64 size, u64 offset, cudaMemcpyKind kind) {
    return linear_copy(symbol_address(symbol, offset, kind, cudaMemcpyHostToDevice), from, size, kind);
}

CopyWork copy_from_symbol(void* to, const void* symbol, u64 size, u64 offset, cudaMemcpyKind kind) {
    return linear_copy(to, symbol_address(symbol, offset, kind, cudaMemcpyDeviceToHost), size, kind);
}

}  // namespace warpchalk::runtime
