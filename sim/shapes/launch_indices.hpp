// A kernel's subscripts, read with the values of one launch.
#pragma once

#include "sim/explain/inspector.hpp"
#include "sim/ptx/source_type.hpp"
#include "sim/shapes/dimensions.hpp"

namespace warpchalk::shapes {

class LaunchIndices {
public:
    LaunchIndices(inspect::Inspector& inspector, const Launch& launch);

    // What the array's subscripts agree on. Empty if they contradict each other.
    std::optional<Dimensions> dimensions(const inspect::Array& array) const;

private:
    void add_parameter(const std::string& key, const ptx::SourceType& type, std::span<const std::byte> bytes,
                       guessing::LaunchFacts& facts);
    bool is_of(const guessing::Subscript& subscript, const inspect::Array& array) const;

    const Launch& launch_;
    std::vector<guessing::Parameter> parameters_;
    std::size_t parts_seen_ = 0;
    std::set<std::string> numbers_;
    std::map<std::string, Address> pointers_;
    guessing::KernelUse use_;
};

}  // namespace warpchalk::shapes
