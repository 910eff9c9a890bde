#pragma once

#include <memory>
#include <unordered_map>

#include "cuda/runtime/context/call.hpp"

namespace warpchalk::runtime {

// The live objects of one kind, so that a stale or wild handle is an error code and not a crash.
template <typename T>
class Handles {
public:
    explicit Handles(cudaError_t unknown) : unknown_(unknown) {}

    T* share(const std::shared_ptr<T>& object) { return (live_[object.get()] = object).get(); }
    T* add(T object) { return share(std::make_shared<T>(std::move(object))); }
    bool has(const T* handle) const { return live_.contains(handle); }
    T& at(const T* handle) const {
        require(has(handle), unknown_);
        return *live_.at(handle);
    }
    void remove(const T* handle) { require(live_.erase(handle) != 0, unknown_); }
    // For a destructor: the handle may already be gone.
    void forget(const T* handle) { live_.erase(handle); }

    void clear() { live_.clear(); }

private:
    cudaError_t unknown_;
    std::unordered_map<const T*, std::shared_ptr<T>> live_;
};

}  // namespace warpchalk::runtime
