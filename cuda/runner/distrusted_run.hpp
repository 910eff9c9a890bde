// Runs a program for marking: in the sandbox, with all that it leaves taken as bytes, of which none is believed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/runner/run_program.hpp"

namespace warpchalk {

// The device's results are changed on their way to the host.
struct Disturbance {
    std::vector<u64> spared;  // Pieces that are not, as PieceNames names them.
    u64 most_launches = 0;    // A loop that waits for a result may never end, so the program is ended past these.
};

struct DistrustedRun {
    int status = 0;
    std::string stopped;  // "after 2 s", if the sandbox stopped it.
    std::string output;
    std::string errors;
    std::string recording;  // As a `.chalk` file has it. A disturbed run has none.
};

// The request needs a sandbox and limits. The program starts in its `folder` itself, and may write there.
DistrustedRun run_distrusted(const ProgramRequest& request, std::string_view input,
                             const std::optional<Disturbance>& disturbance = {});

}  // namespace warpchalk
