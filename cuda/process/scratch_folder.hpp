// Room for what a compiler is given, and for what it makes.
#pragma once

#include <string>
#include <string_view>

namespace warpchalk {

// Deep enough that `#include "../../x.h"` finds nothing of a stranger's before it is tried in the user's folder.
inline constexpr std::string_view stage_depths = "/s/t/a/g/e/d";

// A new folder with a plain path, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    const std::string& path() const { return path_; }
    std::string path(std::string_view name) const { return path_ + '/' + std::string{name}; }
    // Neither follows a link of that name, which a tool may have left.
    void write(std::string_view name, std::string_view bytes) const;
    std::string read(std::string_view name) const;

private:
    std::string root_;
    std::string path_;
};

// Whether a shell would leave the text as it is.
bool is_plain_word(std::string_view text);

}  // namespace warpchalk
