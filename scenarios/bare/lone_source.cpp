#include "scenarios/bare/lone_source.hpp"

#include <algorithm>
#include <filesystem>

#include "scenarios/bare/bare_scenario.hpp"
#include "scenarios/bare/launcher_scenario.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compiled/file_kind.hpp"
#include "sim/source/device_part.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {

std::optional<Scenario> guessed_scenario(const LoneSource& source, const KernelCompiler& compiler) {
    const FileKind kind = kind_of_file(source.path);
    if (kind != FileKind::cuda && kind != FileKind::header) return std::nullopt;
    const auto unsaved = source.options.unsaved.find(source.path);
    const std::filesystem::path path = std::filesystem::absolute(source.path).lexically_normal();
    const SourceFile file{path.filename(), path,
                          unsaved != source.options.unsaved.end() ? unsaved->second : read_text_file(source.path)};
    const inspect::Excerpt code(file.text);
    if (code.has("main (") && inspect::defines_any_of(file.text, {"main"})) return std::nullopt;
    if (std::optional<Scenario> launcher = guessing::scenario_of_launcher(file)) return launcher;
    if (!code.has("__global__")) return std::nullopt;
    return guessing::scenario_of_kernels(file, source, compiler);
}

}  // namespace warpchalk
