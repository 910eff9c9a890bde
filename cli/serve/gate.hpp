// Lets a few jobs work at a time. The others wait in the order in which they came.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

namespace warpchalk::serve {

// What is held until this is reset or destroyed.
using Held = std::shared_ptr<void>;

class Gate {
public:
    Gate(std::size_t places, std::size_t most_waiting) : free_(places), most_waiting_(most_waiting) {}

    // Null at once if the queue is full; and later if the wait is too long, or is given up.
    Held enter(std::chrono::milliseconds patience = {}, const std::function<bool()>& is_given_up = {});

private:
    void wake_first();

    std::mutex mutex_;
    std::size_t free_;
    std::size_t most_waiting_;
    std::list<std::condition_variable> waiting_;
};

}  // namespace warpchalk::serve
