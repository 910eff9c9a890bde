#include "sim/analysis/race/unmet_log.hpp"

#include <algorithm>
#include <limits>

namespace warpchalk::race {
namespace {

constexpr u64 longest_period = 16;
// Where more accesses than one in so many are refused, the log only costs time.
constexpr u64 taken_for_each_refusal = 64;
constexpr u64 refusals_borne = 512;
constexpr u64 most_visits = 4096;
constexpr u64 visits_searched_for_each_access = 8;

template <std::size_t count>
std::array<u64, count> stepped(std::array<u64, count> course, const std::array<u64, count>& steps, u64 times) {
    for (std::size_t i = 0; i < count; ++i) course[i] += times * steps[i];
    return course;
}

}  // namespace

bool UnmetLog::Entry::is_like(const Entry& other) const {
    return pc == other.pc && role == other.role && width == other.width && block == other.block;
}

void UnmetLog::prepare(u32 warp_size, u32 cell_bytes) {
    warp_size_ = warp_size;
    touched_.set_cell_bytes(cell_bytes);
}

inline Address UnmetLog::address_in(Placing placing, u32 width, u32 lane) const {
    if (placing.shape == in_a_row) return placing.origin + lane * width;
    const Shape& shape = shapes_[placing.shape + lane / Shape::lanes];
    return shape.first + placing.origin + static_cast<u64>(s64{shape.offsets[lane % Shape::lanes]});
}

UnmetLog::Placing UnmetLog::placing_of(Pc pc, const WarpAccess& access) {
    if (access.dense) return {access.first - lowest_lane(access.lanes) * access.width};
    const u64 added = shapes_.size();
    for (u32 lane = 0; lane < warp_size_; lane += Shape::lanes) {
        Shape& shape = shapes_.push();
        shape.first = access.first;
        narrow_offsets(access.offsets + lane, std::min(warp_size_, Shape::lanes), shape.offsets.data());
    }
    const auto is_known_as = [&](u64 known) {
        bool is_same = known < added;
        for (u64 part = 0; is_same && added + part < shapes_.size(); ++part)
            is_same = shapes_[known + part].offsets == shapes_[added + part].offsets;
        return is_same;
    };
    u64& latest = latest_shapes_[pc % latest_shapes_.size()];
    if (!is_known_as(latest)) latest = latest != last_shape_ && is_known_as(last_shape_) ? last_shape_ : added;
    last_shape_ = latest;
    if (latest != added) shapes_.truncate(added);
    return {access.first - shapes_[latest].first, latest};
}

// Each lane lies within what the same thread touched in that visit, and all alike.
inline bool UnmetLog::holds(const Visit& visit, const Event& event, const WarpAccess& access) const {
    if (visit.warp != event.warp || visit.block != event.block || (access.lanes & ~visit.lanes) != 0 ||
        visit.width < access.width)
        return false;
    const u64 inner = access.first - address_in(visit.placing, visit.width, lowest_lane(access.lanes));
    if (inner > visit.width - access.width) return false;
    if (access.dense && visit.placing.shape == in_a_row)
        return visit.width == access.width || std::has_single_bit(access.lanes);
    for (const u32 lane : Lanes{access.lanes}) {
        const u64 offset =
            access.dense ? (lane - lowest_lane(access.lanes)) * access.width : static_cast<u64>(access.offsets[lane]);
        if (access.first + offset - address_in(visit.placing, visit.width, lane) != inner) return false;
    }
    return true;
}

const UnmetLog::Visit* UnmetLog::find_own(const Event& event, const WarpAccess& access) {
    const auto visit_at = [&](u64 number) { return &visits_[host_size(number % most_visits)]; };
    // Threads tend to go through their bytes again in order, one way or the other.
    for (const u64 number : {found_visit_ + 1, found_visit_, found_visit_ - 1})
        if (number < visit_count_ && holds(*visit_at(number), event, access)) return visit_at(found_visit_ = number);
    for (u64 number = visit_count_; number != 0 && visits_to_search_ != 0; --number) {
        --visits_to_search_;
        if (holds(*visit_at(number - 1), event, access)) return visit_at(found_visit_ = number - 1);
    }
    return nullptr;
}

inline void UnmetLog::remember(const Visit& visit) {
    const std::size_t place = host_size(visit_count_++ % most_visits);
    if (place == visits_.size()) visits_.emplace_back();
    visits_[place] = visit;
}

inline bool UnmetLog::continues(const Entry& entry) {
    Series& series = series_.back();
    const Entry& model = entries_[entries_.size() - series.period + turn_];
    if (!model.is_like(entry)) return false;
    if (round_ == 1) {
        steps_.push() = stepped(entry.course, model.course, ~u64{0});
    } else {
        const Steps& steps = steps_[steps_.size() - series.period + turn_];
        u64 difference = 0;
        for (std::size_t i = 0; i < steps.size(); ++i)
            difference |= (model.course[i] + round_ * steps[i]) ^ entry.course[i];
        if (difference != 0) return false;
    }
    if (entry.lanes != model.lanes) other_lanes_.push() = {access_count_, entry.lanes};
    ++series.count;
    if (++turn_ == series.period) {
        turn_ = 0;
        ++round_;
    }
    return true;
}

void UnmetLog::append(const Entry& entry) {
    const bool follows_accesses = !series_.empty() && !series_.back().footprint;
    if (follows_accesses && continues(entry)) return;
    if (!follows_accesses || series_.back().count != series_.back().period) series_.emplace_back();
    round_ = 1;
    turn_ = 0;
    Series& list = series_.back();
    for (u64 period = 1; period < list.count && period <= longest_period; ++period) {
        if (!entries_[entries_.size() - period].is_like(entry)) continue;
        list.count = list.period -= period;
        series_.push_back({period, period});
        continues(entry);
        return;
    }
    entries_.push() = entry;
    list.count = ++list.period;
}

// The log must not outgrow the memory that it is about.
bool UnmetLog::is_too_long() const {
    constexpr u64 bytes_for_each_fresh = 512;
    return entries_.size() * (sizeof(Entry) + sizeof(Series)) + steps_.size() * sizeof(Steps) +
               shapes_.size() * sizeof(Shape) + other_lanes_.size() * sizeof(OtherLanes) >
           (fresh_ + refusals_borne) * bytes_for_each_fresh;
}

bool UnmetLog::refuse() {
    // What the visits' threads had to themselves may be so no longer.
    visit_count_ = 0;
    given_up_ = given_up_ || ++refused_ > refusals_borne + taken_ / taken_for_each_refusal;
    return false;
}

bool UnmetLog::take(const Event& event, const WarpAccess& access, Standing standing, bool has_clocks) {
    using State = TouchedBytes::State;
    if (given_up_ || flushing_) return false;
    const bool writes = event.role.writes;
    const bool is_plain =
        !event.role.atomic && !event.role.is_volatile && access.span <= std::numeric_limits<s32>::max();
    visits_to_search_ = std::min(visits_to_search_ + visits_searched_for_each_access, most_visits);
    const Visit* own = nullptr;
    if (is_plain && !writes) {
        const State state = touched_.state_of(access.first);
        if (state == State::written || state == State::read_by_one) own = find_own(event, access);
    }
    bool is_fresh = false;
    if (own == nullptr) {
        const TouchedBytes::Met met = touched_.mark(access, writes);
        is_fresh = met.touched == 0;
        if (!is_plain) return refuse();
        if (!is_fresh && writes && met.read_by_several == 0) own = find_own(event, access);
        if (!is_fresh && own == nullptr && (writes || met.written != 0)) return refuse();
    }
    // Which readers of a byte are remembered depends on their order.
    if (!is_fresh && !writes && has_clocks) return refuse();
    if (!is_fresh && is_too_long()) {
        given_up_ = true;
        return false;
    }
    const Placing placing = own != nullptr && own->width == access.width ? own->placing : placing_of(event.pc, access);
    if (own == nullptr) remember({event.block, access.lanes, placing, event.warp, event.width});
    const Course course{placing, event.instruction, event.time, event.warp, standing};
    append({event.block, access.lanes, event.pc, event.role, event.width, std::bit_cast<Steps>(course)});
    ++access_count_;
    fresh_ += is_fresh ? 1 : 0;
    ++taken_;
    return true;
}

void UnmetLog::take(const TracedBlock& block, u64 parts) {
    touched_.mark(block, parts);
    if (series_.empty() || series_.back().footprint != block.footprint ||
        series_.back().first_block + series_.back().count != block.index)
        series_.push_back({.footprint = block.footprint, .first_block = block.index});
    ++series_.back().count;
    ++taken_;
}

void UnmetLog::flush(FunctionRef<void(const Access&, Standing)> check,
                     FunctionRef<void(BlockFootprint&, u64)> check_block) {
    flushing_ = true;
    std::array<s64, max_lanes> offsets{};
    u64 number = 0;
    u64 other = 0;
    const auto check_entry = [&](Entry entry, const Steps& steps) {
        if (other < other_lanes_.size() && other_lanes_[other].access == number)
            entry.lanes = other_lanes_[other++].lanes;
        ++number;
        const auto [placing, instruction, time, warp, standing] = std::bit_cast<Course>(steps);
        const u32 lowest = lowest_lane(entry.lanes);
        const Event event{entry.block, instruction, time, entry.pc, entry.role, static_cast<u8>(warp), entry.width};
        Access access{event, entry.lanes, address_in(placing, entry.width, lowest)};
        if (const LaneMask row = entry.lanes >> lowest; placing.shape != in_a_row || (row & (row + 1)) != 0) {
            for (const u32 lane : Lanes{entry.lanes})
                offsets[lane] = static_cast<s64>(address_in(placing, entry.width, lane) - access.first);
            access.offsets = offsets.data();
        }
        check(access, standing);
    };
    u64 entries_before = 0;
    u64 steps_before = 0;
    for (const auto& [count, period, footprint, first_block] : series_) {
        for (u64 i = 0; i < count; ++i) {
            if (footprint) {
                check_block(*footprint, first_block + i);
                continue;
            }
            const Entry& entry = entries_[entries_before + i % period];
            check_entry(entry, i < period ? entry.course
                                          : stepped(entry.course, steps_[steps_before + i % period], i / period));
        }
        entries_before += period;
        steps_before += std::min(period, count - period);
    }
    forget_entries();
    flushing_ = false;
}

void UnmetLog::forget_entries() {
    series_.clear();
    entries_.clear();
    steps_.clear();
    shapes_.clear();
    other_lanes_.clear();
    access_count_ = 0;
    visit_count_ = 0;
    fresh_ = 0;
}

void UnmetLog::clear() {
    forget_entries();
    touched_.clear();
    taken_ = refused_ = 0;
    given_up_ = flushing_ = false;
}

}  // namespace warpchalk::race
