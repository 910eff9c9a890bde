#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "cuda/runtime/clock/program_clock.hpp"

namespace warpchalk::runtime {

// It knows who holds it, since a thread can meet a protected page both with and without it.
class SessionLock {
public:
    void lock() {
        mutex_.lock();
        take();
    }
    bool try_lock_for(std::chrono::seconds patience) {
        if (!mutex_.try_lock_for(patience)) return false;
        take();
        return true;
    }
    void unlock() {
        release_program_clocks();
        holder_ = std::thread::id();
        mutex_.unlock();
    }
    bool is_held_here() const { return holder_.load() == std::this_thread::get_id(); }

private:
    void take() {
        holder_ = std::this_thread::get_id();
        hold_program_clocks();
    }

    std::timed_mutex mutex_;
    std::atomic<std::thread::id> holder_;
};

}  // namespace warpchalk::runtime
