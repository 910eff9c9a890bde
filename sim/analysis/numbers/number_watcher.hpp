// Finds the bad numbers of a launch as written, and follows each until it is used.
//
// A wrong integer is used when it decides a branch, forms an address, leaves the thread or is printed. An infinity or
// a NaN is used only if it still is one when it is stored to global memory or printed.
// Not modelled: two elements of one register that were spoilt in different places remember the first.
#pragma once

#include <memory>

#include "sim/analysis/numbers/bad_numbers.hpp"
#include "sim/analysis/numbers/number_facts.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::numbers {

// It notes in `facts` which sums and products the source shows to be unsigned.
std::unique_ptr<Observer> watch_numbers(const Launch& launch, NumberFacts& facts, BadNumbers& found);

}  // namespace warpchalk::numbers
