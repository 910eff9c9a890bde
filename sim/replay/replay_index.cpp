#include "sim/replay/replay_index.hpp"

#include <algorithm>
#include <ranges>

#include "sim/analysis/common/repeatable.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_checkpoints = 256;
// What the pages and registers that checkpoints keep alive may add up to, before they thin out.
constexpr u64 checkpoint_bytes_budget = u64{256} << 20;
constexpr u64 most_spans_per_launch = 1 << 16;
// Counting lines slows every later seek too, so a longer run has them counted only when they are asked for.
constexpr u64 most_instructions_with_lines = 10'000;
// A repeated launch has no checkpoint within it, so a seek may have to run all of it.
constexpr u64 most_instructions_repeated = 1 << 21;
constexpr Position not_yet = ~Position{0};

// What a launch adds to the index, from its own first step.
struct LaunchEntry {
    std::size_t stretch = 0;
    u64 instructions = 0;
    u64 accesses = 0;
    Footprint footprint;
    std::vector<Span> blocks;
};

class Indexer final : public StepRecorder, public Repeatable {
public:
    Indexer(Device& device, u64 interval, ReplayIndex& index) : device_(device), interval_(interval), index_(index) {
        set_mode({.counts_lines = true});
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        StepRecorder::on_access(warp, access);
        index_.checkpoints.back().footprint.add(access);
    }
    void on_fault(const WarpView& warp, const MemoryFault& fault) override {
        StepRecorder::on_fault(warp, fault);
        index_.checkpoints.back().footprint.add_fault();
    }

    void on_block_start(const BlockEvent& event) override {
        arrive_in_launch(event.executed);
        Span& span = span_of(event.block);
        span.begin = std::min(span.begin, position());
        span.end = not_yet;
    }
    void on_block_end(const BlockEvent& event) override {
        arrive_in_launch(event.executed);
        span_of(event.block).end = position();
    }

    std::any remember() const override {
        LaunchEntry entry{index_.stretches.size() - 1, position() - first_step_,
                          count_of(counts(), Unit::access) - accesses_before_};
        // Those since the launch began, which may hold more than it touched.
        for (const Checkpoint& checkpoint : index_.checkpoints | std::views::reverse) {
            entry.footprint.add(checkpoint.footprint);
            if (count_of(checkpoint.counts, Unit::instruction) <= first_step_) break;
        }
        for (const Span& span : index_.blocks[launch_].spans)
            entry.blocks.push_back({span.begin - first_step_, span.end - first_step_});
        return entry;
    }
    bool can_repeat(const std::any& memory, std::span<const Region> /*touched*/) const override {
        const auto* entry = std::any_cast<LaunchEntry>(&memory);
        return entry != nullptr && !index_.lines_counted &&
               entry->instructions <= std::max(interval_, most_instructions_repeated);
    }
    void repeat(const std::any& memory) override {
        const auto& entry = std::any_cast<const LaunchEntry&>(memory);
        index_.originals[index_.stretches.size() - 1] = entry.stretch;
        index_.checkpoints.back().footprint.add(entry.footprint);
        std::ranges::transform(entry.blocks, index_.blocks[launch_].spans.begin(), [&](const Span& span) {
            return Span{span.begin + first_step_, span.end + first_step_};
        });
        StepCounts after = counts();
        after[static_cast<std::size_t>(Unit::access)] += entry.accesses;
        restart_from(after);
        arrive_in_launch(entry.instructions);
    }

    void arrive_in_launch(u64 executed) { arrive_at(first_step_ + executed); }

    void before_event(std::size_t event, bool launches) {
        if (launches && index_.checkpoints.empty()) index_.checkpoints.push_back({{}, event, device_.snapshot()});
        event_ = event;
    }

    void on_launch(const std::shared_ptr<const Launch>& launch) {
        begin_stretch(launch, 0);
        const u64 count = launch->grid.count();
        const u64 per_span = (count + most_spans_per_launch - 1) / most_spans_per_launch;
        index_.launches.push_back(index_.stretches.back());
        index_.blocks.push_back({per_span, std::vector<Span>((count + per_span - 1) / per_span, {not_yet, not_yet})});
    }

    void on_set_aside(const GridRun& grid) {
        arrive_in_launch(grid.state().executed);
        index_.stretches_set_aside.insert(index_.stretches.size() - 1);
        aside_[launch_] = std::make_shared<const GridRun::State>(grid.state());
    }

    void on_resume(const GridRun& grid) {
        begin_stretch(index_.launches[grid.execution().launch().index].launch, grid.state().executed);
        aside_.erase(launch_);
        checkpoint(grid.state());
    }

    void end_stretch() {
        if (!index_.stretches.empty())
            index_.stretches.back().steps.end = index_.launches[launch_].steps.end = position();
    }

    // Short launches never pause, so a checkpoint between them has a grid that has not begun.
    void checkpoint(const GridRun::State& grid) {
        arrive_in_launch(grid.executed);
        if (index_.lines_counted && position() > most_instructions_with_lines) {
            index_.lines_counted = false;
            set_mode({});
        }
        std::vector<Checkpoint>& checkpoints = index_.checkpoints;
        const u64 since_last = position() - count_of(checkpoints.back().counts, Unit::instruction);
        if (since_last < interval_ || copying_costs_more(bytes_held(grid), since_last)) return;
        Checkpoint made{counts(), event_ + 1, device_.snapshot(), index_.stretches.size() - 1, grid, aside_};
        made.printed = index_.output.size();
        held_ += bytes_held(grid) + GlobalMemory::bytes_rewritten(checkpoints.back().device.memory, made.device.memory);
        checkpoints.push_back(std::move(made));
        if (checkpoints.size() <= most_checkpoints && (held_ <= checkpoint_bytes_budget || checkpoints.size() < 4))
            return;
        for (std::size_t dropped = 1; dropped < checkpoints.size(); dropped += 2)
            checkpoints[dropped - 1].footprint.add(checkpoints[dropped].footprint);
        for (std::size_t kept = 1; 2 * kept < checkpoints.size(); ++kept)
            checkpoints[kept] = std::move(checkpoints[2 * kept]);
        checkpoints.resize((checkpoints.size() + 1) / 2);
        interval_ *= 2;
        held_ /= 2;
    }

private:
    void begin_stretch(const std::shared_ptr<const Launch>& launch, u64 executed) {
        end_stretch();
        launch_ = launch->index;
        first_step_ = position() - executed;
        accesses_before_ = count_of(counts(), Unit::access);
        index_.stretches.push_back({launch, {position(), position()}, event_, index_.output.size()});
    }

    Span& span_of(u64 block) {
        BlockSpans& spans = index_.blocks[launch_];
        return spans.spans[block / spans.blocks_per_span];
    }

    Device& device_;
    u64 interval_;
    ReplayIndex& index_;
    std::size_t event_ = 0;
    u32 launch_ = 0;
    Position first_step_ = 0;  // Where the launch would have begun, had it never been set aside.
    u64 accesses_before_ = 0;
    GridsAside aside_;
    u64 held_ = 0;
};

}  // namespace

u64 bytes_held(const GridRun::State& grid) {
    u64 bytes = 0;
    for (const Block& block : grid.blocks) {
        bytes += block.shared.size();
        for (const Warp& warp : block.warps) bytes += warp.registers.size() + warp.local.size();
    }
    return bytes;
}

bool copying_costs_more(u64 bytes, u64 steps) {
    constexpr u64 always_cheap = u64{2} << 20;
    constexpr u64 bytes_per_step = 64;
    return bytes > always_cheap && bytes / bytes_per_step > steps;
}

void build_index(const Recording& recording, Runner& runner, u64 snapshot_interval, ReplayIndex& index) {
    const u64 interval = std::max<u64>(snapshot_interval, 1);
    Indexer indexer(runner.device(), interval, index);
    runner.set_hooks({.observer = &indexer,
                      .pause_every = interval,
                      .on_launch =
                          [&](const std::shared_ptr<const Launch>& launch) {
                              indexer.on_launch(launch);
                              indexer.checkpoint({});
                          },
                      .on_pause = [&](const GridRun& grid) { indexer.checkpoint(grid.state()); },
                      .on_set_aside = [&](const GridRun& grid) { indexer.on_set_aside(grid); },
                      .on_resume = [&](const GridRun& grid) { indexer.on_resume(grid); }});
    Outcome outcome = Outcome::done;
    for (std::size_t event = 0; event < recording.events.size() && !ends_run(outcome); ++event) {
        const host::Action& action = recording.events[event].action;
        indexer.before_event(event, std::holds_alternative<host::LaunchKernel>(action));
        outcome = runner.apply(recording.events[event]);
        if (const auto* copy = std::get_if<host::CopyIn>(&action); copy != nullptr && !copy->symbol.empty())
            index.symbol_copies[event] = runner.device().target_of(*copy);
    }
    indexer.before_event(recording.events.size(), true);
    runner.set_hooks({});
    index.report = runner.report(recording);
    if (!index.launches.empty()) {
        const LaunchReport& last = index.report.launches[index.stretches.back().launch->index];
        indexer.arrive_in_launch(last.instructions);
        index.refused = outcome == Outcome::unsupported && !last.finished;
    }
    indexer.end_stretch();
    index.counts = indexer.counts();
}

}  // namespace warpchalk
