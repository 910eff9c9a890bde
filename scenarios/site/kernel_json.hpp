// A compiled kernel as JSON, in a site's files and in a server's answers.
#pragma once

#include <nlohmann/json.hpp>

#include "scenarios/scenario/source_line_json.hpp"
#include "sim/compiled/kernel_request.hpp"

namespace warpchalk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AssembledFunction, name, registers, frame_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MachineCode, functions, of_other_build, listing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModuleImage, ptx, debug_ptx, machine_code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFile, name, path, text, defines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, where, is_error, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompiledKernel, image, sources, ptx_names, warnings, linked)

}  // namespace warpchalk
