#include "sim/base/zeroed_memory.hpp"

#include <cstdlib>
#include <new>

#include "sim/base/aligned_bytes.hpp"
#include "sim/base/host_size.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace warpchalk {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr std::size_t vast_bytes = std::size_t{1} << 30;

// Touching a page for the first time costs more than a kernel's work on it, unless the page is huge. A vast array is
// likely to be used sparsely.
bool suits_huge_pages(std::size_t bytes) {
    return bytes >= huge_page_bytes && bytes <= vast_bytes;
}

}  // namespace

void ZeroedMemory::Release::operator()(void* memory) const {
#ifdef __linux__
    if (mapped_bytes != 0) return static_cast<void>(munmap(memory, mapped_bytes));
#endif
    std::free(memory);
}

ZeroedMemory::ZeroedMemory(u64 size) {
    const std::size_t bytes = host_size(size);
#ifdef __linux__
    // The heap refuses more than the computer has, though little of it may ever be touched.
    if (bytes > vast_bytes) {
        start_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start_ == MAP_FAILED) throw std::bad_alloc();
        owned_ = {start_, Release{bytes}};
        return;
    }
#endif
    const std::size_t alignment = suits_huge_pages(bytes) ? huge_page_bytes : AlignedBytes::alignment;
    std::size_t space = bytes + alignment;
    owned_.reset(std::calloc(space, 1));
    if (!owned_) throw std::bad_alloc();
    start_ = owned_.get();
    std::align(alignment, bytes, start_, space);
#ifdef __linux__
    if (suits_huge_pages(bytes)) madvise(start_, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace warpchalk
