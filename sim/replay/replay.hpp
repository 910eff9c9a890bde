// A run that can be moved through in both directions, by restoring a snapshot and executing from there.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/machine/warp_view.hpp"
#include "sim/replay/recording.hpp"
#include "sim/replay/run_control.hpp"
#include "sim/replay/step.hpp"
#include "sim/report/report.hpp"

namespace warpchalk {

enum class Unit : u8 { access, line, instruction };

// The steps after position `begin`, up to and including step `end`.
struct Span {
    Position begin = 0;
    Position end = 0;
};

struct LaunchSpan {
    std::shared_ptr<const Launch> launch;
    Span steps;
    std::size_t event = 0;  // Into Recording::events.
};

class Replay {
public:
    // Sees each step just after it was executed; returns false to stop. It must not call back into the Replay's
    // non-const methods.
    using Visitor = std::function<bool(const Step& step, const WarpView& warp)>;

    // Runs the whole recording once, for its report and its snapshots, and then stands at position 0.
    // Snapshots start `snapshot_interval` instructions apart, and thin out in a long run.
    explicit Replay(std::shared_ptr<const Recording> recording, RunControl control = {},
                    u64 snapshot_interval = 20'000);
    ~Replay();
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;

    const Recording& recording() const;
    const Report& report() const;
    const std::vector<LaunchSpan>& launches() const;
    // What kernels printed, over the whole run.
    const std::string& output() const;

    // Steps of each unit are numbered from 1; number 0 is the start.
    u64 count(Unit unit) const;
    Position end() const { return count(Unit::instruction); }

    // These may move the replay: seek again before reading memory.
    Position position_of(Unit unit, u64 number);
    // How many steps of the unit lie at or before the position.
    u64 number_at(Unit unit, Position position);
    std::optional<Position> find(const StepName& name);
    // Holds every step of these blocks, and may hold some of others.
    Span span_of_blocks(u32 launch, u64 first_block, u64 last_block) const;
    void play(Span span, const Visitor& visitor);

    // At position 0 the host has done all that it does before the first launch.
    void seek(Position position);
    Position position() const;
    // The step that led to this position; null at 0.
    const Step* step() const;
    // The warp that made that step, as it is now. Only where there is a step.
    WarpView warp() const;

    // Every allocation made so far, freed ones too. A global or constant Region's id is an index into it.
    const std::vector<Allocation>& allocations() const;
    // Global or constant memory at this position. False if the bytes are not all within one live allocation.
    bool read(Address address, std::span<std::byte> bytes) const;
    // A hash of all memory, registers and scheduling state at this position.
    u64 digest() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace warpchalk
