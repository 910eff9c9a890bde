// `check --reference`: a run's results beside the right ones.
#pragma once

#include "cli/beside.hpp"
#include "sim/reference/comparison.hpp"

namespace warpchalk::cli {

enum class ReferenceKind : u8 { likeliest, host_array, file, knob, target };

ReferenceKind kind_of_reference(const std::string& word);

class ReferenceCheck {
public:
    // Throws InputError, before anything is run, for a file or a knob that will not do. It keeps the first two.
    ReferenceCheck(const Request& request, const Target& target, const Settings& defaults);

    // Once the target has run: prints the comparison, saves the JSON report with it, and gives the exit status.
    int finish(const Report& report) const;

private:
    std::vector<reference::Reference> references_for(Replay& replay, std::span<const reference::Result> results,
                                                     const RunControl& control) const;

    const Request& request_;
    const Target& target_;
    Settings defaults_;
    ReferenceKind kind_;
    std::optional<reference::Reference> file_;
    Request other_;  // Of the run that is the reference.
    SharedInput input_;
};

}  // namespace warpchalk::cli
