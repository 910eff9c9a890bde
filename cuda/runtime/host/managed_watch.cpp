#include "cuda/runtime/host/managed_watch.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda/runtime/host/host_memory.hpp"

namespace warpchalk::runtime {
namespace {

std::vector<Range> pages_present(int pagemap, Address address, u64 size) {
    constexpr u64 present_bit = u64{1} << 63;
    const auto system_page = static_cast<u64>(sysconf(_SC_PAGESIZE));
    std::vector<u64> entries(round_up(size, system_page) / system_page);
    if (pread(pagemap, entries.data(), entries.size() * sizeof(u64),
              static_cast<off_t>(address / system_page * sizeof(u64))) < 0)
        return {};
    std::vector<Range> pages;
    for (u64 entry = 0; entry < entries.size(); ++entry) {
        if ((entries[entry] & present_bit) == 0) continue;
        const auto page = static_cast<s64>(entry * system_page / managed_page_bytes);
        if (pages.empty() || page > pages.back().last + 1) pages.push_back({page, page});
        pages.back().last = page;
    }
    return pages;
}

}  // namespace

std::vector<ManagedTouch> ManagedWatch::take_touches() const {
    const int pagemap = sizes_.empty() ? -1 : open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (pagemap < 0) return {};
    std::vector<ManagedTouch> touches;
    for (const auto& [address, size] : sizes_) {
        std::vector<Range> pages = pages_present(pagemap, address, size);
        if (!pages.empty()) touches.push_back({address, std::move(pages), sample_of(address, size)});
    }
    close(pagemap);
    if (!touches.empty()) forget_touches();
    return touches;
}

void ManagedWatch::forget_touches() const {
    for (const auto& [address, size] : sizes_) madvise(reinterpret_cast<void*>(address), size, MADV_DONTNEED);
}

}  // namespace warpchalk::runtime
