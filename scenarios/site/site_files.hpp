// What a site holds in place of a compiler. A file is named by what was asked for, so the page needs no index.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/scenario/scenario.hpp"
#include "sim/compiled/kernel_request.hpp"

namespace warpchalk::site {

// These are paths within a site.
std::string kernel_path(const Scenario& scenario, const KernelRequest& request);
// Of the recording of a scenario that is a whole program.
std::string program_path(const Scenario& scenario, const KnobValues& knobs, Build build);
std::string recording_path(std::string_view name);

std::string encode_kernel(const CompiledKernel& kernel);
// Throws InputError.
CompiledKernel decode_kernel(std::string_view text);

}  // namespace warpchalk::site
