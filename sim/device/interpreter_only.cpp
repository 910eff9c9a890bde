// Stands in for sim/accelerate in a build that leaves it out.
#include "sim/machine/accelerator.hpp"

#ifdef WARPCHALK_INTERPRETER_ONLY
void warpchalk::fuse_instructions(Kernel& /*kernel*/) {}

warpchalk::Accelerator warpchalk::make_accelerator(const Settings& /*settings*/, const RunControl& /*control*/) {
    return {};
}
#endif
