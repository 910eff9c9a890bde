#include "cuda/toolchain/kernel_compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/toolchain/assembler.hpp"
#include "cuda/toolchain/compiler_log.hpp"
#include "sim/base/pasted_characters.hpp"
#include "sim/ptx/module_text.hpp"

namespace warpchalk {
namespace {

std::string compile_hint(const Diagnostic& error, const Sources& sources) {
    if (error.message.find("host functions are not allowed") != std::string::npos)
        return "A scenario's source holds device code only: mark helpers __device__. A file with a main() is a whole "
               "program: give warpchalk the .cu file itself.";
    const SourceFile* source = find_source(sources, error.where.file);
    return source == nullptr ? "" : pasted_character_hint(source->line(error.where.line));
}

}  // namespace

SourceError compile_error(std::string log, const Sources& sources) {
    std::vector<Diagnostic> diagnostics = parse_diagnostics(log);
    log.erase(log.find_last_not_of(" \n") + 1);
    for (Diagnostic& diagnostic : diagnostics) {
        const std::string hint = diagnostic.is_error ? compile_hint(diagnostic, sources) : "";
        if (hint.empty()) continue;
        diagnostic.message += ". " + hint;
        if (log.find(hint) == std::string::npos)
            log += fmt::format("\n{}:{}: note: {}", diagnostic.where.file, diagnostic.where.line, hint);
    }
    if (log.empty()) log = fmt::format("{}: the compiler failed, and gave no reason", sources.front().name);
    if (diagnostics.empty()) diagnostics.push_back({{}, true, log});
    return {log, std::move(diagnostics)};
}

std::vector<Diagnostic> users_warnings(std::string_view log, const Sources& sources) {
    std::vector<Diagnostic> warnings = parse_diagnostics(log);
    std::erase_if(warnings, [&](const Diagnostic& one) { return find_source(sources, one.where.file) == nullptr; });
    return warnings;
}

CompiledKernel compile_builds(Build asked, const std::function<CompiledKernel(Build)>& compile) {
    CompiledKernel compiled = compile(asked);
    const auto is_suspect = [](const ModuleImage& image) { return ptx::may_have_local_atomic(image.ptx); };
    if (asked != Build::as_written) {
        const CompiledKernel debug = compile(Build::as_written);
        compiled.image.debug_ptx = debug.image.ptx;
        for (std::size_t i = 0; i < compiled.linked.size(); ++i) compiled.linked[i].debug_ptx = debug.linked[i].ptx;
    } else if (is_suspect(compiled.image) || std::ranges::any_of(compiled.linked, is_suspect)) {
        compile(Build::optimised);
    }
    return compiled;
}

std::shared_ptr<const CompiledKernel> KernelCache::find(const KernelRequest& request, const Sources& sources) {
    const std::lock_guard lock(mutex_);
    for (const auto& [asked, compiled] : entries_) {
        if (asked == request && compiled->sources == sources) return compiled;
    }
    return nullptr;
}

std::shared_ptr<const CompiledKernel> KernelCache::add(const KernelRequest& request, CompiledKernel compiled) {
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(request, std::make_shared<const CompiledKernel>(std::move(compiled)));
    if (entries_.size() > capacity) entries_.pop_back();
    return entries_.front().second;
}

}  // namespace warpchalk
