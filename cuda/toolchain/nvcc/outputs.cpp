#include "cuda/toolchain/nvcc/outputs.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <span>

#include "cuda/toolchain/nvcc/stage.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::nvcc {
namespace {

constexpr const char* printed = "/dev/stdout";

std::string in_output_folder(const Arguments& arguments, const std::string& name) {
    return std::filesystem::path{arguments.output_folder} / name;
}

std::string named_after(const Arguments& arguments, const std::string& source, std::string_view ending) {
    return in_output_folder(arguments, std::filesystem::path{source}.stem().concat(ending));
}

bool makes_one_each(const Arguments& arguments) {
    return arguments.goal == Goal::object || arguments.goal == Goal::translation;
}

std::string escaped_for_make(std::string_view path) {
    std::string text;
    for (const char letter : path) {
        if (letter == ' ' || letter == '#') text += '\\';
        if (letter == '$') text += '$';
        text += letter;
    }
    return text;
}

// What -E or -cuda wrote the last time may well be named like a source.
bool is_handwritten_source(const std::string& path) {
    std::error_code absent;
    const std::string real = std::filesystem::canonical(path, absent);
    if (!is_file(real) || (kind_of_file(path) == FileKind::other && kind_of_file(real) == FileKind::other))
        return false;
    const std::string start = read_file_start(path, 5);
    return start != "# 0 \"" && start != "# 1 \"";
}

}  // namespace

std::string output_of(const Arguments& arguments, const std::string& input) {
    if (arguments.goal == Goal::dependencies && !arguments.dependencies.file.empty())
        return arguments.dependencies.file;
    if (!arguments.output.empty()) return arguments.output == "-" ? printed : arguments.output;
    switch (arguments.goal) {
        case Goal::object:
            return named_after(arguments, input, ".o");
        case Goal::translation:
            return arguments.translation.ending.empty() ? printed
                                                        : named_after(arguments, input, arguments.translation.ending);
        case Goal::device_link:
            return in_output_folder(arguments, "a_dlink.o");
        case Goal::archive:
            return in_output_folder(arguments, "a.a");
        case Goal::dependencies:
        case Goal::linker_script:
            return printed;
        default:
            return in_output_folder(arguments, "a.out");
    }
}

std::string rule_file_of(const Arguments& arguments, const std::string& source) {
    if (!arguments.dependencies.file.empty()) return arguments.dependencies.file;
    if (arguments.output.empty() || (!makes_one_each(arguments) && arguments.inputs.size() > 1))
        return named_after(arguments, source, ".d");
    return std::filesystem::path{arguments.output}.replace_extension(".d");
}

std::vector<NamedFile> planned_outputs(const Arguments& arguments) {
    std::vector<NamedFile> outputs;
    const std::string role = arguments.output.empty() ? "The output" : "-o";
    if (!makes_one_each(arguments)) outputs.push_back({role, output_of(arguments, {})});
    for (const std::string& input : arguments.inputs) {
        if (kind_of_input(arguments, input) >= FileKind::header) continue;
        if (makes_one_each(arguments)) outputs.push_back({role, output_of(arguments, input)});
        if (arguments.dependencies.wanted && arguments.goal != Goal::dependencies)
            outputs.push_back({"The dependency file", rule_file_of(arguments, input)});
    }
    if (const std::string& times = arguments.by_products.times_file; !times.empty() && times != "-")
        outputs.push_back({"-time", times});
    return outputs;
}

void refuse_losses(const Arguments& arguments, const std::vector<NamedFile>& outputs,
                   const std::vector<std::string>& headers) {
    std::vector<NamedFile> inputs;
    const auto add = [&](const char* role, std::span<const std::string> paths) {
        for (const std::string& path : paths) inputs.push_back({role, path});
    };
    for (const NamedFile& output : outputs)
        if (output.path != printed && is_handwritten_source(output.path)) add("the source file", {&output.path, 1});
    add("the input", arguments.inputs);
    add("the header", headers);
    add("the header", arguments.pre_includes);
    add("the options file", arguments.option_files);
    for (const std::string& folder : arguments.library_folders) {
        for (const std::string& library : arguments.libraries)
            for (const char* ending : {"a", "so"})
                inputs.push_back({"the library", fmt::format("{}/lib{}.{}", folder, library, ending)});
    }
    refuse_overwrites(outputs, inputs);
}

std::string make_rule(const Arguments& arguments, const std::string& source, const std::vector<std::string>& headers) {
    const DependencyOptions& options = arguments.dependencies;
    const std::string made =
        arguments.goal == Goal::dependencies ? named_after(arguments, source, ".o") : output_of(arguments, source);
    std::string rule = options.target.empty() ? escaped_for_make(made) : options.target;
    rule += " : " + escaped_for_make(source);
    std::string phony;
    for (const std::string& header : headers) {
        const std::string name = escaped_for_make(header.starts_with("./") ? header.substr(2) : header);
        rule += " \\\n    " + name;
        phony += '\n' + name + ":\n";
    }
    return rule + '\n' + (options.phony_targets ? phony : "");
}

}  // namespace warpchalk::nvcc
