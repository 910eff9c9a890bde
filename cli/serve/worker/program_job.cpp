#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/serve/worker/hidden_paths.hpp"
#include "cli/serve/worker/jobs.hpp"
#include "cli/serve/worker/limits.hpp"
#include "cuda/process/process.hpp"
#include "cuda/runner/run_program.hpp"
#include "cuda/toolchain/compiler_log.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/site/orders.hpp"
#include "sim/base/files.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compiled/file_kind.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::serve {
namespace {

constexpr const char* server_remark =
    "The program ran on the server, with limits, no input, no network, and no files but its own.";

// Nobody can give the server's nvcc an option, so it takes the one that nvcc asks for.
std::string built_executable(ProgramSources sources) {
    try {
        return build_program(sources).executable;
    } catch (const InputError& error) {
        const std::string log = error.what();
        const auto says = [&](const char* words) { return log.find(words) != std::string::npos; };
        if (sources.options.flags.empty() && (says("-rdc=true") || says("separate compilation"))) {
            sources.options.flags = {"-rdc=true"};
            return built_executable(std::move(sources));
        }
        std::vector<Diagnostic> diagnostics = parse_diagnostics(log);
        if (diagnostics.empty() || dynamic_cast<const SourceError*>(&error) != nullptr) throw;
        throw SourceError(log, std::move(diagnostics));
    }
}

// A recording lacks it, and the student has no terminal.
void add_standard_error(Recording& recording, std::string text) {
    constexpr std::size_t most_shown = 2'000;
    text.erase(text.find_last_not_of(" \n") + 1);
    if (text.empty()) return;
    text = without_server_paths(std::move(text));
    if (text.size() > most_shown) text = "..." + text.substr(text.size() - most_shown);
    recording.remarks.insert(recording.remarks.begin(),
                             fmt::format("On standard error, it wrote: {}", decode_text(text)));
}

void hide_paths_in(Recording& recording) {
    const auto hide = [](std::string& text) { text = without_server_paths(std::move(text)); };
    hide(recording.unsupported);
    std::ranges::for_each(recording.remarks, hide);
    for (HostEvent& event : recording.events)
        if (auto* output = std::get_if<host::Output>(&event.action)) hide(output->text);
}

}  // namespace

Message run_ordered_program(const Job& job) {
    const site::ProgramOrder order = site::decode_program_order(job.order);
    Sandbox sandbox = toolkit_sandbox();
    // A lesson's header may lie beside its folder.
    sandbox.readable.push_back(std::filesystem::path(job.folder).parent_path());
    sandbox.limits = tool_limits;
    std::filesystem::current_path(job.folder);

    ProgramSources sources{.options = {.defines = order.defines}, .build = order.settings.build, .sandbox = sandbox};
    for (const SourceFile& file : order.files) {
        save_with_folders(job.folder + '/' + file.name, file.text);
        if (is_program_source(file.name)) sources.files.push_back(file.name);
    }
    if (sources.files.empty()) throw InputError("A program needs a source file, with a name such as main.cu.");
    const std::string title = *std::ranges::min_element(sources.files, {}, kind_of_file);
    const std::string executable = built_executable(std::move(sources));
    job.channel.send(Message::Kind::built);

    const MemoryFile errors;
    dup2(errors.descriptor(), STDERR_FILENO);
    ProgramRun run = run_program({.executable = executable,
                                  .arguments = order.arguments,
                                  .title = title,
                                  .settings = order.settings,
                                  .control = {.timeout_seconds = launch_seconds},
                                  .record = true,
                                  .no_device = order.no_device,
                                  .quiet = true,
                                  .sandbox = sandbox,
                                  .folder = job.folder,
                                  .limits = program_limits,
                                  .sandbox_remark = server_remark});
    if (!run.recording)
        throw Unsupported(fmt::format("{} ended before it could be recorded. {}", title, server_remark));
    hide_paths_in(*run.recording);
    add_standard_error(*run.recording, errors.contents());
    // No file of the student's starts with a dot.
    save_chalk(".recording", *run.recording);
    return {Message::Kind::answer, read_file(".recording", chalk_memory_limit)};
}

}  // namespace warpchalk::serve
