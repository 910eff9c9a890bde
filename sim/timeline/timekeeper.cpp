#include "sim/timeline/timekeeper.hpp"

namespace warpchalk::timeline {

MovedBytes Timekeeper::move_pages(const host::Action& action) {
    if (const auto* migrate = std::get_if<host::Migrate>(&action))
        return pages_.move({migrate->address, migrate->size}, migrate->to_device ? Home::device : Home::host);
    if (const auto* fill = std::get_if<host::Fill>(&action)) return pages_.move({fill->to, fill->size}, Home::device);
    if (const auto* copy = std::get_if<host::CopyIn>(&action)) pages_.settle({copy->to, copy->bytes.view.size()});
    if (const auto* copy = std::get_if<host::CopyWithin>(&action)) pages_.settle({copy->to, copy->size});
    MovedBytes moved;
    if (const auto* call = std::get_if<host::LibraryCall>(&action)) {
        const auto use = [&](const host::Operand& used) {
            moved += pages_.move({used.address, used.span()}, Home::device);
        };
        for (const host::Operand& input : call->inputs) use(input);
        for (const host::LibraryCall::Result& result : call->results) use(result.place);
    }
    return moved;
}

void Timekeeper::note(const HostEvent& event, u32 next_launch) {
    EventFacts facts{.operation = operations_, .next_launch = next_launch};
    if (event.is_operation()) ++operations_;
    pages_.take_arrivals();
    if (const auto* made = std::get_if<host::Allocate>(&event.action)) {
        if (made->kind == AllocationKind::managed) pages_.add(made->address, made->size);
        if (made->kind == AllocationKind::pinned) ++pinned_blocks_;
    }
    if (const auto* release = std::get_if<host::Free>(&event.action)) {
        pages_.remove(release->address);
        if (const std::optional<Region> region = memory_.region_near(release->address))
            facts.freed = &memory_.allocations()[region->id];
        if (facts.freed != nullptr && facts.freed->kind == AllocationKind::pinned) --pinned_blocks_;
    }
    facts.migrated = move_pages(event.action);
    plan_.note(event, facts);
    if (live_) live_->note(event, facts);
}

std::unique_ptr<BusWatcher> Timekeeper::watch_launch() const {
    if (pinned_blocks_ == 0 && pages_.all_on_device()) return nullptr;
    return std::make_unique<BusWatcher>(memory_, pages_);
}

void Timekeeper::end_launch(const Launch& launch, u32 family, const KernelEstimate* estimate,
                            const BusWatcher* watcher) {
    if (estimate == nullptr || !estimate->lacks.empty())
        without_estimate_.try_emplace(launch.kernel->name, estimate != nullptr ? estimate->lacks : "");
    const BusTraffic traffic = watcher != nullptr ? watcher->finish(pages_) : BusTraffic{};
    plan_.end_launch(launch, family, estimate, traffic);
    if (live_) live_->end_launch(launch, family, estimate, traffic);
}

void Timekeeper::note_child_copy(const HostEvent& copy, const Launch& request, u32 family) {
    plan_.note_child_copy(copy, request, family);
    if (live_) live_->note_child_copy(copy, request, family);
}

void Timekeeper::end_family(u32 family) {
    plan_.end_family(family);
    if (live_) live_->end_family(family);
}

}  // namespace warpchalk::timeline
