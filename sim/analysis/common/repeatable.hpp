// For an Observer that can do without a launch that repeats an earlier one: the same code, shape, arguments and bytes.
// The earlier one showed no evidence, and no fault. Any other observer of more than `faults` has every launch run.
#pragma once

#include <any>
#include <span>

#include "sim/model/address_space.hpp"

namespace warpchalk {

class Repeatable {
public:
    virtual ~Repeatable() = default;

    // Once the earlier launch has finished. It is given to the later one's observer of the same type.
    virtual std::any remember() const { return {}; }
    // Before the later one starts. `memory` is empty if the earlier one had no such observer.
    virtual bool can_repeat(const std::any& /*memory*/, std::span<const Region> /*touched*/) const { return true; }
    // In place of all its events.
    virtual void repeat(const std::any& /*memory*/) {}
};

}  // namespace warpchalk
