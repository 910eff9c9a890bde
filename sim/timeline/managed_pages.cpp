#include "sim/timeline/managed_pages.hpp"

#include <algorithm>

#include "sim/base/host_size.hpp"

namespace warpchalk::timeline {

MovedBytes& MovedBytes::operator+=(const MovedBytes& other) {
    copied += other.copied;
    fresh += other.fresh;
    return *this;
}

void ManagedPages::add(Address allocation, u64 size) {
    const u64 pages = round_up(size, managed_page_bytes) / managed_page_bytes;
    blocks_[allocation] = {size, std::vector(host_size(pages), Home::nowhere), pages};
    pages_elsewhere_ += pages;
}

void ManagedPages::remove(Address allocation) {
    if (const auto block = blocks_.extract(allocation)) pages_elsewhere_ -= block.mapped().pages_elsewhere;
}

bool ManagedPages::all_on_device(Address allocation) const {
    const auto block = blocks_.find(allocation);
    return block == blocks_.end() || block->second.pages_elsewhere == 0;
}

MovedBytes ManagedPages::move(Stretch bytes, Home to) {
    return move(bytes, to, false);
}

void ManagedPages::settle(Stretch bytes) {
    move(bytes, Home::device, true);
}

MovedBytes ManagedPages::move(Stretch bytes, Home to, bool only_fresh) {
    const auto after = blocks_.upper_bound(bytes.address);
    if (after == blocks_.begin()) return {};
    auto& [base, block] = *std::prev(after);
    const u64 first = bytes.address - base;
    if (first >= block.size || bytes.size == 0 || (to == Home::device && block.pages_elsewhere == 0)) return {};
    const u64 end = first + std::min(bytes.size, block.size - first);
    MovedBytes moved;
    pages_elsewhere_ -= block.pages_elsewhere;
    for (u64 offset = first - first % managed_page_bytes; offset < end; offset += managed_page_bytes) {
        Home& home = block.homes[static_cast<std::size_t>(offset / managed_page_bytes)];
        if (home == to || (only_fresh && home != Home::nowhere)) continue;
        const u64 size = std::min(managed_page_bytes, block.size - offset);
        (home == Home::nowhere ? moved.fresh : moved.copied) += size;
        if (std::exchange(home, to) == Home::device) ++block.pages_elsewhere;
        if (to != Home::device) continue;
        --block.pages_elsewhere;
        if (arrivals_.empty() || arrivals_.back().address + arrivals_.back().size != base + offset)
            arrivals_.push_back({base + offset});
        arrivals_.back().size += size;
    }
    pages_elsewhere_ += block.pages_elsewhere;
    return moved;
}

}  // namespace warpchalk::timeline
