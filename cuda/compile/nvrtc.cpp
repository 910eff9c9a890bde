#include "cuda/compile/nvrtc.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "cuda/compile/includes.hpp"
#include "cuda/compile/stand_in_headers.hpp"
#include "cuda/compile/toolkit.hpp"
#include "sim/base/pasted_characters.hpp"

namespace warpchalk {
namespace {

constexpr const char* prologue_name = "command-line";
constexpr std::string_view name_list_file = "__nv_name_map";

// "NAME=VALUE" for each macro, by its last definition.
std::vector<std::string> settled_defines(const CompileOptions& options) {
    std::map<std::string, std::string> by_name;
    for (const std::string& define : options.defines) {
        if (define.find('\n') != std::string::npos) throw InputError("a macro given with -D must fit on one line");
        const std::size_t equals = define.find('=');
        by_name[define.substr(0, equals)] = equals == std::string::npos ? define + "=1" : define;
    }
    std::vector<std::string> defines;
    defines.reserve(by_name.size());
    for (const auto& [name, define] : by_name) defines.push_back(define);
    return defines;
}

// Macros come after NVRTC's built-in header, which -DT=4 would break.
std::string prologue_text(const SourceFile& source) {
    std::string text = fmt::format("#include <{}>\n", implicit_header);
    for (std::string define : source.defines) text += "#define " + define.replace(define.find('='), 1, " ") + "\n";
    return text;
}

std::vector<std::string> nvrtc_arguments(Build build, const CompileOptions& options) {
    // Warning 47: the toolkit's headers define again some macros of the stand-ins, with the same values.
    std::vector<std::string> arguments{"--gpu-architecture=compute_90", "--device-int128",
                                       build == Build::as_written ? "-G" : "-lineinfo", "--diag-suppress=47",
                                       fmt::format("--pre-include={}", prologue_name)};
    const auto sets_standard = [](const std::string& flag) { return flag.find("-std") <= 1; };
    if (std::ranges::none_of(options.flags, sets_standard)) arguments.emplace_back("--std=c++20");
    for (const std::string& folder : options.include_folders) arguments.push_back("-I" + folder);
    for (const std::string& folder : toolkit().include_folders) arguments.push_back("-I" + folder);
    arguments.insert(arguments.end(), options.flags.begin(), options.flags.end());
    return arguments;
}

class NvrtcProgram {
public:
    explicit NvrtcProgram(const TranslationUnit& unit) {
        const std::string prologue = prologue_text(unit.sources.front());
        std::vector<const char*> names{prologue_name};
        std::vector<const char*> texts{prologue.c_str()};
        for (std::size_t i = 1; i < unit.sources.size(); ++i) {
            names.push_back(unit.sources[i].name.c_str());
            texts.push_back(unit.texts[i].c_str());
        }
        for (const StandInHeader& header : stand_in_headers()) {
            if (find_source(unit.sources, header.name) != nullptr) continue;
            names.push_back(header.name);
            texts.push_back(header.text);
        }
        check(nvrtcCreateProgram(&program_, unit.texts.front().c_str(), unit.sources.front().name.c_str(),
                                 static_cast<int>(names.size()), texts.data(), names.data()));
    }
    ~NvrtcProgram() { nvrtcDestroyProgram(&program_); }
    NvrtcProgram(const NvrtcProgram&) = delete;
    NvrtcProgram& operator=(const NvrtcProgram&) = delete;

    bool compile(const std::vector<std::string>& arguments, const std::vector<std::string>& names) {
        for (const std::string& name : names) check(nvrtcAddNameExpression(program_, name.c_str()));
        std::vector<const char*> pointers(arguments.size());
        std::ranges::transform(arguments, pointers.begin(), &std::string::c_str);
        return nvrtcCompileProgram(program_, static_cast<int>(pointers.size()), pointers.data()) == NVRTC_SUCCESS;
    }

    std::string log() const { return fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog); }
    std::string ptx() const { return fetch(nvrtcGetPTXSize, nvrtcGetPTX); }
    std::string ptx_name(const std::string& name) const {
        const char* lowered = nullptr;
        check(nvrtcGetLoweredName(program_, name.c_str(), &lowered));
        return lowered;
    }

private:
    static void check(nvrtcResult result) {
        if (result != NVRTC_SUCCESS) throw InputError(fmt::format("NVRTC failed: {}", nvrtcGetErrorString(result)));
    }

    std::string fetch(decltype(nvrtcGetPTXSize) get_size, decltype(nvrtcGetPTX) get_text) const {
        std::size_t size = 0;
        check(get_size(program_, &size));
        std::string text(size, '\0');
        check(get_text(program_, text.data()));
        text.resize(std::min(text.find('\0'), size));
        return text;
    }

    nvrtcProgram program_ = nullptr;
};

std::string compile_hint(const Diagnostic& error, const Sources& sources) {
    if (error.message.find("host functions are not allowed") != std::string::npos)
        return "A scenario's source holds device code only: mark helpers __device__. A file with a main() is a whole "
               "program: give warpchalk the .cu file itself.";
    const SourceFile* source = find_source(sources, error.where.file);
    return source == nullptr ? "" : pasted_character_hint(source->line(error.where.line));
}

// The compiler's own words, and after them what it leaves a learner to guess.
[[noreturn]] void throw_compile_error(std::string log, const Sources& sources) {
    std::vector<Diagnostic> diagnostics = parse_diagnostics(log);
    log.erase(log.find_last_not_of(" \n") + 1);
    for (Diagnostic& diagnostic : diagnostics) {
        const std::string hint = diagnostic.is_error ? compile_hint(diagnostic, sources) : "";
        if (hint.empty()) continue;
        diagnostic.message += ". " + hint;
        if (log.find(hint) == std::string::npos)
            log += fmt::format("\n{}:{}: note: {}", diagnostic.where.file, diagnostic.where.line, hint);
    }
    if (log.empty()) log = fmt::format("{}: NVRTC failed, and gave no reason", sources.front().name);
    if (diagnostics.empty()) diagnostics.push_back({{}, true, log});
    throw SourceError(log, std::move(diagnostics));
}

// Tells a mistake in the source from one in a name, by compiling again with fewer names.
[[noreturn]] void explain_failure(const KernelRequest& request, const TranslationUnit& unit, const std::string& log) {
    if (log.find(name_list_file) == std::string::npos) throw_compile_error(log, unit.sources);
    const std::vector<std::string> arguments = nvrtc_arguments(Build::as_written, request.options);
    NvrtcProgram plain(unit);
    if (!plain.compile(arguments, {})) throw_compile_error(plain.log(), unit.sources);
    for (std::size_t i = 0; i < request.names.size(); ++i) {
        NvrtcProgram one(unit);
        if (one.compile(arguments, {request.names[i]})) continue;
        const std::vector<Diagnostic> diagnostics = parse_diagnostics(one.log());
        const auto first = std::ranges::find_if(diagnostics, &Diagnostic::is_error);
        if (first != diagnostics.end() && first->where.file == name_list_file) throw UnknownName(i, first->message);
        throw_compile_error(one.log(), unit.sources);
    }
    throw_compile_error(log, unit.sources);
}

CompiledKernel compile_afresh(const KernelRequest& request, const TranslationUnit& unit) {
    NvrtcProgram program(unit);
    if (!program.compile(nvrtc_arguments(request.build, request.options), request.names))
        explain_failure(request, unit, program.log());
    CompiledKernel compiled{.image = {.ptx = without_working_directory(program.ptx(), unit.sources)},
                            .sources = unit.sources};
    for (const std::string& name : request.names) compiled.ptx_names[name] = program.ptx_name(name);
    for (Diagnostic& warning : parse_diagnostics(program.log())) {
        if (find_source(unit.sources, warning.where.file) != nullptr) compiled.warnings.push_back(std::move(warning));
    }
    return compiled;
}

class CompiledKernels {
public:
    std::shared_ptr<const CompiledKernel> find(const KernelRequest& request, const Sources& sources) {
        const std::lock_guard lock(mutex_);
        for (const auto& [asked, compiled] : entries_) {
            if (asked == request && compiled->sources == sources) return compiled;
        }
        return nullptr;
    }

    void add(const KernelRequest& request, const std::shared_ptr<const CompiledKernel>& compiled) {
        const std::lock_guard lock(mutex_);
        entries_.emplace_front(request, compiled);
        if (entries_.size() > capacity) entries_.pop_back();
    }

private:
    static constexpr std::size_t capacity = 64;
    std::mutex mutex_;
    std::deque<std::pair<KernelRequest, std::shared_ptr<const CompiledKernel>>> entries_;
};

}  // namespace

std::shared_ptr<const CompiledKernel> compile_kernel(const KernelRequest& request) {
    static CompiledKernels cache;
    TranslationUnit unit = gather_includes(request.source, request.folder, request.options.include_folders);
    for (SourceFile& source : unit.sources) source.defines = settled_defines(request.options);
    if (auto known = cache.find(request, unit.sources)) return known;

    auto compiled = std::make_shared<CompiledKernel>(compile_afresh(request, unit));
    if (request.build != Build::as_written) {
        KernelRequest debug = request;
        debug.build = Build::as_written;
        compiled->image.debug_ptx = compile_kernel(debug)->image.ptx;
    }
    cache.add(request, compiled);
    return compiled;
}

std::string nvrtc_version() {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);
    return fmt::format("{}.{}", major, minor);
}

}  // namespace warpchalk
