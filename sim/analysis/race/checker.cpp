#include "sim/analysis/race/checker.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>

namespace warpchalk::race {
namespace {

// Where any thread may come to be ordered before any other, no access can stand in for one that it is not after.
constexpr u32 most_unordered_alike = 32;
constexpr std::size_t latest_runs_kept = 32;
constexpr u32 settled_word_bytes = 4;

u32 first_byte_of(const Run& run, u32 lane) {
    return run.first_byte + (lane - run.lane) * run.stride;
}

// Where the lane's access began; in a walk, the first of its accesses to reach `byte`.
u32 element_met(const Run& run, u32 lane, u32 width, u32 byte) {
    const u32 first = first_byte_of(run, lane);
    return run.more_lanes == 0 && byte > first ? first + (byte - first) / width * width : first;
}

// The lanes of a run that touch any of `size` bytes from `first`.
LaneMask lanes_touching(const Run& run, u32 width, u32 first, u32 size) {
    if (first > run.last_byte || first + size <= run.first_byte) return 0;
    if (run.stride == 0) return run.lanes();
    const u32 lowest = first < run.first_byte + width ? 0 : (first - run.first_byte - width) / run.stride + 1;
    const u32 end = (first + size - 1 - run.first_byte) / run.stride + 1;
    return ((first_lanes(end) & ~first_lanes(lowest)) << run.lane) & run.lanes();
}

u32 words_spanned(const Run& run) {
    return static_cast<u32>(first_lanes(run.last_byte / settled_word_bytes + 1U) &
                            ~first_lanes(run.first_byte / settled_word_bytes));
}

// One test and not two, since either alone is a toss-up that the processor cannot predict.
bool spans_meet(const Run& a, const Run& b) {
    return ((static_cast<s32>(a.last_byte) - b.first_byte) | (static_cast<s32>(b.last_byte) - a.first_byte)) >= 0;
}

bool is_same_lanes(const Run& run, const Event& event, const Run& old, const Event& earlier) {
    return run.lies_like(old) && event.warp == earlier.warp && event.block == earlier.block;
}

bool shares_an_address(const Run& run) {
    return run.stride == 0 && run.more_lanes != 0;
}

// An update whose result is used comes after all the atomic accesses to its address so far.
bool takes_a_turn(Role role) {
    return role.atomic && role.observes && role.writes;
}

}  // namespace

void Checker::Overlap::clear() {
    parties_.clear();
    once_ = 0;
    twice_ = 0;
}

void Checker::Overlap::add(u64 party, ByteMask bytes) {
    auto own = std::ranges::find(parties_, party, &std::pair<u64, ByteMask>::first);
    if (own == parties_.end()) own = parties_.insert(own, {party, 0});
    twice_ |= bytes & once_ & ~own->second;
    once_ |= bytes;
    own->second |= bytes;
}

Checker::ByteMask Checker::bytes_of(const Run& run, u32 width) {
    const auto range = [](u32 first, u32 last) {
        return (~ByteMask{0} << first) & (~ByteMask{0} >> (shadow_line_bytes - 1 - last));
    };
    if (run.stride <= width) return range(run.first_byte, run.last_byte);
    ByteMask bytes = range(run.first_byte, run.first_byte + width - 1);
    for (u32 lanes = 1; lanes <= run.more_lanes; lanes *= 2) bytes |= bytes << (lanes * run.stride);
    return bytes & range(0, run.last_byte);
}

void Checker::check(const Access& access, const Region& region, const BlockOrder& order, Shadow& shadow) {
    access_ = &access;
    region_ = &region;
    order_ = &order;
    shadow_ = &shadow;
    event_ = shadow.add(access.event);
    if (access.offsets == nullptr && !takes_a_turn(access.event.role)) {
        visit_dense();
    } else {
        visit_scattered();
    }
    shadow.drop_use(event_);
}

void Checker::visit_dense() {
    const u32 width = access_->event.width;
    Address address = access_->first;
    u32 lane = lowest_lane(access_->lanes);
    const u32 end = static_cast<u32>(std::bit_width(access_->lanes));
    while (lane < end) {
        const u32 room = shadow_line_bytes - static_cast<u32>(address % shadow_line_bytes);
        const u32 lanes = (end - lane) * width <= room ? end - lane : (room + width - 1) / width;
        visit(address, lane, lanes, lanes > 1 ? width : 0);
        address += u64{lanes} * width;
        lane += lanes;
    }
}

void Checker::visit_scattered() {
    const Access& access = *access_;
    // Lines that lie far apart are seldom in the processor's cache.
    constexpr s64 far = 1 << 14;
    if (access.offsets != nullptr && std::abs(access.offsets[std::bit_width(access.lanes) - 1]) > far) {
        for (const u32 lane : Lanes{access.lanes})
            __builtin_prefetch(&shadow_->line(access.first + static_cast<u64>(access.offsets[lane])));
    }
    const LaneMask joinable = takes_a_turn(access.event.role) ? 0 : access.lanes;
    for (LaneMask left = access.lanes; left != 0;) {
        const u32 lane = lowest_lane(left);
        const s64 offset = access.offset_of(lane);
        const Address address = access.first + static_cast<u64>(offset);
        const LaneMask following = joinable >> lane >> 1;
        const u64 stride = has_lane(following, 0) ? static_cast<u64>(access.offsets[lane + 1] - offset) : ~u64{0};
        const u64 room = shadow_line_bytes - address % shadow_line_bytes;
        u32 lanes = 1;
        if (stride <= Run::widest_stride) {
            while (has_lane(following, lanes - 1) && lanes * stride < room &&
                   static_cast<u64>(access.offsets[lane + lanes] - offset) == lanes * stride)
                ++lanes;
        }
        visit(address, lane, lanes, lanes > 1 ? static_cast<u32>(stride) : 0);
        left &= ~first_lanes(lane + lanes);
    }
}

void Checker::visit(Address address, u32 lane, u32 lanes, u32 stride) {
    const Event& event = access_->event;
    const auto first_byte = static_cast<u32>(address % shadow_line_bytes);
    const u32 end = std::min(first_byte + (lanes - 1) * stride + event.width, shadow_line_bytes);
    const Run run{event_, lane, lanes - 1, stride, first_byte, end - 1};
    ShadowLine& line = shadow_->line(address);
    if (line.settled_role == event.role && (words_spanned(run) & ~line.settled_words) == 0) return;
    line_address_ = address - first_byte;
    if (shares_an_address(run) && may_race(event, event)) compare(run, run, {});
    if ((line.touched_words & words_spanned(run)) != 0 && !review(line, run)) return;
    line.touched_words |= words_spanned(run);
    if (!(line.settled_role == event.role)) line.settled_words = 0;
    if (lanes == 1 && shadow_->is_crowded() && extend_walk(line, run)) return;
    line.push(run);
    ++shadow_->event(event_).uses;
}

// A thread that goes through an array would leave a run for each element. Its neighbouring accesses race with the same
// things, so one run can hold them all, at the price that a finding names the step of the first.
bool Checker::extend_walk(ShadowLine& line, const Run& run) {
    constexpr std::size_t most_runs_searched = 8;
    const Event& event = access_->event;
    if (event.role.atomic || event.role.is_volatile) return false;
    const auto is_own = [&](const Run& old) {
        if (old.more_lanes != 0 || old.lane != run.lane) return false;
        const Event& earlier = shadow_->event(old.event);
        return earlier.role == event.role && earlier.block == event.block && earlier.warp == event.warp &&
               earlier.width == event.width;
    };
    const std::span<Run> runs = line.runs();
    const std::span<Run> recent = runs.last(std::min(runs.size(), most_runs_searched));
    const auto walk = std::find_if(recent.rbegin(), recent.rend(), [&](const Run& old) {
        return old.first_byte <= run.last_byte + 1 && run.first_byte <= old.last_byte + 1 && is_own(old) &&
               shadow_->event(old.event).time == event.time;
    });
    if (walk == recent.rend()) return false;
    walk->first_byte = std::min<u32>(walk->first_byte, run.first_byte);
    walk->last_byte = std::max<u32>(walk->last_byte, run.last_byte);
    // It stands in for the thread's earlier walks over the same bytes.
    const Run grown = *walk;
    const Run* const place = &*walk;
    std::size_t kept = 0;
    for (const Run& old : runs) {
        if (&old < place && old.first_byte >= grown.first_byte && old.last_byte <= grown.last_byte && is_own(old)) {
            shadow_->drop_use(old.event);
        } else {
            runs[kept++] = old;
        }
    }
    line.truncate(kept);
    return true;
}

// Reports the run's races, and forgets the runs that it can stand in for. True if it must be remembered itself.
bool Checker::review(ShadowLine& line, const Run& run) {
    const Event& event = access_->event;
    const ByteMask bytes = bytes_of(run, event.width);
    const std::span<Run> runs = line.runs();
    std::size_t kept = 0;
    u32 alike = 0;
    bool alone = true;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Run old = runs[i];
        runs[kept++] = old;
        if (!spans_meet(old, run)) continue;
        const Event& earlier = shadow_->event(old.event);
        const ByteMask old_bytes = bytes_of(old, earlier.width);
        if ((old_bytes & bytes) == 0) continue;
        if (may_race(earlier, event)) {
            alone = false;
            const bool own = is_same_lanes(run, event, old, earlier) && !shares_an_address(run);
            if (!own && !order_->plainly_precedes(earlier, event.warp) &&
                !conflicts_.pass_over(earlier.role, event.role))
                compare(run, old, runs.subspan(i + 1));
        }
        // Else each of many lines that race would be held against all the others. The latest runs are kept to link
        // more.
        const bool is_spent = i + latest_runs_kept < runs.size() && event.role.writes && !event.role.atomic &&
                              conflicts_.are_settled(earlier.role, event.role);
        if ((old_bytes & ~bytes) == 0 && (is_spent || supersedes(run, old, earlier))) {
            shadow_->drop_use(old.event);
            --kept;
        } else if (earlier.role == event.role) {
            ++alike;
        }
    }
    line.truncate(kept);
    if (alike < 2) return true;
    const bool irreplaceable = facts_.publishes || (event.role.atomic && event.role.observes);
    if (!irreplaceable && !is_needed(line, run, bytes, alone)) return false;
    if (alike >= most_unordered_alike && (irreplaceable || facts_.has_counted_barriers)) forget_oldest(line, bytes);
    return true;
}

// Whatever races with the old run, whose bytes this one covers, also races with this one.
bool Checker::supersedes(const Run& run, const Run& old, const Event& earlier) const {
    const Event& event = access_->event;
    // An atomic of block scope races with those of other blocks, and not with those of its own.
    if (facts_.has_block_atomics && earlier.role.atomic && earlier.block != event.block) return false;
    if (takes_a_turn(event.role) && earlier.role.atomic && earlier.role.writes &&
        earlier.role.block_scope == event.role.block_scope)
        return true;
    if (!(earlier.role == event.role)) return false;
    if (is_same_lanes(run, event, old, earlier) || order_->plainly_precedes(earlier, event.warp)) return true;
    return run.more_lanes == 0 && order_->preceding(earlier, old.lanes(), event.warp, run.lane) == old.lanes();
}

// Where only barriers order warps and nothing orders blocks, no later access can be after those of two blocks, or after
// those of two warps unless it is after this one too. `alone`: nothing here could race with the run.
bool Checker::is_needed(ShadowLine& line, const Run& run, ByteMask bytes, bool alone) {
    const Event& event = access_->event;
    blocks_.clear();
    warps_.clear();
    for (const Run& old : line.runs()) {
        if (!spans_meet(old, run)) continue;
        const Event& earlier = shadow_->event(old.event);
        if (!(earlier.role == event.role)) continue;
        const ByteMask old_bytes = bytes_of(old, earlier.width);
        blocks_.add(earlier.block, old_bytes);
        if (!facts_.has_counted_barriers && order_->is_since_barrier(earlier)) warps_.add(earlier.warp, old_bytes);
    }
    if (!blocks_.covers(bytes) && !warps_.covers(bytes)) return true;
    // The shadow of shared memory is cleared at each barrier.
    const bool for_good = blocks_.covers(bytes) || region_->space == Space::shared;
    if (for_good && alone && !event.role.block_scope && !may_race(event, event) && event.width >= settled_word_bytes &&
        run.stride <= event.width) {
        line.settled_words = (line.settled_role == event.role ? line.settled_words : 0) | words_spanned(run);
        line.settled_role = event.role;
    }
    return false;
}

void Checker::forget_oldest(ShadowLine& line, ByteMask bytes) {
    const std::span<Run> runs = line.runs();
    const auto oldest = std::ranges::find_if(runs, [&](const Run& old) {
        const Event& earlier = shadow_->event(old.event);
        return earlier.role == access_->event.role && (bytes_of(old, earlier.width) & ~bytes) == 0;
    });
    if (oldest == runs.end()) return;
    shadow_->drop_use(oldest->event);
    std::copy(oldest + 1, runs.end(), oldest);
    line.truncate(runs.size() - 1);
}

// Lane by lane. `since` are the line's runs after the old one.
void Checker::compare(const Run& run, const Run& old, std::span<const Run> since) {
    struct Pairs {
        std::optional<Conflict> first;
        LaneMask earlier_lanes = 0;
        LaneMask later_lanes = 0;
    };
    const Event& event = access_->event;
    const Event& earlier = shadow_->event(old.event);
    const bool both_store = !event.role.reads && !earlier.role.reads;
    std::array<Pairs, 2> by_sameness;
    for (const u32 lane : Lanes{run.lanes()}) {
        const u32 first_byte = first_byte_of(run, lane);
        LaneMask rivals = lanes_touching(old, earlier.width, first_byte, event.width);
        if (old.event == run.event) rivals &= first_lanes(lane);
        if (rivals != 0) rivals &= ~order_->preceding(earlier, rivals, event.warp, lane);
        if (rivals == 0 || was_observed(earlier, lane, first_byte, since)) continue;
        const u32 rival = lowest_lane(rivals);
        const bool same_value = both_store && writes_same_value(lane, first_byte, old, rival);
        Pairs& pairs = by_sameness[same_value ? 1 : 0];
        if (!pairs.first) {
            pairs.first = Conflict{{earlier, rival, line_address_ + element_met(old, rival, earlier.width, first_byte)},
                                   {event, lane, line_address_ + first_byte},
                                   *region_,
                                   same_value};
            if (order_->lacks_only_acquire(earlier, rival, event.warp, lane))
                pairs.first->lapse = {Lapse::Kind::no_acquire, order_->relaxed_place()};
            if (same_value) std::memcpy(pairs.first->value.data(), access_->values + lane * event.width, event.width);
        }
        if (earlier.warp != event.warp || rivals != lane_bit(lane)) pairs.first->only_same_index = false;
        pairs.earlier_lanes |= rivals;
        pairs.later_lanes |= lane_bit(lane);
    }
    for (const Pairs& pairs : by_sameness)
        if (pairs.first) conflicts_.add(*pairs.first, pairs.earlier_lanes, pairs.later_lanes);
}

// An atomic write is before whatever follows an atomic read that saw it.
bool Checker::was_observed(const Event& earlier, u32 lane, u32 first_byte, std::span<const Run> since) const {
    return earlier.role.atomic && earlier.role.writes && std::ranges::any_of(since, [&](const Run& load) {
               const Event& loader = shadow_->event(load.event);
               if (!loader.role.atomic || !loader.role.observes || may_race(earlier, loader)) return false;
               const LaneMask lanes = lanes_touching(load, loader.width, first_byte, access_->event.width);
               return lanes != 0 && order_->preceding(loader, lanes, access_->event.warp, lane) != 0;
           });
}

bool Checker::writes_same_value(u32 lane, u32 first_byte, const Run& old, u32 old_lane) const {
    const u32 width = access_->event.width;
    const std::byte* value = access_->values + lane * width;
    if (old.event == event_) return std::memcmp(value, access_->values + old_lane * width, width) == 0;
    const std::byte* overwritten = access_->replaced != nullptr ? access_->replaced + lane * width
                                                                : access_->overwritten + access_->offset_of(lane);
    const ByteMask contested = bytes_of(old, shadow_->event(old.event).width) >> first_byte;
    for (u32 byte = 0; byte < width; ++byte)
        if (((contested >> byte) & 1U) != 0 && value[byte] != overwritten[byte]) return false;
    return true;
}

}  // namespace warpchalk::race
