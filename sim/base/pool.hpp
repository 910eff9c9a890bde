// Objects that never move, and are kept until the pool goes. A large pool lies in huge pages.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "sim/base/zeroed_memory.hpp"

namespace warpchalk {

template <class T>
class Pool {
public:
    Pool() = default;
    ~Pool() {
        for (T* object : objects_) std::destroy_at(object);
    }
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    std::size_t size() const { return objects_.size(); }
    T& operator[](std::size_t index) const { return *objects_[index]; }

    void grow() {
        constexpr std::size_t largest_slab = (std::size_t{4} << 20) / sizeof(T);
        if (room_ == 0) {
            room_ = std::clamp<std::size_t>(2 * size(), 1, largest_slab);
            next_ = slabs_.emplace_back(room_ * sizeof(T)).template as<T>();
        }
        --room_;
        objects_.push_back(std::construct_at(next_++));
    }

private:
    std::vector<ZeroedMemory> slabs_;
    std::vector<T*> objects_;
    T* next_ = nullptr;
    std::size_t room_ = 0;
};

}  // namespace warpchalk
