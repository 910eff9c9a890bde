// What every shell's platform has alike. A browser has a file system too, in memory.
#pragma once

#include "gui/model/views/gpu_model.hpp"
#include "sim/compare/gpu_results.hpp"

namespace warpchalk::gui {

Files own_files();
Library own_library(decltype(Library::load) load);

Target recorded_target(const std::string& path);
// It keeps the build that it was made with.
std::shared_ptr<const Recording> recording_under(std::shared_ptr<const Recording> recording, Settings settings);

using JudgeSweeps = std::function<std::vector<compare::SweepResult>(const std::vector<compare::GpuResults>&)>;
GpuModel recorded_gpu_model(const Session& session, const JudgeSweeps& sweeps);

}  // namespace warpchalk::gui
