// A report's findings as SARIF 2.1.0, in the subset that GitHub's code scanning reads (docs/editors-and-ci.md).
#pragma once

#include <map>
#include <string>

#include "sim/model/report.hpp"

namespace warpchalk {

struct SarifSetting {
    std::string version;                       // warpchalk's.
    std::string root;                          // The repository's folder.
    std::map<std::string, std::string> paths;  // By the sources' names: from the root, or else absolute.
    std::string target;                        // Likewise. It takes what has no line, if there are no sources.
};

// As it stands in an address.
std::string uri_path(std::string_view path);

// What was not checked, and a program's failure, are results too, since an empty list reads as "all is well".
std::string sarif_report(const Report& report, const SarifSetting& setting);

}  // namespace warpchalk
