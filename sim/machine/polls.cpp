#include "sim/machine/polls.hpp"

#include <algorithm>
#include <utility>

#include "sim/model/address_space.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_polls_remembered = 1 << 15;
// More than it takes to show a deadlock, which is the surer sign.
constexpr u32 quiet_stalls_that_mean_waiting = 8;
// A loop that does other work may still test, each time round, whether it has been told to stop.
constexpr u32 looks_that_mean_waiting = 1000;
// Patience grows with each wait that brought no news, so that a loop which gives up by itself is seldom set aside.
constexpr u64 least_patience = 1 << 11;
constexpr u32 most_doublings_of_patience = 10;

}  // namespace

void Polls::note(u64 block, u32 warp, u64 what_it_saw) {
    warps_.emplace(block, warp);
    const u32 times = ++times_seen_[what_it_saw];
    saw_news_ = saw_news_ || times == 1;
    most_times_seen_ = std::max(most_times_seen_, times);
    wanted_ = times_seen_.size() < most_polls_remembered && places_.size() < most_polls_remembered;
}

void Polls::note(const Request& request) {
    for (const u32 lane : Lanes{request.lanes})
        if (space_of(request.addresses[lane]) == Space::global) places_[request.addresses[lane]] = request.width;
}

bool Polls::stall(u64 spinning_warps, u64 executed) {
    const bool overflowed = !std::exchange(wanted_, true);
    const bool all_polled = std::exchange(warps_, {}).size() >= spinning_warps;
    const bool kept_looking = std::exchange(most_times_seen_, 0) >= looks_that_mean_waiting;
    if (std::exchange(saw_news_, false) || !all_polled) {
        const bool long_round = executed - quiet_since_ >= least_patience << most_doublings_of_patience;
        quiet_stalls_ = waits_in_vain_ = 0;
        quiet_since_ = executed;
        const bool waits = long_round && kept_looking && (overflowed || all_polled) && !places_.empty();
        if (overflowed) times_seen_.clear();
        if (overflowed && !waits) places_.clear();
        return waits;
    }
    const u64 patience = least_patience << std::min(waits_in_vain_, most_doublings_of_patience);
    if (++quiet_stalls_ < quiet_stalls_that_mean_waiting || executed - quiet_since_ < patience) return false;
    quiet_stalls_ = 0;
    quiet_since_ = executed;
    ++waits_in_vain_;
    return !places_.empty();
}

}  // namespace warpchalk
