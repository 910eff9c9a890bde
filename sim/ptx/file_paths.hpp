// The paths that a compiler leaves in PTX. They tell where a person's home and toolkit are, so none is saved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpchalk::ptx {

// Where the path lies in each `.file` directive.
std::vector<std::string_view> file_directives(std::string_view ptx);

// Of an absolute path, what follows its last `include` folder, or else the file's name. Any other is as it was.
std::string_view portable_path(std::string_view path);
// The same for a `.file` directive. It stays absolute, so that it is not taken for another of the user's sources.
std::string portable_file(std::string_view path);

// Without the absolute paths of `.file` directives, of the debug information and of `__FILE__`. Lines and the sizes
// of all data stay as they are.
std::string without_local_paths(std::string_view ptx);

}  // namespace warpchalk::ptx
