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

// The program's data can look like a header, so only a walk from the first block settles it.
bool is_chunk_boundary(Address heap_start, Address header) {
    Address at = heap_start;
    while (at < header && chunk_at(at).size() >= ChunkHeader::smallest && chunk_at(at).size() <= header - at) {
        at += chunk_at(at).size();
    }
    return at == header;
}

}  // namespace

std::optional<u64> heap_room_short_of(Address address, u64 offset, u64 wanted) {
    constexpr u64 page = 4096;
    static const Address heap_start = find_heap_start();
    const Address header = address - sizeof(ChunkHeader);
    const bool in_heap = address > heap_start && address < reinterpret_cast<Address>(sbrk(0));
    if (address % sizeof(ChunkHeader) != 0 || (!in_heap && (header % page != 0 || !is_readable(header, page))))
        return std::nullopt;
    const ChunkHeader chunk = chunk_at(header);
    // Within the heap, a block also has the use of the next header's first word.
    const u64 room = chunk.size() - (in_heap ? sizeof(u64) : sizeof(ChunkHeader));
    if (chunk.size() < ChunkHeader::smallest || room <= offset || room - offset >= wanted) return std::nullopt;
    constexpr u64 smallest_mapped = u64{128} << 10;
    const bool alone = chunk.previous_size == 0 && chunk.size_and_flags % page == ChunkHeader::mapped_alone &&
                       chunk.size() >= smallest_mapped;
    return (in_heap ? is_chunk_boundary(heap_start, header) : alone) ? std::optional{room} : std::nullopt;
}

}  // namespace warpchalk::runtime
