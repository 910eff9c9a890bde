#include "sim/origin/open_questions.hpp"

#include <algorithm>
#include <iterator>

#include "sim/machine/array_addresses.hpp"

namespace warpchalk {
namespace {

OpenQuestions::CellKey earliest_overlapping(OpenQuestions::CellKey key) {
    return {key.first, key.second - std::min<u64>(key.second, widest_traced_cell - 1)};
}

}  // namespace

// Without its array, since the same byte is also addressed as a part of the whole depot.
ThreadLocation local_location_at(Address address) {
    const Address frame = local_address::in_frame(local_address::of(local_address::array_of(address), 0),
                                                  local_address::frame_start_of(address));
    return local_location(local_address::frame_start_of(address) + (address - frame));
}

void merge_users(ValueUsers& into, const ValueUsers& more) {
    ValueUsers merged;
    std::ranges::set_union(into, more, std::back_inserter(merged));
    into = std::move(merged);
}

void ThreadQuestions::add(ThreadLocation location, const ValueUsers& users) {
    if (!users.empty()) merge_users(locations[location], users);
}

ValueUsers ThreadQuestions::take(ThreadLocation location) {
    auto taken = locations.extract(location);
    return taken ? std::move(taken.mapped()) : ValueUsers{};
}

u32 OpenQuestions::add(TracedValue value) {
    origin.values.push_back(std::move(value));
    return static_cast<u32>(origin.values.size() - 1);
}

void OpenQuestions::link(const ValueUsers& users, u32 source) {
    for (const ValueLink& user : users) value(user.value).sources.push_back({source, user.as_address});
    links_ += users.size();
}

u32 OpenQuestions::ask_about_cell(const Region& region, Address address, u32 width, u64 block, const ThreadStep& used) {
    const CellKey key = key_of(address, block);
    const u64 all_bytes = first_lanes(width);
    for (auto [open, end] = cells.equal_range(key); open != end; ++open)
        if (open->second.missing == all_bytes && !open->second.accumulated && value(open->second.value).width == width)
            return open->second.value;
    const bool shared = region.space == Space::shared;
    OpenCell cell{
        add({.used = used, .region = region, .address = address, .width = width, .block = shared ? block : 0}),
        all_bytes};
    if (shared) blocks.try_emplace(block);
    if (!shared) cell.writes = replay_.spans_touching(region, address, width, true);
    return cells.emplace(key, std::move(cell))->second.value;
}

u32 OpenQuestions::given(TracedValue::Kind kind, std::string name, std::string text, const ThreadStep& used) {
    const auto [known, added] = given_.try_emplace({name, text});
    if (added) {
        known->second = add({.kind = kind,
                             .maker = TracedValue::Maker::launch,
                             .used = used,
                             .name = std::move(name),
                             .text = std::move(text)});
    }
    return known->second;
}

std::optional<Region> OpenQuestions::global_region(Address address) const {
    for (auto id = static_cast<u32>(allocations.size()); id-- > 0;) {
        const Allocation& allocation = allocations[id];
        const Region region{allocation.kind == AllocationKind::constant ? Space::constant : Space::global,
                            allocation.address, allocation.size, id};
        if (region.holds(address, 1)) return region;
    }
    return std::nullopt;
}

bool OpenQuestions::asks_about(CellKey first, u64 bytes) const {
    const CellKey end{first.first, first.second + bytes};
    for (auto open = cells.lower_bound(earliest_overlapping(first)); open != cells.end() && open->first < end; ++open)
        if (open->first.second + origin.values[open->second.value].width > first.second) return true;
    return false;
}

void OpenQuestions::answer(CellKey first, u64 bytes, FunctionRef<void(OpenCell&, const CellPart&)> visit) {
    const CellKey end{first.first, first.second + bytes};
    // A visit may open cells among these, and they are about an earlier moment.
    std::vector<decltype(cells)::iterator> overlapping;
    for (auto open = cells.lower_bound(earliest_overlapping(first)); open != cells.end() && open->first < end; ++open)
        overlapping.push_back(open);
    std::vector<decltype(cells)::node_type> taken;
    taken.reserve(overlapping.size());
    for (const auto& open : overlapping)
        if (open->first.second + value(open->second.value).width > first.second) taken.push_back(cells.extract(open));
    for (auto& node : taken) {
        const Address address = node.key().second;
        OpenCell& cell = node.mapped();
        const Address from = std::max(address, first.second);
        CellPart part{static_cast<u32>(from - address),
                      static_cast<u32>(std::min(address + value(cell.value).width, end.second) - from)};
        part.bits = first_lanes(part.size) << part.offset & cell.missing;
        if (part.bits != 0) visit(cell, part);
        if (cell.missing != 0) cells.insert(std::move(node));
    }
}

void OpenQuestions::give_up_on(const OpenCell& cell) {
    value(cell.value).cut_short = true;
    if (cell.accumulated) value(*cell.accumulated).cut_short = true;
}

void OpenQuestions::close_block(u64 block, bool giving_up) {
    for (const auto& [warp, threads] : blocks.at(block))
        for (const auto& [lane, thread] : threads)
            for (const auto& [location, users] : thread.locations)
                for (const ValueLink& user : users) value(user.value).cut_short |= giving_up;
    blocks.erase(block);
    const auto first = cells.lower_bound({block + 1, 0});
    const auto end = cells.lower_bound({block + 2, 0});
    for (auto open = first; open != end; ++open) {
        TracedValue& unwritten = value(open->second.value);
        if (giving_up) give_up_on(open->second);
        if (!giving_up && unwritten.maker == TracedValue::Maker::unknown) unwritten.maker = TracedValue::Maker::nobody;
    }
    cells.erase(first, end);
}

}  // namespace warpchalk
