// The memory that `run_program` shares with our runtime in the program's process. The encoded report follows it in
// the same file.
#pragma once

#include <array>
#include <atomic>

#include "sim/model/settings.hpp"

namespace warpchalk {

struct RunChannel {
    // Holds the file's descriptor. The runtime removes it, so that the program's own children report for themselves.
    static constexpr const char* variable = "WARPCHALK_CHANNEL";

    // See cuda/runner/distrusted_run.hpp.
    struct Disturbance {
        bool is_on = false;
        u64 most_launches = 0;
        std::array<u64, 1024> spared{};
    };

    std::array<char, 64> machine{};
    Schedule schedule = Schedule::in_order;
    Checks checks = Checks::all;
    u64 seed = 0;
    u32 jobs = 1;
    double timeout_seconds = 0;
    u64 instruction_limit = 0;
    bool no_device = false;
    bool real_clock = false;
    bool keeps_status = false;  // It exits with its own, even where that is 0 and there are findings.
    int recording_descriptor = -1;
    u32 preload_bytes = 0;      // How much of the start of LD_PRELOAD is ours.
    int input_descriptor = -1;  // Becomes standard input, which the sandbox itself never passes on.
    Disturbance disturbance;

    std::atomic<bool> interrupt = false;

    // A torn name is shown for a twentieth of a second at worst, so progress needs no lock.
    std::array<std::atomic<char>, 256> kernel{};
    std::atomic<u32> launch = 0;
    std::atomic<u64> blocks_done = 0;
    std::atomic<u64> blocks = 0;

    std::atomic<bool> runtime_started = false;
    std::atomic<u64> report_bytes = 0;
};

}  // namespace warpchalk
