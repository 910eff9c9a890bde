// The source's names for PTX symbols. A name that is not mangled comes back as it is.
#pragma once

#include <string>
#include <string_view>

namespace warpchalk::ptx {

// Without result type or parameters: "_Z6reduceILi256EEvPf" gives "reduce<256>".
std::string function_name(std::string_view symbol);
// Without the function that it is declared in: "_ZZ6reducePfE4tile" gives "tile".
std::string variable_name(std::string_view symbol);

// What stands between the quotes of a string, such as a file's name.
std::string unescaped(std::string_view rest);

// The one array in which the compiler keeps all of a function's local variables.
inline bool is_local_depot(std::string_view symbol) {
    return symbol.starts_with("__local_depot");
}

}  // namespace warpchalk::ptx
