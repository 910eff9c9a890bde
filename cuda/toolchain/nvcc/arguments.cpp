#include "cuda/toolchain/nvcc/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "cuda/process/scratch_folder.hpp"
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

// What is settled only once all options are known.
struct Parse : Arguments {
    bool optimise_debug_build = false;
    bool forward_to_compiler = false;
    bool forward_to_linker = false;
    std::vector<std::string> unknown;
};

template <Goal goal>
void set_goal(Parse& parse, Value /*none*/) {
    parse.goal = goal;
}

template <auto flag>
void turn_on(Parse& parse, Value /*none*/) {
    parse.*flag = true;
}

void translate(Parse& parse, TranslationGoal goal) {
    parse.goal = Goal::translation;
    parse.translation = goal;
}

void ask(Parse& parse, const char* question) {
    parse.questions.emplace_back(question);
}

void choose_gpu(Parse& parse, const char* option, Value value) {
    parse.gpu_flags.insert(parse.gpu_flags.end(), {option, value});
    parse.hopper_only = parse.hopper_only || value.find("_90a") != std::string::npos;
    parse.relocatable = parse.relocatable || value.find("lto_") != std::string::npos;
}

void optimise_at_link(Parse& parse, Value /*none*/) {
    parse.gpu_flags.emplace_back("-dlto");
    parse.relocatable = true;
}

void choose_relocatable(Parse& parse, Value value) {
    if (value != "true" && value != "false")
        throw InputError(fmt::format("nvcc's -rdc takes true or false, not '{}'.", value));
    parse.relocatable = value == "true";
}

void ignore_option(Parse& /*parse*/, Value /*value*/) {}

void want_dependencies(Parse& parse, Value /*none*/) {
    parse.dependencies.wanted = true;
}

void keep_intermediates(Parse& parse, Value /*none*/) {
    parse.by_products.keep = true;
}

void refuse_other_system(Parse& /*parse*/, Value /*value*/) {
    throw Unsupported("The nvcc option -qpp-config is not supported: it is for QNX, and warpchalk builds for Linux.");
}

enum class Takes : u8 { nothing, value, attached_value };  // The last: also as in -Ifolder.

struct OptionRule {
    std::string_view short_name;
    std::string_view long_name;
    Takes takes = Takes::nothing;
    void (*apply)(Parse&, Value) = nullptr;  // Null passes it on to nvcc.
};

constexpr auto option_rules = std::to_array<OptionRule>({
    {"c", "compile", Takes::nothing, set_goal<Goal::object>},
    {"dw", "device-w", Takes::nothing, set_goal<Goal::object>},
    {"dc", "device-c", Takes::nothing,
     [](Parse& a, Value) {
         a.goal = Goal::object;
         a.relocatable = true;
     }},
    {"dlink", "device-link", Takes::nothing,
     [](Parse& a, Value) {
         a.goal = Goal::device_link;
         a.relocatable = true;
     }},
    {"r", "relocatable-link", Takes::nothing,
     [](Parse& a, Value) {
         a.goal = Goal::partial_link;
         a.relocatable = true;
     }},
    {"link", "link", Takes::nothing, set_goal<Goal::executable>},
    {"lib", "lib", Takes::nothing, set_goal<Goal::archive>},
    {"run", "run", Takes::nothing, set_goal<Goal::run>},
    {"ptx", "ptx", Takes::nothing, [](Parse& a, Value) { translate(a, {"-ptx", ".ptx"}); }},
    {"E", "preprocess", Takes::nothing, [](Parse& a, Value) { translate(a, {"-E"}); }},
    {"cuda", "cuda", Takes::nothing, [](Parse& a, Value) { translate(a, {"-cuda", ".cu.cpp.ii"}); }},
    {"cubin", "cubin", Takes::nothing, [](Parse& a, Value) { translate(a, {"-cubin", ".cubin", true}); }},
    {"fatbin", "fatbin", Takes::nothing, [](Parse& a, Value) { translate(a, {"-fatbin", ".fatbin", true}); }},
    {"ltoir", "ltoir", Takes::nothing, [](Parse& a, Value) { translate(a, {"-ltoir", ".ltoir", true}); }},
    {"optix-ir", "optix-ir", Takes::nothing, [](Parse& a, Value) { translate(a, {"-optix-ir", ".optixir", true}); }},
    {"hls", "host-linker-script", Takes::value, [](Parse& a, Value v) { a.goal = v == "gen-lcs" ? Goal::linker_script : a.goal; }},
    {"M", "generate-dependencies", Takes::nothing, set_goal<Goal::dependencies>},
    {"MM", "generate-nonsystem-dependencies", Takes::nothing, set_goal<Goal::dependencies>},
    {"V", "version", Takes::nothing, [](Parse& a, Value) { ask(a, "-V"); }},
    {"h", "help", Takes::nothing, [](Parse& a, Value) { ask(a, "-h"); }},
    {"code-ls", "list-gpu-code", Takes::nothing, [](Parse& a, Value) { ask(a, "-code-ls"); }},
    {"arch-ls", "list-gpu-arch", Takes::nothing, [](Parse& a, Value) { ask(a, "-arch-ls"); }},
    {"v", "verbose", Takes::nothing, turn_on<&Parse::list_commands>},
    {"dryrun", "dryrun", Takes::nothing, turn_on<&Parse::dry_run>},
    {"clean", "clean-targets", Takes::nothing, turn_on<&Parse::clean>},

    {"MD", "generate-dependencies-with-compile", Takes::nothing, want_dependencies},
    {"MMD", "generate-nonsystem-dependencies-with-compile", Takes::nothing, want_dependencies},
    {"MP", "generate-dependency-targets", Takes::nothing,
     [](Parse& a, Value) { a.dependencies.phony_targets = true; }},
    {"MF", "dependency-output", Takes::value, [](Parse& a, Value v) { a.dependencies.file = v; }},
    {"MT", "dependency-target-name", Takes::value, [](Parse& a, Value v) { a.dependencies.target = v; }},
    {"o", "output-file", Takes::value, [](Parse& a, Value v) { a.output = v; }},
    {"odir", "output-directory", Takes::value, [](Parse& a, Value v) { a.output_folder = v; }},
    {"x", "x", Takes::value, [](Parse& a, Value v) { a.language = v; }},
    {"G", "device-debug", Takes::nothing, [](Parse& a, Value) { a.build = a.own_build = Build::as_written; }},
    {"g", "debug", Takes::nothing, ignore_option},
    {"pg", "profile", Takes::nothing, [](Parse& a, Value) { a.host_flags.emplace_back("-pg"); }},
    {"dopt", "dopt", Takes::value, turn_on<&Parse::optimise_debug_build>},
    {"rdc", "relocatable-device-code", Takes::value, choose_relocatable},
    {"ewp", "extensible-whole-program", Takes::nothing, turn_on<&Parse::relocatable>},
    {"dlto", "dlink-time-opt", Takes::nothing, optimise_at_link},
    {"lto", "lto", Takes::nothing, optimise_at_link},
    {"nodlink", "no-device-link", Takes::nothing, [](Parse& a, Value) { a.device_link = false; }},
    {"fdevice-syntax-only", "fdevice-syntax-only", Takes::nothing, turn_on<&Parse::device_syntax_only>},
    {"arch", "gpu-architecture", Takes::value, [](Parse& a, Value v) { choose_gpu(a, "-arch", v); }},
    {"code", "gpu-code", Takes::value, [](Parse& a, Value v) { choose_gpu(a, "-code", v); }},
    {"gencode", "generate-code", Takes::value, [](Parse& a, Value v) { choose_gpu(a, "-gencode", v); }},
    {"D", "define-macro", Takes::attached_value, [](Parse& a, Value v) { add_items(a.macro_flags, v, "-D"); }},
    {"U", "undefine-macro", Takes::attached_value, [](Parse& a, Value v) { add_items(a.macro_flags, v, "-U"); }},
    {"I", "include-path", Takes::attached_value, [](Parse& a, Value v) { add_folders(a, v, false); }},
    {"isystem", "system-include", Takes::value, [](Parse& a, Value v) { add_folders(a, v, true); }},
    {"include", "pre-include", Takes::value, [](Parse& a, Value v) { add_items(a.pre_includes, v); }},
    {"l", "library", Takes::attached_value, [](Parse& a, Value v) { add_items(a.libraries, v); }},
    {"L", "library-path", Takes::attached_value, [](Parse& a, Value v) { add_items(a.library_folders, v); }},
    {"Xcompiler", "compiler-options", Takes::value, [](Parse& a, Value v) { add_tool_flags(a.host_flags, v); }},
    {"Xlinker", "linker-options", Takes::value,
     [](Parse& a, Value v) { add_tool_flags(a.link_flags, v, "-Xlinker"); }},
    {"shared", "shared", Takes::nothing, [](Parse& a, Value) { a.link_flags.emplace_back("-shared"); }},
    {"run-args", "run-args", Takes::value, [](Parse& a, Value v) { add_tool_flags(a.run_arguments, v); }},
    {"O", "optimize", Takes::attached_value, [](Parse& a, Value v) { a.host_flags.push_back("-O" + v); }},
    {"Xptxas", "ptxas-options", Takes::value, [](Parse& a, Value v) { add_tool_flags(a.ptxas_flags, v); }},
    {"Xnvlink", "nvlink-options", Takes::value, [](Parse& a, Value v) { add_tool_flags(a.nvlink_flags, v); }},
    {"Xcudafe", "Xcudafe", Takes::value, [](Parse& a, Value v) { add_tool_flags(a.nvcc_flags, v, "-Xcudafe"); }},
    {"Xcicc", "Xcicc", Takes::value, [](Parse& a, Value v) { add_tool_flags(a.nvcc_flags, v, "-Xcicc"); }},
    {"res-usage", "resource-usage", Takes::nothing,
     [](Parse& a, Value) {
         a.nvcc_flags.emplace_back("-res-usage");
         a.nvlink_flags.emplace_back("--verbose");
     }},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Takes::nothing, turn_on<&Parse::forward_to_compiler>},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Takes::nothing, turn_on<&Parse::forward_to_linker>},
    {"forward-unknown-opts", "forward-unknown-opts", Takes::nothing, turn_on<&Parse::forward_to_compiler>},
    {"keep", "keep", Takes::nothing, keep_intermediates},
    {"save-temps", "save-temps", Takes::nothing, keep_intermediates},
    {"keep-dir", "keep-dir", Takes::value, [](Parse& a, Value v) { a.by_products.keep_folder = v; }},
    {"time", "time", Takes::value, [](Parse& a, Value v) { a.by_products.times_file = v; }},
    {"fdevice-time-trace", "fdevice-time-trace", Takes::value, [](Parse& a, Value v) { a.by_products.trace_file = v; }},
    {"qpp-config", "qpp-config", Takes::value, refuse_other_system},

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
    {"Ofc", "Ofast-compile", Takes::value},
    {"opt-info", "optimization-info", Takes::value},
    {"maxrregcount", "maxrregcount", Takes::value},
    {"e", "entries", Takes::value},
    {"jtd", "jump-table-density", Takes::value},
    {"m", "machine", Takes::value},
    {"use_fast_math", "use_fast_math"},
    {"extra-device-vectorization", "extra-device-vectorization"},
    {"restrict", "restrict"},
    {"noeh", "no-exceptions"},
    {"nohdinitlist", "no-host-device-initializer-list"},
    {"nohdmoveforward", "no-host-device-move-forward"},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr"},
    {"extended-lambda", "extended-lambda"},
    {"expt-extended-lambda", "expt-extended-lambda"},
    {"keep-device-functions", "keep-device-functions"},
    {"astoolspatch", "compile-as-tools-patch"},
    {"allow-unsupported-compiler", "allow-unsupported-compiler"},
    {"aug-hls", "augment-host-linker-script"},
    {"w", "disable-warnings"},
    {"Wreorder", "Wreorder"},
    {"Wdefault-stream-launch", "Wdefault-stream-launch"},
    {"Wmissing-launch-bounds", "Wmissing-launch-bounds"},
    {"Wext-lambda-captures-this", "Wext-lambda-captures-this"},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations"},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets"},
    {"err-no", "display-error-number"},
    {"no-err-no", "no-display-error-number"},

    // These choose tools and libraries, for which we have our own, or change nothing that a simulated run can see.
    {"ccbin", "compiler-bindir", Takes::value, ignore_option},
    {"arbin", "archiver-binary", Takes::value, ignore_option},
    {"cudart", "cudart", Takes::value, ignore_option},
    {"cudadevrt", "cudadevrt", Takes::value, ignore_option},
    {"ldir", "libdevice-directory", Takes::value, ignore_option},
    {"target-dir", "target-directory", Takes::value, ignore_option},
    {"Xarchive", "archive-options", Takes::value, ignore_option},
    {"Xfatbin", "Xfatbin", Takes::value, ignore_option},
    {"compress-mode", "compress-mode", Takes::value, ignore_option},
    {"split-compile", "split-compile", Takes::value, ignore_option},
    {"split-compile-extended", "split-compile-extended", Takes::value, ignore_option},
    {"frandom-seed", "frandom-seed", Takes::value, ignore_option},
    {"sanitize", "sanitize", Takes::value, ignore_option},
    {"device-stack-protector", "device-stack-protector", Takes::value, ignore_option},
    {"idp", "input-drive-prefix", Takes::value, ignore_option},
    {"ddp", "dependency-drive-prefix", Takes::value, ignore_option},
    {"dp", "drive-prefix", Takes::value, ignore_option},
    {"t", "threads", Takes::attached_value, ignore_option},
    {"m64", "m64", Takes::nothing, ignore_option},
    {"lineinfo", "generate-line-info", Takes::nothing, ignore_option},
    {"src-in-ptx", "source-in-ptx", Takes::nothing, ignore_option},
    {"gen-opt-lto", "gen-opt-lto", Takes::nothing, ignore_option},
    {"no-compress", "no-compress", Takes::nothing, ignore_option},
    {"reloc-ptx", "relocatable-ptx", Takes::nothing, ignore_option},
    {"objtemp", "objdir-as-tempdir", Takes::nothing, ignore_option},
    {"noprof", "dont-use-profile", Takes::nothing, ignore_option},
    {"jobserver", "jobserver", Takes::nothing, ignore_option},
    {"no-align-double", "no-align-double", Takes::nothing, ignore_option},
    {"use-local-env", "use-local-env", Takes::nothing, ignore_option},
    {"force-cl-env-setup", "force-cl-env-setup", Takes::nothing, ignore_option},
    {"forward-slash-prefix-opts", "forward-slash-prefix-opts", Takes::nothing, ignore_option},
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

// Each takes the place of its option. One may name another.
std::vector<std::string> with_option_files_read(std::vector<std::string> words, Arguments& arguments) {
    constexpr std::size_t most_files = 1000;
    for (auto word = words.begin(); word != words.end();) {
        const std::string name = word->substr(0, word->find('='));
        if (name != "-optf" && name != "--options-file") {
            ++word;
            continue;
        }
        const bool apart = name == *word;
        if (apart && word + 1 == words.end()) throw InputError(fmt::format("The nvcc option {} needs a value.", name));
        std::vector<std::string> inner;
        for (const std::string& path : comma_list(apart ? word[1] : word->substr(name.size() + 1))) {
            if (arguments.option_files.size() == most_files)
                throw InputError(fmt::format("The options file {} leads back to itself.", path));
            arguments.require_readable(path);
            arguments.option_files.push_back(path);
            std::ranges::move(split_words(read_text_file(path)), std::back_inserter(inner));
        }
        word = words.insert(words.erase(word, word + (apart ? 2 : 1)), inner.begin(), inner.end());
    }
    return words;
}

Arguments settled(Parse parse) {
    if (!parse.questions.empty()) return {.goal = Goal::information, .questions = parse.questions};
    if (parse.optimise_debug_build) parse.build = parse.own_build = Build::optimised;
    for (const std::string& word : parse.unknown) {
        const bool for_linker = word.starts_with("-Wl,") || (parse.forward_to_linker && !parse.forward_to_compiler);
        // What is not forwarded is for nvcc to judge: it has more options than its manual lists.
        (for_linker                  ? parse.link_flags
         : parse.forward_to_compiler ? parse.host_flags
                                     : parse.nvcc_flags)
            .push_back(word);
    }
    for (const std::vector<std::string>* words : {&parse.nvcc_flags, &parse.ptxas_flags}) {
        if (const auto odd = std::ranges::find_if_not(*words, is_plain_word); odd != words->end())
            throw InputError(fmt::format("Cannot give nvcc the option '{}': its shell would change it.", *odd));
    }
    return static_cast<const Arguments&>(parse);
}

}  // namespace

void Arguments::require_readable(const std::string& path) const {
    if (!may_read(path)) throw InputError(fmt::format("Cannot read {}: it is not among this program's files.", path));
}

Arguments parse_arguments(const std::vector<std::string>& words, const std::optional<Sandbox>& sandbox) {
    Parse parse;
    parse.sandbox = sandbox;
    const std::vector<std::string> all = with_option_files_read(words, parse);
    for (std::size_t at = 0; at < all.size(); ++at) {
        const std::string& word = all[at];
        if (!word.starts_with('-')) {
            if (!word.empty()) parse.inputs.push_back(word);
            continue;
        }
        auto [rule, value] = match_option(word);
        if (rule == nullptr) {
            parse.unknown.push_back(word);
            continue;
        }
        if (rule->takes == Takes::nothing && value)
            throw InputError(fmt::format("The nvcc option {} takes no value.", word.substr(0, word.find('='))));
        // It has only the one value, which people leave out.
        if (rule->short_name == "dopt" && !value && (at + 1 == all.size() || all[at + 1] != "on")) value = "on";
        if (rule->takes != Takes::nothing && !value) {
            if (++at == all.size()) throw InputError(fmt::format("The nvcc option {} needs a value.", word));
            value = all[at];
        }
        if (rule->apply != nullptr) {
            rule->apply(parse, value.value_or(""));
        } else {
            parse.nvcc_flags.push_back(fmt::format("-{}", rule->short_name));
            if (value) parse.nvcc_flags.push_back(*value);
        }
    }
    return settled(std::move(parse));
}

}  // namespace warpchalk::nvcc
