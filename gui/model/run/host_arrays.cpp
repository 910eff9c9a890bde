#include "gui/model/run/host_arrays.hpp"

#include <algorithm>
#include <utility>

#include "gui/model/run/quoted_code.hpp"

namespace warpchalk::gui {

SampleMask sample_mask(u64 offset, u64 size) {
    if (offset >= host_sample_bytes || size == 0) return {};
    return SampleMask{}.set() >> (host_sample_bytes - std::min(size, host_sample_bytes)) << offset;
}

u64 TracedArray::pages() const {
    constexpr u64 most = u64{1} << 21;  // More than any GPU has.
    return kind == Kind::managed ? std::min(most, round_up(size, managed_page_bytes) / managed_page_bytes) : 0;
}

std::size_t HostArrays::add(TracedArray array) {
    arrays_.push_back(std::move(array));
    return arrays_.size() - 1;
}

std::size_t HostArrays::allocate(const host::Allocate& allocation, std::size_t step) {
    using Kind = TracedArray::Kind;
    const Kind kind = allocation.kind == AllocationKind::managed  ? Kind::managed
                      : allocation.kind == AllocationKind::pinned ? Kind::pinned
                                                                  : Kind::device;
    return allocated_[allocation.address] =
               add({kind, allocation.name, allocation.address, allocation.size,
                    inspect::builtin_type(allocation.element_type).value_or(inspect::ElementType{}), step});
}

std::optional<std::size_t> HostArrays::allocated_at(Address address) {
    if (const auto after = allocated_.upper_bound(address); after != allocated_.begin()) {
        const std::size_t index = std::prev(after)->second;
        if (address - arrays_[index].address < arrays_[index].size) return index;
    }
    for (const Allocation& allocation : allocations_) {
        const bool constant = allocation.kind == AllocationKind::constant;
        if (address - allocation.address >= allocation.size ||
            (!constant && allocation.kind != AllocationKind::variable))
            continue;
        const inspect::Array array = inspect::describe_allocation(allocation);
        if (array.name.empty() || is_compilers_variable(array.name)) break;
        return allocated_[array.begin] =
                   add({.kind = constant ? TracedArray::Kind::constant : TracedArray::Kind::device,
                        .name = array.name,
                        .address = array.begin,
                        .size = array.bytes,
                        .declared = true});
    }
    return std::nullopt;
}

Address HostArrays::address_of_symbol(const std::string& symbol) const {
    const auto found = std::ranges::find(allocations_, symbol, &Allocation::name);
    return found == allocations_.end() ? 0 : found->address;
}

std::size_t HostArrays::on_host(Address address, u64 size, const std::string& name, std::size_t step) {
    if (address == 0) {
        const auto [known, added] = host_by_name_.try_emplace(name, arrays_.size());
        if (added) add({.name = name});
        arrays_[known->second].size = std::max(arrays_[known->second].size, size);
        return known->second;
    }
    if (const auto after = host_by_address_.upper_bound(address); after != host_by_address_.begin()) {
        TracedArray& array = arrays_[std::prev(after)->second];
        const u64 offset = address - array.address;
        // An address on the stack is used again by other variables, and a helper has its own name for an array.
        const bool whole = offset == 0 && size == array.size;
        if (whole || (name.empty() ? offset < array.size : name == array.name && offset <= array.size)) {
            if (array.name.empty()) array.name = name;
            array.size = std::max(array.size, offset + size);
            return std::prev(after)->second;
        }
    }
    return host_by_address_[address] =
               add({.name = name, .address = address, .size = size, .born = name.empty() ? step : 0});
}

std::optional<std::size_t> HostArrays::known_on_host(Address address) const {
    const auto after = host_by_address_.upper_bound(address);
    if (after == host_by_address_.begin()) return std::nullopt;
    const auto& [start, index] = *std::prev(after);
    return address - start < arrays_[index].size ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> HostArrays::host_array_among(const Launch& launch) const {
    for (const KernelParameter& parameter : launch.kernel->parameters) {
        if (parameter.size != sizeof(Address)) continue;
        if (const auto array =
                known_on_host(inspect::bits_of(std::span(launch.arguments).subspan(parameter.offset, parameter.size))))
            return array;
    }
    return std::nullopt;
}

void HostArrays::write(std::size_t array, std::size_t step, u64 offset, std::span<const std::byte> bytes) {
    if (offset >= host_sample_bytes || bytes.empty()) return;
    bytes = bytes.first(std::min<u64>(bytes.size(), host_sample_bytes - offset));
    arrays_[array].changes.push_back({step, sample_mask(offset, bytes.size()), offset, {bytes.begin(), bytes.end()}});
}

void HostArrays::copy(std::size_t to, std::size_t step, u64 offset, std::size_t from, u64 from_offset, u64 size) {
    if (offset < host_sample_bytes)
        arrays_[to].changes.push_back({step, sample_mask(offset, size), offset, {}, from, from_offset});
}

void HostArrays::bring_pages(std::size_t array, Range pages, PageHome home, HostStep& step) {
    if (arrays_[array].kind != TracedArray::Kind::managed) return;
    std::vector<PageHome>& homes = homes_[array];
    homes.resize(arrays_[array].pages());
    for (s64 page = std::max<s64>(pages.first, 0); page <= pages.last && page < std::ssize(homes); ++page) {
        const PageHome from = std::exchange(homes[static_cast<std::size_t>(page)], home);
        if (from == home) continue;
        PageMove* latest = step.moves.empty() ? nullptr : &step.moves.back();
        if (latest != nullptr && latest->array == array && latest->from == from && latest->to == home &&
            latest->pages.last + 1 == page) {
            latest->pages.last = page;
        } else {
            step.moves.push_back({array, {page, page}, from, home});
        }
    }
}

}  // namespace warpchalk::gui
