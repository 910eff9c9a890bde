#include "cuda/runtime/host/recorder.hpp"

#include <algorithm>
#include <cstring>

#include "cuda/runtime/host/host_memory.hpp"

namespace warpchalk::runtime {

namespace {

bool runs_kernels(const host::Action& action) {
    return std::holds_alternative<host::LaunchKernel>(action) || std::holds_alternative<host::Resume>(action);
}

}  // namespace

std::vector<Recorder::Span> Recorder::spans_used_by(const host::Action& action) {
    if (const auto* in = std::get_if<host::CopyIn>(&action))
        return {{in->to, in->to + in->bytes.view.size()}, {in->from, in->from + in->bytes.view.size()}};
    if (const auto* fill = std::get_if<host::Fill>(&action)) return {{fill->to, fill->to + fill->size}};
    if (const auto* out = std::get_if<host::CopyOut>(&action))
        return {{out->from, out->from + out->size}, {out->to, out->to + out->size}};
    if (const auto* copy = std::get_if<host::CopyWithin>(&action)) {
        return {{copy->from, copy->from + copy->size}, {copy->to, copy->to + copy->size}};
    }
    if (const auto* call = std::get_if<host::LibraryCall>(&action)) {
        std::vector<Span> spans;
        const auto add = [&](const host::Operand& used) {
            spans.push_back({used.address, used.address + used.span()});
        };
        for (const host::Operand& input : call->inputs) add(input);
        for (const host::LibraryCall::Result& result : call->results) add(result.place);
        return spans;
    }
    if (runs_kernels(action) || std::holds_alternative<host::LoadProgram>(action)) {
        return {{0, ~Address{0}}};
    }
    return {};
}

template <typename Visit>
void Recorder::for_each_part(const host::Action& action, Visit visit) {
    struct Part {
        u64 allocated_at;
        Address begin;
        const std::byte* now;
        std::span<std::byte> bytes;
    };
    for (const Span span : spans_used_by(action)) {
        std::vector<Part> parts;
        auto each = copies_.upper_bound(span.begin);
        if (each != copies_.begin()) --each;
        for (; each != copies_.end() && each->first < span.end; ++each) {
            auto& [address, copy] = *each;
            const Address begin = std::max(span.begin, address);
            const Address end = std::min(span.end, address + copy.bytes.size());
            // Memory that is still registered may have been given back with `free`.
            if (begin < end && is_mapped(begin, end - begin))
                parts.push_back({copy.allocated_at, begin, copy.storage + (begin - address),
                                 std::span{copy.bytes}.subspan(begin - address, end - begin)});
        }
        // The order of a recording's events must not depend on where Linux put the memory.
        std::ranges::sort(parts, {}, &Part::allocated_at);
        for (const Part& part : parts) visit(part.begin, part.now, part.bytes);
    }
}

void Recorder::append(const HostEvent& event) {
    writer_.append(event);
    ++events_;
}

void Recorder::record_changes(Address address, const std::byte* now, std::span<const std::byte> copy) {
    constexpr std::size_t piece = 4096;
    const auto differs = [&](std::size_t at) {
        return std::memcmp(now + at, copy.data() + at, std::min(piece, copy.size() - at)) != 0;
    };
    for (std::size_t at = 0; at < copy.size(); at += piece) {
        const std::size_t begin = at;
        while (at < copy.size() && differs(at)) at += piece;
        if (at == begin) continue;
        const std::span changed{now + begin, std::min(at, copy.size()) - begin};
        append({host::CopyIn{.to = address + begin, .bytes = {changed}}});
    }
}

void Recorder::before(const HostEvent& event) {
    for_each_part(event.action, [&](Address address, const std::byte* now, std::span<std::byte> copy) {
        record_changes(address, now, copy);
    });
    // A launch may be the end of this process.
    if (runs_kernels(event.action)) append(event);
}

void Recorder::after(const HostEvent& event) {
    if (!runs_kernels(event.action)) append(event);
    for_each_part(event.action, [](Address /*address*/, const std::byte* now, std::span<std::byte> copy) {
        std::memcpy(copy.data(), now, copy.size());
    });
    const auto* allocation = std::get_if<host::Allocate>(&event.action);
    if (allocation != nullptr && allocation->host_storage != nullptr)
        copies_[allocation->address] = {events_, allocation->host_storage, std::vector<std::byte>(allocation->size)};
    if (const auto* release = std::get_if<host::Free>(&event.action)) copies_.erase(release->address);
}

}  // namespace warpchalk::runtime
