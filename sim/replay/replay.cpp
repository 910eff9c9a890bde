#include "sim/replay/replay.hpp"

#include <algorithm>

#include "sim/replay/survey.hpp"

namespace warpchalk {

struct Replay::State {
    State(std::shared_ptr<const Recording> recorded, RunControl control)
        : recording(std::move(recorded)), runner(recording->settings, keeping_output(std::move(control))) {}

    RunControl keeping_output(RunControl control) {
        control.on_output = [this, pass_on = std::move(control.on_output)](std::string_view text) {
            survey.output += text;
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
        if (checkpoint.grid) start_grid(checkpoint.launch, *checkpoint.grid);
    }

    void start_grid(u32 launch, GridRun::State state) {
        const std::array<Observer*, 1> observers{&recorder};
        grid.emplace(*survey.launches[launch].launch, recording->settings, runner.device().memory(), observers,
                     std::move(state));
    }

    void start_next_launch() {
        Device& device = runner.device();
        if (grid) device.end_launch(grid->execution().launch(), std::move(grid->effects().children));
        while (!device.has_launches()) device.apply(recording->events.at(next_event++));
        start_grid(device.begin_launch()->index, {});
    }

    // There must be that many steps left.
    void advance(u64 steps, bool describing) {
        recorder.describe(describing);
        if (steps > 0) described = describing;
        while (steps > 0) {
            if (!grid || grid->status() != GridRun::Status::running) start_next_launch();
            steps -= grid->run(steps);
            grid->effects().output.clear();
        }
    }

    // Goes to where fewer than `number` steps of the unit have been made, as late as can be done at once.
    void go_before(Unit unit, u64 number) {
        const auto after = std::ranges::partition_point(survey.checkpoints, [&](const Checkpoint& checkpoint) {
            return count_of(checkpoint.counts, unit) < number;
        });
        const Checkpoint& checkpoint = after == survey.checkpoints.begin() ? *after : *std::prev(after);
        if (count_of(recorder.counts(), unit) >= number ||
            recorder.position() < count_of(checkpoint.counts, Unit::instruction))
            restore(checkpoint);
    }

    // Leaves the step at `position` still to be made.
    void approach(Position position) {
        go_before(Unit::instruction, position);
        advance(position - 1 - recorder.position(), false);
    }

    std::shared_ptr<const Recording> recording;
    Survey survey;
    Runner runner;
    StepRecorder recorder;
    std::optional<GridRun> grid;
    std::size_t next_event = 0;
    bool described = false;  // The recorder holds the step that led here.
};

Replay::Replay(std::shared_ptr<const Recording> recording, RunControl control, u64 snapshot_interval)
    : state_(std::make_unique<State>(std::move(recording), std::move(control))) {
    survey_run(*state_->recording, state_->runner, snapshot_interval, state_->survey);
    state_->restore(state_->survey.checkpoints.front());
}

Replay::~Replay() = default;

const Recording& Replay::recording() const {
    return *state_->recording;
}
const Report& Replay::report() const {
    return state_->survey.report;
}
const std::vector<LaunchSpan>& Replay::launches() const {
    return state_->survey.launches;
}
const std::string& Replay::output() const {
    return state_->survey.output;
}
u64 Replay::count(Unit unit) const {
    return count_of(state_->survey.counts, unit);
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
    seek(position);
    return count_of(state_->recorder.counts(), unit);
}

std::optional<Position> Replay::find(const StepName& name) {
    std::optional<Position> found;
    play(span_of_blocks(name.launch, name.block, name.block), [&](const Step& step, const WarpView&) {
        if (step.name == name) found = step.position;
        return !found;
    });
    return found;
}

Span Replay::span_of_blocks(u32 launch, u64 first_block, u64 last_block) const {
    if (launch >= launches().size()) return {end(), end()};
    const BlockSpans& blocks = state_->survey.blocks[launch];
    const Position limit = launches()[launch].steps.end;
    Span whole{limit, 0};
    for (u64 i = first_block / blocks.blocks_per_span;
         i <= last_block / blocks.blocks_per_span && i < blocks.spans.size(); ++i) {
        whole.begin = std::min(whole.begin, blocks.spans[i].begin);
        whole.end = std::max(whole.end, std::min(blocks.spans[i].end, limit));
    }
    return {whole.begin, std::max(whole.begin, whole.end)};
}

void Replay::play(Span span, const Visitor& visitor) {
    span.end = std::min(span.end, end());
    if (span.begin >= span.end) return;
    state_->approach(span.begin + 1);
    do {
        state_->advance(1, true);
    } while (visitor(state_->recorder.step(), warp()) && position() < span.end);
}

void Replay::seek(Position position) {
    position = std::min(position, end());
    if (position == 0) {
        if (state_->grid) state_->restore(state_->survey.checkpoints.front());
    } else if (position != this->position() || !state_->described) {
        state_->approach(position);
        state_->advance(1, true);
    }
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
const std::vector<Allocation>& Replay::allocations() const {
    return state_->runner.device().memory().allocations();
}
bool Replay::read(Address address, std::span<std::byte> bytes) const {
    return state_->runner.device().memory().read(address, bytes);
}
u64 Replay::digest() const {
    return Digest()
        .add(state_->runner.device().memory().digest())
        .add(state_->grid ? state_->grid->digest() : 0)
        .value();
}

}  // namespace warpchalk
