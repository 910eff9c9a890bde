// The bytes that a buffer or a variable starts with.
#pragma once

#include <vector>

#include "scenarios/scenario/encode.hpp"

namespace warpchalk {

struct FillRequest {
    const std::string& name;
    const Initialiser& fill;
    const inspect::ElementType& type;
    std::vector<u64> shape;
    u64 seed = 0;
};

// Adds what only a fill knows: the element's indices, and random numbers.
Vocabulary with_fill_names(Vocabulary vocabulary);

// The same on every computer. A list repeats to the end of the buffer. Throws SourceError.
std::vector<std::byte> filled_bytes(const FillRequest& request, NameScope& host, const PlacedBuffers& buffers);

}  // namespace warpchalk
