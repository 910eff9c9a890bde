// What one thread has done, in the words of its source.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/explain/inspector.hpp"

namespace warpchalk::inspect {

struct ThreadAccess {
    AccessKind kind = AccessKind::load;
    Space space = Space::global;
    Address address = 0;
    u32 width = 0;
    std::string element;  // "x[17]"
    std::string value;    // What was read, or what the element holds afterwards; empty if refused.
    bool faulted = false;
    Position position = 0;
};

// Feed it steps in order, from the thread's first (Replay::span_of_blocks) up to the moment of interest; it passes
// over those of other threads. Memory is bounded: of a long run, the latest 1,000 to 2,000 clauses and accesses stay.
class ThreadHistory {
public:
    ThreadHistory(Inspector& inspector, u32 launch, ThreadId thread);
    ~ThreadHistory();
    ThreadHistory(ThreadHistory&&) noexcept;
    ThreadHistory& operator=(ThreadHistory&&) noexcept;

    // Returns whether the thread took part in the step.
    bool feed(const Step& step, const WarpView& warp);

    // The definitions, conditions and subscripts of the clause that the thread is at, in the order of evaluation.
    std::vector<Explanation> current() const;
    // How it got there, oldest first: the latest definitions of the variables that `current` depends on, and the
    // latest outcomes of the conditions that it lies under. After its last statement, those of that statement.
    std::vector<Explanation> background() const;
    // Every definition, condition and subscript so far, the current ones last.
    std::vector<Explanation> explanations() const;
    // Oldest first. Local memory is left out, unless the access faulted or is to an array.
    const std::vector<ThreadAccess>& accesses() const;
    // The text that made the last of those, with its range; empty if that is not clear.
    std::optional<Explanation> latest_subscript() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace warpchalk::inspect
