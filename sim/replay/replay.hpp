// A run that can be moved through in both directions, by restoring a snapshot and executing from there.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/machine/warp_view.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"
#include "sim/model/run_control.hpp"
#include "sim/model/step.hpp"

namespace warpchalk {

enum class Unit : u8 { access, line, instruction };
inline const std::vector<std::string> unit_names{"access", "line", "instruction"};

// The steps after position `begin`, up to and including step `end`.
struct Span {
    Position begin = 0;
    Position end = 0;
};

struct LaunchSpan {
    std::shared_ptr<const Launch> launch;
    Span steps;
    std::size_t event = 0;          // Into Recording::events.
    std::size_t output_before = 0;  // How much of Replay::output was printed before it began.
};

// Some warps of one launch. Both ends are included.
struct WarpChoice {
    u32 launch = 0;
    u64 first_block = 0;
    u64 last_block = 0;
    std::optional<u32> warp;  // Of each block; or else all.

    static WarpChoice of(u32 launch, u64 block, std::optional<u32> warp = {}) { return {launch, block, block, warp}; }
};

class Observer;

// Where a warp stands between two steps.
struct WarpStatus {
    enum class State : u8 { ready, waiting, finished, not_started };

    u64 block = 0;
    u32 warp = 0;
    State state = State::not_started;
    u64 executed = 0;
    const SourceLine* where = nullptr;  // Of what it does next or waits at; null unless it is ready or waiting.

    bool can_move() const { return state == State::ready || state == State::not_started; }
};

// Who could make the next step. `launch` and `after` are as a ChosenTurn has them.
struct NextTurn {
    u32 launch = 0;
    u64 after = 0;
    std::vector<WarpStatus> warps;  // Of the resident blocks and the next few, in the order of their numbers.
};

struct ResidentBlock {
    u64 block = 0;
    u32 place = 0;
    std::vector<LaneMask> live;  // By warp, as is the next.
    std::vector<bool> ready;
};

struct Residents {
    u64 started = 0;  // Blocks of the launch, as is the next.
    u64 done = 0;
    u32 places = 0;
    std::vector<ResidentBlock> blocks;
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
    // For what only the maker of the recording knows of its findings.
    void amend_report(const std::function<void(Report&)>& amend);
    const std::vector<LaunchSpan>& launches() const;
    // The same, in the order of their steps, with one that was set aside in several parts. Among `launches`, its span
    // also holds the steps that others made meanwhile.
    const std::vector<LaunchSpan>& stretches() const;
    // What kernels printed, over the whole run.
    const std::string& output() const;
    // How much of that lies at or before the present position.
    std::size_t printed() const;

    // Steps of each unit are numbered from 1; number 0 is the start. The first question about Unit::line in a long
    // run executes all of it again, since only counting lines slows the machine down.
    u64 count(Unit unit) const;
    Position end() const { return count(Unit::instruction); }

    // These may move the replay: seek again before reading memory.
    Position position_of(Unit unit, u64 number);
    // How many steps of the unit lie at or before the position.
    u64 number_at(Unit unit, Position position);
    std::optional<Position> find(const StepName& name);
    // Holds every step of these blocks, and may hold some of others.
    Span span_of_blocks(u32 launch, u64 first_block, u64 last_block) const;
    // In order. Outside them no kernel touches these bytes of a global or constant array; or, if `writing`, changes
    // them. A refused access counts as touching everything.
    std::vector<Span> spans_touching(const Region& array, Address address, u64 bytes, bool writing) const;
    // With `only`, the visitor sees just those warps' steps, and the others' take far less time.
    void play(Span span, const Visitor& visitor) { play(span, std::nullopt, visitor); }
    void play(Span span, const std::optional<WarpChoice>& only, const Visitor& visitor);
    // Much quicker than `play`. The observer is sent accesses, faults and warp syncs, and each instruction too if it is
    // following at the start. Watching the next span goes straight on.
    void watch(Span span, Observer& observer);
    // Empty at the end of the run.
    std::optional<NextTurn> next_turn(Position position);

    // At position 0 the host has done all that it does before the first launch.
    void seek(Position position);
    Position position() const;
    // The step that led to this position; null at 0.
    const Step* step() const;
    // The warp that made that step, as it is now. Only where there is a step.
    WarpView warp() const;

    // Empty at position 0.
    Residents residents() const;

    // Every allocation made so far, freed ones too. A global or constant Region's id is an index into it.
    const std::vector<Allocation>& allocations() const;
    // Global or constant memory at this position. False if the bytes are not all within one live allocation.
    bool read(Address address, std::span<std::byte> bytes) const;
    // Where the bytes of the copy went that is this event of the recording.
    Address target_of_copy(std::size_t event) const;
    // A hash of all memory, registers and scheduling state at this position.
    u64 digest() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace warpchalk
