// What each kind of finding means, in a sentence.
#pragma once

#include <string_view>

#include "sim/model/finding.hpp"

namespace warpchalk {

std::string_view summary_of(FindingKind kind);

}  // namespace warpchalk
