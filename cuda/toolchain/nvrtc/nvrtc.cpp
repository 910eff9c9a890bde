#include "cuda/toolchain/nvrtc/nvrtc.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>

#include "cuda/elf/cubin.hpp"
#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/assembler.hpp"
#include "cuda/toolchain/compiler_log.hpp"
#include "cuda/toolchain/includes.hpp"
#include "cuda/toolchain/nvrtc/device_headers.hpp"
#include "cuda/toolchain/nvrtc/stand_in_headers.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

constexpr const char* prologue_name = "command-line";

// Given a real architecture, NVRTC runs its own copy of ptxas.
std::vector<std::string> nvrtc_arguments(const KernelRequest& request, Build build, bool assembles) {
    const CompileOptions& options = request.options;
    // Warning 47: the toolkit's headers define again some macros of the stand-ins, with the same values.
    std::vector<std::string> arguments{assembles ? "--gpu-architecture=sm_90" : "--gpu-architecture=compute_90",
                                       "--device-int128", build == Build::as_written ? "-G" : "-lineinfo",
                                       "--diag-suppress=47", fmt::format("--pre-include={}", prologue_name)};
    if (!request.sets_standard()) arguments.emplace_back("--std=c++20");
    for (const std::string& folder : options.include_folders) arguments.push_back("-I" + folder);
    for (const std::string& folder : toolkit().include_folders) arguments.push_back("-I" + folder);
    arguments.insert(arguments.end(), options.flags.begin(), options.flags.end());
    return arguments;
}

class NvrtcProgram {
public:
    NvrtcProgram(const KernelRequest& request, const TranslationUnit& unit) {
        const std::string prologue = fmt::format("#include <{}>\n{}", implicit_header, request.define_lines());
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

    std::string log() const { return as_text(fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog)); }
    std::string ptx() const { return as_text(fetch(nvrtcGetPTXSize, nvrtcGetPTX)); }
    std::string cubin() const { return fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN); }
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
        return text;
    }

    static std::string as_text(const std::string& bytes) { return bytes.substr(0, bytes.find('\0')); }

    nvrtcProgram program_ = nullptr;
};

// NVRTC crashes if it is asked for an instance of a template whose parameter has an undeclared type.
void check_before_instantiating(const KernelRequest& request, const TranslationUnit& unit) {
    if (std::ranges::none_of(request.names, [](const std::string& name) { return name.ends_with('>'); })) return;
    std::vector<std::string> arguments = nvrtc_arguments(request, Build::as_written, false);
    arguments.emplace_back("--fdevice-syntax-only");
    NvrtcProgram plain(request, unit);
    if (!plain.compile(arguments, {})) throw compile_error(plain.log(), unit.sources);
}

// Tells a mistake in the source from one in a name, by compiling again with fewer names.
[[noreturn]] void explain_failure(const KernelRequest& request, const TranslationUnit& unit, const std::string& log) {
    if (log.find(name_list_file) == std::string::npos) throw compile_error(log, unit.sources);
    const std::vector<std::string> arguments = nvrtc_arguments(request, Build::as_written, false);
    NvrtcProgram plain(request, unit);
    if (!plain.compile(arguments, {})) throw compile_error(plain.log(), unit.sources);
    for (std::size_t i = 0; i < request.names.size(); ++i) {
        NvrtcProgram one(request, unit);
        if (one.compile(arguments, {request.names[i]})) continue;
        const std::vector<Diagnostic> diagnostics = parse_diagnostics(one.log());
        const auto first = std::ranges::find_if(diagnostics, &Diagnostic::is_error);
        if (first != diagnostics.end() && first->where.file == name_list_file) throw UnknownName(i, first->message);
        throw compile_error(one.log(), unit.sources);
    }
    throw compile_error(log, unit.sources);
}

CompiledKernel compile_afresh(const KernelRequest& request, const TranslationUnit& unit, Build build) {
    const bool assembles = build == request.build && request.proof != Proof::compiles;
    NvrtcProgram program(request, unit);
    const bool succeeded = program.compile(nvrtc_arguments(request, build, assembles), request.names);
    const std::string log = program.log();
    CompiledKernel compiled{.image = {.ptx = without_working_directory(program.ptx(), unit.sources)},
                            .sources = unit.sources,
                            .warnings = users_warnings(log, unit.sources)};
    const std::span<const std::string> ptx(&compiled.image.ptx, 1);
    if (request.proof != Proof::compiles) refuse_assembler_errors(log, ptx, unit.sources);
    if (!succeeded) explain_failure(request, unit, log);
    if (assembles && request.is_relocatable() && request.proof == Proof::links)
        assemble({ScratchFolder().path()}, ptx, true, unit.sources);
    if (assembles && build == Build::optimised) compiled.image.machine_code = read_cubin(program.cubin());
    for (const std::string& name : request.names) compiled.ptx_names[name] = program.ptx_name(name);
    return compiled;
}

}  // namespace

std::shared_ptr<const CompiledKernel> compile_kernel(const KernelRequest& request) {
    static KernelCache cache;
    TranslationUnit unit = gather_includes(request.source, request.folder, request.options.include_folders);
    for (const SourceFile& header : request.headers) {
        unit.sources.push_back(header);
        unit.texts.push_back(header.text);
    }
    const auto passed_over = request.device_only ? leave_out_host_code(unit) : std::vector<std::string>{};
    for (SourceFile& source : unit.sources) source.defines = request.settled_defines();
    if (auto known = cache.find(request, unit.sources)) return known;

    const std::string note = fmt::format(
        "Not found, and passed over: {}. If a kernel needs one, give its folder with -I.", listed(passed_over));
    try {
        check_before_instantiating(request, unit);
        CompiledKernel compiled = compile_builds(request.build, [&](Build build) {
            KernelRequest other = request;
            other.build = build;
            const auto known = cache.find(other, unit.sources);
            return known ? *known : compile_afresh(request, unit, build);
        });
        if (!passed_over.empty()) compiled.warnings.push_back({{}, false, note});
        return cache.add(request, std::move(compiled));
    } catch (const SourceError& error) {
        if (passed_over.empty()) throw;
        throw SourceError(fmt::format("{}\n{}", error.what(), note), error.diagnostics());
    }
}

std::string nvrtc_version() {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);
    return fmt::format("{}.{}", major, minor);
}

}  // namespace warpchalk
