// A scenario as one .cu file, with the host program that it stands for.
// Not carried over: a struct with no default constructor or with private fields cannot be filled by the host.
#pragma once

#include <string>

#include "scenarios/scenario/scenario.hpp"
#include "sim/model/compile_options.hpp"

namespace warpchalk {

struct StandaloneRequest {
    const Scenario& scenario;
    KnobValues knobs;
    Settings settings;  // For the comment that says how to check it.
    CompileOptions options;
    std::string file_name;  // Likewise.
};

// Throws what `record` does.
std::string standalone_program(const StandaloneRequest& request);

// Throws InputError if the file holds anything but an export that nobody has edited, since it may be someone's work.
void require_replaceable_program(const std::string& path);

}  // namespace warpchalk
