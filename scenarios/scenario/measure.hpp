// How an expression asks about a run: "load(x, block=1, thread=0).index", "loads(s).passes", "launch().idle".
#pragma once

#include <map>
#include <optional>
#include <string>

#include "scenarios/scenario/knobs/evaluate.hpp"
#include "scenarios/scenario/scenario.hpp"
#include "sim/model/access_cost.hpp"

namespace warpchalk {

struct Measure {
    enum class Subject : u8 { first_access, accesses, launch, findings, output, calls, estimate };

    Subject subject = Subject::launch;
    std::optional<AccessKind> kind;  // Of the accesses; empty for any.
    std::string name;                // The array, the kind of finding or the call; empty for any.
    std::map<std::string, const ExpressionNode*, std::less<>> filters;
    std::string field;
};

// Empty if the node is something else. Throws ValueError if it is a measure with a mistake in it.
std::optional<Measure> read_measure(const ExpressionNode& node);

Vocabulary with_measures(const Vocabulary& vocabulary);
// Whether it has a measure or a buffer in it.
bool depends_on_run(const ExpressionNode& node, const Scenario& scenario);

}  // namespace warpchalk
