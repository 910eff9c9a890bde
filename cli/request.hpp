// What the command line asks for, checked as far as it can be without looking at the target.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/model/compile_options.hpp"
#include "sim/model/settings_overrides.hpp"
#include "sim/trace/trace_selection.hpp"

namespace warpchalk::cli {

inline constexpr const char* standard_output_path = "/dev/stdout";
// What "start" and "end" stand for, among the numbers of steps.
inline constexpr u64 start_step = ~u64{1};
inline constexpr u64 end_step = ~u64{0};

struct Request {
    std::vector<std::string> target;
    std::vector<std::string> program_arguments;
    std::vector<std::string> assignments;  // "KNOB=VALUE"
    std::optional<u32> page;
    SettingsOverrides settings;
    CompileOptions compile;  // Each of its `flags` may be several words.
    bool no_device = false;
    bool real_clock = false;
    std::optional<u32> jobs;
    std::optional<double> timeout_seconds;

    // Files to write; empty for none.
    std::string json;
    std::string sarif;
    std::string record;
    std::string output;

    // Of `check`.
    bool witness = false;
    bool hints = false;
    std::vector<std::string> watched;
    std::vector<std::string> kernels;

    // Of `check`, `view` and `export`: what a result is compared with.
    std::string reference;
    std::string array;
    std::string tolerance;

    // Of `view` and `export`.
    std::optional<std::string> view;
    std::optional<u64> step;
    std::optional<u32> finding;
    std::optional<u64> block;
    std::optional<u32> thread;
    std::optional<Unit> unit;
    bool present = false;
    std::optional<std::string> theme;
    std::vector<std::string> beside;  // "KNOB=VALUE"; for `check`, also a file.
    std::vector<std::string> shown;   // "KEY=VALUE"

    // Of `export`.
    std::optional<Dim3> picture_size;
    std::optional<u64> first_step;
    std::optional<u64> last_step;
    std::optional<double> speed;

    // Of `compare`.
    std::optional<u32> device;
    bool sweep = false;
    bool store = false;

    TraceSelection trace;

    bool compares() const { return !reference.empty() || !array.empty() || !tolerance.empty(); }
    // Whether it says what the window is to show of the run.
    bool names_place() const {
        return view || step || finding || block || thread || unit || !shown.empty() || !beside.empty() || compares();
    }
};

}  // namespace warpchalk::cli
