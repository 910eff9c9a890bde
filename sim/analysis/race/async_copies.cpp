#include "sim/analysis/race/async_copies.hpp"

#include <algorithm>
#include <cstring>

#include "sim/model/machine.hpp"

namespace warpchalk::race {
namespace {

bool changes_nothing(const WarpView& warp, const WarpAccess& access, u32 lane) {
    std::array<std::byte, max_access_width> held{};
    return warp.read(lane, access.address(lane), std::span(held).first(access.width)) &&
           std::memcmp(held.data(), access.values + lane * access.width, access.width) == 0;
}

}  // namespace

AsyncCopies::Copy* AsyncCopies::Words::find(Address address) {
    const u64 word = address / word_bytes;
    if (word / page_words != latest_number_) {
        latest_number_ = word / page_words;
        const auto found = pages_.find(latest_number_);
        latest_ = found != pages_.end() ? &found->second : nullptr;
    }
    return latest_ != nullptr ? &(*latest_)[word % page_words] : nullptr;
}

AsyncCopies::Copy& AsyncCopies::Words::make(Address address) {
    if (Copy* const copy = find(address)) return *copy;
    latest_ = &pages_[latest_number_];
    return (*latest_)[address / word_bytes % page_words];
}

void AsyncCopies::clear() {
    sources_ = {};
    targets_ = {};
    starters_.clear();
    forgotten_at_ = 0;
}

AsyncCopies::Starter& AsyncCopies::starter(u32 warp, u32 lane) {
    if (starters_.empty()) starters_.resize(launch_.block.count());
    return starters_[warp * launch_.machine().warp_size + lane];
}

void AsyncCopies::start(const Event& event, const WarpAccess& access, CopyStep::Ending ending) {
    Words& words = event.role.writes ? targets_ : sources_;
    Queue queue = ending == CopyStep::Ending::group ? small : signalled;
    if (ending == CopyStep::Ending::bulk_group) queue = event.role.writes ? bulk_targets : bulk_sources;
    WarpCopies& together = words.pending.add(access);
    together = {event.warp * launch_.machine().warp_size, queue, access.lanes};
    const Copy common{0, static_cast<u32>(event.instruction), event.pc, event.role, 0, queue, event.width};
    for (const u32 lane : Lanes{access.lanes}) {
        const u32 number = together.numbers[lane] = ++starter(event.warp, lane).started;
        for (u32 byte = 0; byte < access.width; byte += word_bytes) {
            // Filled in place: copying a struct whose fields have just been stored stalls the processor.
            Copy& copy = words.make(access.address(lane) + byte) = common;
            copy.number = number;
            copy.thread = static_cast<u16>(together.first_thread + lane);
        }
    }
}

void AsyncCopies::signal(const Event& event, const WarpAccess& access, CopyStep::Ending ending) {
    for (const u32 lane : Lanes{access.lanes}) {
        Starter& own = starter(event.warp, lane);
        Progress& progress = own.queues[ending == CopyStep::Ending::group ? small : signalled];
        if (progress.signals.size() == most_remembered) {
            progress.over = std::max(progress.over, progress.signals[most_remembered / 2 - 1].through);
            progress.signals.erase(progress.signals.begin(), progress.signals.begin() + most_remembered / 2);
        }
        const Address mbarrier = access.address(lane);
        progress.signals.push_back({own.started, order_.signal(mbarrier), event.role.place, mbarrier});
    }
}

void AsyncCopies::commit_or_wait(u32 warp, LaneMask lanes, const CopyStep& step, u32 place) {
    const bool is_bulk = step.ending == CopyStep::Ending::bulk_group;
    for (const u32 lane : Lanes{lanes}) {
        Starter& own = starter(warp, lane);
        const std::size_t queues = is_bulk && !step.sources_only ? 2 : 1;
        for (Progress& progress : std::span(own.queues).subspan(is_bulk ? bulk_sources : small, queues)) {
            if (step.action != CopyStep::Action::wait) {
                if (progress.groups.size() == most_remembered)
                    progress.groups.erase(progress.groups.begin(), progress.groups.begin() + most_remembered / 2);
                progress.groups.push_back(own.started);
            }
            if (step.action != CopyStep::Action::commit) wait(progress, own.started, step.groups_left, place);
        }
    }
}

void AsyncCopies::wait(Progress& progress, u32 started, u32 groups_left, u32 place) {
    progress.started_by_wait = started;
    progress.wait_place = place;
    if (!progress.groups.empty()) progress.committed_by_wait = progress.groups.back();
    if (progress.groups.size() <= groups_left) return;

    std::vector<End>& waits = progress.waits;
    const auto recent = waits.size() == most_remembered
                            ? waits.begin() + most_remembered / 2
                            : std::ranges::lower_bound(waits, order_.latest_barrier(), {}, &End::time);
    if (recent != waits.begin()) progress.over = std::max(progress.over, std::prev(recent)->through);
    waits.erase(waits.begin(), recent);

    const auto left = progress.groups.end() - static_cast<std::ptrdiff_t>(groups_left);
    waits.push_back({*std::prev(left), order_.now(), place});
    progress.groups.erase(progress.groups.begin(), left);
}

bool AsyncCopies::is_over_for_all(const Progress& progress, u32 number) const {
    if (number <= progress.over) return true;
    const auto wait = std::ranges::lower_bound(progress.waits, number, {}, &End::through);
    return wait != progress.waits.end() && wait->time < order_.latest_barrier();
}

void AsyncCopies::forget_ended_copies() {
    const auto are_over = [&](const WarpCopies& copies) {
        for (const u32 lane : Lanes{copies.lanes})
            if (!is_over_for_all(starters_[copies.first_thread + lane].queues[copies.queue], copies.numbers[lane]))
                return false;
        return true;
    };
    for (Words* words : {&targets_, &sources_}) words->pending.forget(are_over);
}

// Empty if the copy has ended before this thread's next access. One that has for every thread is forgotten.
std::optional<Lapse> AsyncCopies::lapse_of(Copy& copy, u32 warp, u32 lane) {
    const Progress& progress = starters_[copy.thread].queues[copy.queue];
    if (is_over_for_all(progress, copy.number)) {
        copy.number = 0;
        return std::nullopt;
    }
    const auto wait = std::ranges::lower_bound(progress.waits, copy.number, {}, &End::through);
    const bool was_awaited = wait != progress.waits.end();
    const u32 warp_size = launch_.machine().warp_size;
    if (was_awaited) {
        const Event waiting{
            .block = order_.block(), .time = wait->time, .warp = static_cast<u8>(copy.thread / warp_size)};
        if (order_.preceding(waiting, lane_bit(copy.thread % warp_size), warp, lane) != 0) return std::nullopt;
    }
    const auto first_signal = std::ranges::lower_bound(progress.signals, copy.number, {}, &End::through);
    for (auto signal = first_signal; signal != progress.signals.end(); ++signal) {
        if (order_.has_seen_signal(signal->mbarrier, signal->time, warp, lane)) return std::nullopt;
        if (copy.queue == signalled) break;
    }
    if (was_awaited) return Lapse{Lapse::Kind::awaited_by_another, wait->place};
    if (first_signal != progress.signals.end()) return Lapse{Lapse::Kind::mbarrier_not_awaited};
    if (copy.queue == bulk_targets) return Lapse{Lapse::Kind::bulk_not_awaited};
    if (copy.number <= progress.committed_by_wait) return Lapse{Lapse::Kind::group_left, progress.wait_place};
    if (copy.number <= progress.started_by_wait) return Lapse{Lapse::Kind::not_committed, progress.wait_place};
    return Lapse{copy.queue == small ? Lapse::Kind::not_awaited : Lapse::Kind::bulk_not_awaited};
}

void AsyncCopies::check_lane(Words& words, const WarpView& warp, const Event& event, const WarpAccess& access,
                             u32 lane) {
    const Address address = access.address(lane);
    for (Address at = address; at < address + access.width; at += word_bytes) {
        Copy* const copy = words.find(at);
        if (copy == nullptr || copy->number == 0) continue;
        const std::optional<Lapse> lapse = lapse_of(*copy, event.warp, lane);
        if (!lapse) continue;
        // Threads with nothing of their own to copy often repeat another's.
        if (event.role.is_copy && copy->role.writes && event.role.writes && changes_nothing(warp, access, lane)) return;
        const u32 warp_size = launch_.machine().warp_size;
        const Event started{.block = event.block,
                            .instruction = copy->instruction,
                            .pc = copy->pc,
                            .role = copy->role,
                            .warp = static_cast<u8>(copy->thread / warp_size),
                            .width = copy->width};
        const u32 starting_lane = copy->thread % warp_size;
        return conflicts_.add({.earlier = {started, starting_lane, at / copy->width * copy->width},
                               .later = {event, lane, address},
                               .region = access.region,
                               .lapse = *lapse,
                               .only_same_index = false},
                              lane_bit(starting_lane), lane_bit(lane));
    }
}

void AsyncCopies::check(const WarpView& warp, const Event& event, const WarpAccess& access) {
    if (std::exchange(forgotten_at_, order_.latest_barrier()) != order_.latest_barrier()) forget_ended_copies();
    for (Words* words : {&targets_, &sources_}) {
        if ((words == &sources_ && !event.role.writes) || !words->pending.may_meet(access)) continue;
        for (const u32 lane : Lanes{access.lanes}) check_lane(*words, warp, event, access, lane);
    }
}

}  // namespace warpchalk::race
