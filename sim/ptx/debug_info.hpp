#pragma once

#include "sim/ptx/debug_sections.hpp"

namespace warpchalk::ptx {

struct DebugInfo {
    explicit DebugInfo(DebugSections sections) : sections_(std::move(sections)) {}

private:
    DebugSections sections_;
};

}  // namespace warpchalk::ptx
