#include "cuda/compile/nvcc/link.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cuda/compile/nvcc/libraries.hpp"
#include "cuda/compile/nvcc/process.hpp"
#include "cuda/compile/nvcc/stage.hpp"
#include "cuda/compile/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::nvcc {
namespace {

// One that is named and never called does no harm, so these are refused only if a symbol is missing.
bool is_replaced_library(std::string_view name) {
    return name.starts_with("cudart") || name == "cudadevrt" || name == "culibos" || !refused_library(name).empty();
}

// Objects are known by their names in the cache, and sources by their places on a stage that is gone.
std::string with_users_names(std::string log, const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    for (std::size_t index = 0; index < objects.size(); ++index)
        replace_each(log, objects[index].path, arguments.inputs[index]);
    return without_stage_paths(std::move(log));
}

void refuse_missing_library(const std::string& log) {
    constexpr std::string_view before = "undefined reference to `";
    for (std::size_t at = log.find(before); at != std::string::npos; at = log.find(before, at + 1)) {
        const std::size_t begin = at + before.size();
        const std::string symbol = log.substr(begin, log.find('\'', begin) - begin);
        // These libraries have C interfaces, so a function with its parameters spelled out is the user's own.
        const std::string_view library = symbol.find('(') == std::string::npos ? refused_library(symbol) : "";
        if (library.empty()) continue;
        const std::size_t line_start = log.rfind('\n', at) + 1;
        std::string place = log.substr(line_start, log.find(":(", line_start) - line_start);
        if (const std::size_t linker = place.find("ld: "); linker != std::string::npos) place.erase(0, linker + 4);
        const bool has_place = place.find(before) == std::string::npos && !place.empty();
        refuse_library(library, fmt::format("calls {}{}", symbol, has_place ? " at " + place : ""));
    }
}

[[noreturn]] void refuse_program_without_main(const Arguments& arguments) {
    const std::string& path = arguments.inputs.front();
    throw InputError(fmt::format(
        R"({0} has no main function, so there is no program to run.
If main is in another file, name that file too. To run a kernel by itself, make a scenario:
save a file like this as scenario.toml in the same folder, with your kernel's name and arguments,

    source = "{1}"

    [[buffer]]
    name = "x"
    type = "float"
    size = 64
    fill = "i"

    [[launch]]
    kernel = "my_kernel"
    grid = 2
    block = 32
    args = ["x", 64]

and then run: warpchalk check scenario.toml)",
        path, path.substr(path.rfind('/') + 1)));
}

}  // namespace

std::vector<std::string> link_command(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    const auto placed = [&](const std::string& path) {
        return arguments.sandbox ? std::filesystem::absolute(path).string() : path;
    };
    const std::string runtime = runtime_library();
    std::vector<std::string> command{toolkit().host_compiler};
    command.insert(command.end(), arguments.host_flags.begin(), arguments.host_flags.end());
    // Ours comes before any other folder with a libcudart, and even before LD_LIBRARY_PATH.
    command.insert(command.end(), {"-Xlinker", "-rpath", "-Xlinker", runtime.substr(0, runtime.rfind('/')),
                                   "-Wl,--disable-new-dtags,--allow-shlib-undefined"});
    command.insert(command.end(), arguments.link_flags.begin(), arguments.link_flags.end());
    command.emplace_back("-Wl,--start-group");
    for (const CompiledObject& object : objects) command.push_back(placed(object.path));
    for (const std::string& folder : arguments.library_folders) command.push_back("-L" + placed(folder));
    for (const std::string& library : arguments.libraries) {
        if (!is_replaced_library(library)) command.push_back("-l" + library);
    }
    command.insert(command.end(), {"-Wl,--end-group,--no-as-needed", runtime, "-lpthread", "-ldl", "-lrt"});
    return command;
}

std::string link_program(const Arguments& arguments, const std::vector<CompiledObject>& objects,
                         const ScratchFolder& scratch, const std::string& output) {
    std::vector<std::string> command = link_command(arguments, objects);
    command.insert(command.end(), {"-o", output});
    std::optional<Sandbox> sandbox = arguments.sandbox;
    for (const CompiledObject& object : objects)
        if (sandbox && object.cached) sandbox->readable.push_back(object.path);
    // Unconfined, it runs here, since its flags may name files.
    ToolRun linker(command, sandbox ? scratch.path() : "", sandbox);
    const bool linked = linker.succeeded();
    std::string log = with_users_names(linker.log(), arguments, objects);
    if (linked) return log;
    if (log.find("undefined reference to `main'") != std::string::npos) refuse_program_without_main(arguments);
    refuse_missing_library(log);
    while (log.ends_with('\n')) log.pop_back();
    throw InputError(log.empty() ? "The linker was stopped before it had finished." : log);
}

}  // namespace warpchalk::nvcc
