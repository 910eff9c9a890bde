// What a site holds in place of a compiler. A file is named by what was asked for, so the page needs no index.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/scenario/scenario.hpp"
#include "sim/compare/comparison.hpp"
#include "sim/compiled/kernel_request.hpp"

namespace warpchalk::site {

// These are paths within a site.
std::string kernel_path(const Scenario& scenario, const KernelRequest& request);
// Of the recording of a scenario that is a whole program.
std::string program_path(const Scenario& scenario, const KnobValues& knobs, Build build,
                         const CompileOptions& options = {});
// Of the estimates at the size of the option `timed`.
std::string timed_path(const Scenario& scenario, const KnobValues& knobs, const std::string& machine,
                       const CompileOptions& options = {});
std::string sweeps_path(const Scenario& scenario);
std::string recording_path(std::string_view name);
// Beneath this, each picture has the path that it would have within the course.
inline constexpr const char* pictures_path = "pictures";

// These are within the course, which the page holds as its share/warpchalk.
inline constexpr const char* extras_path = "extras.json";
inline constexpr const char* lectures_path = "lectures";
inline constexpr const char* glossaries_path = "glossaries";  // A subfolder for each of a teacher's.

// A lecture, a program or a recording, for the start screen.
struct Extra {
    std::string name;  // As a link's target.
    std::string title;
    std::string summary;
};

// Without the paths of the computer that compiled it.
CompiledKernel portable_kernel(CompiledKernel kernel);

std::string encode_kernel(const CompiledKernel& kernel);
std::string encode_sweeps(const std::vector<compare::SweepResult>& sweeps);
std::string encode_extras(const std::vector<Extra>& extras);

// These throw InputError.
CompiledKernel decode_kernel(std::string_view text);
std::vector<compare::SweepResult> decode_sweeps(std::string_view text);
std::vector<Extra> decode_extras(std::string_view text);

}  // namespace warpchalk::site
