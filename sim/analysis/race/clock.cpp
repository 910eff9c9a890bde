#include "sim/analysis/race/clock.hpp"

namespace warpchalk::race {

// A binary trie without chains. A leaf holds one party; a fork holds those that agree with `party` above `bit`.
struct Clock::Node {
    u64 party = 0;
    u64 bit = 0;
    Time time = 0;
    std::shared_ptr<const Node> low;
    std::shared_ptr<const Node> high;

    bool spans(u64 other) const { return (party ^ other) < (bit == 0 ? 1 : 2 * bit); }
};

namespace {

using Trie = std::shared_ptr<const Clock::Node>;

Trie fork_of(u64 bit, Trie low, Trie high) {
    const u64 party = low->party;
    return std::make_shared<const Clock::Node>(Clock::Node{party, bit, 0, std::move(low), std::move(high)});
}

// Gives back one of the two if the other adds nothing to it, which keeps later joins short.
Trie joined_tries(const Trie& a, const Trie& b) {
    if (a == b || b == nullptr) return a;
    if (a == nullptr) return b;
    if (a->bit < b->bit) return joined_tries(b, a);
    if (!a->spans(b->party)) {
        const u64 bit = std::bit_floor(a->party ^ b->party);
        return (a->party & bit) == 0 ? fork_of(bit, a, b) : fork_of(bit, b, a);
    }
    if (a->bit == 0) return a->time >= b->time ? a : b;
    const bool level = a->bit == b->bit;
    const bool goes_high = (b->party & a->bit) != 0;
    Trie low = level ? joined_tries(a->low, b->low) : goes_high ? a->low : joined_tries(a->low, b);
    Trie high = level ? joined_tries(a->high, b->high) : goes_high ? joined_tries(a->high, b) : a->high;
    if (low == a->low && high == a->high) return a;
    if (low == b->low && high == b->high) return b;
    return fork_of(a->bit, std::move(low), std::move(high));
}

}  // namespace

Time Clock::time_of(u64 party) const {
    const Node* node = root_.get();
    if (node == nullptr) return 0;
    while (node->bit != 0) node = ((party & node->bit) != 0 ? node->high : node->low).get();
    return node->party == party ? node->time : 0;
}

void Clock::advance(u64 party, Time time) {
    if (time_of(party) < time) root_ = joined_tries(root_, std::make_shared<const Node>(Node{party, 0, time}));
}

void Clock::join(const Clock& other) {
    root_ = joined_tries(root_, other.root_);
}

}  // namespace warpchalk::race
