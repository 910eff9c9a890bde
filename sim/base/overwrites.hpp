// Keeps what a command writes from taking the place of what it reads, or of something else that it writes.
#pragma once

#include <string>
#include <vector>

namespace warpchalk {

struct NamedFile {
    std::string role;  // Of an output, its option: "--json". Of an input, what it is: "the executable".
    std::string path;  // Empty if it was not asked for.
};

// Whether writing to one would change the other: through links and other spellings too, and where neither exists yet.
// A terminal, a pipe and /dev/null hold nothing, so they are the same as no file.
bool is_same_file(const std::string& one, const std::string& other);

// Throws InputError if an output is an input, or another output. Call it before anything is written.
void refuse_overwrites(const std::vector<NamedFile>& outputs, const std::vector<NamedFile>& inputs);

}  // namespace warpchalk
