// What can be learnt of a launch by running it again: who wrote what, which instructions it has, and whether its
// result depends on the order of its threads.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/device/device.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk::compare {

struct InstructionTraits {
    bool approximates = false;  // It has an instruction whose last bits the PTX manual leaves open.
    bool may_fuse = false;
    bool rounds_to_integers = false;
    bool has_atomics = false;
    bool has_float_atomics = false;
    bool reads_clock_or_place = false;  // Such as %clock and %smid.
};

struct WriteNotes {
    InstructionTraits traits;                  // Of the kernel, and of those that it launched.
    std::map<Address, std::string> stored_as;  // By allocation: "float", if its stores say so.
    std::map<Address, std::string> writers;    // Of the addresses that were asked about: the last thread to write each.
};

using MemoryImage = std::map<Address, std::vector<std::byte>>;  // By allocation.

// Each question leaves the device as it found it.
class Evidence {
public:
    // `before` is the device as it was when `launch`, which has now run, was made.
    Evidence(Device& device, Device::Snapshot before, const HostEvent& launch, const Settings& settings,
             const RunControl& control)
        : device_(device), before_(std::move(before)), launch_(launch), settings_(settings), control_(control) {}

    WriteNotes watch_writes(const std::vector<Address>& addresses) const;
    // What these allocations hold after the launch under each of a few other schedules.
    std::vector<MemoryImage> under_other_schedules(const std::vector<Allocation>& allocations) const;

private:
    // False if it did not end.
    bool run_again(const Settings& settings, std::span<Observer* const> observers, InstructionTraits& traits) const;

    Device& device_;
    Device::Snapshot before_;
    const HostEvent& launch_;
    const Settings& settings_;
    const RunControl& control_;
};

}  // namespace warpchalk::compare
