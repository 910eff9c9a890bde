// Protects memory that the program has registered. It has no alias, and its first and last pages also hold whatever
// lies beside it: other variables, the heap's notes, even a stack. So nothing here uses the heap, and all the
// protection is lifted while the runtime works.
#pragma once

#include <span>

#include "cuda/runtime/traps/touch.hpp"

namespace warpchalk::runtime {

struct GuardedPages {
    Address begin = 0;
    Address end = 0;
    bool readable = false;
    Address block_begin = 0;  // The registered bytes.
    Address block_end = 0;
};

// Only while lifted. Replaces those that were guarded before. False if they are too many to guard them all.
bool guard_registered_pages(std::span<const GuardedPages> pages);

// These two nest, and count for all threads together.
void lift_registered_pages();
void lower_registered_pages();

class LiftedPages {
public:
    LiftedPages() { lift_registered_pages(); }
    ~LiftedPages() { lower_registered_pages(); }
    LiftedPages(const LiftedPages&) = delete;
    LiftedPages& operator=(const LiftedPages&) = delete;
};

bool touches_guarded_block(const Touch& touch);

enum class RegisteredFault : u8 {
    programs,   // No protection of ours made it.
    outdated,   // The protection has changed since, so the instruction must be tried again.
    neighbour,  // Of bytes that only share the page.
    registered,
};

// Only while lifted. A page whose neighbours are used too often is given up.
RegisteredFault explain_fault(Address address);

}  // namespace warpchalk::runtime
