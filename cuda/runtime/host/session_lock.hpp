#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace warpchalk::runtime {

// It knows who holds it, since a thread can meet a protected page both with and without it.
class SessionLock {
public:
    void lock() {
        mutex_.lock();
        holder_ = std::this_thread::get_id();
    }
    bool try_lock_for(std::chrono::seconds patience) {
        if (!mutex_.try_lock_for(patience)) return false;
        holder_ = std::this_thread::get_id();
        return true;
    }
    void unlock() {
        holder_ = std::thread::id();
        mutex_.unlock();
    }
    bool is_held_here() const { return holder_.load() == std::this_thread::get_id(); }

private:
    std::timed_mutex mutex_;
    std::atomic<std::thread::id> holder_;
};

}  // namespace warpchalk::runtime
