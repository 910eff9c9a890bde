#include "gui/web/platform.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "gui/shell/platform_parts.hpp"
#include "gui/web/messages.hpp"
#include "gui/web/site_extras.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/recorder/recorder.hpp"
#include "scenarios/site/site_files.hpp"
#include "sim/base/files.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/paths.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::gui {
namespace {

// Empty if the site has no such file.
std::optional<std::string> site_file(const std::string& path) {
    const Js answer = host().call<Js>("fetch", path);
    if (answer.isString()) throw InputError(answer.as<std::string>());
    return answer.isNull() ? std::nullopt : std::optional(answer.as<std::string>());
}

[[noreturn]] void refuse_without_compiler(std::string_view what) {
    throw Unsupported(
        fmt::format("{} needs a compiler, and this site has none. warpchalk on your own computer has one.", what));
}

std::string compiled_file(const std::string& path) {
    std::optional<std::string> bytes = site_file(path);
    if (!bytes) refuse_without_compiler("Running changed code");
    return std::move(*bytes);
}

// A server's compiler belongs here, for what the site lacks.
class SiteCompiler final : public KernelCompiler {
public:
    explicit SiteCompiler(const Scenario& scenario) : scenario_(scenario) {}

    std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const override {
        static std::map<std::string, std::shared_ptr<const CompiledKernel>> loaded;
        const std::string path = site::kernel_path(scenario_, request);
        std::shared_ptr<const CompiledKernel>& kernel = loaded[path];
        if (!kernel) kernel = std::make_shared<const CompiledKernel>(site::decode_kernel(compiled_file(path)));
        return kernel;
    }

private:
    const Scenario& scenario_;
};

Recording record_from_site(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                           const CompileOptions& options = {}, const RunControl& /*control*/ = {}) {
    if (!scenario.program) return record_kernels(scenario, knobs, settings, options, SiteCompiler(scenario));
    Recording recording =
        parse_chalk(compiled_file(site::program_path(scenario, knobs, settings.build, options)), scenario.name)
            .recording;
    recording.settings = settings;
    return recording;
}

std::shared_ptr<const Recording> recording_in_page(Target& target, const KnobValues& knobs, Settings settings) {
    if (!target.scenario) return recording_under(target.recording, std::move(settings));
    target.announce("Loading " + target.scenario->name);
    return std::make_shared<const Recording>(record_from_site(*target.scenario, knobs, settings, target.compile));
}

// Where the worker's script puts the user's files.
constexpr std::string_view opened_folder = "/opened/";

std::string path_named(const std::string& word) {
    // A lecture's targets are taken from its own folder, where a site and a dropped file have none.
    const std::filesystem::path whole = word;
    if (whole.is_absolute()) return path_exists(word) ? word : path_named(whole.filename());
    if (const std::optional<Lesson> lesson = find_lesson(word)) return lesson->folder;
    if (const std::optional<std::string> exercise = grading::find_exercise(word)) return *exercise;
    if (!has_extension(word, ".chalk") || word.find('/') != std::string::npos) {
        std::vector<std::string> names = grading::exercise_names();
        for (const Lesson& lesson : lessons()) names.push_back(lesson.name);
        throw InputError(fmt::format("This site has no lesson '{}'. {}", word, suggestion(word, names)));
    }
    const std::string path = std::string(opened_folder) + word;
    if (is_file(path)) return path;
    const std::optional<std::string> bytes = site_file(site::recording_path(word));
    if (!bytes)
        throw InputError(fmt::format("This site has no {}. If it is a file of yours, drop it on the page.", word));
    save_with_folders(path, *bytes);
    return path;
}

bool is_cuda_source(const std::string& path) {
    return has_extension(path, ".cu");
}

Target load_in_page(Library::Words words, Library::Words /*arguments*/, const CompileOptions& compile) {
    if (words.empty()) throw InputError("Nothing was named to open.");
    const std::string path = path_named(words.front());
    if (is_cuda_source(path)) refuse_without_compiler("A program");
    Target target = is_file(path) && !has_extension(path, ".toml")
                        ? recorded_target(path)
                        : Target{.scenario = std::make_shared<const Scenario>(load_scenario(path))};
    target.words = {path};
    target.compile = compile;
    return target;
}

GpuModel gpu_model_from_site(const Session& session) {
    return recorded_gpu_model(session,
                              [&](const std::vector<compare::GpuResults>&) -> std::vector<compare::SweepResult> {
                                  if (!session.target.scenario) return {};
                                  const Js file = host().call<Js>("fetch", site::sweeps_path(*session.target.scenario));
                                  // Edited code has none, whether or not the site can be reached.
                                  if (file.isNull() || file.isString()) return {};
                                  return site::decode_sweeps(file.as<std::string>());
                              });
}

void save_picture(const Session& session, const ExportOrder& order) {
    const PictureSize pixels{3200, 1800};
    const Point size{real(pixels.width), real(pixels.height)};
    const std::shared_ptr<const Scene> scene = prepare_scene(session);
    const Theme theme = theme_for(session.look);
    const PageInput untouched{.input = {.size = size, .pointer = {-1, -1}}};
    Surface surface{.live = false, .drawing = Drawing{}};
    PageElements elements;
    Commands unheard;
    WebCanvas canvas(theme, surface, untouched, scale_for(size.x, size.y, session.look), elements);
    draw_screen(canvas, *scene, {unheard, Playback{}, true});
    host().call<void>("savePicture", std::filesystem::path(order.path).filename().string(),
                      js_picture(*surface.drawing, size));
}

}  // namespace

const Platform& web_platform() {
    static const Platform platform{
        .files = own_files(),
        .library = own_library(load_in_page),
        .toolchain = {
            .record = recording_in_page,
            .compile_only = [](auto&, auto&, Build) { refuse_without_compiler("Running changed code"); },
            .work_out = [](auto& scenario, auto& prediction,
                           auto& control) { return work_out(scenario, prediction, record_from_site, control); },
            .mark = [](auto&, auto&) -> grading::Marks { refuse_without_compiler("Marking"); },
            .is_source = is_cuda_source,
            .is_header = [](const std::string& path) { return !is_cuda_source(path); }},
        .gpu = {.recorded = gpu_model_from_site,
                .measured = [](const Session&) -> GpuModel { throw Unsupported("A page cannot run code on a GPU."); }},
        .save_export = save_picture,
        .only_downloads_pictures = true,
        .extras = site_extras(),
    };
    return platform;
}

}  // namespace warpchalk::gui
