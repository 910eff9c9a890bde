// The source's names for PTX symbols. A name that is not mangled comes back as it is.
#pragma once

#include <string>
#include <string_view>

namespace warpchalk::ptx {

// Without result type or parameters: "_Z6reduceILi256EEvPf" gives "reduce<256>".
std::string function_name(std::string_view symbol);
// Without the function that it is declared in: "_ZZ6reducePfE4tile" gives "tile".
std::string variable_name(std::string_view symbol);

}  // namespace warpchalk::ptx
