// What an Inspector has learnt of one kernel. Each function is looked at when it is first met.
#pragma once

#include "sim/explain/clause_map.hpp"
#include "sim/inspect/source_bindings.hpp"
#include "sim/inspect/variable_places.hpp"

namespace warpchalk::inspect {

struct FunctionSource {
    CodeContext context;
    std::vector<OpPlace> places;
    std::optional<VariablePlaces> variables;  // Only in a -G build.
};

// The clause that a warp is in. Inside a library function, it is the clause of the call.
struct ClausePoint {
    FunctionSource* function = nullptr;
    const OpPlace* place = nullptr;
    StackFrame frame;
    u32 call_depth = 0;
    bool in_call = false;  // The step is not one of the clause's own.
};

class KernelSource {
public:
    KernelSource(ProgramSource& source, const Kernel& kernel)
        : source_(source), kernel_(kernel), own_(source.function_of(kernel)), functions_(kernel.functions.size()) {}

    ProgramSource& source() const { return source_; }
    FunctionSource& function(u32 index);
    const OpPlace& place(Pc pc);
    std::optional<ClausePoint> locate(const WarpView& warp);
    // The variables that best tell the threads of a launch apart.
    const std::vector<const Declaration*>& labels(const Launch& launch);

private:
    ProgramSource& source_;
    const Kernel& kernel_;
    const SourceFunction* own_;
    std::vector<std::optional<FunctionSource>> functions_;
    std::map<u32, std::vector<const Declaration*>> labels_;  // By the set of axes that a launch uses.
};

}  // namespace warpchalk::inspect
