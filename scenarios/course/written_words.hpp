// The Markdown of a whole lesson or lecture, checked before it is handed to others.
#pragma once

#include <map>
#include <string>

#include "sim/base/source.hpp"

namespace warpchalk {

// Gives the PNGs that it shows, by their paths within `folder`. `file` is a scenario or a lecture. Throws SourceError,
// with the line, for the first formula or picture that cannot be shown.
std::map<std::string, std::string> check_written_words(const SourceFile& file, const std::string& folder);

}  // namespace warpchalk
