#include "cuda/runtime/host/host_heap.hpp"

#include <unistd.h>

#include <charconv>
#include <string>

#include "cuda/runtime/host/host_memory.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::runtime {
namespace {

// What lies just before each block.
struct ChunkHeader {
    static constexpr u64 flag_bits = 7;
    static constexpr u64 previous_in_use = 1;
    static constexpr u64 mapped_alone = 2;
    static constexpr u64 smallest = 32;

    u64 previous_size;
    u64 size_and_flags;

    u64 size() const { return size_and_flags & ~flag_bits; }
};

ChunkHeader chunk_at(Address address) {
    return *reinterpret_cast<const ChunkHeader*>(address);
}

Address find_heap_start() {
    Address start = ~Address{0};
    try {
        const std::string maps = read_file("/proc/self/maps", u64{1} << 28);
        const std::size_t name = maps.find("[heap]");
        if (name != std::string::npos) std::from_chars(&maps[maps.rfind('\n', name) + 1], &maps[name], start, 16);
    } catch (const InputError&) {
        return start;
    }
    return start;
}

Address heap_start() {
    static const Address start = find_heap_start();
    return start;
}

bool is_in_heap(Address address) {
    return address > heap_start() && address < reinterpret_cast<Address>(sbrk(0));
}

// The program's data can look like a header, so only a walk from the first block settles it.
bool is_chunk_boundary(Address header) {
    Address at = heap_start();
    while (at < header && chunk_at(at).size() >= ChunkHeader::smallest && chunk_at(at).size() <= header - at) {
        at += chunk_at(at).size();
    }
    return at == header;
}

}  // namespace

std::optional<u64> claimed_heap_room(Address address) {
    constexpr u64 smallest_mapped = u64{128} << 10;
    const Address header = address - sizeof(ChunkHeader);
    const bool in_heap = is_in_heap(address);
    if (address % sizeof(ChunkHeader) != 0 ||
        (!in_heap && (header % page_bytes != 0 || !is_readable(header, page_bytes))))
        return std::nullopt;
    const ChunkHeader chunk = chunk_at(header);
    if (!in_heap) {
        const bool alone = chunk.previous_size == 0 && chunk.size_and_flags % page_bytes == ChunkHeader::mapped_alone &&
                           chunk.size() >= smallest_mapped;
        return alone ? std::optional(chunk.size() - sizeof(ChunkHeader)) : std::nullopt;
    }
    const Address next = header + chunk.size();
    if (chunk.size() < ChunkHeader::smallest || next < header || !is_in_heap(next + sizeof(ChunkHeader)) ||
        (chunk_at(next).size_and_flags & ChunkHeader::previous_in_use) == 0)
        return std::nullopt;
    // Within the heap, a block also has the use of the next header's first word.
    return chunk.size() - sizeof(u64);
}

std::optional<u64> heap_room_short_of(Address address, u64 offset, u64 wanted) {
    const std::optional<u64> room = claimed_heap_room(address);
    if (!room || *room <= offset || *room - offset >= wanted) return std::nullopt;
    return !is_in_heap(address) || is_chunk_boundary(address - sizeof(ChunkHeader)) ? room : std::nullopt;
}

}  // namespace warpchalk::runtime
