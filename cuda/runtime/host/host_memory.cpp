#include "cuda/runtime/host/host_memory.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <sstream>

namespace warpchalk::runtime {

bool is_mapped(Address address, u64 size) {
    const Address page = page_of(address);
    return address + size >= address && msync(pointer_to(page), address + size - page, MS_ASYNC) == 0;
}

bool is_readable(Address address, u64 size) {
    return size == 0 ||
           (is_mapped(address, size) && !sample_of(address, 1).empty() && !sample_of(address + size - 1, 1).empty());
}

bool is_denied(Address address, u64 size, char right) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        Address begin = 0;
        Address end = 0;
        char dash = 0;
        std::string rights;
        std::istringstream(line) >> std::hex >> begin >> dash >> end >> rights;
        if (begin < address + size && address < end && rights.find(right) == std::string::npos) return true;
    }
    return false;
}

// Linux does the reading, so that a wild pointer is no fault.
std::vector<std::byte> sample_of(Address address, u64 size) {
    std::vector<std::byte> bytes(std::min(size, host_sample_bytes));
    const iovec into{bytes.data(), bytes.size()};
    const iovec from{pointer_to(address), bytes.size()};
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(0, process_vm_readv(getpid(), &into, 1, &from, 1, 0))));
    return bytes;
}

}  // namespace warpchalk::runtime
