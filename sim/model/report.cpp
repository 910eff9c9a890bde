#include "sim/model/report.hpp"

#include <algorithm>

namespace warpchalk {

Traffic& Traffic::operator+=(const Traffic& other) {
    requests += other.requests;
    transactions += other.transactions;
    ideal += other.ideal;
    lines += other.lines;
    ideal_lines += other.ideal_lines;
    bytes += other.bytes;
    return *this;
}

Counts& Counts::operator+=(const Counts& other) {
    global_load += other.global_load;
    global_store += other.global_store;
    global_atomic += other.global_atomic;
    shared_load += other.shared_load;
    shared_store += other.shared_store;
    shared_atomic += other.shared_atomic;
    branches += other.branches;
    divergent_branches += other.divergent_branches;
    return *this;
}

bool Report::has_errors() const {
    return std::ranges::any_of(findings, [](const Finding& finding) { return finding.severity == Severity::error; });
}

}  // namespace warpchalk
