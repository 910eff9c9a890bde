// One call of a launcher: its arrays, with their contents, and its other arguments.
#pragma once

#include <span>
#include <vector>

#include "sim/base/source.hpp"
#include "sim/guess/launcher/launcher_plan.hpp"

namespace warpchalk::runtime {

class LauncherCall {
public:
    // `where` is the launcher's line, to which the calls that are made for it are charged.
    LauncherCall(const guessing::LauncherPlan& plan, std::size_t trial, SourceLine where)
        : plan_(plan), trial_(trial), where_(std::move(where)), addresses_(plan.arguments.size()) {}

    // `lengths` are in elements, by argument. Past `most_filled`, an array is left as it was made. False if one fails.
    bool make_arrays(std::span<const u64> lengths, u64 most_filled = ~u64{0});
    // 0 for a number.
    Address address(std::size_t argument) const { return addresses_[argument]; }
    // Waits for its work too.
    void run(void (*function)()) const;
    void free_arrays() const;

private:
    std::vector<std::byte> contents_of(std::size_t argument, u64 length) const;

    const guessing::LauncherPlan& plan_;
    std::size_t trial_;
    SourceLine where_;
    std::vector<Address> addresses_;
};

}  // namespace warpchalk::runtime
