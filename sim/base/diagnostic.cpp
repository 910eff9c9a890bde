#include "sim/base/diagnostic.hpp"

#include <fmt/format.h>

namespace warpchalk {

SourceError::SourceError(const SourceLine& where, const std::string& message)
    : SourceError(where.known() ? fmt::format("{}:{}: error: {}", where.file, where.line, message)
                                : fmt::format("{}: error: {}", where.file, message),
                  {Diagnostic{where, true, message}}) {}

}  // namespace warpchalk
