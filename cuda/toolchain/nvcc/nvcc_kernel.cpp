#include "cuda/toolchain/nvcc/nvcc_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/toolchain/assembler.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

// Searched last, and holds a stand-in for each optional header.
constexpr std::string_view absent_folder = "absent-headers";

std::string probe_name(std::size_t index) {
    return fmt::format("__warpchalk_name_{}", index);
}

// nvcc cannot be asked for a PTX name. A kernel that takes the address instantiates it, and spells it out.
std::string name_probes(const std::vector<std::string>& names) {
    std::string text = fmt::format("#line 1 \"{}\"\n", name_list_file);
    for (std::size_t i = 0; i < names.size(); ++i)
        text += fmt::format("extern \"C\" __global__ void {}(void** __out) {{ *__out = (void*)({}); }}\n",
                            probe_name(i), names[i]);
    return text;
}

std::string probed_symbol(std::string_view ptx, std::size_t index) {
    ptx.remove_prefix(std::min(ptx.find(fmt::format(".entry {}(", probe_name(index))), ptx.size()));
    for (const std::string_view line : split_lines(ptx.substr(0, ptx.find("\n}")))) {
        const std::vector<std::string> words = words_between(line, " \t,;");
        if (words.size() == 3 && words[0] == "mov.u64" && words[2].find_first_of("%0123456789") != 0) return words[2];
    }
    throw UnknownName(index, "it has no address on the device");
}

class NvccBuilder {
public:
    NvccBuilder(const KernelRequest& request, const NvccJob& job, const BuildFolder& build_folder)
        : request_(request), job_(job), build_folder_(build_folder), prefix_(job.folder + '/') {
        sources_.push_back({request.source.name, request.source.name, request.source.text});
        sources_.insert(sources_.end(), request.headers.begin(), request.headers.end());
        for (const std::string& name : job.optional_headers)
            build_folder.write(fmt::format("{}/{}", absent_folder, name), "#warning absent\n");
    }

    CompiledKernel compile(Build build) const {
        CompiledKernel compiled{.sources = sources_};
        std::vector<std::string> units;
        for (const std::string& unit : job_.units) {
            const std::string log = translate(unit, build, units.empty() ? name_probes(request_.names) : "");
            units.push_back(with_plain_file_names(build_folder_.read("unit.ptx")));
            refuse_assembler_errors(log, {&units.back(), 1}, sources_);
            std::ranges::move(users_warnings(log, sources_), std::back_inserter(compiled.warnings));
        }
        for (std::size_t i = 0; i < request_.names.size(); ++i)
            compiled.ptx_names[request_.names[i]] = probed_symbol(units.front(), i);
        std::vector<MachineCode> assembled;
        if (build == request_.build) assembled = assemble(build_folder_, units, is_relocatable(), sources_);
        if (build != Build::optimised) assembled.clear();
        assembled.resize(units.size());
        compiled.image = {.ptx = units.front(), .machine_code = assembled.front()};
        for (std::size_t i = 1; i < units.size(); ++i)
            compiled.linked.push_back({.ptx = units[i], .machine_code = assembled[i]});
        return compiled;
    }

private:
    bool is_relocatable() const { return job_.units.size() > 1 || request_.is_relocatable(); }

    std::vector<std::string> command(Build build) const {
        std::vector<std::string> words{"nvcc",
                                       "-ccbin",
                                       toolkit().host_compiler,
                                       "-arch=compute_90",
                                       build == Build::as_written ? "-G" : "-lineinfo",
                                       "--expt-relaxed-constexpr",
                                       "--extended-lambda",
                                       "-Xcompiler",
                                       fmt::format("-idirafter,{},-fmacro-prefix-map={}=", absent_folder, prefix_),
                                       "--keep",
                                       "-ptx",
                                       "unit.cu"};
        if (!request_.sets_standard()) words.push_back("-std=" + job_.standard);
        if (is_relocatable()) words.emplace_back("-rdc=true");
        words.insert(words.end(), request_.options.flags.begin(), request_.options.flags.end());
        return words;
    }

    // Gives the log. nvcc hands its arguments to a shell, so the user's names are only in the text.
    std::string translate(const std::string& unit, Build build, const std::string& probes) const {
        build_folder_.write("unit.cu",
                            fmt::format("{}#include \"{}{}\"\n{}", request_.define_lines(), prefix_, unit, probes));
        ToolResult result = build_folder_.run(command(build));
        replace_each(result.log, prefix_, "");
        if (!result.succeeded) fail(result.log);
        vet(build_folder_.read("unit.cpp1.ii"));
        return std::move(result.log);
    }

    [[noreturn]] void fail(const std::string& log) const {
        const SourceError error = compile_error(log, sources_);
        const auto first = std::ranges::find_if(error.diagnostics(), &Diagnostic::is_error);
        if (first != error.diagnostics().end() && first->where.file == name_list_file && first->where.known() &&
            first->where.line <= request_.names.size())
            throw UnknownName(first->where.line - 1, first->message);
        std::vector<std::string> absent = job_.optional_headers;
        std::erase_if(absent, [&](const std::string& name) {
            return log.find(fmt::format("{}/{}:", absent_folder, name)) == std::string::npos;
        });
        throw NvccError(error, std::move(absent));
    }

    // Follows the marks `# 12 "file"`. What looks like one after a backslash is within a raw string.
    void vet(std::string_view preprocessed) const {
        SourceLine where;
        for (bool joined = false; !preprocessed.empty();) {
            const std::string_view line = take_line(preprocessed);
            const std::size_t quote = line.find(" \"");
            const auto number = !joined && line.starts_with("# ") && quote != std::string_view::npos && quote > 2
                                    ? number_in<u32>(line.substr(2, quote - 2))
                                    : std::nullopt;
            joined = line.ends_with('\\');
            if (number) {
                const std::string_view path = split(line, "\"")[1];
                where = {std::string(path.starts_with(prefix_) ? path.substr(prefix_.size()) : ""), *number};
                continue;
            }
            if (!where.file.empty()) job_.vet(where, line);
            ++where.line;
        }
    }

    std::string with_plain_file_names(std::string ptx) const {
        for (std::size_t at = 0; (at = ptx.find("\t.file\t", at)) != std::string::npos; ++at) {
            const std::string_view line = std::string_view(ptx).substr(at, ptx.find('\n', at) - at);
            const std::size_t open = line.find('"');
            const std::size_t own = line.rfind(prefix_);
            if (open < own && own != std::string_view::npos) ptx.erase(at + open + 1, own + prefix_.size() - open - 1);
        }
        return ptx;
    }

    const KernelRequest& request_;
    const NvccJob& job_;
    const BuildFolder& build_folder_;
    std::string prefix_;
    Sources sources_;
};

}  // namespace

CompiledKernel compile_with_nvcc(const KernelRequest& request, const NvccJob& job, const BuildFolder& build_folder) {
    const NvccBuilder builder(request, job, build_folder);
    return compile_builds(request.build, [&](Build build) { return builder.compile(build); });
}

}  // namespace warpchalk
