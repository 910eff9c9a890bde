#include "sim/analysis/analysis.hpp"
#include "sim/analysis/memory_faults.hpp"
#include "sim/analysis/misuse.hpp"

namespace warpchalk {

std::vector<std::unique_ptr<Analysis>> make_analyses(const Settings& /*settings*/, const GlobalMemory& memory) {
    std::vector<std::unique_ptr<Analysis>> analyses;
    analyses.push_back(make_memory_faults(memory));
    analyses.push_back(make_misuse_analysis());
    return analyses;
}

}  // namespace warpchalk
