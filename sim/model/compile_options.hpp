// What the user adds to a compiler's command line.
#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

namespace warpchalk {

struct CompileOptions {
    std::vector<std::string> defines;          // "NAME" or "NAME=VALUE", as after -D.
    std::vector<std::string> include_folders;  // As after -I.
    std::vector<std::string> flags;            // Anything else, one argument each.
    std::string lecture_folder;                // If a lecture gave those, and not the user.
    // These two are for whole programs.
    std::map<std::string, std::string> unsaved;    // By path: text to compile in place of a source file's own.
    const std::atomic<bool>* interrupt = nullptr;  // Once it is true, the compiler is stopped, and the build fails.
    bool operator==(const CompileOptions&) const = default;
};

}  // namespace warpchalk
