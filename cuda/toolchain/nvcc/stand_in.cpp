#include "cuda/toolchain/nvcc/stand_in.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "cuda/process/process.hpp"
#include "cuda/toolchain/nvcc/cmake_support.hpp"
#include "cuda/toolchain/nvcc/link.hpp"
#include "cuda/toolchain/nvcc/outputs.hpp"
#include "cuda/toolchain/nvcc/translation.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::nvcc {
namespace {

constexpr u64 largest_built_file = u64{4} << 30;

// Nothing is written until all is made, so a command that fails leaves every older file as it was.
struct Product {
    NamedFile file;
    std::string bytes;
    bool executable = false;
};

struct Products {
    std::vector<Product> files;
    std::vector<std::string> headers;
};

void warn(const std::string& text) {
    std::fputs(text.c_str(), stderr);
}

std::vector<std::string> sources_among_inputs(const Arguments& arguments) {
    std::vector<std::string> sources = arguments.inputs;
    std::erase_if(sources,
                  [&](const std::string& input) { return kind_of_input(arguments, input) >= FileKind::header; });
    return sources;
}

bool links_program(const Arguments& arguments) {
    return arguments.goal == Goal::executable || arguments.goal == Goal::run || arguments.goal == Goal::partial_link;
}

bool compiles_objects(const Arguments& arguments) {
    return arguments.goal != Goal::translation && arguments.goal != Goal::dependencies &&
           arguments.goal != Goal::linker_script;
}

void run_tool(std::vector<std::string> command) {
    ToolRun tool(std::move(command));
    if (!tool.succeeded()) throw InputError(tool.log());
}

// The file's name is put between the two parts of the command.
std::string made_by(std::vector<std::string> command, const std::vector<std::string>& rest = {}) {
    const ScratchFolder scratch;
    command.push_back(scratch.path("made"));
    command.insert(command.end(), rest.begin(), rest.end());
    run_tool(std::move(command));
    return scratch.read("made");
}

std::string linked_file(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    if (arguments.goal == Goal::archive) {
        std::vector<std::string> members(objects.size());
        std::ranges::transform(objects, members.begin(), &CompiledObject::path);
        return made_by({host_tool("ar"), "qcs"}, members);
    }
    if (arguments.goal == Goal::device_link) {
        const DeviceLink device = check_device_link(arguments, objects);
        warn(device.warnings);
        // The simulator links device code as it loads it, so this object only asks for the others.
        std::string code = ".section .note.GNU-stack, \"\", @progbits\n";
        for (const std::string& symbol : device.needed_symbols) code += fmt::format(".globl {}\n", symbol);
        const ScratchFolder scratch;
        scratch.write("needs.s", code);
        return made_by({toolkit().host_compiler, "-c", scratch.path("needs.s"), "-o"});
    }
    LinkedFile linked = link_program(arguments, objects);
    warn(linked.warnings);
    return std::move(linked.bytes);
}

void note_headers(const Arguments& arguments, const std::string& source, const std::vector<std::string>& headers,
                  Products& products) {
    products.headers.insert(products.headers.end(), headers.begin(), headers.end());
    if (arguments.dependencies.wanted && arguments.goal != Goal::dependencies)
        products.files.push_back(
            {{"The dependency file", rule_file_of(arguments, source)}, make_rule(arguments, source, headers)});
}

void add_output(const Arguments& arguments, const std::string& input, std::string bytes, Products& products) {
    products.files.push_back({{"The output", output_of(arguments, input)}, std::move(bytes), links_program(arguments)});
}

void build_objects(const Arguments& arguments, Products& products) {
    const Cache cache;
    const std::vector<CompiledObject> objects = compile_inputs(arguments, cache);
    for (std::size_t index = 0; index < objects.size(); ++index) {
        const CompiledObject& object = objects[index];
        if (!object.cached) continue;
        warn(object.warnings);
        note_headers(arguments, arguments.inputs[index], object.headers, products);
        if (arguments.goal == Goal::object)
            add_output(arguments, arguments.inputs[index], read_file(object.path, largest_built_file), products);
    }
    if (arguments.goal != Goal::object) add_output(arguments, {}, linked_file(arguments, objects), products);
}

void translate_sources(const Arguments& arguments, Products& products) {
    std::string rules;
    for (const std::string& source : arguments.inputs) {
        const std::vector<std::string> headers = headers_of(arguments, source);
        note_headers(arguments, source, headers, products);
        rules += make_rule(arguments, source, headers);
        if (arguments.goal == Goal::dependencies) continue;
        const Translation translation(arguments, source, {std::string(arguments.translation.option)});
        warn(translation.warnings());
        add_output(arguments, source, translation.result(), products);
    }
    if (arguments.goal == Goal::dependencies) add_output(arguments, {}, rules, products);
}

std::string linker_script(const Arguments& arguments) {
    std::vector<std::string> rest = arguments.nvcc_flags;
    if (std::ranges::count(arguments.link_flags, "-shared") > 0) rest.emplace_back("-shared");
    if (arguments.relocatable) rest.emplace_back("-r");
    return made_by({toolkit().nvcc, "-ccbin", toolkit().host_compiler, "-hls=gen-lcs", "-o"}, rest);
}

// The cache has none of these, so they come from a run of their own.
void add_by_products(const Arguments& arguments, Products& products) {
    const ByProductOptions& options = arguments.by_products;
    std::vector<std::string> goal{arguments.goal == Goal::translation ? std::string(arguments.translation.option)
                                                                      : "-c"};
    if (options.keep) goal.emplace_back("-keep");
    if (!options.times_file.empty()) goal.insert(goal.end(), {"-time", "+times"});
    if (!options.trace_file.empty()) goal.insert(goal.end(), {"-fdevice-time-trace", "+trace"});
    if (goal.size() == 1) return;
    const std::string times_file = options.times_file == "-" ? "/dev/stdout" : options.times_file;
    std::string times =
        options.times_file != "-" && is_file(times_file) ? read_file(times_file, largest_built_file) : "";
    std::string trace;
    for (const std::string& source : sources_among_inputs(arguments)) {
        for (auto& [name, bytes] : Translation(arguments, source, goal).by_products()) {
            if (name.starts_with("+times")) {
                times += times.empty() ? bytes : bytes.substr(bytes.find('\n') + 1);  // The headings come once.
            } else if (name.starts_with("+trace")) {
                trace = std::move(bytes);
            } else if (!has_extension(name, ".o")) {
                products.files.push_back(
                    {{"-keep", std::filesystem::path(options.keep_folder) / name}, std::move(bytes)});
            }
        }
    }
    if (!times.empty()) products.files.push_back({{"-time", times_file}, times});
    const std::string stem = options.trace_file != "-"  ? options.trace_file
                             : arguments.output.empty() ? "trace"
                                                        : arguments.output;
    if (!trace.empty()) products.files.push_back({{"-fdevice-time-trace", stem + ".json"}, trace});
}

void save_products(const Arguments& arguments, const Products& products) {
    std::vector<NamedFile> outputs;
    for (const Product& product : products.files)
        if (product.file.role != "-keep" || kind_of_file(product.file.path) == FileKind::other)
            outputs.push_back(product.file);
    refuse_losses(arguments, outputs, products.headers);
    for (const Product& product : products.files) {
        const char* path = product.file.path.c_str();
        save_file(path, product.bytes);
        struct stat status{};
        // Whoever may read it may run it.
        if (product.executable && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            chmod(path, status.st_mode | ((status.st_mode & 0444U) >> 2U));
    }
}

void list_command(const std::vector<std::string>& words) {
    std::string line = "#$";
    for (const std::string& word : words) line += ' ' + shell_word(word);
    warn(line + '\n');
}

void list_commands(const Arguments& arguments) {
    warn(toolkit_description());
    std::vector<CompiledObject> objects;
    for (const std::string& input : arguments.inputs) {
        objects.push_back({input});
        if (kind_of_input(arguments, input) >= FileKind::header) continue;
        objects.back().path = std::filesystem::path(input).filename().replace_extension(".o");
        std::vector<std::string> words = Stage(arguments, input).command(arguments.build, compiles_objects(arguments));
        words.emplace_back(compiles_objects(arguments)           ? "-c"
                           : arguments.goal == Goal::translation ? arguments.translation.option
                                                                 : "-M");
        list_command(words);
    }
    if (!links_program(arguments)) return;
    std::vector<std::string> words = link_command(arguments, objects);
    words.insert(words.end(), {"-o", output_of(arguments, {})});
    warn(listed_link_command(std::move(words)));
}

void refuse_misuse(const Arguments& arguments) {
    if (arguments.goal == Goal::linker_script) return;
    if (arguments.inputs.empty()) throw InputError("nvcc was given no input file. Try: warpchalk nvcc main.cu -o main");
    const bool one_each = arguments.goal == Goal::object || arguments.goal == Goal::translation;
    if (one_each && arguments.inputs.size() > 1 && !arguments.output.empty())
        throw InputError("With -o, and without linking, nvcc takes one input file.");
    if (arguments.device_syntax_only && links_program(arguments))
        throw Unsupported("-fdevice-syntax-only makes no device code, so there would be no program to run. Add -c.");
    for (const std::string& input : arguments.inputs) {
        const bool passed_over = arguments.goal == Goal::object && has_extension(input, ".o");
        if ((one_each || !compiles_objects(arguments)) && kind_of_input(arguments, input) >= FileKind::header &&
            !passed_over)
            throw Unsupported(
                fmt::format("{} is not compiled: it is not named as CUDA, C++ or C is. -x names its language.", input));
    }
    // Where nvcc compiles nothing, it must still judge the options that we do not know.
    if (!arguments.nvcc_flags.empty() && (arguments.dry_run || sources_among_inputs(arguments).empty())) {
        std::vector<std::string> command{toolkit().nvcc, "-ccbin", toolkit().host_compiler, "-dryrun", "-c", "any.cu"};
        command.insert(command.end(), arguments.nvcc_flags.begin(), arguments.nvcc_flags.end());
        run_tool(std::move(command));
    }
}

int run_with(std::string program, const std::vector<std::string>& arguments) {
    Command command{.arguments = {std::move(program)}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return Process(command).wait();
}

bool runs_its_input(const Arguments& arguments) {
    const std::string& first = arguments.inputs.front();
    return arguments.inputs.size() == 1 && kind_of_input(arguments, first) == FileKind::other &&
           !has_extension(first, ".o") && !has_extension(first, ".a") && access(first.c_str(), X_OK) == 0;
}

std::vector<std::string> with_flags_of_environment(const std::vector<std::string>& words) {
    const auto flags_in = [](const char* variable) {
        const char* value = std::getenv(variable);
        return split_words(value != nullptr ? value : "");
    };
    std::vector<std::string> all = flags_in("NVCC_PREPEND_FLAGS");
    all.insert(all.end(), words.begin(), words.end());
    std::ranges::move(flags_in("NVCC_APPEND_FLAGS"), std::back_inserter(all));
    return all;
}

}  // namespace

int stand_in(const std::vector<std::string>& words) {
    const Arguments arguments = parse_arguments(with_flags_of_environment(words));
    if (arguments.goal == Goal::information) return run_with(toolkit().nvcc, arguments.questions);
    refuse_misuse(arguments);
    const bool runs = arguments.goal == Goal::run && !arguments.dry_run && !arguments.clean;
    if (runs && runs_its_input(arguments)) return run_with(arguments.inputs.front(), arguments.run_arguments);
    refuse_losses(arguments, planned_outputs(arguments), {});
    if (arguments.dry_run || arguments.list_commands) list_commands(arguments);
    if (arguments.dry_run) return 0;
    if (arguments.clean) {
        for (const NamedFile& output : planned_outputs(arguments))
            if (is_file(output.path) && !output.path.starts_with("/dev/")) unlink(output.path.c_str());
        return 0;
    }
    Products products;
    if (arguments.goal == Goal::linker_script) {
        add_output(arguments, {}, linker_script(arguments), products);
    } else {
        (compiles_objects(arguments) ? build_objects : translate_sources)(arguments, products);
        add_by_products(arguments, products);
    }
    save_products(arguments, products);
    return runs ? run_with(output_of(arguments, {}), arguments.run_arguments) : 0;
}

}  // namespace warpchalk::nvcc
