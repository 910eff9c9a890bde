#include "sim/accelerate/cores/ordered_updates.hpp"

#include <utility>

namespace warpchalk {

OrderedUpdates::OrderedUpdates(GlobalMemory& memory, FunctionRef<bool(u32 allocation)> covers)
    : memory_(memory), covered_(memory.allocations().size()) {
    for (u32 id = 0; id < covered_.size(); ++id) {
        const PagedBytes* bytes = memory.bytes_of(id);
        if (bytes == nullptr || !covers(id)) continue;
        covered_[id] = 1;
        Copy& copy = copies_[id];
        copy.before.assign(bytes->data(), bytes->data() + bytes->size());
        copy.now = copy.before;
    }
}

bool OrderedUpdates::apply(const UpdateLog& log) {
    bool finite = true;
    const UpdateLog::Lane* lanes = log.lanes.data();
    for (const UpdateLog::Update& update : log.updates) {
        finite &= update.apply(*update.op, copies_.at(update.allocation).now.data(), {lanes, update.lanes});
        lanes += update.lanes;
    }
    return finite;
}

bool OrderedUpdates::hand_in(u64 run, UpdateLog& log) {
    std::unique_lock lock(mutex_);
    waiting_bytes_ += std::span(log.lanes).size_bytes();
    if (spare_.empty()) spare_.push_back(make_log());
    waiting_[run] = std::exchange(log, std::move(spare_.back()));
    spare_.pop_back();
    // While a log is being applied, `next_run_` is that of none that waits.
    while (auto next = waiting_.extract(next_run_)) {
        UpdateLog& due = next.mapped();
        lock.unlock();
        if (!apply(due)) return false;
        waiting_bytes_ -= std::span(due.lanes).size_bytes();
        due.updates.clear();
        due.lanes.clear();
        lock.lock();
        spare_.push_back(std::move(due));
        ++next_run_;
    }
    return true;
}

// Only what has changed is written, since the host may have written the rest meanwhile.
void OrderedUpdates::commit() {
    for (const auto& [id, copy] : copies_)
        for (std::size_t at = 0; at < copy.now.size(); ++at)
            if (copy.now[at] != copy.before[at]) *memory_.bytes_of(id)->for_writing(at, 1) = copy.now[at];
}

}  // namespace warpchalk
