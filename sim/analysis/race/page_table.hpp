// Pages by their numbers. Room is taken only for those that are asked for, and clearing is as cheap.
#pragma once

#include <array>
#include <unordered_map>

#include "sim/base/pool.hpp"

namespace warpchalk::race {

template <class Page, u32 recent_bits = 6>
class PageTable {
public:
    Page& operator[](u64 number) {
        Recent& recent = recent_of(number);
        if (recent.number != number) recent = {number, &find(number)};
        return *recent.page;
    }

    const std::unordered_map<u64, Page*>& all() const { return by_number_; }

    // `reset` makes a page as it was when new.
    template <class Reset>
    void clear(const Reset& reset) {
        if (by_number_.empty()) return;
        for (std::size_t used = 0; used < by_number_.size(); ++used) reset(pages_[used]);
        for (const auto& [number, page] : by_number_) recent_of(number) = {};
        // A cleared table would keep its buckets, and a small launch would pay for those of a large one.
        by_number_ = decltype(by_number_)();
    }

private:
    static constexpr u64 recent_mixer = 0x9e37'79b9'7f4a'7c15;

    struct Recent {
        u64 number = ~u64{0};
        Page* page = nullptr;
    };

    Recent& recent_of(u64 number) { return recent_[(number * recent_mixer) >> (64 - recent_bits)]; }

    [[gnu::noinline]] Page& find(u64 number) {
        const auto [place, added] = by_number_.try_emplace(number);
        if (added) {
            if (pages_.size() < by_number_.size()) pages_.grow();
            place->second = &pages_[by_number_.size() - 1];
        }
        return *place->second;
    }

    std::array<Recent, 1U << recent_bits> recent_{};
    std::unordered_map<u64, Page*> by_number_;
    Pool<Page> pages_;  // Those in use come first.
};

}  // namespace warpchalk::race
