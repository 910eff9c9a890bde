// Finds the user's headers, so that they are read as any text file is and can be shown as sources.
// Not modelled: an #include whose name comes from a macro. The compiler finds that one, and it counts as library code.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/base/paths.hpp"
#include "sim/base/source.hpp"

namespace warpchalk {

struct TranslationUnit {
    // The source, then its headers, each named relative to the source's folder if it is near. `path` is the name again.
    Sources sources;
    // Of each source, for the compiler: every #include of another source spells that source's name.
    std::vector<std::string> texts;
    std::vector<std::string> files;  // Where each source is on disk.
};

// A file for which `may_read` is false counts as absent.
TranslationUnit gather_includes(const SourceFile& source, const std::string& folder,
                                const std::vector<std::string>& include_folders,
                                const std::function<bool(const std::string&)>& may_read = is_file);

// NVRTC puts the working directory before each name in a `.file` directive. Without it, those are the sources' paths
// wherever warpchalk runs.
std::string without_working_directory(std::string ptx, const Sources& sources);

}  // namespace warpchalk
