#include "sim/as_written/trial.hpp"

#include "sim/analysis/common/as_written_checks.hpp"
#include "sim/base/error.hpp"

namespace warpchalk {
namespace {

// Another thread of the host may be waiting for such a write, and would see it too soon.
bool may_signal_host(const WarpAccess& access, AllocationKind kind) {
    if (access.semantics.ordering == Ordering::weak) return false;
    return kind == AllocationKind::pinned || (kind == AllocationKind::managed && access.kind == AccessKind::store);
}

}  // namespace

Trial::Trial(const Launch& launch, GlobalMemory& memory, std::vector<Observer*> observers, Schedule schedule)
    : Observer(accesses | faults),
      launch_(launch),
      memory_(memory),
      observers_(std::move(observers)),
      schedule_(schedule) {
    observers_.insert(observers_.begin(), this);
    memory_.begin_trial();
}

Trial::~Trial() {
    memory_.undo_trial();
}

void Trial::turn_to(u64 first_block, u64 count) {
    // Observers have not seen those blocks end, so their places stay taken.
    GridRun::State state;
    if (grid_ && !grid_->is_between_blocks()) state.blocks.resize(grid_->state().blocks.size());
    for (Block& block : state.blocks) block.live_threads = 1;
    grid_.emplace(launch_, Settings{.schedule = schedule_}, memory_, observers_, std::move(state));
    grid_->confine_to(first_block, count);
}

Counts Trial::counts() const {
    Counts all;
    for (const Counts& counts : grid_->execution().counts()) all += counts;
    return all;
}

u64 Trial::advance(u64 budget, bool only_residents) {
    // What is printed is thrown away this often.
    constexpr u64 slice = 512;
    u64 executed = 0;
    try {
        if (!std::exchange(has_variables_, true)) launch_.kernel->program->lend_variables(memory_);
        while (!stopped_ && executed < budget && grid_->status() == GridRun::Status::running) {
            const u64 part = std::min(slice, budget - executed);
            executed += only_residents ? grid_->run_residents(part) : grid_->run(part);
            grid_->effects().output.clear();
            if (only_residents && grid_->is_between_blocks()) break;
        }
    } catch (const std::runtime_error&) {
        // What is wrong with the real launch, that one reports.
        stopped_ = true;
    } catch (const std::bad_alloc&) {
        stopped_ = true;
    }
    return executed;
}

u64 Trial::run_until_decided(u64 budget) {
    constexpr u64 between_questions = 4096;
    const auto is_undecided = [](const Observer* observer) {
        const auto* asked = dynamic_cast<const Undecided*>(observer);
        return asked != nullptr && asked->is_undecided();
    };
    u64 executed = 0;
    while (executed < budget && !is_between_blocks() && std::ranges::any_of(observers_, is_undecided)) {
        const u64 more = run_residents(between_questions);
        if (more == 0) break;
        executed += more;
    }
    return executed;
}

bool Trial::wants(const Region& region, AccessKind kind) const {
    return region.space == Space::global && kind != AccessKind::load;
}

void Trial::on_access(const WarpView& warp, const WarpAccess& access) {
    if (!wants(access.region, access.kind)) return;
    if (may_signal_host(access, warp.allocation(access.region.id).kind)) throw Unsupported("a signal to the host");
    access.for_each_stretch([&](u64 offset, u64 size) { memory_.save_for_undo(access.region.id, offset, size); });
}

// The optimiser aligns a local array that is cast to a vector, or keeps it in registers; and it has functions of its
// own.
void Trial::on_fault(const WarpView& /*warp*/, const MemoryFault& fault) {
    if (fault.kind == FaultKind::not_a_function ||
        (fault.kind == FaultKind::misaligned && fault.region && fault.region->space == Space::local))
        throw Unsupported("a fault that belongs to one build");
}

}  // namespace warpchalk
