#include "cuda/toolchain/nvcc/compile_object.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "cuda/process/process.hpp"
#include "cuda/protocol/source_bundle.hpp"
#include "cuda/toolchain/nvcc/prerequisites.hpp"
#include "cuda/toolchain/nvcc/translation.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/cores.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::nvcc {
namespace {

// Changes whenever objects are made differently.
constexpr std::string_view object_format = "object 5";

CacheKey recipe_key(const Stage& stage, const Arguments& arguments) {
    CacheKey key(arguments.sandbox);
    key.add(object_format).add_installed_file(toolkit().nvcc).add_installed_file(toolkit().host_compiler);
    return key.add(name_of(arguments.own_build)).add(stage.recipe());
}

std::vector<std::string> with_goal(std::vector<std::string> command, std::initializer_list<std::string> goal) {
    command.insert(command.end(), goal);
    return command;
}

void seal_object(const ScratchFolder& scratch, const SourceBundle& bundle, const Arguments& arguments) {
    scratch.write("bundle", bundle.encode());
    std::vector<std::string> command{host_tool("objcopy"), "--add-section", fmt::format("{}=bundle", bundle_section)};
    if (arguments.relocatable) {
        ToolRun symbols({host_tool("nm"), "--undefined-only", "object.o"}, scratch.path(), arguments.sandbox);
        if (!symbols.succeeded()) throw InputError(symbols.log());
        for (const std::string& line : words_between(symbols.log(), "\n")) {
            const std::size_t name = line.find("__cudaRegisterLinkedBinary");
            if (name == std::string::npos) continue;
            command.push_back(fmt::format("--redefine-sym={}={}", line.substr(name), register_relocatable_symbol));
        }
    }
    ToolRun seal(with_goal(command, {"object.o"}), scratch.path(), arguments.sandbox);
    if (!seal.succeeded()) throw InputError(seal.log());
}

CompiledObject describe_object(const Stage& stage, const std::vector<std::string>& staged_headers, std::string path,
                               std::string warnings) {
    CompiledObject object{.path = std::move(path), .warnings = std::move(warnings), .cached = true};
    for (const std::string& header : staged_headers) object.headers.push_back(stage.resolve(header).path);
    return object;
}

CompiledObject compile_afresh(const Arguments& arguments, const std::string& source, const Stage& stage,
                              const CacheKey& key, const Cache& cache) {
    const timespec started = file_system_time();
    const ScratchFolder scratch;
    stage.set_up(scratch);
    ToolRun compile(with_goal(stage.command(arguments.build, true), {"-c", "-o", "object.o", "-MD", "-MF", "headers"}),
                    scratch.path(), arguments.sandbox);
    SourceBundle bundle{.folder = scratch.path()};
    const bool wants_names = stage.kind() == FileKind::cuda && arguments.build == Build::optimised;
    if (wants_names) {
        // Only names and types come from this build, so the program runs without it.
        ToolRun debug(with_goal(stage.command(Build::as_written), {"-ptx", "-o", "debug.ptx"}), scratch.path(),
                      arguments.sandbox);
        if (debug.succeeded(arguments.interrupt)) bundle.debug_ptx = scratch.read("debug.ptx");
    }
    const bool wants_registers = stage.kind() == FileKind::cuda && arguments.build != arguments.own_build;
    if (wants_registers) {
        ToolRun own(with_goal(stage.command(arguments.own_build, true), {"-fatbin", "-o", "own.fatbin"}),
                    scratch.path(), arguments.sandbox);
        if (own.succeeded(arguments.interrupt)) bundle.own_fatbinary = scratch.read("own.fatbin");
    }
    const bool compiled = compile.succeeded(arguments.interrupt);
    if (arguments.interrupt != nullptr && *arguments.interrupt) throw InputError("The build was stopped.");
    if (!compiled) {
        if (('\n' + compile.log()).find("\nptxas") != std::string::npos)
            refuse_device_code(arguments, {source}, compile.log());
        fail_compile(stage, compile.log());
    }

    Prerequisites prerequisites = Prerequisites::named_by(scratch.read("headers"));
    const bool foreseeable = prerequisites.scan(arguments, stage);
    const std::vector<std::string> headers = prerequisites.users_headers(stage);
    const Prerequisites::State state = prerequisites.state(key, stage);
    // The other build may be missing only because a disk was full, or a tool was killed.
    const bool whole = wants_names == !bundle.debug_ptx.empty() && wants_registers == !bundle.own_fatbinary.empty();
    const bool reusable = foreseeable && state.settled_before(started) && whole;
    const std::string name = reusable ? state.name : CacheKey().add(state.name).add(scratch.path()).text();
    const std::string warnings = stage.translate(compile.log());
    bundle.sources = staged_sources(stage, scratch, headers);
    for (const std::string& flag : arguments.macro_flags) {
        if (flag.starts_with("-D")) bundle.defines.push_back(flag.substr(2));
    }
    seal_object(scratch, bundle, arguments);
    cache.write(name + ".log", warnings);
    cache.write(name + ".o", scratch.read("object.o"));
    if (reusable) cache.write(key.text() + ".headers", prerequisites.encode());
    cache.trim();
    return describe_object(stage, headers, cache.path(name + ".o"), warnings);
}

void refuse_device_input(const std::string& path) {
    for (const char* ending : {".ptx", ".cubin", ".fatbin", ".ltoir", ".gpu"}) {
        if (has_extension(path, ending))
            throw Unsupported(
                fmt::format("{} cannot be built into a program: device code is taken only as CUDA source.", path));
    }
}

}  // namespace

CompiledObject compile_object(const Arguments& arguments, const std::string& source, const Cache& cache) {
    const Stage stage(arguments, source);
    const CacheKey key = recipe_key(stage, arguments);
    if (const std::optional<std::string> list = cache.read(key.text() + ".headers")) {
        // A change in what is included begins with a change to one of the old prerequisites, so their list serves.
        const Prerequisites prerequisites = Prerequisites::decode(*list);
        const std::string name = prerequisites.state(key, stage).name;
        const std::optional<std::string> warnings = cache.read(name + ".log");
        if (warnings && cache.has(name + ".o"))
            return describe_object(stage, prerequisites.users_headers(stage), cache.path(name + ".o"), *warnings);
    }
    return compile_afresh(arguments, source, stage, key, cache);
}

std::vector<CompiledObject> compile_inputs(const Arguments& arguments, const Cache& cache) {
    const std::vector<std::string>& inputs = arguments.inputs;
    std::vector<CompiledObject> objects(inputs.size());
    std::vector<std::exception_ptr> failures(inputs.size());
    for (const std::string& input : inputs) refuse_device_input(input);
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t index = next++; index < inputs.size(); index = next++) {
            try {
                const bool is_source = kind_of_input(arguments, inputs[index]) < FileKind::header;
                objects[index] =
                    is_source ? compile_object(arguments, inputs[index], cache) : CompiledObject{inputs[index]};
            } catch (...) {
                failures[index] = std::current_exception();
            }
        }
    };
    {
        std::vector<std::jthread> others;
        const std::size_t workers = std::min<std::size_t>(inputs.size(), usable_cores());
        while (others.size() + 1 < workers) others.emplace_back(work);
        work();
    }
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
    return objects;
}

std::string host_tool(const std::string& name) {
    // Beside x86_64-conda-linux-gnu-c++ lies x86_64-conda-linux-gnu-objcopy; beside /usr/bin/g++-14, /usr/bin/objcopy.
    const std::string& compiler = toolkit().host_compiler;
    const std::size_t folder_end = compiler.rfind('/') + 1;
    const std::size_t prefix_end = std::max(compiler.rfind('-') + 1, folder_end);
    for (const std::string& path : {compiler.substr(0, prefix_end) + name, compiler.substr(0, folder_end) + name}) {
        if (access(path.c_str(), X_OK) == 0) return path;
    }
    return "/usr/bin/" + name;
}

}  // namespace warpchalk::nvcc
