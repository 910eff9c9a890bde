// The types that C and CUDA have built in, with the sizes that they have on a 64-bit Linux device.
#pragma once

#include <optional>
#include <string_view>

#include "sim/ptx/source_type.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk::inspect {

using ptx::SourceType;
using TypeKind = SourceType::Kind;

// By any of its spellings, such as "long unsigned int"; null if there is none.
const SourceType* find_builtin(std::string_view name);
// `size` is 1, 2, 4 or 8.
const SourceType& integer_type(u64 size, bool is_signed);

// The type of the elements of an array of any rank, whose extents are added to `extents`; else the type itself.
const SourceType& innermost(const SourceType& type, std::vector<u64>& extents);
// Without its `const`. Past 8 levels or 1,024 fields, a record's fields are left out.
ElementType element_type(const SourceType& type);

}  // namespace warpchalk::inspect
