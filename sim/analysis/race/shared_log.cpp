#include "sim/analysis/race/shared_log.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/array_addresses.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::race {
namespace {

constexpr std::size_t most_clean_footprints = std::size_t{1} << 19;

// Only a hint: whatever it finds is then compared in full.
u64 quick_hash(std::span<const std::byte> bytes) {
    u64 sum = 0;
    u64 sum_of_sums = 0;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(u64)) {
        u64 word = 0;
        std::memcpy(&word, bytes.data() + at, sizeof word);
        sum += word;
        sum_of_sums += sum;
    }
    return sum ^ (sum_of_sums * 0x9e37'79b9'7f4a'7c15);
}

}  // namespace

KnownPatterns::KnownPatterns(const Launch& launch) : lanes_(launch.machine().warp_size) {}

u32 KnownPatterns::shape_of(Pc pc, const s64* lane_offsets) {
    const auto matches = [&](u32 shape) {
        return std::memcmp(offsets_of(shape), lane_offsets, lanes_ * sizeof(s64)) == 0;
    };
    u32& latest = latest_shape_[pc % latest_shape_.size()];
    if (latest != dense_shape && matches(latest)) return latest;
    const std::span offsets(lane_offsets, lanes_);
    const u64 hash = quick_hash(std::as_bytes(offsets));
    for (auto [known, end] = shapes_.equal_range(hash); known != end; ++known)
        if (matches(known->second)) return latest = known->second;
    offsets_.insert(offsets_.end(), offsets.begin(), offsets.end());
    latest = static_cast<u32>(offsets_.size() / lanes_);
    shapes_.emplace(hash, latest);
    return latest;
}

bool KnownPatterns::is_clean(std::span<const Footprint> interval) const {
    const u64 hash = quick_hash(std::as_bytes(interval));
    for (auto known = clean_.find(hash); known != clean_.end() && known->first == hash; ++known) {
        const std::vector<Footprint>& clean = known->second;
        if (clean.size() == interval.size() && std::memcmp(clean.data(), interval.data(), interval.size_bytes()) == 0)
            return true;
    }
    return false;
}

void KnownPatterns::remember_clean(std::span<const Footprint> interval) {
    clean_footprints_ += interval.size();
    if (clean_footprints_ > most_clean_footprints) {
        clean_.clear();
        clean_footprints_ = interval.size();
    }
    clean_.emplace(quick_hash(std::as_bytes(interval)), std::vector(interval.begin(), interval.end()));
}

void KnownPatterns::clear() {
    offsets_.clear();
    shapes_.clear();
    latest_shape_ = {};
    clean_.clear();
    clean_footprints_ = 0;
}

void SharedLog::keep_values(const WarpAccess& access) {
    values_.insert(values_.end(), access.values, access.values + std::bit_width(access.lanes) * access.width);
}

u32 SharedLog::keep_offsets(const WarpAccess& access) {
    offsets_.insert(offsets_.end(), access.offsets, access.offsets + launch_.machine().warp_size);
    return unnumbered_shape;
}

void SharedLog::number_shapes() {
    for (std::size_t i = 0, start = 0; start < offsets_.size(); ++i) {
        if (footprints_[i].shape != unnumbered_shape) continue;
        footprints_[i].shape = patterns_.shape_of(details_[i].pc, &offsets_[start]);
        start += launch_.machine().warp_size;
    }
    offsets_.clear();
}

void SharedLog::check_entry(const Footprint& footprint, const Detail& detail) {
    const Address first = shared_window + footprint.first;
    const Region region = launch_.shared_region(shared_address::array_of(first));
    const Event event{order_.block(),
                      detail.instruction,
                      order_.now(),
                      detail.pc,
                      footprint.role,
                      static_cast<u8>(footprint.warp),
                      static_cast<u8>(footprint.width)};
    Access access{event, footprint.lanes, first, patterns_.offsets_of(footprint.shape)};
    if (event.role.reads) return checker_.check(access, region, order_, shadow_);

    const SharedArray& array = launch_.kernel->shared_arrays[region.id];
    stored_.resize(std::max<std::size_t>(stored_.size(), array.offset + region.size));
    std::byte* stored = stored_.data() + array.offset + (first - array.address);
    access.values = values_.data() + detail.values;
    access.overwritten = stored;
    checker_.check(access, region, order_, shadow_);
    if (access.offsets == nullptr) {
        std::memcpy(stored, access.values + lowest_lane(access.lanes) * event.width,
                    lane_count(access.lanes) * event.width);
        return;
    }
    for (const u32 lane : Lanes{access.lanes})
        std::memcpy(stored + access.offsets[lane], access.values + lane * event.width, event.width);
}

void SharedLog::flush() {
    number_shapes();
    for (std::size_t i = 0; i < footprints_.size(); ++i) check_entry(footprints_[i], details_[i]);
    forget_entries();
}

void SharedLog::forget_entries() {
    footprints_.clear();
    details_.clear();
    values_.clear();
    offsets_.clear();
    all_roles_ = 0;
    has_plain_ = false;
}

void SharedLog::settle() {
    if (!shadow_.empty()) {
        flush();
        return shadow_.clear();
    }
    if (has_plain_) number_shapes();
    if (std::bit_cast<Role>(all_roles_).writes && has_plain_ && !patterns_.is_clean(footprints_)) {
        const u64 pairs_before = checker_.conflicts().pairs_added();
        for (std::size_t i = 0; i < footprints_.size(); ++i) check_entry(footprints_[i], details_[i]);
        if (checker_.conflicts().pairs_added() == pairs_before) patterns_.remember_clean(footprints_);
        shadow_.clear();
    }
    forget_entries();
}

}  // namespace warpchalk::race
