#include "scenarios/scenario/recorder/results_file.hpp"

#include <fmt/format.h>

#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk {

std::string stored_results_path(const Scenario& scenario) {
    const std::string& name = scenario.file.name;
    return fmt::format("{}/{}.gpu.json", scenario.folder, name.substr(0, name.rfind('.')));
}

std::vector<compare::GpuResults> stored_results(const Scenario& scenario, const CompileOptions& options) {
    const std::string path = stored_results_path(scenario);
    if (scenario.folder.empty() || !options.flags.empty() || !is_file(path)) return {};
    return compare::decode_results(read_file(path, u64{4} << 30), path);
}

}  // namespace warpchalk
