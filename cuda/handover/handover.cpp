#include "cuda/handover/handover.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/base/digest.hpp"

namespace warpchalk {

bool is_shared_with_host(AllocationKind kind) {
    return kind == AllocationKind::managed || kind == AllocationKind::pinned;
}

void SharedResults::note_written(const Allocation* allocation) {
    if (allocation != nullptr && is_shared_with_host(allocation->kind))
        written_[allocation->address] = allocation->size;
}

void SharedResults::on_access(const WarpView& warp, const WarpAccess& access) {
    if (access.kind != AccessKind::load && access.region.space == Space::global)
        note_written(&warp.allocation(access.region.id));
}

void SharedResults::on_uncounted(const WarpView& warp, const UncountedAccess& access) {
    if (access.kind == AccessKind::load) return;
    if (const std::optional<Region> region = warp.region_near(access.address); region && region->space == Space::global)
        note_written(&warp.allocation(region->id));
}

SharedResults::Sizes SharedResults::handed_over_by(const HostEvent& event, const Simulation& simulation) {
    if (const auto* copy = std::get_if<host::CopyWithin>(&event.action))
        note_written(simulation.allocation_near(copy->to));
    if (const auto* call = std::get_if<host::LibraryCall>(&event.action))
        for (const host::LibraryCall::Result& result : call->results)
            note_written(simulation.allocation_near(result.place.address));
    if (const auto* release = std::get_if<host::Free>(&event.action)) written_.erase(release->address);
    // A host function waits within its stream, and for that stream.
    const auto* wait = std::get_if<host::Wait>(&event.action);
    const bool host_waits = wait != nullptr && (event.stream == no_stream || wait->awaited == host::Awaited::stream);
    return host_waits ? std::exchange(written_, {}) : Sizes{};
}

bool seems_float(u32 word) {
    const f32 size = std::abs(std::bit_cast<f32>(word));
    return size > 0x1p-30F && size < 0x1p30F;
}

bool seems_small_integer(u32 word) {
    constexpr s32 bound = 1 << 20;
    return std::bit_cast<s32>(word) > -bound && std::bit_cast<s32>(word) < bound;
}

u32 disturbed_word(u32 word, u64 noise) {
    const auto bits = static_cast<u32>(noise >> 32U);
    // About 12 as a float, and plain to see as any other type.
    if (word == 0) return 0x4141'4141U ^ (bits & 0x000f'0f0fU);
    if (seems_small_integer(word)) return std::bit_cast<s32>(word) > 0 ? bits % word : ~word;
    if (!seems_float(word)) return word ^ (bits | 0x1010'1010U);
    const f32 stretch = 1.5F + static_cast<f32>(bits >> 16U) * 0x1p-16F;
    const f32 size = (std::abs(std::bit_cast<f32>(word)) + 1) * stretch;
    return std::bit_cast<u32>((bits & 1U) != 0 ? size : -size);
}

void disturb(std::span<std::byte> bytes, u64 seed) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(u32)) {
        const std::size_t size = std::min(sizeof(u32), bytes.size() - at);
        u32 word = 0;
        std::memcpy(&word, &bytes[at], size);
        word = disturbed_word(word, Digest().add(seed).add(at).value());
        std::memcpy(&bytes[at], &word, size);
    }
}

void disturb_text(std::span<char> text) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    const bool has_digits = std::ranges::any_of(text, is_digit);
    for (char& c : text) {
        if (is_digit(c)) c = static_cast<char>('1' + (c - '0' + 3) % 9);
        if (!has_digits && c > ' ') c = c == '?' ? '!' : '?';
    }
}

u64 PieceNames::next(std::span<const std::byte> bytes) {
    return bytes.empty() ? 0 : Digest().add(bytes).add(count_++).value();
}

}  // namespace warpchalk
