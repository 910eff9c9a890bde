#include "sim/analysis/race/shadow.hpp"

#include <algorithm>

namespace warpchalk::race {

void ShadowLine::grow() {
    Run* larger = new Run[std::size_t{2} * size_];
    std::ranges::copy(runs(), larger);
    if (doublings_ != 0) delete[] many_;
    many_ = larger;
    ++doublings_;
}

void ShadowLine::clear() {
    if (doublings_ != 0) delete[] many_;
    doublings_ = 0;
    touched_words = 0;
    size_ = 0;
    settled_words = 0;
}

Shadow::Page& Shadow::page(u64 number) {
    const auto [place, added] = by_number_.try_emplace(number);
    if (added) {
        if (pages_.size() < by_number_.size()) pages_.grow();
        place->second = &pages_[by_number_.size() - 1];
    }
    return *place->second;
}

u32 Shadow::add(const Event& event) {
    u32 index = events_made_;
    if (free_events_.empty()) {
        if (events_made_++ == events_.size() * chunk_events) events_.grow();
    } else {
        index = free_events_.back();
        free_events_.pop_back();
    }
    Event& added = this->event(index);
    added = event;
    added.uses = 1;
    return index;
}

void Shadow::clear() {
    if (empty()) return;
    for (std::size_t used = 0; used < by_number_.size(); ++used)
        for (ShadowLine& line : pages_[used]) line.clear();
    // A cleared table would keep its buckets, and a small launch would pay for those of a large one.
    by_number_ = decltype(by_number_)();
    recent_ = {};
    free_events_.clear();
    events_made_ = 0;
}

}  // namespace warpchalk::race
