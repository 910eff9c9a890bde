// All that has a say in whether a thread leaves a loop: the instructions that its exits depend on, and their registers.
#pragma once

#include <map>
#include <set>

#include "sim/analysis/flow/loops.hpp"

namespace warpchalk {

// What only running the loop can tell.
struct SliceHints {
    std::set<Pc> feeding_stores;  // They write an array that the slice reads.
    std::set<Pc> met_equalities;  // Tests of equality whose two sides have been equal.
    bool operator==(const SliceHints&) const = default;
};

class ExitSlice {
public:
    // A test of equality between integers that differ in their low bits depends on no other bits, and neither do the
    // low bits of a sum or a product. That is how `i != 7` is seen never to fail with `i += 2`.
    enum class Need : u8 { none, low_bits, all_bits };

    ExitSlice(const Kernel& kernel, const CodePaths& paths, const Loop& loop, const SliceHints& hints);

    // A call stands for all that the callee does.
    Need need_of(Pc pc) const { return instructions_[pc]; }
    bool compares_low_bits(Pc pc) const { return low_comparisons_.contains(pc); }
    // Those that the loop writes.
    const std::map<Slot, Need>& registers() const { return registers_; }
    // Those that some instruction keeps of a number, dropping the rest.
    u64 kept_low_bits() const { return kept_low_bits_; }
    // With these, one thread's registers do not tell what it will do.
    bool reads_memory() const { return reads_memory_; }
    bool reads_other_lanes() const { return reads_other_lanes_; }
    bool reads_clock() const { return reads_clock_; }

private:
    void include(Pc pc, Need need);
    void include_register(Slot slot, Need need);
    void include_what_decides(Pc pc);
    void note_effects(Pc pc);

    const Kernel& kernel_;
    const SliceHints hints_;
    std::multimap<Slot, Pc> writers_;
    std::map<Pc, CodeSet> decided_by_;  // For each branch, what runs only on some of its ways.
    std::vector<Pc> work_;
    std::vector<Need> instructions_;
    std::map<Slot, Need> registers_;
    std::set<Pc> low_comparisons_;
    u64 kept_low_bits_ = 0;
    bool reads_memory_ = false;
    bool reads_other_lanes_ = false;
    bool reads_clock_ = false;
};

}  // namespace warpchalk
