// The PTX of the function that is running, to stand beside the source.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct PtxRow {
    std::string text;  // "add.s32 %r1, %r2, 4", or a label
    SourceLine where;
    Pc pc = no_pc;  // A label has none.
};

struct PtxListing {
    std::string function;
    std::shared_ptr<const std::vector<PtxRow>> rows;  // Null if no kernel ran.
    Pc current = no_pc;
};

PtxListing ptx_listing(const Session& session);

}  // namespace warpchalk::gui
