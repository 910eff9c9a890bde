// Which elements of an allocation were never written, and why that may be.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/unwritten/written_bytes.hpp"
#include "sim/inspect/arrays.hpp"

namespace warpchalk {

// What has been done to an allocation that is not wholly written.
struct WriteHistory {
    struct Writer {
        std::string kernel;
        Dim3 grid;
        Dim3 block;
        SourceLine where;
    };

    std::optional<inspect::Array> array;  // As the first kernel that was given it knows it.
    std::optional<Writer> writer;         // The latest launch that stored to it.
    u64 host_bytes = 0;                   // How many the host's latest copy or fill wrote.
    SourceLine host_line;
    bool pitched = false;
    bool reported = false;
};

// The indices, counted from the start of the allocation, of the elements in these bytes that have no byte written.
// The padding of structs and of pitched rows is no element.
std::vector<Range> unwritten_elements(const WrittenBytes& written, u64 offset, u64 size, const inspect::Array& array,
                                      bool pitched);

struct GapCause {
    std::string advice;
    std::optional<RelatedLine> place;
};

// For an allocation of which a part was written. The advice is empty if no cause fits.
GapCause gap_cause(const WrittenBytes& written, const inspect::Array& array, const WriteHistory& history);
// For a CUDA array, of which perhaps nothing was written.
GapCause cuda_array_gap_cause(const WriteHistory& history);

}  // namespace warpchalk
