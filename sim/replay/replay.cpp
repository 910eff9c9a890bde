#include "sim/replay/replay.hpp"

#include <algorithm>
#include <deque>

#include "sim/base/error.hpp"
#include "sim/replay/replay_index.hpp"
#include "sim/replay/warp_status.hpp"

namespace warpchalk {
namespace {

Position position_at(const Checkpoint& checkpoint) {
    return count_of(checkpoint.counts, Unit::instruction);
}

}  // namespace

struct Replay::State {
    State(std::shared_ptr<const Recording> recorded, RunControl control, u64 snapshot_interval)
        : recording(std::move(recorded)),
          runner(recording->settings, keeping_output(std::move(control))),
          waypoint_interval(2 * std::clamp<u64>(snapshot_interval, 1, ~u64{0} / 2)) {}

    RunControl keeping_output(RunControl control) {
        constexpr u64 most_output_kept = u64{64} << 20;
        control.print_limit = most_output_kept;
        control.on_output = [this, pass_on = std::move(control.on_output)](std::string_view text) {
            index.output += text;
            if (pass_on) pass_on(text);
        };
        return control;
    }

    void restore(const Checkpoint& checkpoint) {
        grid.reset();
        runner.device().restore(checkpoint.device);
        next_event = checkpoint.next_event;
        recorder.restart_from(checkpoint.counts);
        described = false;
        printed = checkpoint.printed;
        stretch = checkpoint.stretch;
        aside = checkpoint.aside;
        if (checkpoint.grid) start_grid(*checkpoint.grid);
    }

    void start_grid(GridRun::State state) {
        const std::array<Observer*, 1> observers{&recorder};
        grid.emplace(*index.stretches[stretch].launch, recording->settings, runner.device().memory(), observers,
                     std::move(state));
    }

    void leave_stretch() {
        const Launch& launch = grid->execution().launch();
        if (index.stretches_set_aside.contains(stretch++)) {
            aside[launch.index] = std::make_shared<const GridRun::State>(grid->state());
            runner.device().set_aside(launch.index);
        } else {
            runner.device().end_launch(launch, std::move(grid->effects().children));
        }
    }

    void start_next_stretch() {
        Device& device = runner.device();
        if (grid) leave_stretch();
        const LaunchSpan& next = index.stretches.at(stretch);
        while (next_event <= next.event) device.apply(recording->events.at(next_event++));
        printed = next.output_before;
        if (const auto kept = aside.extract(next.launch->index)) {
            device.take_up(kept.key());
            start_grid(*kept.mapped());
        } else {
            device.begin_launch();
            start_grid({});
        }
    }

    // The end of the last is not known while the steps up to a refusal are counted.
    u64 steps_left_in_stretch() const {
        return stretch + 1 < index.stretches.size() ? index.stretches[stretch].steps.end - recorder.position()
                                                    : ~u64{0};
    }

    // The last checkpoint or waypoint at which fewer than `number` steps of the unit have been made, or else the start.
    const Checkpoint& latest_before(Unit unit, u64 number) const {
        const auto after = std::ranges::partition_point(index.checkpoints, [&](const Checkpoint& checkpoint) {
            return count_of(checkpoint.counts, unit) < number;
        });
        const Checkpoint* latest = after == index.checkpoints.begin() ? &*after : &*std::prev(after);
        for (const Checkpoint& waypoint : waypoints)
            if (count_of(waypoint.counts, unit) < number && position_at(waypoint) > position_at(*latest))
                latest = &waypoint;
        return *latest;
    }

    void leave_waypoint() {
        constexpr std::size_t most_waypoints = 8;
        constexpr u64 most_bytes_of_one = u64{8} << 20;
        const Position here = recorder.position();
        const Checkpoint& before = latest_before(Unit::instruction, here + 1);
        if (here - position_at(before) < waypoint_interval) return;
        Device::Snapshot device = runner.device().snapshot();
        const u64 bytes =
            bytes_held(grid->state()) + GlobalMemory::bytes_rewritten(before.device.memory, device.memory);
        if (copying_costs_more(bytes, waypoint_interval)) waypoint_interval *= 2;
        if (bytes > most_bytes_of_one) return;
        waypoints.push_back({recorder.counts(), next_event, std::move(device), stretch, grid->state(), aside, printed});
        if (waypoints.size() > most_waypoints) waypoints.pop_front();
    }

    // There must be that many steps left. With `up_to`, it stops short where one of those warps is to make the next.
    void advance(u64 steps, bool describing, Observer* downstream = nullptr, const WarpChoice* up_to = nullptr) {
        const auto is_chosen = [up_to](u64 block, u32 warp) {
            return block >= up_to->first_block && block <= up_to->last_block && up_to->warp.value_or(warp) == warp;
        };
        recorder.set_mode({index.lines_counted, describing, downstream});
        if (steps > 0) described = describing;
        while (steps > 0) {
            while (!grid || steps_left_in_stretch() == 0 || grid->status() == GridRun::Status::finished)
                start_next_stretch();
            // The index says where the launch stops, and more steps follow.
            if (grid->status() != GridRun::Status::running) grid->resume();
            const u64 to_waypoint = waypoint_interval - recorder.position() % waypoint_interval;
            const u64 budget = std::min({steps, instructions_between_prints, steps_left_in_stretch(), to_waypoint});
            const bool may_stop = up_to != nullptr && up_to->launch == grid->execution().launch().index;
            const u64 made = may_stop ? grid->run_up_to(is_chosen, budget) : grid->run(budget);
            steps -= made;
            recorder.arrive_at(recorder.position() + made);
            printed += grid->effects().output.size();
            grid->effects().output.clear();
            if (made == to_waypoint) leave_waypoint();
            if (made < budget && grid->status() == GridRun::Status::running) return;
        }
    }

    // Goes to where fewer than `number` steps of the unit have been made, as late as can be done at once.
    void go_before(Unit unit, u64 number) {
        const Checkpoint& latest = latest_before(unit, number);
        if (count_of(recorder.counts(), unit) >= number || recorder.position() < position_at(latest)) restore(latest);
    }

    // Leaves the step at `position` still to be made.
    void approach(Position position) {
        go_before(Unit::instruction, position);
        advance(position - 1 - recorder.position(), false);
    }

    void seek(Position position) {
        if (position == 0) {
            if (grid) restore(index.checkpoints.front());
        } else if (position != recorder.position() || !described) {
            approach(position);
            advance(1, true);
        }
    }

    // The index knows only roughly how far a launch got that ended in an exception.
    void count_up_to_refusal() {
        restore(index.checkpoints.back());
        try {
            while (true) {
                index.counts = recorder.counts();
                advance(1, false);
            }
        } catch (const Unsupported&) {
            LaunchSpan& last = index.stretches.back();
            last.steps.end = index.launches[last.launch->index].steps.end = count_of(index.counts, Unit::instruction);
        }
    }

    // The checkpoints before `position` have their lines counted, but one that lies there may not have yet.
    u64 lines_at(Position position) {
        go_before(Unit::instruction, position);
        advance(position - recorder.position(), false);
        return count_of(recorder.counts(), Unit::line);
    }

    // Leaves the replay where it was. A launch that only repeats another has as many lines, and is passed over.
    void make_countable(Unit unit) {
        constexpr auto line = static_cast<std::size_t>(Unit::line);
        if (unit != Unit::line || index.lines_counted) return;
        const Position here = recorder.position();
        index.lines_counted = true;
        waypoints.clear();
        restore(index.checkpoints.front());
        std::vector<u64> before{0};  // The lines before each stretch.
        auto next = index.checkpoints.begin();
        for (std::size_t number = 0; number < index.stretches.size(); ++number) {
            const Span steps = index.stretches[number].steps;
            for (; next != index.checkpoints.end() && position_at(*next) < steps.end; ++next)
                next->counts[line] = position_at(*next) == steps.begin ? before.back() : lines_at(position_at(*next));
            if (const auto original = index.originals.find(number); original != index.originals.end()) {
                before.push_back(before.back() + before[original->second + 1] - before[original->second]);
            } else {
                before.push_back(steps.begin == steps.end ? before.back() : lines_at(steps.end));
            }
        }
        for (; next != index.checkpoints.end(); ++next) next->counts[line] = before.back();
        index.counts[line] = before.back();
        seek(here);
    }

    // How many instructions the warp has executed; 0 unless its block is resident.
    u64 progress_of(const StepName& name) const {
        const bool running = grid && grid->execution().launch().index == name.launch;
        if (!running && !aside.contains(name.launch)) return 0;
        for (const Block& block : running ? grid->state().blocks : aside.at(name.launch)->blocks)
            if (block.index == name.block && name.warp < block.warps.size()) return block.warps[name.warp].executed;
        return 0;
    }

    std::shared_ptr<const Recording> recording;
    ReplayIndex index;
    Runner runner;
    // A long run's checkpoints lie far apart, and one picture seeks many times around one place. So the replay leaves
    // these behind as it goes, the latest last.
    std::deque<Checkpoint> waypoints;
    u64 waypoint_interval;
    StepRecorder recorder;
    std::optional<GridRun> grid;
    std::size_t stretch = 0;  // That of `grid`.
    GridsAside aside;
    std::size_t next_event = 0;
    std::size_t printed = 0;
    bool described = false;  // The recorder holds the step that led here.
};

Replay::Replay(std::shared_ptr<const Recording> recording, RunControl control, u64 snapshot_interval)
    : state_(std::make_unique<State>(std::move(recording), std::move(control), snapshot_interval)) {
    build_index(*state_->recording, state_->runner, snapshot_interval, state_->index);
    if (state_->index.refused) state_->count_up_to_refusal();
    state_->restore(state_->index.checkpoints.front());
}

Replay::~Replay() = default;

const Recording& Replay::recording() const {
    return *state_->recording;
}
void Replay::amend_report(const std::function<void(Report&)>& amend) {
    amend(state_->index.report);
}

const Report& Replay::report() const {
    return state_->index.report;
}
const std::vector<LaunchSpan>& Replay::launches() const {
    return state_->index.launches;
}
const std::vector<LaunchSpan>& Replay::stretches() const {
    return state_->index.stretches;
}
const std::string& Replay::output() const {
    return state_->index.output;
}
std::size_t Replay::printed() const {
    return std::min(state_->printed, output().size());
}
u64 Replay::count(Unit unit) const {
    state_->make_countable(unit);
    return count_of(state_->index.counts, unit);
}

Position Replay::position_of(Unit unit, u64 number) {
    number = std::min(number, count(unit));
    if (unit == Unit::instruction || number == 0) return number;
    state_->go_before(unit, number);
    // An instruction makes at most one step of any unit, so this cannot overshoot.
    while (const u64 missing = number - count_of(state_->recorder.counts(), unit))
        state_->advance(missing, missing == 1);
    return position();
}

u64 Replay::number_at(Unit unit, Position position) {
    if (position >= end()) return count(unit);
    if (unit == Unit::instruction || position == 0) return position;
    state_->make_countable(unit);
    seek(position);
    return count_of(state_->recorder.counts(), unit);
}

std::optional<Position> Replay::find(const StepName& name) {
    const Span span = span_of_blocks(name.launch, name.block, name.block);
    if (span.begin >= span.end) return std::nullopt;
    state_->approach(span.begin + 1);
    // Even if the warp made every step, this could not overshoot.
    while (const u64 missing = name.instruction + 1 - state_->progress_of(name)) {
        if (missing > span.end - position()) return std::nullopt;
        state_->advance(missing, missing == 1);
    }
    return position();
}

std::vector<Span> Replay::spans_touching(const Region& array, Address address, u64 bytes, bool writing) const {
    const std::vector<Checkpoint>& checkpoints = state_->index.checkpoints;
    const auto start_of = [&](std::size_t i) { return i < checkpoints.size() ? position_at(checkpoints[i]) : end(); };
    std::vector<Span> spans;
    for (std::size_t i = 0; i < checkpoints.size(); ++i)
        if (checkpoints[i].footprint.may_hold(array, address, bytes, writing))
            spans.push_back({start_of(i), start_of(i + 1)});
    return spans;
}

Span Replay::span_of_blocks(u32 launch, u64 first_block, u64 last_block) const {
    if (launch >= launches().size()) return {end(), end()};
    const BlockSpans& blocks = state_->index.blocks[launch];
    const Position limit = launches()[launch].steps.end;
    Span whole{limit, 0};
    for (u64 i = first_block / blocks.blocks_per_span;
         i <= last_block / blocks.blocks_per_span && i < blocks.spans.size(); ++i) {
        whole.begin = std::min(whole.begin, blocks.spans[i].begin);
        whole.end = std::max(whole.end, std::min(blocks.spans[i].end, limit));
    }
    return {whole.begin, std::max(whole.begin, whole.end)};
}

void Replay::play(Span span, const std::optional<WarpChoice>& only, const Visitor& visitor) {
    span.end = std::min(span.end, end());
    if (span.begin >= span.end) return;
    state_->approach(span.begin + 1);
    do {
        if (only) state_->advance(span.end - position(), false, nullptr, &*only);
        if (position() == span.end) return;
        state_->advance(1, true);
    } while (visitor(state_->recorder.step(), warp()) && position() < span.end);
}

void Replay::watch(Span span, Observer& observer) {
    span.end = std::min(span.end, end());
    if (span.begin >= span.end) return;
    state_->approach(span.begin + 1);
    state_->advance(span.end - span.begin, false, &observer);
}

std::optional<NextTurn> Replay::next_turn(Position position) {
    if (position >= end()) return std::nullopt;
    const LaunchSpan& span =
        *std::ranges::partition_point(stretches(), [&](const LaunchSpan& one) { return one.steps.end <= position; });
    GridRun::State state;
    if (position > launches()[span.launch->index].steps.begin) {
        seek(position);
        const auto kept = state_->aside.find(span.launch->index);
        state = kept != state_->aside.end() ? *kept->second : state_->grid.value().state();
    }
    NextTurn next{span.launch->index, state.executed};
    next.warps = warp_statuses(
        GridRun(*span.launch, recording().settings, state_->runner.device().memory(), {}, std::move(state)));
    return next;
}

void Replay::seek(Position position) {
    state_->seek(std::min(position, end()));
}

Position Replay::position() const {
    return state_->recorder.position();
}
const Step* Replay::step() const {
    return state_->described ? &state_->recorder.step() : nullptr;
}
WarpView Replay::warp() const {
    return WarpView(state_->grid.value().execution());
}
Residents Replay::residents() const {
    return state_->grid ? residents_of(state_->grid->state()) : Residents{};
}
const std::vector<Allocation>& Replay::allocations() const {
    return state_->runner.device().memory().allocations();
}
bool Replay::read(Address address, std::span<std::byte> bytes) const {
    return state_->runner.device().memory().read(address, bytes);
}
Address Replay::target_of_copy(std::size_t event) const {
    const auto& copy = std::get<host::CopyIn>(recording().events.at(event).action);
    return copy.symbol.empty() ? copy.to : state_->index.symbol_copies.at(event);
}
u64 Replay::digest() const {
    return Digest()
        .add(state_->runner.device().memory().digest())
        .add(state_->grid ? state_->grid->digest() : 0)
        .value();
}

}  // namespace warpchalk
