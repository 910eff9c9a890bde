// What a stream or a graph is given to do.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "cuda/runtime/context/call.hpp"

namespace warpchalk::runtime {

struct KernelWork {
    const void* function = nullptr;
    host::LaunchKernel launch;  // Its program is filled in when it runs.
    u64 shared_bytes = 0;       // As asked for, which may be more than `launch` can hold.
};

// Rows of `width` bytes, in slices of `height` rows.
struct Extent {
    u64 width = 0;
    u64 height = 1;
    u64 depth = 1;

    bool empty() const { return width == 0 || height == 0 || depth == 0; }
    bool is_one_row() const { return height == 1 && depth == 1; }
    bool operator==(const Extent&) const = default;
};

struct Rows {
    Address address = 0;
    u64 pitch = 0;
    u64 slice_pitch = 0;

    // From the first byte to the last.
    u64 span(const Extent& extent) const;
};

struct CopyWork {
    Rows to;
    Rows from;
    Extent extent;
    cudaMemcpyKind kind = cudaMemcpyDefault;
    std::optional<cudaMemcpy3DParms> as_given;  // To a graph's node, which can be asked for it.
};

struct FillWork {
    Rows to;
    Extent extent;
    u32 value = 0;
    u32 value_bytes = 1;
};

struct HostWork {
    cudaHostFn_t function = nullptr;
    void* data = nullptr;
};

struct ChildGraphWork {
    std::shared_ptr<CUgraph_st> graph;
};

struct EmptyWork {};

struct WaitWork {
    cudaEvent_t event = nullptr;
};

struct RecordWork {
    cudaEvent_t event = nullptr;
};

struct FreeWork {
    Address address = 0;
};

// A graph's allocation has the same address at each launch.
struct AllocateWork {
    Address address = 0;
    u64 size = 0;
    std::string name;
};

struct ConditionalWork {
    Address condition = 0;
    cudaGraphConditionalNodeType type = cudaGraphCondTypeIf;
    std::vector<std::shared_ptr<CUgraph_st>> bodies;
};

// To a graph it is a kernel.
struct LibraryWork {
    std::function<void()> perform;
};

// In the order of cudaGraphNodeType, but for the last four.
using Work = std::variant<KernelWork, CopyWork, FillWork, HostWork, ChildGraphWork, EmptyWork, WaitWork, RecordWork,
                          FreeWork, AllocateWork, ConditionalWork, LibraryWork>;

inline cudaGraphNodeType node_type_of(const Work& work) {
    if (std::holds_alternative<FreeWork>(work)) return cudaGraphNodeTypeMemFree;
    if (std::holds_alternative<AllocateWork>(work)) return cudaGraphNodeTypeMemAlloc;
    if (std::holds_alternative<ConditionalWork>(work)) return cudaGraphNodeTypeConditional;
    return std::holds_alternative<LibraryWork>(work) ? cudaGraphNodeTypeKernel
                                                     : static_cast<cudaGraphNodeType>(work.index());
}

}  // namespace warpchalk::runtime
