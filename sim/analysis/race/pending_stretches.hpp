// Roughly where a block's asynchronous copies may still be at work. It errs only towards yes.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "sim/machine/observer.hpp"

namespace warpchalk::race {

// `Copies` is what tells whether those of one instruction are over.
template <class Copies>
class PendingStretches {
public:
    Copies& add(const WarpAccess& access) {
        if (pending_.size() == most_pending) {
            for (const Pending& one : pending_) untracked_.include(one.bytes);
            pending_.clear();
            joined_.clear();
        }
        const Stretch bytes{access.lowest_address(), access.lowest_address() + access.span};
        join(bytes);
        return pending_.emplace_back(Pending{bytes}).copies;
    }

    template <class IsOver>
    void forget(const IsOver& is_over) {
        std::erase_if(pending_, [&](const Pending& one) { return is_over(one.copies); });
        joined_.clear();
        for (const Pending& one : pending_) join(one.bytes);
    }

    bool may_meet(const WarpAccess& access) const {
        const Stretch bytes{access.lowest_address(), access.lowest_address() + access.span};
        const auto meets = [&](const Stretch& other) { return other.is_within(0, bytes); };
        return meets(untracked_) || std::ranges::any_of(joined_, meets);
    }

private:
    static constexpr std::size_t most_pending = 512;
    // The padding of a tile's rows.
    static constexpr u64 widest_gap = 128;

    struct Stretch {
        Address begin = ~Address{0};
        Address end = 0;

        bool is_within(u64 gap, const Stretch& other) const {
            return begin < other.end + gap && other.begin < end + gap;
        }
        void include(const Stretch& other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
    };
    struct Pending {
        Stretch bytes;
        Copies copies{};
    };

    void join(const Stretch& bytes) {
        const auto near =
            std::ranges::find_if(joined_, [&](const Stretch& other) { return other.is_within(widest_gap, bytes); });
        (near != joined_.end() ? *near : joined_.emplace_back()).include(bytes);
    }

    std::vector<Pending> pending_;
    std::vector<Stretch> joined_;  // They cover those.
    Stretch untracked_;            // It covers the ones that were too many, for good.
};

}  // namespace warpchalk::race
