// A picture that a page or a note shows. Its file is a stranger's to name, so only a PNG within the folder is read.
#pragma once

#include <string>

#include "sim/base/types.hpp"

namespace warpchalk::markdown {

struct Picture {
    std::string png;
    u32 width = 0;
    u32 height = 0;
    u64 digest = 0;
};

// Both throw InputError. Neither message holds the folder, since it may be shown in an export.
// The path as it is written, made normal. It looks at no file.
std::string picture_path(const std::string& written);
Picture read_picture(const std::string& folder, const std::string& written);

}  // namespace warpchalk::markdown
