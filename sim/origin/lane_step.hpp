// One lane of one logged step, and the questions that are open about its thread.
#pragma once

#include <map>

#include "sim/origin/open_questions.hpp"
#include "sim/origin/step_log.hpp"

namespace warpchalk {

// What all steps of a launch share.
struct LaunchWalk {
    OpenQuestions& open;
    const Launch& launch;
    std::map<std::pair<u32, Slot>, const Preset*> presets;  // By function and slot.

    LaunchWalk(OpenQuestions& questions, const Launch& walked);
};

class LaneStep {
public:
    LaneStep(LaunchWalk& walk, const LoggedStep& step, u32 lane);

    ThreadStep thread_step() const;
    ThreadQuestions& thread() const { return thread_; }

    // Each says that this went into these values, as it was before the step.
    void ask_about(Slot slot, const ValueUsers& users) const;
    void ask_about(OperandRole role, const ValueUsers& users) const;
    void ask_about_argument(u64 offset, const ValueUsers& users) const;
    // The register that gave the address of an access of this kind.
    void ask_about_address(AccessKind kind, ValueUsers users) const;

    // The values that what the step left in a register went into. The question is closed.
    ValueUsers take(Slot slot) const { return thread_.take(register_location(step_.depth, slot)); }

private:
    void ask_about_special(u32 special, const ValueUsers& users) const;

    LaunchWalk& walk_;
    const LoggedStep& step_;
    u32 lane_;
    const OpInfo& info_;
    ThreadQuestions& thread_;
};

}  // namespace warpchalk
