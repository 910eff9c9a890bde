#include "cuda/compile/nvcc/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "cuda/compile/nvcc/process.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::nvcc {
namespace {

using Value = const std::string&;

// nvcc splits most values at commas, unless they are escaped or within double quotes.
std::vector<std::string> comma_list(std::string_view value) {
    std::vector<std::string> items(1);
    bool quoted = false;
    for (std::size_t at = 0; at < value.size(); ++at) {
        if (value[at] == '"') quoted = !quoted;
        if (value.substr(at).starts_with("\\,")) {
            items.back() += value[++at];
        } else if (value[at] == ',' && !quoted) {
            items.emplace_back();
        } else {
            items.back() += value[at];
        }
    }
    std::erase(items, "");
    return items;
}

void add_items(std::vector<std::string>& list, Value value, const std::string& prefix = {}) {
    for (const std::string& item : comma_list(value)) list.push_back(prefix + item);
}

void add_tool_flags(std::vector<std::string>& list, Value value, const char* before_each = nullptr) {
    // The quotes of `-Xcompiler \"-Wl,-z,now\"` are for nvcc's shell, which would remove them.
    for (const std::string& item : comma_list(value)) {
        for (const std::string& word : split_words(item)) {
            if (before_each != nullptr) list.emplace_back(before_each);
            list.push_back(word);
        }
    }
}

void add_folders(Arguments& arguments, Value value, bool system) {
    for (const std::string& path : comma_list(value)) arguments.include_folders.push_back({path, system});
}

template <Goal goal>
void set_goal(Arguments& arguments, Value /*none*/) {
    arguments.goal = goal;
}

void ignore_option(Arguments& /*arguments*/, Value /*value*/) {}

void refuse_machine_code(Arguments& /*arguments*/, Value /*none*/) {
    throw Unsupported(
        "warpchalk nvcc does not make machine code or fat binaries: they are for the driver API, which is not "
        "supported. Link the kernels into the program instead.");
}

void want_dependencies(Arguments& arguments, Value /*none*/) {
    arguments.dependencies.wanted = true;
}

enum class Takes : u8 { nothing, value, attached_value };  // The last: also as in -Ifolder.

struct OptionRule {
    std::string_view short_name;
    std::string_view long_name;
    Takes takes = Takes::nothing;
    void (*apply)(Arguments&, Value) = nullptr;  // Null passes it on to nvcc.
};

constexpr auto option_rules = std::to_array<OptionRule>({
    {"c", "compile", Takes::nothing, set_goal<Goal::object>},
    {"dw", "device-w", Takes::nothing, set_goal<Goal::object>},
    {"dc", "device-c", Takes::nothing,
     [](Arguments& a, Value) {
         a.goal = Goal::object;
         a.relocatable = true;
     }},
    {"dlink", "device-link", Takes::nothing, set_goal<Goal::device_link>},
    {"link", "link", Takes::nothing, set_goal<Goal::executable>},
    {"lib", "lib", Takes::nothing, set_goal<Goal::archive>},
    {"run", "run", Takes::nothing, set_goal<Goal::run>},
    {"ptx", "ptx", Takes::nothing, set_goal<Goal::ptx>},
    {"E", "preprocess", Takes::nothing, set_goal<Goal::preprocessed>},
    {"M", "generate-dependencies", Takes::nothing, set_goal<Goal::dependencies>},
    {"MM", "generate-nonsystem-dependencies", Takes::nothing, set_goal<Goal::dependencies>},
    {"V", "version", Takes::nothing, set_goal<Goal::information>},
    {"h", "help", Takes::nothing, set_goal<Goal::information>},
    {"code-ls", "list-gpu-code", Takes::nothing, set_goal<Goal::information>},
    {"arch-ls", "list-gpu-arch", Takes::nothing, set_goal<Goal::information>},
    {"cubin", "cubin", Takes::nothing, refuse_machine_code},
    {"fatbin", "fatbin", Takes::nothing, refuse_machine_code},
    {"MD", "generate-dependencies-with-compile", Takes::nothing, want_dependencies},
    {"MMD", "generate-nonsystem-dependencies-with-compile", Takes::nothing, want_dependencies},
    {"MP", "generate-dependency-targets", Takes::nothing,
     [](Arguments& a, Value) { a.dependencies.phony_targets = true; }},
    {"MF", "dependency-output", Takes::value, [](Arguments& a, Value v) { a.dependencies.file = v; }},
    {"MT", "dependency-target-name", Takes::value, [](Arguments& a, Value v) { a.dependencies.target = v; }},
    {"o", "output-file", Takes::value, [](Arguments& a, Value v) { a.output = v; }},
    {"odir", "output-directory", Takes::value, [](Arguments& a, Value v) { a.output_folder = v; }},
    {"x", "x", Takes::value, [](Arguments& a, Value v) { a.language = v; }},
    {"G", "device-debug", Takes::nothing, [](Arguments& a, Value) { a.build = Build::as_written; }},
    {"g", "debug", Takes::nothing, [](Arguments& a, Value) { a.host_debug = true; }},
    {"rdc", "relocatable-device-code", Takes::value, [](Arguments& a, Value v) { a.relocatable = v == "true"; }},
    {"D", "define-macro", Takes::attached_value, [](Arguments& a, Value v) { add_items(a.macro_flags, v, "-D"); }},
    {"U", "undefine-macro", Takes::attached_value, [](Arguments& a, Value v) { add_items(a.macro_flags, v, "-U"); }},
    {"I", "include-path", Takes::attached_value, [](Arguments& a, Value v) { add_folders(a, v, false); }},
    {"isystem", "system-include", Takes::value, [](Arguments& a, Value v) { add_folders(a, v, true); }},
    {"include", "pre-include", Takes::value, [](Arguments& a, Value v) { add_items(a.pre_includes, v); }},
    {"l", "library", Takes::attached_value, [](Arguments& a, Value v) { add_items(a.libraries, v); }},
    {"L", "library-path", Takes::attached_value, [](Arguments& a, Value v) { add_items(a.library_folders, v); }},
    {"Xcompiler", "compiler-options", Takes::value, [](Arguments& a, Value v) { add_tool_flags(a.host_flags, v); }},
    {"Xlinker", "linker-options", Takes::value,
     [](Arguments& a, Value v) { add_tool_flags(a.link_flags, v, "-Xlinker"); }},
    {"shared", "shared", Takes::nothing, [](Arguments& a, Value) { a.link_flags.emplace_back("-shared"); }},
    {"run-args", "run-args", Takes::value, [](Arguments& a, Value v) { add_tool_flags(a.run_arguments, v); }},
    {"O", "optimize", Takes::attached_value, [](Arguments& a, Value v) { a.host_flags.push_back("-O" + v); }},

    {"std", "std", Takes::value},
    {"ftz", "ftz", Takes::value},
    {"prec-div", "prec-div", Takes::value},
    {"prec-sqrt", "prec-sqrt", Takes::value},
    {"fmad", "fmad", Takes::value},
    {"default-stream", "default-stream", Takes::value},
    {"Werror", "Werror", Takes::value},
    {"diag-error", "diag-error", Takes::value},
    {"diag-suppress", "diag-suppress", Takes::value},
    {"diag-warn", "diag-warn", Takes::value},
    {"ftemplate-depth", "ftemplate-depth", Takes::value},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", Takes::value},
    {"brief-diag", "brief-diagnostics", Takes::value},
    {"static-global-template-stub", "static-global-template-stub", Takes::value},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", Takes::value},
    {"Xcudafe", "Xcudafe", Takes::value},
    {"Xcicc", "Xcicc", Takes::value},

    {"arch", "gpu-architecture", Takes::value, ignore_option},
    {"code", "gpu-code", Takes::value, ignore_option},
    {"gencode", "generate-code", Takes::value, ignore_option},
    {"ccbin", "compiler-bindir", Takes::value, ignore_option},
    {"cudart", "cudart", Takes::value, ignore_option},
    {"cudadevrt", "cudadevrt", Takes::value, ignore_option},
    {"Xptxas", "ptxas-options", Takes::value, ignore_option},
    {"Xnvlink", "nvlink-options", Takes::value, ignore_option},
    {"Xarchive", "archive-options", Takes::value, ignore_option},
    {"Xfatbin", "Xfatbin", Takes::value, ignore_option},
    {"maxrregcount", "maxrregcount", Takes::value, ignore_option},
    {"compress-mode", "compress-mode", Takes::value, ignore_option},
    {"split-compile", "split-compile", Takes::value, ignore_option},
    {"keep-dir", "keep-dir", Takes::value, ignore_option},
    {"dopt", "dopt", Takes::value, ignore_option},
    {"t", "threads", Takes::attached_value, ignore_option},
    {"m", "machine", Takes::value, ignore_option},
    {"m64", "m64", Takes::nothing, ignore_option},
    {"lineinfo", "generate-line-info", Takes::nothing, ignore_option},
    {"dlto", "dlink-time-opt", Takes::nothing, ignore_option},
    {"lto", "lto", Takes::nothing, ignore_option},
    {"keep", "keep", Takes::nothing, ignore_option},
    {"save-temps", "save-temps", Takes::nothing, ignore_option},
    {"v", "verbose", Takes::nothing, ignore_option},
    {"res-usage", "resource-usage", Takes::nothing, ignore_option},
    {"src-in-ptx", "source-in-ptx", Takes::nothing, ignore_option},
    {"no-compress", "no-compress", Takes::nothing, ignore_option},
    {"nodlink", "no-device-link", Takes::nothing, ignore_option},
});

struct OptionMatch {
    const OptionRule* rule = nullptr;
    std::optional<std::string> value;
};

OptionMatch match_option(std::string_view word) {
    const bool is_long = word.starts_with("--");
    const std::string_view text = word.substr(is_long ? 2 : 1);
    const std::size_t equals = text.find('=');
    for (const OptionRule& rule : option_rules) {
        if (text.substr(0, equals) != (is_long ? rule.long_name : rule.short_name)) continue;
        if (equals == std::string_view::npos) return {&rule};
        return {&rule, std::string{text.substr(equals + 1)}};
    }
    for (const OptionRule& rule : option_rules) {
        if (!is_long && rule.takes == Takes::attached_value && text.starts_with(rule.short_name)) {
            return {&rule, std::string{text.substr(rule.short_name.size())}};
        }
    }
    return {};
}

void pass_to_nvcc(Arguments& arguments, const std::string& word) {
    if (!is_plain_word(word)) {
        throw InputError(fmt::format("Cannot give nvcc the option '{}': its shell would change it.", word));
    }
    arguments.nvcc_flags.push_back(word);
    // With --forward-unknown-to-host-compiler these reach the compiler, and the linker needs them too.
    if (word == "-fopenmp" || word == "-pthread" || word.starts_with("-Wl,")) arguments.link_flags.push_back(word);
}

std::vector<std::string> with_option_files_read(const std::vector<std::string>& words, const Arguments& arguments) {
    std::vector<std::string> expanded;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& word = words[at];
        const std::string name = word.substr(0, word.find('='));
        if ((name != "-optf" && name != "--options-file") || (name == word && at + 1 == words.size())) {
            expanded.push_back(word);
            continue;
        }
        for (const std::string& path : comma_list(name == word ? words[++at] : word.substr(name.size() + 1))) {
            arguments.require_readable(path);
            for (std::string& inner : split_words(read_text_file(path))) expanded.push_back(std::move(inner));
        }
    }
    return expanded;
}

}  // namespace

void Arguments::require_readable(const std::string& path) const {
    if (!may_read(path)) throw InputError(fmt::format("Cannot read {}: it is not among this program's files.", path));
}

Arguments parse_arguments(const std::vector<std::string>& words, const std::optional<Sandbox>& sandbox) {
    Arguments arguments{.sandbox = sandbox};
    const std::vector<std::string> all = with_option_files_read(words, arguments);
    for (std::size_t at = 0; at < all.size(); ++at) {
        const std::string& word = all[at];
        if (!word.starts_with('-')) {
            if (!word.empty()) arguments.inputs.push_back(word);
            continue;
        }
        auto [rule, value] = match_option(word);
        if (rule == nullptr) {
            pass_to_nvcc(arguments, word);
            continue;
        }
        if (rule->takes != Takes::nothing && !value) {
            if (++at == all.size()) throw InputError(fmt::format("The nvcc option {} needs a value.", word));
            value = all[at];
        }
        if (rule->apply != nullptr) {
            rule->apply(arguments, value.value_or(""));
            if (arguments.goal == Goal::information) return {.goal = Goal::information, .question = word};
        } else {
            pass_to_nvcc(arguments, fmt::format("-{}", rule->short_name));
            pass_to_nvcc(arguments, *value);
        }
    }
    return arguments;
}

bool is_plain_word(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
               std::string_view{"0123456789_-+=.,/"}.find(letter) != std::string_view::npos;
    });
}

FileKind kind_of_file(std::string_view path) {
    const auto ends_in = [path](std::initializer_list<std::string_view> extensions) {
        return std::ranges::any_of(extensions, [path](std::string_view one) { return has_extension(path, one); });
    };
    if (ends_in({".cu"})) return FileKind::cuda;
    if (ends_in({".cpp", ".cc", ".cxx"})) return FileKind::cpp;
    if (ends_in({".c"})) return FileKind::c;
    if (ends_in({".h", ".hpp", ".cuh", ".hh", ".hxx"})) return FileKind::header;
    return FileKind::other;
}

}  // namespace warpchalk::nvcc
