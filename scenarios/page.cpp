#include "scenarios/page.hpp"

#include <algorithm>

namespace warpchalk {

u64 Setup::step_number(u64 count) const {
    if (step >= 0) return std::min(static_cast<u64>(step), count);
    return count - std::min(static_cast<u64>(-(step + 1)), count);
}

}  // namespace warpchalk
