#pragma once

#include <memory>
#include <unordered_map>

#include "cuda/runtime/context/call.hpp"

namespace warpchalk::runtime {

// The live objects of one kind, so that a stale or wild handle is an error code and not a crash.
template <typename T>
class Handles {
public:
    T* add(T object) {
        auto owned = std::make_unique<T>(std::move(object));
        T* handle = owned.get();
        live_[handle] = std::move(owned);
        return handle;
    }

    bool has(const T* handle) const { return live_.contains(handle); }

    T& at(const T* handle, cudaError_t otherwise = cudaErrorInvalidResourceHandle) const {
        const auto found = live_.find(handle);
        require(found != live_.end(), otherwise);
        return *found->second;
    }

    void remove(const T* handle, cudaError_t otherwise = cudaErrorInvalidResourceHandle) {
        require(live_.erase(handle) != 0, otherwise);
    }

    // For a destructor: the handle may already be gone.
    void forget(const T* handle) { live_.erase(handle); }

    void clear() { live_.clear(); }

private:
    std::unordered_map<const T*, std::unique_ptr<T>> live_;
};

template <typename T>
Handles<T>& handles() {
    static Handles<T> all;
    return all;
}

}  // namespace warpchalk::runtime
