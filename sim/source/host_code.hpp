// What only the text of the host's code tells: the names and types of its arrays, and where it prints.
// Each result is empty where the text does not tell.
#pragma once

#include "sim/source/element_type.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::inspect {

struct WrittenCall {
    std::string_view function;            // "cudaMemcpy"
    std::span<const SourceLine> callers;  // Innermost first.
    std::size_t turn = 0;                 // How many were made from there before: calls on one line take turns.
};

// "d_a" for `cudaMalloc((void**)&d_a, bytes)`; within a helper, the name that its caller gives the result.
std::string allocated_name(const SourceReader& reader, const WrittenCall& call);
// "h_x" for `cudaMemcpy(d_x, h_x.data(), ...)`; within a helper, the name that its caller passed.
std::string copied_host_name(const SourceReader& reader, const WrittenCall& call, bool to_device);
// The built-in type in the first declaration of that name.
std::optional<ElementType> declared_element(const Sources& sources, std::string_view name);

// Of the lines between two calls. If `before` is unknown, they go on to the end of the file.
Excerpt code_between(const SourceReader& reader, const SourceLine& after, const SourceLine& before);
// The first line with a string that begins as the output does; else 0.
u32 line_printing(const Excerpt& code, std::string_view output);

}  // namespace warpchalk::inspect
