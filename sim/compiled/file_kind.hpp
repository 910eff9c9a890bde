// What a compiler takes a file for.
#pragma once

#include <algorithm>
#include <string_view>

#include "sim/base/paths.hpp"
#include "sim/base/types.hpp"

namespace warpchalk {

enum class FileKind : u8 { cuda, cpp, c, header, other };
// By the name's ending, in either case.
inline FileKind kind_of_file(std::string_view path) {
    const auto ends_in = [path](std::initializer_list<std::string_view> extensions) {
        return std::ranges::any_of(extensions, [path](std::string_view one) { return has_extension(path, one); });
    };
    if (ends_in({".cu"})) return FileKind::cuda;
    if (ends_in({".cpp", ".cc", ".cxx"})) return FileKind::cpp;
    if (ends_in({".c"})) return FileKind::c;
    if (ends_in({".h", ".hpp", ".cuh", ".hh", ".hxx"})) return FileKind::header;
    return FileKind::other;
}

}  // namespace warpchalk
