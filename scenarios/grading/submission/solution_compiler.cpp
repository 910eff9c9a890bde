#include "scenarios/grading/submission/solution_compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/process/process.hpp"
#include "cuda/toolchain/assembler.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/grading/submission/confinement.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

constexpr const char* whole_folder = "whole-solution";
constexpr const char* device_folder = "device-solution";
constexpr const char* usual_standard = "c++17";
constexpr const char* newer_standard = "c++20";

}  // namespace

SolutionCompiler::SolutionCompiler(Solution solution, bool allows_inline_ptx, std::string scratch)
    : solution_(std::move(solution)), allows_inline_ptx_(allows_inline_ptx), scratch_(std::move(scratch)) {
    const auto stage = [&](const char* folder, const std::vector<std::string>& texts) {
        for (std::size_t i = 0; i < texts.size(); ++i)
            BuildFolder{scratch_}.write(fmt::format("{}/{}", folder, solution_.written[i].name), texts[i]);
    };
    stage(whole_folder, solution_.whole_texts);
    stage(device_folder, solution_.device_texts);
}

std::shared_ptr<const CompiledKernel> SolutionCompiler::compile(const KernelRequest& asked) const {
    static KernelCache cache;
    Sources sources = solution_.written;
    for (SourceFile& source : sources) source.defines = asked.settled_defines();
    KernelRequest request{.source = sources.front(),
                          .build = asked.build,
                          .options = {.defines = asked.options.defines, .flags = asked.options.flags},
                          .names = asked.names,
                          .headers = {sources.begin() + 1, sources.end()},
                          .proof = Proof::assembles};
    for (const std::string& text : solution_.device_texts) allow_launches_in(text, request.options);
    if (auto known = cache.find(request, sources)) return known;
    CompiledKernel compiled = decide(request, asked.options.interrupt);
    compiled.sources = std::move(sources);
    return cache.add(request, std::move(compiled));
}

std::optional<BuildFolder> SolutionCompiler::build_folder(const std::atomic<bool>* interrupt) const {
    if (!path_exists(toolkit().nvcc)) return std::nullopt;
    if (is_confined_) return BuildFolder{scratch_, std::nullopt, interrupt};
    if (sandbox_is_available()) return BuildFolder{scratch_, toolkit_sandbox(), interrupt};
    return std::nullopt;
}

CompiledKernel SolutionCompiler::decide(const KernelRequest& request, const std::atomic<bool>* interrupt) const {
    std::exception_ptr complaint;
    const auto quick_way = [&]() -> std::optional<CompiledKernel> {
        try {
            return by_nvrtc(request, usual_standard);
        } catch (const AssemblerError&) {
            throw;
        } catch (const InputError&) {
            complaint = std::current_exception();
            return std::nullopt;
        }
    };
    if (solution_.host_part_is_idle && !request.is_relocatable())
        if (std::optional<CompiledKernel> compiled = quick_way()) return std::move(*compiled);

    if (before_nvcc_) before_nvcc_(complaint);
    const std::optional<BuildFolder> tools = build_folder(interrupt);
    std::exception_ptr verdict;
    if (std::optional<CompiledKernel> compiled = tools ? by_nvcc(request, *tools, verdict) : quick_way())
        return std::move(*compiled);
    try {
        CompiledKernel compiled = by_nvrtc(request, newer_standard);
        if (tools && request.is_relocatable()) assemble(*tools, {&compiled.image.ptx, 1}, true, solution_.written);
        return compiled;
    } catch (const InputError&) {
        if (verdict) std::rethrow_exception(verdict);
        throw;
    }
}

// If it fails, `verdict` is nvcc's first complaint about the device code, if it had one.
std::optional<CompiledKernel> SolutionCompiler::by_nvcc(const KernelRequest& request, const BuildFolder& tools,
                                                        std::exception_ptr& verdict) const {
    const std::vector<std::string> alone{request.source.name};
    std::vector<NvccJob> jobs;
    // Where there is none, NVRTC does as well with the newer standard.
    const bool has_host_part = solution_.whole_texts != solution_.nvrtc_texts;
    for (const char* standard : {usual_standard, newer_standard}) {
        if (solution_.whole_texts.empty() || (standard == newer_standard && !has_host_part)) break;
        if (solution_.units != alone) jobs.push_back(nvcc_job(whole_folder, solution_.units, standard));
        jobs.push_back(nvcc_job(whole_folder, alone, standard));
    }
    if (solution_.whole_texts != solution_.device_texts) jobs.push_back(nvcc_job(device_folder, alone, usual_standard));

    bool host_code_failed = solution_.whole_texts.empty();
    for (const NvccJob& job : jobs) {
        if (job.folder == device_folder && !host_code_failed) break;
        try {
            return compile_with_nvcc(request, job, tools);
        } catch (const AssemblerError&) {
            // A fault in the files together says more than that this one is not enough.
            if (!verdict || job.standard != usual_standard || job.folder != whole_folder)
                verdict = std::current_exception();
            if (job.units == alone) std::rethrow_exception(verdict);
        } catch (const UnknownName&) {
            if (!verdict) verdict = std::current_exception();
            if (job.units == alone) break;
        } catch (const SourceError& error) {
            std::vector<Diagnostic> errors = error.diagnostics();
            std::erase_if(errors, std::not_fn(&Diagnostic::is_error));
            const auto in_host_code = [&](const Diagnostic& one) { return !is_in_device_code(one); };
            host_code_failed = std::erase_if(errors, in_host_code) != 0 || host_code_failed;
            if (verdict || errors.empty()) continue;
            const auto* of_nvcc = dynamic_cast<const NvccError*>(&error);
            verdict = of_nvcc == nullptr
                          ? std::current_exception()
                          : std::make_exception_ptr(NvccError({error.what(), errors}, of_nvcc->absent_headers));
        } catch (const InputError&) {
            if (tools.interrupt != nullptr && *tools.interrupt) throw;
            host_code_failed = true;
        }
    }
    return std::nullopt;
}

CompiledKernel SolutionCompiler::by_nvrtc(KernelRequest request, const char* standard) const {
    const std::vector<std::string>& texts = solution_.nvrtc_texts;
    request.source.text = texts.front();
    request.headers.resize(texts.size() - 1);
    for (std::size_t i = 0; i < texts.size(); ++i) {
        // Only nvcc shows what its macros have made.
        if (!allows_inline_ptx_) refuse_pasted_asm(solution_.written[i].name, texts[i]);
        if (i != 0) request.headers[i - 1].text = texts[i];
    }
    if (!request.sets_standard()) request.options.flags.push_back(fmt::format("--std={}", standard));
    return *compile_kernel(request);
}

NvccJob SolutionCompiler::nvcc_job(const char* folder, std::vector<std::string> units, const char* standard) const {
    return {.folder = folder,
            .units = std::move(units),
            .standard = standard,
            .optional_headers = {solution_.system_headers.begin(), solution_.system_headers.end()},
            .vet = [this](const SourceLine& where, std::string_view line) {
                check_expanded_line(where, line, allows_inline_ptx_);
            }};
}

bool SolutionCompiler::is_in_device_code(const Diagnostic& error) const {
    const SourceFile* source = find_source(solution_.written, error.where.file);
    if (source == nullptr) return false;
    const auto index = static_cast<std::size_t>(source - solution_.written.data());
    if (index >= solution_.device_texts.size()) return true;
    const SourceFile device_part{.text = solution_.device_texts[index]};
    return !without_outer_blanks(device_part.line(error.where.line)).empty();
}

}  // namespace warpchalk::grading
