#include "sim/machine/global_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "sim/base/digest.hpp"
#include "sim/base/error.hpp"
#include "sim/base/host_size.hpp"

namespace warpchalk {
namespace {

// How far from an allocation an address can be and still be taken for an overrun of it. The host's own arrays lie
// close to memory that the host can touch.
u64 reach_of(const Allocation& allocation) {
    if (allocation.kind == AllocationKind::pinned) return 256;
    if (allocation.kind == AllocationKind::managed) return std::max<u64>(allocation.size, 4096);
    return u64{1} << 40;
}

}  // namespace

GlobalMemory::Table& GlobalMemory::table_to_change() {
    if (table_.use_count() > 1) table_ = std::make_shared<Table>(*table_);
    return *table_;
}

const Allocation& GlobalMemory::allocate(Allocation allocation, std::byte* host_storage) {
    if (allocation.size > room()) throw std::bad_alloc();
    auto bytes = std::make_unique<PagedBytes>(allocation.address, allocation.size, host_storage);
    Table& table = table_to_change();
    if (allocation.address == 0)
        allocation.address =
            (allocation.kind == AllocationKind::heap ? table.heap : table.variables).take(allocation.size);

    const Address end = allocation.address + std::max<u64>(allocation.size, 1);
    if (end < allocation.address || end > local_window ||
        (allocation.address < shared_window + window_bytes && end > function_window))
        throw InputError(fmt::format("no allocation can lie at address {:#x}", allocation.address));
    // The host may be given an address again once it has been freed.
    for (auto next = table.by_address.lower_bound(end); next != table.by_address.begin();) {
        const Allocation& earlier = table.allocations[(--next)->second];
        if (earlier.address + std::max<u64>(earlier.size, 1) <= allocation.address) break;
        if (!earlier.freed)
            throw InputError(fmt::format("two allocations overlap at address {:#x}", allocation.address));
        next = table.by_address.erase(next);
    }

    table.by_address[allocation.address] = static_cast<u32>(table.allocations.size());
    table.live_bytes += allocation.size;
    if (allocation.kind == AllocationKind::heap) table.live_heap_bytes += allocation.size;
    contents_.push_back(std::move(bytes));
    return table.allocations.emplace_back(std::move(allocation));
}

bool GlobalMemory::free(Address address, const SourceLine& where) {
    const auto found = table_->by_address.find(address);
    if (found == table_->by_address.end() || table_->allocations[found->second].freed) return false;
    const u32 id = found->second;
    Table& table = table_to_change();
    table.allocations[id].freed = true;
    table.allocations[id].freed_at = where;
    table.live_bytes -= table.allocations[id].size;
    if (table.allocations[id].kind == AllocationKind::heap) table.live_heap_bytes -= table.allocations[id].size;
    if (undo_) undo_->freed[id] = std::move(contents_[id]);
    contents_[id].reset();
    return true;
}

Region GlobalMemory::region_of(u32 id) const {
    const Allocation& allocation = table_->allocations[id];
    const Space space = allocation.kind == AllocationKind::constant ? Space::constant : Space::global;
    return {space, allocation.address, allocation.size, id};
}

std::optional<Region> GlobalMemory::region_near(Address address) const {
    std::optional<Region> nearest;
    u64 least = ~u64{0};
    const auto consider = [&](u32 id) {
        const Allocation& allocation = table_->allocations[id];
        const u64 end = allocation.address + allocation.size;
        const u64 distance =
            address < allocation.address ? allocation.address - address : address - std::min(address, end);
        if (distance >= least || distance > reach_of(allocation)) return;
        least = distance;
        nearest = region_of(id);
    };
    const auto after = table_->by_address.upper_bound(address);
    if (after != table_->by_address.begin()) consider(std::prev(after)->second);
    if (after != table_->by_address.end()) consider(after->second);
    return nearest;
}

std::optional<Region> GlobalMemory::region_holding(Address address, u64 bytes) const {
    const std::optional<Region> region = region_near(address);
    return region && region->holds(address, bytes) && contents_[region->id] ? region : std::nullopt;
}

const std::byte* GlobalMemory::readable(Address address, u64 size) const {
    const std::optional<Region> region = region_holding(address, size);
    return region ? contents_[region->id]->data() + (address - region->begin) : nullptr;
}

std::byte* GlobalMemory::writable(Address address, u64 size) {
    const std::optional<Region> region = region_holding(address, size);
    if (region && undo_) save_for_undo(region->id, address - region->begin, size);
    return region ? contents_[region->id]->for_writing(address - region->begin, size) : nullptr;
}

bool GlobalMemory::read(Address address, std::span<std::byte> bytes) const {
    if (bytes.empty()) return true;
    const std::byte* source = readable(address, bytes.size());
    if (source != nullptr) std::memmove(bytes.data(), source, bytes.size());
    return source != nullptr;
}

bool GlobalMemory::write(Address address, std::span<const std::byte> bytes) {
    if (bytes.empty()) return true;
    std::byte* target = writable(address, bytes.size());
    if (target != nullptr) std::memmove(target, bytes.data(), bytes.size());
    return target != nullptr;
}

bool GlobalMemory::fill(Address address, u64 size, u8 value) {
    if (size == 0) return true;
    const std::optional<Region> region = region_holding(address, size);
    if (!region) return false;
    if (undo_) save_for_undo(region->id, address - region->begin, size);
    PagedBytes& bytes = *contents_[region->id];
    // Clearing a page that was never touched would make it cost memory.
    for (u64 offset = address - region->begin, end = offset + size; offset < end;) {
        const u64 page = offset / PagedBytes::page_bytes;
        const u64 part = std::min(end, (page + 1) * PagedBytes::page_bytes) - offset;
        if (value != 0 || !bytes.is_blank(page)) std::memset(bytes.for_writing(offset, part), value, part);
        offset += part;
    }
    return true;
}

bool GlobalMemory::copy(Address to, Address from, u64 size) {
    if (size == 0) return true;
    const std::byte* source = readable(from, size);
    return source != nullptr && write(to, {source, host_size(size)});
}

GlobalMemory::Snapshot GlobalMemory::snapshot() {
    Snapshot snapshot{table_, {}};
    snapshot.contents.reserve(contents_.size());
    for (const auto& bytes : contents_) snapshot.contents.push_back(bytes ? bytes->snapshot() : nullptr);
    return snapshot;
}

void GlobalMemory::restore(const Snapshot& snapshot) {
    table_ = snapshot.table;
    contents_.resize(snapshot.contents.size());
    for (std::size_t id = 0; id < contents_.size(); ++id) {
        if (!snapshot.contents[id]) {
            contents_[id].reset();
            continue;
        }
        const Allocation& allocation = table_->allocations[id];
        if (!contents_[id] || contents_[id]->size() != allocation.size)
            contents_[id] = std::make_unique<PagedBytes>(allocation.address, allocation.size);
        contents_[id]->restore(snapshot.contents[id]);
    }
}

u64 GlobalMemory::bytes_rewritten(const Snapshot& earlier, const Snapshot& later) {
    u64 bytes = 0;
    for (std::size_t id = 0; id < earlier.contents.size(); ++id) {
        if (!earlier.contents[id] || earlier.contents[id] == later.contents[id]) continue;
        const auto& pages = *earlier.contents[id];
        for (std::size_t page = 0; page < pages.size(); ++page)
            if (pages[page] && (!later.contents[id] || (*later.contents[id])[page] != pages[page]))
                bytes += pages[page]->size();
    }
    return bytes;
}

void GlobalMemory::begin_trial() {
    undo_ = UndoLog{table_};
}

void GlobalMemory::save_for_undo(u32 id, u64 offset, u64 size) {
    if (id >= undo_->table->allocations.size()) return;
    std::byte* place = contents_[id]->for_writing(offset, size);
    undo_->bytes.insert(undo_->bytes.end(), place, place + size);
    undo_->stretches.push_back({place, host_size(size)});
}

void GlobalMemory::undo_trial() {
    const std::byte* saved = undo_->bytes.data() + undo_->bytes.size();
    for (auto stretch = undo_->stretches.rbegin(); stretch != undo_->stretches.rend(); ++stretch) {
        saved -= stretch->size;
        std::memcpy(stretch->place, saved, stretch->size);
    }
    for (auto& [id, bytes] : undo_->freed) contents_[id] = std::move(bytes);
    table_ = std::move(undo_->table);
    contents_.resize(table_->allocations.size());
    undo_.reset();
}

u64 GlobalMemory::digest() const {
    Digest digest;
    for (std::size_t id = 0; id < contents_.size(); ++id) {
        digest.add(table_->allocations[id].address);
        if (contents_[id]) digest.add({contents_[id]->data(), host_size(contents_[id]->size())});
    }
    return digest.value();
}

}  // namespace warpchalk
