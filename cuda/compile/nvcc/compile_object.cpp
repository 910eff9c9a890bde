#include "cuda/compile/nvcc/compile_object.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <filesystem>
#include <thread>

#include "cuda/compile/diagnostic.hpp"
#include "cuda/compile/nvcc/capsule.hpp"
#include "cuda/compile/nvcc/libraries.hpp"
#include "cuda/compile/nvcc/process.hpp"
#include "cuda/compile/nvcc/stage.hpp"
#include "cuda/compile/toolkit.hpp"
#include "sim/base/cores.hpp"
#include "sim/base/pasted_characters.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::nvcc {
namespace {

// Changes whenever objects are made differently.
constexpr std::string_view object_format = "object 2";

std::string tool_identity(const std::string& path) {
    struct stat status{};
    stat(path.c_str(), &status);
    return fmt::format("{} {} {}", path, status.st_size, status.st_mtime);
}

CacheKey recipe_key(const Stage& stage, const Arguments& arguments) {
    CacheKey key(arguments.sandbox);
    key.add(object_format).add(tool_identity(toolkit().nvcc)).add(tool_identity(toolkit().host_compiler));
    return key.add(name_of(arguments.build)).add(stage.recipe());
}

// A change in which headers are included begins with a change to one of those that were, so the old list serves.
std::string object_name(CacheKey key, const Stage& stage, const std::vector<std::string>& staged_headers) {
    for (const std::string& header : staged_headers) {
        key.add(header);
        for (const std::string& path : stage.candidates(header)) key.add_file(path);
    }
    return key.text();
}

// nvcc writes one prerequisite to a line.
std::vector<std::string> users_headers(const Stage& stage, const std::string& make_rule) {
    std::vector<std::string> headers;
    for (std::string line : words_between(make_rule, "\n")) {
        if (!line.starts_with(' ')) continue;
        if (line.ends_with(" \\")) line.resize(line.size() - 2);
        line.erase(0, line.find_first_not_of(' '));
        for (std::size_t at = line.find("\\ "); at != std::string::npos; at = line.find("\\ ", at)) line.erase(at, 1);
        if (line != stage.source_name() && !stage.resolve(line).path.empty()) headers.push_back(line);
    }
    return headers;
}

void refuse_missing_library_header(const std::string& log) {
    constexpr std::string_view before = "fatal error: ";
    const std::size_t end = log.find(": No such file or directory");
    const std::size_t begin = log.rfind(before, end);
    if (end == std::string::npos || begin == std::string::npos) return;
    const std::string header = log.substr(begin + before.size(), end - begin - before.size());
    const std::size_t line_start = log.rfind('\n', begin) + 1;
    const std::string place = log.substr(line_start, log.rfind(':', begin - 3) - line_start);
    const std::string_view library = refused_library(header);
    // A header of the user's may well be called cuMatrix.h; the driver API's own is never missing.
    if (!library.empty() && library != refused_library("cuda")) {
        refuse_library(library, fmt::format("includes {} at {}", header, place));
    }
}

std::string pasted_hint_at(const Stage& stage, const SourceLine& staged) {
    try {
        const bool own = staged.file == stage.source_name();
        const SourceFile file{.text = own ? stage.source_text() : read_text_file(stage.resolve(staged.file).path)};
        return pasted_character_hint(file.line(staged.line));
    } catch (const std::runtime_error&) {
        return {};  // It is none of the user's files.
    }
}

[[noreturn]] void fail_compile(const Stage& stage, const std::string& raw_log) {
    std::string log = stage.translate(raw_log);
    refuse_missing_library_header(log);
    while (log.ends_with('\n')) log.pop_back();
    if (log.empty()) log = "nvcc was stopped before it had finished.";
    std::vector<Diagnostic> diagnostics = parse_diagnostics(log);
    const std::vector<Diagnostic> staged = parse_diagnostics(raw_log);
    for (std::size_t i = 0; i < std::min(diagnostics.size(), staged.size()); ++i) {
        Diagnostic& diagnostic = diagnostics[i];
        const std::string hint = diagnostic.is_error ? pasted_hint_at(stage, staged[i].where) : "";
        if (hint.empty()) continue;
        log += fmt::format("\n{}:{}: {}", diagnostic.where.file, diagnostic.where.line, hint);
        diagnostic.message += ". " + hint;
        break;
    }
    throw SourceError(log, std::move(diagnostics));
}

std::vector<std::string> with_goal(std::vector<std::string> command, std::initializer_list<std::string> goal) {
    command.insert(command.end(), goal);
    return command;
}

Sources staged_sources(const Stage& stage, const ScratchFolder& scratch, const std::vector<std::string>& headers) {
    Sources sources{{stage.resolve(stage.source_name()).name, scratch.path(stage.source_name()), stage.source_text()}};
    for (const std::string& header : headers) {
        const StagedFile file = stage.resolve(header);
        if (file.is_library) continue;
        try {
            sources.push_back(
                {file.name, header.starts_with('/') ? header : scratch.path(header), read_text_file(file.path)});
        } catch (const std::runtime_error&) {
            continue;  // Too large to show, or no text: its code counts as a library's.
        }
    }
    return sources;
}

void seal_object(const ScratchFolder& scratch, const Capsule& capsule, const Arguments& arguments) {
    scratch.write("capsule", capsule.encode());
    std::vector<std::string> command{host_tool("objcopy"), "--add-section", fmt::format("{}=capsule", capsule_section)};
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

bool any_saved_since(const Stage& stage, const std::vector<std::string>& headers,
                     std::filesystem::file_time_type then) {
    return std::ranges::any_of(headers, [&](const std::string& header) {
        std::error_code gone;
        const auto saved = std::filesystem::last_write_time(stage.resolve(header).path, gone);
        return gone || (saved >= then && saved <= std::filesystem::file_time_type::clock::now());
    });
}

CompiledObject compile_afresh(const Arguments& arguments, const Stage& stage, const CacheKey& key, const Cache& cache) {
    const auto started = std::filesystem::file_time_type::clock::now();
    const ScratchFolder scratch;
    stage.set_up(scratch);
    ToolRun compile(with_goal(stage.command(arguments.build), {"-c", "-o", "object.o", "-MD", "-MF", "headers"}),
                    scratch.path(), arguments.sandbox);
    Capsule capsule{.folder = scratch.path()};
    if (stage.kind() == FileKind::cuda && arguments.build == Build::optimised) {
        // Only names and types come from this build, so the program runs without it.
        ToolRun debug(with_goal(stage.command(Build::as_written), {"-ptx", "-o", "debug.ptx"}), scratch.path(),
                      arguments.sandbox);
        if (debug.succeeded(arguments.interrupt)) capsule.debug_ptx = scratch.read("debug.ptx");
    }
    // An object without its names must not reach the cache.
    const bool compiled = compile.succeeded(arguments.interrupt);
    if (arguments.interrupt != nullptr && *arguments.interrupt) throw InputError("The build was stopped.");
    if (!compiled) fail_compile(stage, compile.log());

    const std::vector<std::string> headers = users_headers(stage, scratch.read("headers"));
    std::string name = object_name(key, stage, headers);
    // The compiler may have read such a header as it was before, so nothing must find this object again.
    if (any_saved_since(stage, headers, started)) name = CacheKey().add(name).add(scratch.path()).text();
    const std::string warnings = stage.translate(compile.log());
    capsule.sources = staged_sources(stage, scratch, headers);
    for (const std::string& flag : arguments.macro_flags) {
        if (flag.starts_with("-D")) capsule.defines.push_back(flag.substr(2));
    }
    seal_object(scratch, capsule, arguments);
    cache.write(name + ".log", warnings);
    cache.write(name + ".o", scratch.read("object.o"));
    cache.write(key.text() + ".headers", fmt::format("{}", fmt::join(headers, "\n")));
    cache.trim();
    return describe_object(stage, headers, cache.path(name + ".o"), warnings);
}

}  // namespace

CompiledObject compile_object(const Arguments& arguments, const std::string& source, const Cache& cache) {
    const Stage stage(arguments, source);
    const CacheKey key = recipe_key(stage, arguments);
    if (const std::optional<std::string> list = cache.read(key.text() + ".headers")) {
        const std::vector<std::string> headers = words_between(*list, "\n");
        const std::string name = object_name(key, stage, headers);
        const std::optional<std::string> warnings = cache.read(name + ".log");
        if (warnings && cache.has(name + ".o"))
            return describe_object(stage, headers, cache.path(name + ".o"), *warnings);
    }
    return compile_afresh(arguments, stage, key, cache);
}

std::vector<CompiledObject> compile_inputs(const Arguments& arguments, const Cache& cache) {
    const std::vector<std::string>& inputs = arguments.inputs;
    std::vector<CompiledObject> objects(inputs.size());
    std::vector<std::exception_ptr> failures(inputs.size());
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

std::string translate_source(const Arguments& arguments, const std::string& source, const std::string& goal) {
    const Stage stage(arguments, source);
    const ScratchFolder scratch;
    stage.set_up(scratch);
    ToolRun run(with_goal(stage.command(arguments.build), {goal, "-o", "result"}), scratch.path(), arguments.sandbox);
    if (!run.succeeded()) fail_compile(stage, run.log());
    return scratch.read("result");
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
