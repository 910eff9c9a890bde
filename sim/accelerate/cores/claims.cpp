#include "sim/accelerate/cores/claims.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

namespace warpchalk {
namespace {

constexpr u64 claimed_word_bytes = 4;
constexpr u64 words_in_a_line = 16;

// A bit for each word of a line.
struct LineClaims {
    u16 touched = 0;
    u16 written = 0;
    u16 exclusive = 0;  // Only `run` has touched these.
    u16 run = 0;        // The latest to come here.
};

bool claim_words(u64& line, u16 run, u16 words, bool writes) {
    const std::atomic_ref shared(line);
    // A writer mostly comes first. Reading a fresh page before writing it would cost a second fault, on every core.
    u64 seen = writes ? 0 : shared.load(std::memory_order_relaxed);
    while (true) {
        auto claims = std::bit_cast<LineClaims>(seen);
        const u16 own = claims.run == run ? claims.exclusive : 0;
        if ((words & ~own & (writes ? claims.touched : claims.written)) != 0) return false;
        claims = {.touched = static_cast<u16>(claims.touched | words),
                  .written = static_cast<u16>(claims.written | (writes ? words : 0)),
                  .exclusive = static_cast<u16>(own | (words & ~claims.touched)),
                  .run = run};
        const auto wanted = std::bit_cast<u64>(claims);
        // Rereading what many have read changes nothing that matters, and leaves the line in every core's cache.
        const bool same =
            wanted == seen || (!writes && std::bit_cast<LineClaims>(seen).exclusive == 0 && claims.exclusive == 0);
        if (same || shared.compare_exchange_weak(seen, wanted, std::memory_order_relaxed)) return true;
    }
}

}  // namespace

Claims::Claims(GlobalMemory& memory, FunctionRef<bool(u32 allocation)> writable)
    : arrays_(memory.allocations().size()) {
    for (u32 id = 0; id < arrays_.size(); ++id) {
        PagedBytes* bytes = memory.bytes_of(id);
        if (bytes == nullptr || !writable(id)) continue;
        const u64 lines = bytes->size() / (claimed_word_bytes * words_in_a_line) + 1;
        arrays_[id] = std::make_unique<Array>(*bytes, ZeroedMemory(lines * sizeof(u64)),
                                              std::vector<Backup>(bytes->size() / PagedBytes::page_bytes + 1));
    }
}

bool Claims::claim(u16 run, u32 allocation, u64 offset, u64 size, bool writes) {
    u64* lines = arrays_[allocation]->lines.as<u64>();
    const u64 end = (offset + size - 1) / claimed_word_bytes + 1;
    for (u64 word = offset / claimed_word_bytes; word < end;) {
        const u64 first = word % words_in_a_line;
        const u64 count = std::min(words_in_a_line - first, end - word);
        if (!claim_words(lines[word / words_in_a_line], run, static_cast<u16>(((1U << count) - 1) << first), writes))
            return false;
        word += count;
    }
    return true;
}

void Claims::back_up(u32 allocation, u64 offset, u64 size) {
    Array& array = *arrays_[allocation];
    for (u64 page = offset / PagedBytes::page_bytes; page <= (offset + size - 1) / PagedBytes::page_bytes; ++page) {
        Backup& backup = array.pages[page];
        std::call_once(backup.made, [&] {
            if (!array.bytes.is_blank(page)) {
                const u64 bytes = array.bytes.size_of_page(page);
                backup.bytes = std::make_unique_for_overwrite<std::byte[]>(bytes);
                std::memcpy(backup.bytes.get(), array.bytes.data() + page * PagedBytes::page_bytes, bytes);
            }
            backup.exists = true;
        });
    }
}

void Claims::undo_writes() {
    for (const auto& array : arrays_) {
        for (u64 page = 0; array && page < array->pages.size(); ++page) {
            const Backup& backup = array->pages[page];
            if (!backup.exists) continue;
            const u64 bytes = array->bytes.size_of_page(page);
            std::byte* target = array->bytes.for_writing(page * PagedBytes::page_bytes, bytes);
            backup.bytes ? std::memcpy(target, backup.bytes.get(), bytes) : std::memset(target, 0, bytes);
        }
    }
}

}  // namespace warpchalk
