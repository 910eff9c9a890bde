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
    pages_.clear([](auto& page) {
        for (ShadowLine& line : page) line.clear();
    });
    free_events_.clear();
    events_made_ = 0;
}

}  // namespace warpchalk::race
