#include "sim/analysis/race/shared_owners.hpp"

#include <algorithm>
#include <utility>

#include "sim/machine/array_addresses.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk::race {
namespace {

constexpr u32 tags_in_generation = 1 << 15;
constexpr u32 several_owners = tags_in_generation - 1;

u32 array_of(const LoggedAccess& access) {
    return shared_address::array_of(shared_window + access.first);
}

// Arrays that share a bit are merely looked at together.
u64 array_bit(const LoggedAccess& access) {
    return u64{1} << array_of(access) % 64;
}

bool is_anothers(u32 owner, u32 tag) {
    return (owner ^ tag) - 1 < tags_in_generation - 1;
}

}  // namespace

SharedOwners::SharedOwners(const Launch& launch) {
    for (u32 id = 0; id < launch.kernel->shared_arrays.size(); ++id) {
        const Region region = launch.shared_region(id);
        const auto first = static_cast<u32>(region.begin - shared_window);
        const u32 place = static_cast<u32>(round_up(bytes_, max_access_width)) + first % max_access_width;
        origins_.push_back(first - place);
        bytes_ = place + static_cast<u32>(region.size);
    }
}

void SharedOwners::start_afresh(u32 cell_bytes) {
    cell_bits_ = lowest_lane(cell_bytes);
    generation_ += tags_in_generation;
    if (generation_ == 0) {
        owners_.clear();
        generation_ = tags_in_generation;
    }
    if (owners_.size() <= bytes_ >> cell_bits_) owners_.resize((bytes_ >> cell_bits_) + 1);
}

template <SharedOwners::Party party, class Visit>
bool SharedOwners::visit_cells(const LoggedAccess& access, const Visit& visit) {
    constexpr u32 vector_lanes = 16;
    constexpr u32 tag_step = party == Party::thread ? 1 : 0;
    const u32 tag = generation_ + access.warp * max_lanes;
    const u32 place = access.first - origins_[array_of(access)];
    const u32 bits = cell_bits_;
    const u32 width = access.width;
    u32* const owners = owners_.data();
    u32 met = 0;
    const auto visit_lanes = [&](LaneMask lanes, const auto& offset_of) {
        for (u32 inner = 0; inner < width; inner += 1U << bits)
            for (const u32 lane : Lanes{lanes})
                met |= visit(owners[(place + inner + offset_of(lane)) >> bits], tag + lane * tag_step);
    };
    if (access.offsets != LoggedAccess::dense) {
        const s32* const offsets = offsets_ + access.offsets;
        visit_lanes(access.lanes, [&](u32 lane) { return static_cast<u32>(offsets[lane]); });
        return met != 0;
    }
    const u32 lowest = lowest_lane(access.lanes);
    u32 next = lowest;
    if (width == 1U << bits) {
        for (const auto end = static_cast<u32>(std::bit_width(access.lanes)); next + vector_lanes <= end;
             next += vector_lanes) {
            u32* const cells = owners + (place >> bits) + (next - lowest);
            for (u32 i = 0; i < vector_lanes; ++i) met |= visit(cells[i], tag + (next + i) * tag_step);
        }
    }
    visit_lanes(access.lanes & ~first_lanes(next), [&](u32 lane) { return (lane - lowest) * width; });
    return met != 0;
}

// The writes come first, whatever their order was, so that reads leave no mark.
template <SharedOwners::Party party>
bool SharedOwners::are_apart(std::span<const LoggedAccess> accesses) {
    u64 stored = 0;
    u64 updated = 0;
    u64 read = 0;
    u32 written_widths = 0;
    for (const LoggedAccess& access : accesses) {
        // Only these are sure to be aligned.
        if ((access.width & (access.width - 1)) != 0) return false;
        (!access.role.writes ? read : access.role.atomic ? updated : stored) |= array_bit(access);
        if (access.role.writes) written_widths |= access.width;
    }
    if (stored == 0 && (updated & read) == 0) return true;
    if (accesses.size() == 1 && accesses[0].offsets == LoggedAccess::dense) return true;
    start_afresh(1U << lowest_lane(written_widths));

    const auto meets = [&](u64 arrays, const auto& is_chosen, const auto& visit) {
        return arrays != 0 && std::ranges::any_of(accesses, [&](const LoggedAccess& access) {
                   return is_chosen(access.role) && (arrays & array_bit(access)) != 0 &&
                          visit_cells<party>(access, visit);
               });
    };
    const auto stores = [](Role role) { return role.writes && !role.atomic; };
    const auto updates = [](Role role) { return role.writes && role.atomic; };
    const auto reads = [](Role role) { return !role.writes; };
    const auto look = [](u32 owner, u32 tag) -> u32 { return is_anothers(owner, tag) ? 1 : 0; };
    const auto claim = [&](u32& owner, u32 tag) { return look(std::exchange(owner, tag), tag); };
    const auto share = [](u32& owner, u32 tag) -> u32 {
        owner = is_anothers(owner, tag) ? tag | several_owners : tag;
        return 0;
    };
    return !meets(stored, stores, claim) && !meets(updated & stored, updates, look) &&
           !meets(updated & read, updates, share) && !meets(read & (stored | updated), reads, look);
}

bool SharedOwners::keep_apart(std::span<const LoggedAccess> interval, const s32* offsets) {
    offsets_ = offsets;
    const auto follows_sync = [](const LoggedAccess& one) { return one.standing.synced_at > one.standing.passed_at; };
    if (std::ranges::none_of(interval, follows_sync)) return are_apart<Party::thread>(interval);
    if (!are_apart<Party::warp>(interval)) return false;
    if (!std::ranges::is_sorted(interval, {}, &LoggedAccess::warp)) {
        by_warp_.assign(interval.begin(), interval.end());
        std::ranges::stable_sort(by_warp_, {}, &LoggedAccess::warp);
        interval = by_warp_;
    }
    for (auto begin = interval.begin(); begin != interval.end();) {
        const auto end = std::find_if(begin, interval.end(), [&](const LoggedAccess& one) {
            return one.warp != begin->warp || one.standing.synced_at != begin->standing.synced_at;
        });
        if (!are_apart<Party::thread>({begin, end})) return false;
        begin = end;
    }
    return true;
}

}  // namespace warpchalk::race
