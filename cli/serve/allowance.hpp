// How much each page may order. A class may share one address, so a page names itself. That keeps one that has gone
// wrong from crowding out the rest; what bounds a liar is the queues.
#pragma once

#include <map>
#include <string>

#include "cli/serve/gate.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::serve {

class Allowance {
public:
    struct Terms {
        const char* things = "";  // "kernels"
        u32 each_minute = 0;
        u32 in_a_burst = 0;
        u32 at_once = 0;
    };

    explicit Allowance(Terms terms) : terms_(terms) {}

    // For an order of this size, until it is answered. Throws Refusal.
    Held take(const std::string& client, u64 bytes);

private:
    using Clock = std::chrono::steady_clock;
    struct Account {
        Clock::time_point paid_until;  // Each order moves it on.
        u32 under_way = 0;
    };

    Terms terms_;
    std::mutex mutex_;
    std::map<std::string, Account> accounts_;
    u64 bytes_under_way_ = 0;
};

}  // namespace warpchalk::serve
