// Zeros that start on a 64-byte boundary, and cost only as much of them as is touched.
#pragma once

#include <cstddef>
#include <memory>

#include "sim/base/types.hpp"

namespace warpchalk {

class ZeroedMemory {
public:
    // Throws std::bad_alloc.
    explicit ZeroedMemory(u64 size = 0);

    template <class T>
    T* as() const {
        return static_cast<T*>(start_);
    }

private:
    struct Release {
        std::size_t mapped_bytes;  // 0 if it came from the heap.
        void operator()(void* memory) const;
    };

    std::unique_ptr<void, Release> owned_;
    void* start_ = nullptr;
};

}  // namespace warpchalk
