#include "sim/analysis/race/unmet_log.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "sim/base/host_size.hpp"

namespace warpchalk::race {
namespace {

constexpr u64 longest_period = 16;
// Where more accesses than one in so many meet others, the bits only cost time.
constexpr u64 taken_for_each_refusal = 64;
constexpr u64 refusals_borne = 512;

}  // namespace

template <class Visit>
void UnmetLog::for_each_word(const TracedBlock& block, u64 parts, const Visit& visit) {
    u64 number = ~u64{0};
    u64* page = nullptr;
    const auto visit_word = [&](Address address, u64 bits) {
        if (std::exchange(number, address / page_bytes) != address / page_bytes) page = touched_[number].data();
        visit(page[address % page_bytes / 64], bits);
    };
    for (const u32 part : Lanes{parts}) {
        const Address begin = block.footprint->parts()[part].region.begin;
        block.footprint->bytes(part, BlockFootprint::Use::touched)
            .for_each_word(begin + block.shifts[part], visit_word);
    }
}

UnmetLog::Course UnmetLog::Entry::course_in(u64 round) const {
    Course later = course();
    for (std::size_t i = 0; i < later.size(); ++i) later[i] += round * step[i];
    return later;
}

bool UnmetLog::Entry::is_like(const Entry& other) const {
    return event.pc == other.event.pc && event.role == other.event.role && event.width == other.event.width &&
           event.block == other.event.block && lanes == other.lanes &&
           (shape == dense_shape) == (other.shape == dense_shape);
}

u64 UnmetLog::mark(const WarpAccess& access) {
    u64 fresh = 0;
    access.for_each_stretch([&](u64 offset, u64 size) {
        for (Address address = access.region.begin + offset; size != 0;) {
            const u64 count = std::min(64 - address % 64, size);
            const u64 bits = first_lanes(static_cast<u32>(count)) << address % 64;
            u64& word = word_at(address);
            if ((word & bits) == 0) fresh += count;
            word |= bits;
            address += count;
            size -= count;
        }
    });
    return fresh;
}

std::size_t UnmetLog::shape_of(Pc pc, const WarpAccess& access) {
    if (access.dense) return dense_shape;
    std::array<Shape, max_lanes / Shape::lanes> own{};
    const std::span parts = std::span(own).first((warp_size_ + Shape::lanes - 1) / Shape::lanes);
    own[0].first = access.first;
    for (u32 lane = 0; lane < warp_size_; ++lane)
        own[lane / Shape::lanes].offsets[lane % Shape::lanes] = static_cast<s32>(access.offsets[lane]);
    const auto matches = [&](std::size_t shape) {
        if (shape >= shapes_.size()) return false;
        return std::ranges::all_of(parts, [&](const Shape& part) { return part.offsets == shapes_[shape++].offsets; });
    };
    std::size_t& latest = latest_shapes_[pc % latest_shapes_.size()];
    if (matches(latest)) return latest;
    for (const Entry& entry : latest_)
        if (matches(entry.shape)) return latest = entry.shape;
    latest = shapes_.size();
    shapes_.insert(shapes_.end(), parts.begin(), parts.end());
    return latest;
}

// Each thread comes back to the bytes that it has just been the first to touch, as in `a[i] += 1`.
bool UnmetLog::is_own(const Entry& entry) const {
    return std::ranges::any_of(latest_, [&](const Entry& own) {
        return own.first == entry.first && own.lanes == entry.lanes && own.shape == entry.shape &&
               own.event.width == entry.event.width && own.event.warp == entry.event.warp &&
               own.event.block == entry.event.block;
    });
}

bool UnmetLog::continues(const Entry& entry) {
    Series& series = series_.back();
    const u64 round = series.count / series.period;
    Entry& model = entries_[host_size(entries_.size() - series.period + series.count % series.period)];
    if (!model.is_like(entry)) return false;
    for (std::size_t i = 0; round == 1 && i < model.step.size(); ++i)
        model.step[i] = entry.course()[i] - model.course()[i];
    if (model.course_in(round) != entry.course()) return false;
    ++series.count;
    return true;
}

void UnmetLog::append(const Entry& entry) {
    const bool follows_accesses = !series_.empty() && !series_.back().footprint;
    if (follows_accesses && continues(entry)) return;
    if (!follows_accesses || series_.back().count != series_.back().period) series_.emplace_back();
    Series& list = series_.back();
    for (u64 period = 1; period < list.count && period <= longest_period; ++period) {
        if (!entries_[host_size(entries_.size() - period)].is_like(entry)) continue;
        list.count = list.period -= period;
        series_.push_back({period, period});
        continues(entry);
        return;
    }
    entries_.push_back(entry);
    list.count = ++list.period;
}

bool UnmetLog::take(const Event& event, const WarpAccess& access, u32 warp_size) {
    if (given_up_ || flushing_) return false;
    const bool is_fresh = mark(access) == u64{lane_count(access.lanes)} * access.width;
    if (!event.role.atomic && !event.role.is_volatile && access.span <= std::numeric_limits<s32>::max()) {
        warp_size_ = warp_size;
        const std::size_t shape = shape_of(event.pc, access);
        const Entry entry{event, access.lanes, access.first - (shape != dense_shape ? shapes_[shape].first : 0), shape};
        if (is_fresh) latest_[fresh_++ % latest_.size()] = entry;
        // The log must not outgrow the memory that it is about.
        if (is_fresh || (is_own(entry) && entries_.size() < 3 * fresh_ + refusals_borne)) {
            append(entry);
            ++taken_;
            return true;
        }
    }
    given_up_ = ++refused_ > refusals_borne + taken_ / taken_for_each_refusal;
    return false;
}

bool UnmetLog::can_take(const TracedBlock& block, u64 parts) {
    if (given_up_) return false;
    u64 met = 0;
    for_each_word(block, parts, [&](u64 word, u64 bits) { met |= word & bits; });
    return met == 0;
}

void UnmetLog::take(const TracedBlock& block, u64 parts) {
    for_each_word(block, parts, [](u64& word, u64 bits) { word |= bits; });
    if (series_.empty() || series_.back().footprint != block.footprint ||
        series_.back().first_block + series_.back().count != block.index)
        series_.push_back({.footprint = block.footprint, .first_block = block.index});
    ++series_.back().count;
    ++taken_;
}

void UnmetLog::flush(FunctionRef<void(const Access&)> check, FunctionRef<void(BlockFootprint&, u64)> check_block) {
    flushing_ = true;
    std::size_t start = 0;
    std::array<s64, max_lanes> offsets{};
    for (const Series& series : series_) {
        for (u64 turn = 0; turn < series.count; ++turn) {
            if (series.footprint) {
                check_block(*series.footprint, series.first_block + turn);
                continue;
            }
            const Entry& entry = entries_[start + host_size(turn % series.period)];
            const auto [first, warp, instruction, time, shape] = entry.course_in(turn / series.period);
            Access access{entry.event, entry.lanes, first};
            if (entry.shape != dense_shape) {
                for (u32 lane = 0; lane < warp_size_; ++lane)
                    offsets[lane] = shapes_[host_size(shape + lane / Shape::lanes)].offsets[lane % Shape::lanes];
                access.first += shapes_[host_size(shape)].first;
                access.offsets = offsets.data();
            }
            access.event.warp = static_cast<u8>(warp);
            access.event.instruction = instruction;
            access.event.time = static_cast<Time>(time);
            check(access);
        }
        start += host_size(series.period);
    }
    forget_entries();
    flushing_ = false;
}

void UnmetLog::forget_entries() {
    series_.clear();
    entries_.clear();
    shapes_.clear();
    latest_ = {};
    fresh_ = 0;
}

void UnmetLog::clear() {
    forget_entries();
    touched_.clear([](auto& page) { page = {}; });
    taken_ = refused_ = 0;
    given_up_ = flushing_ = false;
}

}  // namespace warpchalk::race
