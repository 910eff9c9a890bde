// Why nothing orders two operations, and what would.
#pragma once

#include "sim/analysis/order/order_findings.hpp"

namespace warpchalk::order {

struct Diagnosis {
    std::vector<std::string> causes;  // A sentence each.
    std::string cure;
    std::string call;  // The one that is missing.
};

// "stream `upload`", "the default stream", "the host"
std::string actor_title(const Timelines& timelines, Actor actor);
// "the kernel", "the copy"
std::string noun_of(const Operation& operation);
// "on line 12", "at util.h:12"; empty if it is unknown.
std::string place_text(const SourceLine& where, const SourceLine& from);

Diagnosis diagnose(const OrderEvidence& evidence);

}  // namespace warpchalk::order
