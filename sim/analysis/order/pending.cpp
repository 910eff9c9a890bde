#include "sim/analysis/order/pending.hpp"

#include <utility>

namespace warpchalk::order {
namespace {

// Of a byte's unordered readers or atomics in one family, which may have 100,000 members.
constexpr u32 most_relatives_kept = 32;
constexpr std::size_t most_recent_reads = 128;

bool is_flag(const Use& use) {
    return use.role.flag || (use.role.atomic && use.operation->has_waited);
}

// A copy has no way to be atomic, and most of the host's atomics look like any other access.
bool can_signal(const Use& use) {
    return !use.role.is_plain() || use.operation->kind != Operation::Kind::launch;
}

}  // namespace

std::optional<Address> Entry::first_within(Address address, u64 size) const {
    if (use->operation->kind == Operation::Kind::allocation) return address;
    const Address begin = page * page_size;
    const auto offset_of = [&](Address byte) {
        return static_cast<u32>(std::clamp(byte, begin, begin + page_size) - begin);
    };
    const std::optional<u32> byte = bytes.first_within(offset_of(address), offset_of(address + size));
    return byte ? std::optional(begin + *byte) : std::nullopt;
}

Meeting meeting_of(const Use& earlier, const Use& later) {
    if (earlier.operation->kind == Operation::Kind::allocation || later.operation->kind == Operation::Kind::free)
        return Meeting::race;
    if (!earlier.role.writes && !later.role.writes) return Meeting::harmless;
    const bool tells = earlier.role.writes && later.role.reads;
    if (earlier.role.atomic && later.role.atomic)
        return tells && (earlier.operation->publishes || later.operation->has_waited) ? Meeting::handover
                                                                                      : Meeting::harmless;
    const bool host_polls = later.operation->kind == Operation::Kind::host_code && later.role.flag && tells;
    if (host_polls || (is_flag(earlier) && can_signal(later)) || (is_flag(later) && can_signal(earlier)))
        return tells ? Meeting::handover : Meeting::harmless;
    return Meeting::race;
}

bool Pending::are_related(const Operation& one, const Operation& other) const {
    return one.member && other.member && families_.are_related(*one.member, *other.member);
}

bool Pending::precedes(const Use& earlier, const Operation& later) const {
    const Operation& operation = *earlier.operation;
    return are_related(operation, later) ? families_.precedes(*operation.member, earlier.children, *later.member)
                                         : timelines_.knows(later.actor, operation.stamp);
}

bool Pending::may_meet(u32 allocation, const Operation& later) const {
    const auto held = held_.find(allocation);
    return held != held_.end() && (later.member || !timelines_.knows(later.actor, held->second.latest));
}

void Pending::visit_unordered(u32 allocation, Address address, u64 size, const Operation& later, bool writes,
                              Visitor visit) const {
    const auto found = held_.find(allocation);
    if (found == held_.end()) return;
    const Held& held = found->second;
    if (held.allocating.use && !precedes(*held.allocating.use, later)) visit(held.allocating, address);
    for_each_page(address, size, [&](u64 page, u32 begin, u32 end) {
        const auto entries = held.pages.find(page);
        if (entries == held.pages.end()) return;
        const auto look_at = [&](const Entry& entry) {
            const std::optional<u32> byte = entry.bytes.first_within(begin, end);
            if (byte && !precedes(*entry.use, later)) visit(entry, page * page_size + *byte);
        };
        if (writes) std::ranges::for_each(entries->second.old_reads, look_at);
        std::ranges::for_each(entries->second.entries, look_at);
    });
}

void Pending::visit_unordered(u32 allocation, const Operation& later, Visitor visit) const {
    if (!may_meet(allocation, later)) return;
    const auto look_at = [&](const Entry& entry) {
        if (!precedes(*entry.use, later)) visit(entry, entry.page * page_size + entry.bytes.lowest());
    };
    for (const auto& [number, page] : held_.at(allocation).pages) {
        std::ranges::for_each(page.old_reads, look_at);
        std::ranges::for_each(page.entries, look_at);
    }
}

void Pending::add(u32 allocation, bool in_host_reach, Entry entry) {
    const Use& use = *entry.use;
    const Operation& operation = *use.operation;
    if (in_host_reach) in_host_reach_.insert(allocation);
    Held& held = held_[allocation];
    held.latest.join(operation.stamp);
    entry.bytes.compact();
    auto& [entries, old_reads] = held.pages[entry.page];
    u32 relatives = 0;
    for (auto old = entries.rbegin(); old != entries.rend(); ++old) {
        if (old->use->role != use.role || !old->bytes.may_meet(entry.bytes)) continue;
        if (precedes(*old->use, operation) ||
            (are_related(*old->use->operation, operation) &&
             old->bytes.first_within(entry.bytes.lowest(), entry.bytes.lowest() + 1) &&
             ++relatives >= most_relatives_kept)) {
            old->bytes.remove(entry.bytes);
        }
    }
    const auto is_over = [&](const Entry& old) {
        return old.bytes.empty() || timelines_.is_done(old.use->operation->stamp);
    };
    std::erase_if(entries, is_over);
    const auto only_reads = [](const Entry& old) { return !old.use->role.writes; };
    if (entries.size() > most_recent_reads &&
        std::cmp_greater(std::ranges::count_if(entries, only_reads), most_recent_reads)) {
        const auto oldest = std::ranges::find_if(entries, only_reads);
        old_reads.push_back(std::move(*oldest));
        entries.erase(oldest);
        if (std::has_single_bit(old_reads.size())) std::erase_if(old_reads, is_over);
    }
    entries.push_back(std::move(entry));
}

void Pending::add_allocation(u32 allocation, std::shared_ptr<const Use> use) {
    Held& held = held_[allocation];
    held.latest.join(use->operation->stamp);
    held.allocating.use = std::move(use);
}

void Pending::forget(u32 allocation) {
    held_.erase(allocation);
    in_host_reach_.erase(allocation);
}

void Pending::forget_what_is_done() {
    for (auto each = held_.begin(); each != held_.end();) {
        auto& [allocation, held] = *each++;
        held.latest.drop_if([&](Stamp stamp) { return timelines_.is_done(stamp); });
        if (held.latest.stamps().empty()) forget(u32{allocation});
    }
}

}  // namespace warpchalk::order
