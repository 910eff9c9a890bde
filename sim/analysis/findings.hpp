// Collects a run's findings, so that one bug is one finding however often it happens.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/report/finding.hpp"

namespace warpchalk {

class Findings {
public:
    // A finding of the same kind and severity on the same line only adds to the first one's count.
    void add(Finding finding);
    std::vector<Finding> all() const;

private:
    struct Entry {
        Finding finding;
        u64 repeats = 0;
    };

    std::vector<Entry> entries_;
    std::map<std::tuple<FindingKind, Severity, std::string, u32>, std::size_t> places_;
};

}  // namespace warpchalk
