#include "cuda/toolchain/nvcc/build_program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "cuda/toolchain/nvcc/link.hpp"
#include "sim/base/error.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk {
namespace {

nvcc::Arguments arguments_for(const ProgramSources& sources) {
    std::vector<std::string> words;
    for (const std::string& flags : sources.options.flags) {
        for (std::string& word : split_words(flags)) words.push_back(std::move(word));
    }
    nvcc::Arguments arguments = nvcc::parse_arguments(words, sources.sandbox);
    if (arguments.goal != nvcc::Goal::executable || arguments.dry_run || arguments.clean ||
        arguments.device_syntax_only) {
        throw InputError("Those nvcc flags would not give a program to run. For other goals, use `warpchalk nvcc`.");
    }
    if (sources.build == Build::as_written) arguments.build = Build::as_written;
    arguments.may_be_launcher = true;
    arguments.unsaved = sources.options.unsaved;
    arguments.interrupt = sources.options.interrupt;
    for (const std::string& define : sources.options.defines) arguments.macro_flags.push_back("-D" + define);
    for (const std::string& folder : sources.options.include_folders) arguments.include_folders.push_back({folder});
    std::vector<std::string> inputs;
    for (const std::string& file : sources.files) {
        arguments.require_readable(file);
        if (access(file.c_str(), R_OK) != 0) throw InputError(fmt::format("Cannot read {}.", file));
        const std::size_t slash = file.rfind('/');
        if (kind_of_file(file) != FileKind::header) {
            inputs.push_back(file);
        } else {
            arguments.include_folders.push_back({slash == std::string::npos ? "." : file.substr(0, slash + 1)});
        }
    }
    arguments.inputs.insert(arguments.inputs.begin(), inputs.begin(), inputs.end());
    for (const std::string& input : arguments.inputs) arguments.require_readable(input);
    if (arguments.inputs.empty()) throw InputError("A header is no program. Name the .cu file that includes it too.");
    return arguments;
}

// Nothing says which files a library brings in, so a program that has one is linked each time.
std::optional<std::string> foreseen_name(const nvcc::Arguments& arguments,
                                         const std::vector<nvcc::CompiledObject>& objects) {
    if (!nvcc::links_only_cached_objects(arguments, objects)) return std::nullopt;
    nvcc::CacheKey key(arguments.sandbox);
    key.add(nvcc::link_command(arguments, objects)).add(arguments.nvlink_flags);
    return key.add(arguments.device_link ? "nvlink" : "").text();
}

}  // namespace

bool is_program_source(const std::string& path) {
    return kind_of_file(path) != FileKind::other;
}

BuiltProgram build_program(const ProgramSources& sources) {
    const nvcc::Arguments arguments = arguments_for(sources);
    const nvcc::Cache cache;
    const std::vector<nvcc::CompiledObject> objects = nvcc::compile_inputs(arguments, cache);
    BuiltProgram program;
    for (const nvcc::CompiledObject& object : objects) {
        program.warnings += object.warnings;
        program.headers.insert(program.headers.end(), object.headers.begin(), object.headers.end());
    }
    const auto is_ready = [&](const std::string& name) {
        return cache.has(name) && access(cache.path(name).c_str(), X_OK) == 0;
    };
    std::optional<std::string> name = foreseen_name(arguments, objects);
    std::optional<std::string> warnings = name && is_ready(*name) ? cache.read(*name + ".log") : std::nullopt;
    if (!warnings) {
        const nvcc::LinkedFile linked = nvcc::link_program(arguments, objects);
        warnings = linked.warnings;
        if (name) cache.write(*name + ".log", *warnings);
        if (!name) name = nvcc::CacheKey(arguments.sandbox).add(linked.bytes).text();
        if (!is_ready(*name)) cache.write_executable(*name, linked.bytes);
        cache.trim();
    }
    program.executable = cache.path(*name);
    program.warnings += *warnings;
    return program;
}

}  // namespace warpchalk
