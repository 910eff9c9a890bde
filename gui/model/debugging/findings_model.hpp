// The list of what is wrong: a failed run first, then errors, warnings and notes.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct FindingRow {
    Severity severity = Severity::error;
    std::string heading;  // "error · out-of-bounds · line 6"
    std::string text;     // With its details and advice once it has been clicked.
    std::optional<std::size_t> finding;
    bool selected = false;
    Command command;  // What a click does, if it is no finding.
};

// Beside a lesson, notes are left to the source's margin until one is clicked.
std::vector<FindingRow> finding_rows(const Session& session);

}  // namespace warpchalk::gui
