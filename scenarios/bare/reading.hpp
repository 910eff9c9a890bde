// One kernel as it has been read, with what each parameter seems to be for.
#pragma once

#include "scenarios/bare/kernel_plan.hpp"
#include "sim/guess/indices/kernel_use.hpp"
#include "sim/guess/parameter_names.hpp"

namespace warpchalk::guessing {

// An array of whole numbers that say where to look in another.
struct IndexArray {
    bool ascends = false;  // Each is where a run starts, and the next where it ends.
    Formula bound;         // Its values lie below this. Empty if the kernel does not tell.
    bool repeats = false;  // Threads are meant to meet at one element, as in a histogram.
};

struct Reading {
    KernelPlan known;  // What the compiler needed.
    std::vector<Parameter> parameters;
    Formula arguments;
    KernelUse use;
    std::optional<u64> launch_bound;
    bool has_shared = false;
    bool has_dynamic_shared = false;

    std::map<std::string, Role> roles;  // Of the whole numbers, by key.
    std::set<std::string> spent;        // The sizes that bound or scale an index.
    std::map<std::string, IndexArray> index_arrays;

    // In the order of the parameters.
    std::vector<std::string> keys_with(Role role) const;
    bool has_role(const std::string& key, Role role) const { return roles.contains(key) && roles.at(key) == role; }
    // Those that it names, with repeats.
    std::vector<std::string> sizes_in(const Polynomial& uniform) const;
    // Whether the compiler knows its value.
    bool is_fixed(const Polynomial& value) const;
};

// Fills in the last three fields from the others.
void assign_roles(Reading& reading);

}  // namespace warpchalk::guessing
