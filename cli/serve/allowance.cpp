#include "cli/serve/allowance.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/serve/call.hpp"

namespace warpchalk::serve {

Held Allowance::take(const std::string& client, u64 bytes) {
    constexpr std::size_t most_accounts = 10'000;
    constexpr u64 most_bytes_under_way = u64{128} << 20;
    const std::lock_guard lock(mutex_);
    if (accounts_.size() > most_accounts)
        std::erase_if(accounts_, [](const auto& each) { return each.second.under_way == 0; });
    Account& account = accounts_[client];
    const Clock::duration cost = Clock::duration(std::chrono::minutes(1)) / terms_.each_minute;
    const Clock::time_point now = Clock::now();
    const Clock::time_point paid_until = std::max(account.paid_until, now) + cost;
    if (account.under_way >= terms_.at_once)
        throw Refusal(Status::too_often, fmt::format("The server takes {} {} at a time from one page. Wait for those.",
                                                     terms_.at_once, terms_.things));
    if (paid_until - now > cost * terms_.in_a_burst)
        throw Refusal(Status::too_often, fmt::format("The server takes {} {} a minute from one page. Wait a moment.",
                                                     terms_.each_minute, terms_.things));
    if (bytes_under_way_ + bytes > most_bytes_under_way)
        throw Refusal(Status::busy, "The server is busy with large uploads. Try again in a moment.");
    account.paid_until = paid_until;
    ++account.under_way;
    bytes_under_way_ += bytes;
    return {&account, [this, bytes](Account* held) {
                const std::lock_guard leaving(mutex_);
                --held->under_way;
                bytes_under_way_ -= bytes;
            }};
}

}  // namespace warpchalk::serve
