// A folder in which the toolkit's programs are run on files that are written for them.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk {

struct ToolResult {
    bool succeeded = false;
    std::string log;
};

// Files are named relative to the folder.
struct BuildFolder {
    std::string folder;
    std::optional<Sandbox> sandbox;  // None for the user's own code, and in a process that is confined already.
    const std::atomic<bool>* interrupt = nullptr;

    void write(const std::string& name, std::string_view bytes) const;
    std::string read(const std::string& name) const;
    // The first word names one of the programs beside nvcc. Throws InputError if it is interrupted.
    ToolResult run(std::vector<std::string> words) const;
};

}  // namespace warpchalk
