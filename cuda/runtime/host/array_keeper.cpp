#include "cuda/runtime/host/array_keeper.hpp"

#include <algorithm>

#include "cuda/runtime/host/host_heap.hpp"
#include "cuda/runtime/host/host_memory.hpp"
#include "sim/reference/numbers/numbers.hpp"

namespace warpchalk::runtime {
namespace {

constexpr u64 most_kept_bytes = u64{64} << 20;
constexpr std::size_t most_kept_arrays = 64;
constexpr u64 most_keeping_effort = u64{4} << 30;
constexpr u64 effort_of_look = u64{1} << 20;

// What the C library may add to a block.
u64 spare_in_block(u64 room) {
    return room >= u64{128} << 10 ? page_bytes + 16 : 24;
}

reference::NameHint hint_of(const HostArray& array) {
    return reference::hint_in_name(array.name);
}

// An array that was never written holds what the heap held before, which may be paths: no recording must have those.
bool holds_path(std::string_view bytes) {
    constexpr std::size_t unlike_numbers = 32;
    std::size_t letters = 0;
    bool has_slash = false;
    for (const char letter : bytes) {
        letters = letter >= ' ' && letter <= '~' ? letters + 1 : 0;
        has_slash = letters != 0 && (has_slash || letter == '/');
        if (has_slash && letters >= unlike_numbers) return true;
    }
    return false;
}

}  // namespace

void ArrayKeeper::before(const HostEvent& event, u64 events) {
    if (const auto* made = std::get_if<host::Allocate>(&event.action);
        made != nullptr && made->host_storage != nullptr) {
        if (is_in_mappings(made->address)) mapped_[made->address] = made->size;
        if (made->kind == AllocationKind::managed) note_size(made->size);
    }
    if (std::holds_alternative<host::LaunchKernel>(event.action) && !mapped_.empty()) latest_result_ = events;
    const auto* release = std::get_if<host::Free>(&event.action);
    if (release == nullptr) return;
    if (effort_ < most_keeping_effort) look(events);
    mapped_.erase(release->address);
}

void ArrayKeeper::note_input(Address host, u64 size) {
    if (size <= most_kept_bytes) inputs_[host] = {size, std::hash<std::string_view>()(bytes_at(host, size))};
}

void ArrayKeeper::note_result(Address host, Address device, u64 event, std::initializer_list<u64> sizes) {
    results_[host] = {device, event};
    latest_result_ = event;
    for (const u64 size : sizes) note_size(size);
}

void ArrayKeeper::note_size(u64 size) {
    if (size <= most_kept_bytes && std::ranges::none_of(sizes_, [&](u64 known) { return known == size; }))
        sizes_[sizes_noted_++ % sizes_.size()] = size;
}

// A reference may have wider numbers than its result.
u64 ArrayKeeper::fitting_size(const HostArray& array, u64 spare) const {
    const u64 widest = array.element_bytes <= sizeof(u64) ? std::max<u64>(array.element_bytes, 1) : 1;
    u64 fitting = 0;
    for (const u64 size : sizes_)
        for (u64 times = 1; times <= widest; times *= 2)
            if (size * times <= array.size && array.size - size * times <= spare &&
                size * times % std::max<u64>(array.element_bytes, 1) == 0 && (fitting == 0 || times == 1))
                fitting = std::max(fitting, size * times);
    return fitting;
}

bool ArrayKeeper::may_want(Address block) const {
    const std::optional<u64> room = sizes_.front() != 0 ? claimed_heap_room(block) : std::nullopt;
    return room && fitting_size({.size = *room, .element_bytes = sizeof(u64)}, spare_in_block(*room) + sizeof(u64)) +
                           fitting_size({.size = *room}, spare_in_block(*room)) !=
                       0;
}

std::string_view ArrayKeeper::bytes_at(Address address, u64 size) const {
    return {static_cast<const char*>(pointer_to(watch_.reach(address))), size};
}

// All that was copied from it to the device is still as it was.
bool ArrayKeeper::is_input(Address address, u64 size) const {
    const auto first = inputs_.lower_bound(address);
    const auto end = inputs_.lower_bound(address + size);
    return first != end && std::all_of(first, end, [&](const auto& input) {
               return input.second.size <= address + size - input.first &&
                      input.second.hash == std::hash<std::string_view>()(bytes_at(input.first, input.second.size));
           });
}

void ArrayKeeper::before_free(Address block, u64 events) {
    freed_.erase(block);
    if (effort_ < most_keeping_effort) look(events, block);
    freed_.insert(block);
}

void ArrayKeeper::look_at_end(u64 events) {
    look(events);
}

void ArrayKeeper::look(u64 events, Address freed) {
    if (latest_result_ == 0 || lines_.abilities().frees_unheard) return;
    effort_ += effort_of_look;
    std::vector<HostArray> arrays = host_arrays_in_scope(lines_);
    std::ranges::stable_sort(arrays, std::greater{}, hint_of);
    // An optimised program keeps few variables in memory.
    if (freed != 0) arrays.push_back({HostArray::Kind::heap_block, "", freed, claimed_heap_room(freed).value_or(0)});
    std::set<Address> seen = freed_;
    for (HostArray& array : arrays) {
        const auto mapped = mapped_.find(array.address);
        const bool is_block = array.kind == HostArray::Kind::heap_block && mapped == mapped_.end();
        if (mapped != mapped_.end()) array.size = mapped->second;
        const u64 room = array.size;
        array.size = fitting_size(array, is_block ? spare_in_block(room) : 0);
        // Too much else is one number. Managed memory is kept only beside a reference, to tell what the host changed.
        const bool needs_hint =
            array.size <= sizeof(u64) || (mapped != mapped_.end() && results_.empty() && kept_.empty());
        if (array.size == 0 || array.size > most_kept_bytes ||
            (needs_hint && hint_of(array) == reference::NameHint::none) ||
            (is_block && !heap_room_short_of(array.address, 0, room + 1)) ||
            !is_readable(watch_.reach(array.address), array.size) || !seen.insert(array.address).second)
            continue;
        effort_ += array.size;
        if (array.element != "char" && !is_input(array.address, array.size)) keep(array, events);
    }
}

void ArrayKeeper::keep(const HostArray& array, u64 events) {
    KeptArray made{.name = array.name, .element_type = array.element, .event = events};
    if (mapped_.contains(array.address)) made.copied_from = array.address;
    if (const auto copied = results_.lower_bound(array.address);
        copied != results_.end() && copied->first < array.address + array.size) {
        // The host's copy of one result matters only as the reference of another.
        if (std::ranges::all_of(results_, [&](const auto& other) { return other.first - array.address < array.size; }))
            return;
        made.copied_from = copied->second.from;
        made.copied_at = copied->second.event;
    }
    const std::string_view text = bytes_at(array.address, array.size);
    const auto bytes = std::as_bytes(std::span(text));
    const auto earlier = std::ranges::find(kept_.rbegin(), kept_.rend(), array.address, &Kept::address);
    if (earlier != kept_.rend()) {
        KeptArray& known = earlier->array;
        const bool is_same = known.name == made.name || made.name.empty();
        const auto known_text =
            std::string_view(reinterpret_cast<const char*>(known.bytes.view.data()), known.bytes.view.size());
        if (is_same && known_text == text) {
            known.event = events;
            return;
        }
        // What it held before the latest result may be the reference of an earlier one.
        if (is_same && known.event > latest_result_) kept_.erase(std::prev(earlier.base()));
    }
    if (array.element_bytes != 1 && holds_path(text)) return;
    made.bytes = Bytes::owning({bytes.begin(), bytes.end()});
    kept_.push_back({array.address, std::move(made)});

    const auto is_too_much = [&] {
        u64 total = 0;
        for (const Kept& kept : kept_) total += kept.array.bytes.view.size();
        return total > most_kept_bytes || kept_.size() > most_kept_arrays;
    };
    while (is_too_much())
        kept_.erase(std::ranges::min_element(
            kept_, {}, [](const Kept& kept) { return reference::hint_in_name(kept.array.name); }));
}

std::vector<KeptArray> ArrayKeeper::take() {
    for (std::atomic<u64>& size : sizes_) size = 0;
    std::vector<KeptArray> arrays;
    arrays.reserve(kept_.size());
    for (Kept& kept : kept_) arrays.push_back(std::move(kept.array));
    return arrays;
}

}  // namespace warpchalk::runtime
