// Comments that silence a kind of finding on their own line: `// warpchalk: ignore race`.
#pragma once

#include <string>
#include <vector>

#include "sim/model/finding.hpp"

namespace warpchalk {

bool has_ignore_comment(const Sources& sources, const SourceLine& where, FindingKind kind);
// A sentence for each such comment that cannot be understood, and so silences nothing.
std::vector<std::string> ignore_comment_mistakes(const Sources& sources);

}  // namespace warpchalk
