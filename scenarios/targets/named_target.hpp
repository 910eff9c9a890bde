// What a word on the command line, or in a lecture, stands for.
#pragma once

#include <optional>
#include <string>

#include "sim/base/types.hpp"

namespace warpchalk {

struct NamedTarget {
    enum class Kind : u8 { scenario, recording, sources, executable };

    Kind kind = Kind::scenario;
    std::string path;  // For a lesson or an exercise, its folder.
};

// The folder of the exercise that the word names, by its name, its folder or its exercise.toml.
std::optional<std::string> exercise_meant_by(const std::string& word);

// Throws InputError if there is no such thing, or it is none of the kinds.
NamedTarget target_meant_by(const std::string& word);

}  // namespace warpchalk
