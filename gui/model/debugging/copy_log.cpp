#include "gui/model/debugging/copy_log.hpp"

#include <algorithm>

#include "gui/model/debugging/thread_details.hpp"
#include "sim/isa/mbarrier.hpp"

namespace warpchalk::gui {
namespace {

struct KnownCopyLogs {
    std::optional<Position> position;
    std::map<u64, CopyLog> by_block;
};

class CopyLogger final : public Observer {
public:
    CopyLogger(const Session& session, u64 block, Position from, CopyLog& log)
        : Observer(accesses),
          inspector_(session.run->inspector),
          launch_(*session.moment.launch),
          block_(block),
          done_(from),
          log_(log),
          threads_(launch_.block.count()) {
        follow(true);
    }

private:
    using Action = CopyStep::Action;
    using Ending = CopyStep::Ending;

    struct Starter {
        u32 groups = 0;
        std::vector<std::size_t> pending;  // Oldest first.
    };
    struct Signal {
        Address mbarrier = 0;
        bool phase = false;
    };

    bool is_ours(const WarpView& warp) const { return warp.block() == block_ && &warp.launch() == &launch_; }

    // It is sent before any byte moves, so a barrier is still in the phase that the copies belong to.
    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (access.width != sizeof(u64) || access.region.space != Space::shared || !is_ours(warp)) return;
        const OpInfo& info = warp.kernel().info[warp.pc()];
        const bool signals = access.kind == AccessKind::atomic && info.copy.action != Action::none;
        const bool tests = access.kind == AccessKind::load && info.operation == Operation::opaque && !info.is_matrix;
        if (!signals && (!tests || signalled_.empty())) return;
        for (const u32 lane : Lanes{access.lanes}) {
            u64 bits = 0;
            warp.read(lane, access.address(lane), std::as_writable_bytes(std::span(&bits, 1)));
            const Signal seen{access.address(lane), mbarrier_phase(bits)};
            if (signals) signals_[lane] = seen;
            if (tests && land_signalled(seen)) note_event(warp, {Action::wait, Ending::mbarrier});
        }
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        if (is_ours(warp)) {
            const CopyStep& step = warp.kernel().info[warp.pc()].copy;
            if (step.action != Action::none && executed.enabled != 0) take_step(warp, step, executed.enabled);
            const auto latest = log_.latest.find(warp.warp());
            if (latest != log_.latest.end()) {
                latest->second.line_over |= ended_line_[warp.warp()] && latest->second.position <= done_;
                ended_line_[warp.warp()] = executed.ends_line;
            }
        }
        ++done_;
    }

    void note_event(const WarpView& warp, const CopyStep& step) {
        log_.latest[warp.warp()] = {step, done_ + 1, &warp.where()};
    }

    void take_step(const WarpView& warp, const CopyStep& step, LaneMask lanes) {
        note_event(warp, step);
        for (const CopyEnds& ends : copy_ends(warp, lanes, inspector_)) {
            const u32 thread = warp.thread(ends.to.lane).thread;
            const std::size_t group = step.ending == Ending::mbarrier ? signalling_group(thread, signals_[ends.to.lane])
                                                                      : open_group(thread, step.ending);
            log_.copies.push_back({ends, group, done_ + 1});
        }
        for (const u32 lane : Lanes{lanes}) {
            const u32 thread = warp.thread(lane).thread;
            if (step.action == Action::commit) log_.groups[open_group(thread, step.ending)].committed = true;
            if (step.action == Action::signal) signal(thread, signals_[lane]);
            if (step.action == Action::commit_and_wait || (step.action == Action::wait && !step.sources_only))
                wait(thread, step);
        }
    }

    std::size_t new_group(u32 thread, Ending ending) {
        Starter& own = threads_[thread];
        own.pending.push_back(log_.groups.size());
        log_.groups.push_back({thread, ++own.groups, ending});
        return own.pending.back();
    }

    std::size_t open_group(u32 thread, Ending ending) {
        for (const std::size_t group : threads_[thread].pending)
            if (!log_.groups[group].committed && log_.groups[group].ending == ending) return group;
        return new_group(thread, ending);
    }

    void tie_to(std::size_t index, Signal to) {
        CopyGroup& group = log_.groups[index];
        group.committed = true;
        group.mbarrier = to.mbarrier;
        group.phase = to.phase;
        signalled_.push_back(index);
    }

    std::size_t signalling_group(u32 thread, Signal to) {
        for (const std::size_t group : threads_[thread].pending)
            if (log_.groups[group].mbarrier == to.mbarrier && log_.groups[group].phase == to.phase) return group;
        const std::size_t group = new_group(thread, Ending::mbarrier);
        tie_to(group, to);
        return group;
    }

    void signal(u32 thread, Signal to) {
        for (const std::size_t group : threads_[thread].pending)
            if (log_.groups[group].ending == Ending::group && log_.groups[group].mbarrier == 0) tie_to(group, to);
    }

    void wait(u32 thread, const CopyStep& step) {
        std::vector<std::size_t>& pending = threads_[thread].pending;
        u32 spared = 0;
        for (auto index = pending.rbegin(); index != pending.rend(); ++index) {
            CopyGroup& group = log_.groups[*index];
            const bool covered = group.committed || step.action == Action::commit_and_wait;
            if (covered && group.ending == step.ending && spared++ >= step.groups_left) group.landed = done_ + 1;
        }
        std::erase_if(pending, [&](std::size_t index) { return log_.groups[index].landed != 0; });
    }

    // Returns whether any has.
    bool land_signalled(Signal seen) {
        bool any = false;
        std::erase_if(signalled_, [&](std::size_t index) {
            CopyGroup& group = log_.groups[index];
            if (group.landed == 0 && group.mbarrier == seen.mbarrier && group.phase != seen.phase) {
                group.landed = done_ + 1;
                std::erase(threads_[group.thread].pending, index);
                any = true;
            }
            return group.landed != 0;
        });
        return any;
    }

    inspect::Inspector& inspector_;
    const Launch& launch_;
    u64 block_;
    Position done_;
    CopyLog& log_;
    std::vector<Starter> threads_;
    std::vector<std::size_t> signalled_;       // The groups that wait for an mbarrier.
    std::array<Signal, max_lanes> signals_{};  // Of the instruction that is being executed.
    std::map<u32, bool> ended_line_;           // By warp: its latest instruction did.
};

std::map<Address, Address> targets_in_flight(const CopyLog& log) {
    std::vector<std::pair<Address, Address>> targets;
    for (const auto& [ends, group, started] : log.copies)
        if (log.groups[group].landed == 0) targets.emplace_back(ends.to.address, ends.to.address + ends.bytes);
    std::ranges::sort(targets);
    std::map<Address, Address> apart;
    for (const auto& [from, to] : targets) {
        if (apart.empty() || apart.rbegin()->second < from) apart.emplace_hint(apart.end(), from, to);
        apart.rbegin()->second = std::max(apart.rbegin()->second, to);
    }
    return apart;
}

}  // namespace

bool CopyLog::is_in_flight(Address address, u32 bytes) const {
    const auto after = in_flight.lower_bound(address + bytes);
    return after != in_flight.begin() && address < std::prev(after)->second;
}

bool has_async_copies(const Kernel& kernel) {
    return std::ranges::any_of(kernel.info,
                               [](const OpInfo& info) { return info.copy.action == CopyStep::Action::start; });
}

const CopyLog& copy_log(const Session& session, u64 block) {
    KnownCopyLogs& known = session.run->cache<KnownCopyLogs>();
    if (known.position != session.moment.position) known = {session.moment.position, {}};
    if (const auto found = known.by_block.find(block); found != known.by_block.end()) return found->second;
    Replay& replay = session.run->replay;
    const Span span = recent_steps_of_block(session, block);
    CopyLog log{.whole = span.begin == replay.span_of_blocks(session.moment.launch->index, block, block).begin};
    CopyLogger logger(session, block, span.begin, log);
    replay.watch(span, logger);
    log.in_flight = targets_in_flight(log);
    return known.by_block[block] = std::move(log);
}

}  // namespace warpchalk::gui
