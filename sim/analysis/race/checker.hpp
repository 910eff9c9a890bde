// The exact detector: compares an access with the earlier ones to the same bytes, and remembers it unless those can
// stand in for it.
#pragma once

#include "sim/analysis/race/block_order.hpp"
#include "sim/analysis/race/conflicts.hpp"
#include "sim/analysis/race/kernel_facts.hpp"
#include "sim/analysis/race/shadow.hpp"

namespace warpchalk::race {

class Checker {
public:
    Checker(const KernelFacts& facts, Conflicts& conflicts) : facts_(facts), conflicts_(conflicts) {}

    void check(const Access& access, const Region& region, const BlockOrder& order, Shadow& shadow);
    const Conflicts& conflicts() const { return conflicts_; }

private:
    // A bit for each byte of a line.
    __extension__ using ByteMask = unsigned __int128;

    // The bytes that two or more parties have touched.
    class Overlap {
    public:
        void clear();
        void add(u64 party, ByteMask bytes);
        bool covers(ByteMask bytes) const { return (bytes & ~twice_) == 0; }

    private:
        std::vector<std::pair<u64, ByteMask>> parties_;
        ByteMask once_ = 0;
        ByteMask twice_ = 0;
    };

    static ByteMask bytes_of(const Run& run, u32 width);

    void visit_dense();
    void visit_scattered();
    void visit(Address address, u32 lane, u32 lanes, u32 stride);
    bool review(ShadowLine& line, const Run& run);
    bool extend_walk(ShadowLine& line, const Run& run);
    bool supersedes(const Run& run, const Run& old, const Event& earlier) const;
    bool is_needed(ShadowLine& line, const Run& run, ByteMask bytes, bool alone);
    void forget_oldest(ShadowLine& line, ByteMask bytes);

    void compare(const Run& run, const Run& old, std::span<const Run> since);
    bool was_observed(const Event& earlier, u32 lane, u32 first_byte, std::span<const Run> since) const;
    bool writes_same_value(u32 lane, u32 first_byte, const Run& old, u32 old_lane) const;

    const KernelFacts& facts_;
    Conflicts& conflicts_;
    Overlap blocks_;
    Overlap warps_;

    // Of the access being checked.
    const Access* access_ = nullptr;
    const Region* region_ = nullptr;
    const BlockOrder* order_ = nullptr;
    Shadow* shadow_ = nullptr;
    u32 event_ = 0;
    Address line_address_ = 0;
};

}  // namespace warpchalk::race
