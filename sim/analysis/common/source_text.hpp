// The user's source as evidence for a finding's advice.
#pragma once

#include "sim/machine/kernel.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {

using inspect::Excerpt;

inline Excerpt code_at(const Launch& launch, const SourceLine& where) {
    return inspect::SourceReader(launch.kernel->program->sources()).at(where);
}

// From the start of the function that has the line, up to and including it.
inline Excerpt code_leading_to(const Launch& launch, const SourceLine& where) {
    const Excerpt all = code_at(launch, where).lines(1, where.line);
    return all.lines(std::max(all.line_of("__global__"), all.line_of("__device__")), where.line);
}

}  // namespace warpchalk
