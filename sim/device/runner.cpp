#include "sim/device/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "sim/base/digest.hpp"
#include "sim/base/error.hpp"

namespace warpchalk {
namespace {

// No timeout ends a chain of short launches.
constexpr u64 most_descendants = 100'000;
constexpr u64 instructions_between_checks = 1 << 17;

void total_counts(const Kernel& kernel, std::span<const Counts> counts, LaunchReport& report) {
    std::map<SourceLine, Counts> lines;
    for (std::size_t counter = 0; counter < counts.size(); ++counter) {
        if (counts[counter] == Counts{}) continue;
        const Pc pc = kernel.counted[counter];
        const SourceLine& where = kernel.info[pc].where;
        report.sites.push_back({pc, counts[counter]});
        report.counts += counts[counter];
        if (where.known()) lines[{where.file, where.line}] += counts[counter];
    }
    for (const auto& [where, total] : lines) report.lines.push_back({where, total});
}

bool waits_for_a_write(const GridRun& grid) {
    return (grid.status() == GridRun::Status::waiting || grid.status() == GridRun::Status::deadlocked) &&
           !grid.state().effects.polls.places().empty();
}

Outcome outcome_of(const GridEffects& effects) {
    if (effects.assertion_failed) return Outcome::assertion_failed;
    if (effects.trapped) return Outcome::trapped;
    if (effects.illegal_address) return Outcome::illegal_address;
    return effects.misaligned_address ? Outcome::misaligned_address : Outcome::done;
}

}  // namespace

Runner::Runner(const Settings& settings, RunControl control)
    : control_(std::move(control)),
      device_(machine_named(settings.machine)),
      report_{.settings = settings},
      findings_(control_.honour_ignore_comments ? &device_.sources() : nullptr),
      analyses_(make_analyses(settings, device_.memory(), as_written_.checks())),
      accelerator_(make_accelerator(report_.settings, control_)) {
    auto order =
        std::make_unique<order::StreamOrder>(device_.memory(), device_.sources(), settings.checks == Checks::all);
    order_ = order.get();
    analyses_.insert(analyses_.begin(), std::move(order));
}

Outcome Runner::apply(const HostEvent& event) {
    Outcome outcome = Outcome::done;
    try {
        order_->before(event, findings_);
        speed_notes_.before(event);
        device_.apply(event);
        ranges_.note(event, launches_begun());
        // Only a recording has copies with no call, for the host's own writes to managed and pinned memory.
        if (!event.call.empty() || !std::holds_alternative<host::CopyIn>(event.action)) {
            estimator_.on_host(event);
            timekeeper_.note(event, launches_begun());
        }
        notify_analyses(event);
        if (const auto* launch = std::get_if<host::LaunchKernel>(&event.action))
            outcome = run_family(launches_begun(), launch->may_wait, std::nullopt);
        if (const auto* resumed = std::get_if<host::Resume>(&event.action)) outcome = resume(*resumed);
    } catch (const Unsupported& refusal) {
        report_.unsupported = refusal.what();
        outcome = Outcome::unsupported;
    }
    device_.cancel_launches();
    return outcome;
}

Outcome Runner::run_family(u32 family, bool may_wait, std::optional<Running> resumed) {
    Outcome outcome = resumed ? run_launch(std::move(*resumed), may_wait) : Outcome::done;
    for (u64 descendants = 0; !ends_run(outcome) && device_.has_launches(); ++descendants) {
        if (descendants > most_descendants)
            throw Unsupported(
                fmt::format("one launch has led to more than the limit of {} others; does a kernel "
                            "launch itself without end?",
                            with_commas(most_descendants)));
        outcome = std::max(outcome, run_launch(begin_launch(family), may_wait));
    }
    if (!aside_.contains(family)) timekeeper_.end_family(family);
    return outcome;
}

// Under another schedule than the recorded one, the launch may have ended already.
Outcome Runner::resume(const host::Resume& resume) {
    auto kept = aside_.extract(resume.launch);
    if (!kept) return Outcome::done;
    Running& running = kept.mapped();
    device_.take_up(running.launch->index);
    findings_.begin_launch();
    running.grid->resume();
    if (hooks_.on_resume) hooks_.on_resume(*running.grid);
    return run_family(resume.launch, !resume.last, std::move(running));
}

void Runner::set_aside(Running running) {
    const GridRun& grid = *running.grid;
    running.waiting.stuck = grid.status() == GridRun::Status::deadlocked;
    running.waiting.polled = grid.state().effects.polls.places();
    running.waiting.seen = digest_of(running.waiting.polled);
    device_.set_aside(running.launch->index);
    for (Analysis* analysis : running.analyses) analysis->set_aside(*running.launch);
    if (hooks_.on_set_aside) hooks_.on_set_aside(grid);
    const u32 family = running.waiting.launch;
    aside_.emplace(family, std::move(running));
}

const WaitingLaunch* Runner::waiting(u32 launch) const {
    const auto found = aside_.find(launch);
    return found != aside_.end() ? &found->second.waiting : nullptr;
}

u64 Runner::digest_of(const std::map<Address, u32>& places) const {
    Digest digest;
    std::vector<std::byte> bytes;
    for (const auto& [address, width] : places) {
        bytes.resize(width);
        if (device_.memory().read(address, bytes)) digest.add(bytes);
    }
    return digest.value();
}

std::vector<Finding> Runner::latest_errors() const {
    std::size_t first = std::max<std::size_t>(report_.launches.size(), 1) - 1;
    while (first > 0 && report_.launches[first].parent) --first;
    return findings_.errors_after(first);
}

void Runner::notify_analyses(const HostEvent& event) {
    if (const auto* mistake = std::get_if<host::Mistake>(&event.action))
        findings_.add_mistake(mistake->finding, event.call);
    if (const auto* output = std::get_if<host::Output>(&event.action); output != nullptr && control_.on_output)
        control_.on_output(output->text);
    std::optional<HostEvent> resolved;
    if (const auto* copy = std::get_if<host::CopyIn>(&event.action); copy != nullptr && !copy->symbol.empty())
        resolved = HostEvent{host::CopyIn{device_.target_of(*copy), copy->bytes}, event.call, event.callers};
    for (const auto& analysis : analyses_) analysis->on_host(resolved ? *resolved : event, findings_);
}

Runner::Running Runner::begin_launch(u32 family) {
    const auto launch = std::make_shared<const Launch>(*device_.begin_launch());
    Running running{.launch = launch, .waiting = {.launch = family}};
    if (std::ranges::any_of(aside_, [](const auto& other) { return other.second.own_analyses.empty(); })) {
        // What stands in for these watches several launches, so the fresh ones are never used.
        AsWrittenChecks unused;
        running.own_analyses = make_analyses(report_.settings, device_.memory(), unused);
        running.own_analyses.emplace(running.own_analyses.begin());  // In the place of `order_`.
    }
    findings_.begin_launch();
    as_written_.run(*launch, findings_);
    running.sample = estimator_.before(*launch);
    std::vector<Observer*> observers;
    for (std::size_t i = 0; i < analyses_.size(); ++i) {
        const bool own = !running.own_analyses.empty() && !analyses_[i]->watches_several_launches();
        Analysis* analysis = running.analyses.emplace_back((own ? running.own_analyses : analyses_)[i].get());
        if (Observer* observer = analysis->begin_launch(*launch)) observers.push_back(observer);
    }
    running.bus = timekeeper_.watch_launch();
    if (running.bus) observers.push_back(running.bus.get());
    running.clock_wait = clock_loops_.watcher_for(*launch->kernel);
    if (running.clock_wait) observers.push_back(running.clock_wait.get());
    if (hooks_.observer != nullptr) observers.push_back(hooks_.observer);
    if (hooks_.on_launch) hooks_.on_launch(launch);

    report_.launches.push_back({.kernel = launch->kernel->name,
                                .grid = launch->grid,
                                .block = launch->block,
                                .dynamic_shared_bytes = launch->dynamic_shared_bytes,
                                .where = launch->where,
                                .parent = launch->parent});
    running.grid = std::make_unique<GridRun>(*launch, report_.settings, device_.memory(), observers, GridRun::State{});
    if (running.clock_wait) running.clock_wait->watch(running.grid->execution());
    return running;
}

Outcome Runner::run_launch(Running running, bool may_wait) {
    const std::shared_ptr<const Launch> launch = running.launch;
    GridRun& grid = *running.grid;
    grid.allow_waiting(may_wait);
    std::optional<LimitReached> limit;
    try {
        limit = repeat_or_run(running);
    } catch (const Unsupported& refusal) {
        report_.unsupported = refusal.what();
    }
    pass_on_output(grid);
    LaunchReport& counts = report_.launches[launch->index];
    counts.instructions = grid.state().executed;
    if (!limit && may_wait && waits_for_a_write(grid)) {
        set_aside(std::move(running));
        return Outcome::done;
    }
    counts.finished = grid.status() == GridRun::Status::finished;
    total_counts(*launch->kernel, grid.execution().counts(), counts);
    counts.estimate = estimator_.after(*launch, running.sample, counts);
    if (running.clock_wait) counts.estimate = running.clock_wait->lengthen(counts.estimate, launch->machine());
    if (counts.finished) as_written_.look_closer(*launch, counts, findings_);
    for (Analysis* analysis : running.analyses) analysis->end_launch(*launch, counts, findings_);
    speed_notes_.end_launch(*launch, counts, findings_);
    timekeeper_.end_launch(*launch, running.waiting.launch, counts.estimate.get(), running.bus.get());

    if (counts.finished) {
        for (const auto& [copy, request] : device_.end_launch(*launch, std::move(grid.effects().children))) {
            order_->on_child_copy(copy, request, findings_);
            timekeeper_.note_child_copy(copy, request, running.waiting.launch);
            notify_analyses(copy);
        }
        return outcome_of(grid.effects());
    }
    return judge_unfinished(grid, limit);
}

Outcome Runner::judge_unfinished(const GridRun& grid, const std::optional<LimitReached>& limit) {
    if (!limit && grid.status() != GridRun::Status::deadlocked)
        return report_.interrupted ? Outcome::interrupted : Outcome::unsupported;
    auto verdict = limit ? judge_stopped_launch(grid, *limit) : judge_deadlock(grid);
    if (auto* unchecked = std::get_if<Unchecked>(&verdict)) {
        report_.unchecked.push_back(std::move(*unchecked));
        return Outcome::out_of_time;
    }
    Finding& finding = std::get<Finding>(verdict);
    // A comment may silence the finding, but the run has stopped all the same.
    if (findings_.is_silenced(finding.kind, finding.where))
        report_.unchecked.push_back({"all that follows " + finding.kernel, finding.message, finding.where});
    findings_.add(std::move(finding));
    return Outcome::no_progress;
}

// None can stop at a given instruction. A shuffled order differs from launch to launch.
bool Runner::may_take_shortcuts(const Launch& launch) const {
    const Settings& settings = report_.settings;
    return settings.schedule != Schedule::shuffled && settings.turns.empty() && control_.instruction_limit == 0 &&
           !launch.cooperative;
}

std::optional<LimitReached> Runner::repeat_or_run(Running& running) {
    GridRun& grid = *running.grid;
    // A launch that was set aside has begun already.
    if (grid.state().executed != 0) return run_grid(running);
    std::optional<timing::ExactCounts>& in_order = running.sample.in_order;
    std::optional<RepeatWatch> watch;
    if (may_take_shortcuts(*running.launch)) watch.emplace(grid, histories_);
    if (const std::any* note = watch ? watch->repeat() : nullptr) {
        in_order = std::any_cast<std::optional<timing::ExactCounts>>(*note);
        return std::nullopt;
    }
    in_order = estimator_.count_in_order(*running.launch);
    std::optional<LimitReached> limit = run_grid(running);
    if (watch && grid.status() == GridRun::Status::finished) watch->remember(in_order);
    return limit;
}

std::optional<LimitReached> Runner::run_grid(Running& running) {
    const Launch& launch = *running.launch;
    GridRun& grid = *running.grid;
    auto began = std::chrono::steady_clock::now() - running.taken;
    const auto is_late = [&] {
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
        return control_.timeout_seconds > 0 && taken.count() > control_.timeout_seconds;
    };
    const auto is_interrupted = [&] { return control_.interrupt != nullptr && *control_.interrupt; };
    const auto show_progress = [&](u64 blocks_done) {
        if (control_.on_progress)
            control_.on_progress({launch.kernel->name, launch.index, blocks_done, launch.grid.count()});
    };
    const u64 slice = std::min(hooks_.on_pause ? hooks_.pause_every : ~u64{0}, instructions_between_checks);
    // One instruction more than the limit shows that it was passed.
    const u64 most = control_.instruction_limit != 0 ? control_.instruction_limit + 1 : ~u64{0};
    const GridKeeper keeper{.must_stop = [&] { return is_late() || is_interrupted(); },
                            .progress = show_progress,
                            .room_to_print =
                                [&] {
                                    return control_.print_limit != 0
                                               ? control_.print_limit - std::min(printed_, control_.print_limit)
                                               : ~u64{0};
                                }};
    const GridDriver driver = accelerator_ && may_take_shortcuts(launch) ? accelerator_(grid, keeper) : nullptr;
    while (true) {
        if (driver) {
            // Undone work is not the kernel's: it must get as far as it would on one core.
            began += driver(slice);
        } else {
            run_slice(grid, std::min(slice, most - grid.state().executed));
        }
        running.taken = std::chrono::steady_clock::now() - began;
        if (grid.status() != GridRun::Status::running && grid.status() != GridRun::Status::waiting) return std::nullopt;
        if (printed_too_much())
            return LimitReached{
                fmt::format("a flood of `printf`, past the limit of {} MiB", control_.print_limit >> 20)};
        if (grid.state().executed >= most) return LimitReached{counted(control_.instruction_limit, "warp instruction")};
        if (is_late()) return LimitReached{fmt::format("{} s", control_.timeout_seconds), control_.timeout_seconds};
        if (is_interrupted()) {
            report_.interrupted = true;
            return std::nullopt;
        }
        if (grid.status() == GridRun::Status::waiting) return std::nullopt;
        pass_on_output(grid);
        show_progress(grid.state().blocks_done);
        if (hooks_.on_pause) hooks_.on_pause(grid);
    }
}

void Runner::run_slice(GridRun& grid, u64 instructions) {
    while (instructions > 0 && grid.status() == GridRun::Status::running && !printed_too_much()) {
        instructions -= grid.run(std::min(instructions, instructions_between_prints));
        pass_on_output(grid);
    }
}

void Runner::pass_on_output(GridRun& grid) {
    const std::string output = std::exchange(grid.effects().output, {});
    printed_ += output.size();
    if (!output.empty() && control_.on_output) control_.on_output(output);
}

Report Runner::report() const {
    Report report = report_;
    report.sources = device_.sources();
    report.ranges = ranges_.report(report.launches);
    report.timeline = {std::make_shared<const Timeline>(timekeeper_.timeline())};
    findings_.fill(report);
    as_written_.add_remarks(report);
    speed_notes_.add_to(report, findings_);
    return report;
}

Report Runner::report(const Recording& recording) const {
    Report ended = report();
    ended.exit_code = recording.exit_code;
    ended.remarks.insert(ended.remarks.end(), recording.remarks.begin(), recording.remarks.end());
    ended.unchecked.insert(ended.unchecked.end(), recording.unchecked.begin(), recording.unchecked.end());
    apply_caveats(recording.caveats, ended);
    if (ended.unsupported.empty()) ended.unsupported = recording.unsupported;
    return ended;
}

}  // namespace warpchalk
