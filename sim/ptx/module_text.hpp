// What is asked of a module's text, or changed in it, without parsing it.
#pragma once

#include <string>
#include <string_view>

namespace warpchalk::ptx {

// Whether it was compiled with -G.
bool is_debug_build(std::string_view ptx);
// Of a build with -G: whether the optimiser might warn of an atomic on local memory.
bool may_have_local_atomic(std::string_view ptx);
// Gives every floating-point multiply a rounding mode, which forbids fusing it with an add. It has the same meaning.
std::string unfused_ptx(std::string ptx);

}  // namespace warpchalk::ptx
