// A program can hold only one such definition, so all JSON that has a SourceLine takes it from here.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/base/source.hpp"

namespace warpchalk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line, column)

}  // namespace warpchalk
