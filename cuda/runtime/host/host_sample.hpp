// The first bytes of a host array, for the recording.
#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk::runtime {

// Empty if they cannot be read. The kernel does the reading, since a failed call's pointer may be wild.
inline std::vector<std::byte> sample_of(Address address, u64 size) {
    std::vector<std::byte> bytes(std::min(size, host_sample_bytes));
    const iovec into{bytes.data(), bytes.size()};
    const iovec from{reinterpret_cast<void*>(address), bytes.size()};
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(0, process_vm_readv(getpid(), &into, 1, &from, 1, 0))));
    return bytes;
}

}  // namespace warpchalk::runtime
