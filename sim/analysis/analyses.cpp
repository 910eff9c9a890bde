#include "sim/analysis/analysis.hpp"
#include "sim/analysis/memory_faults.hpp"

namespace warpchalk {

std::vector<std::unique_ptr<Analysis>> make_analyses(const Settings& /*settings*/, const GlobalMemory& memory) {
    std::vector<std::unique_ptr<Analysis>> analyses;
    analyses.push_back(make_memory_faults(memory));
    return analyses;
}

}  // namespace warpchalk
