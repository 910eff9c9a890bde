#include "cuda/compile/nvcc/stand_in.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>

#include "cuda/compile/nvcc/build_program.hpp"
#include "cuda/compile/nvcc/link.hpp"
#include "cuda/compile/nvcc/process.hpp"
#include "cuda/compile/nvcc/stage.hpp"
#include "cuda/compile/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::nvcc {
namespace {

std::string output_path(const Arguments& arguments, const std::string& default_name) {
    if (!arguments.output.empty()) return arguments.output;
    return (std::filesystem::path{arguments.output_folder} / default_name).string();
}

std::string output_for(const Arguments& arguments, const std::string& source, const char* ending) {
    return output_path(arguments, std::filesystem::path{source}.stem().string() + ending);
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

std::string make_rule(const Arguments& arguments, const std::string& target, const std::string& source,
                      const CompiledObject& object) {
    const DependencyOptions& options = arguments.dependencies;
    std::string rule = options.target.empty() ? escaped_for_make(target) : options.target;
    rule += " : " + escaped_for_make(source);
    std::string phony;
    for (const std::string& header : object.headers) {
        const std::string name = escaped_for_make(header.starts_with("./") ? header.substr(2) : header);
        rule += " \\\n    " + name;
        phony += '\n' + name + ":\n";
    }
    return rule + '\n' + (options.phony_targets ? phony : "");
}

void write_or_print(const std::string& path, const std::string& text) {
    save_file(path.empty() ? "/dev/stdout" : path, text);
}

void run_tool(std::vector<std::string> command) {
    ToolRun tool(std::move(command));
    if (!tool.succeeded()) throw InputError(tool.log());
}

void write_objects(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    for (std::size_t index = 0; index < objects.size(); ++index) {
        if (!objects[index].cached) continue;
        const std::string& source = arguments.inputs[index];
        const std::string path = output_for(arguments, source, ".o");
        save_file(path, read_file(objects[index].path, u64{4} << 30));
        if (!arguments.dependencies.wanted) continue;
        const std::string beside = std::filesystem::path{path}.replace_extension(".d").string();
        save_file(arguments.dependencies.file.empty() ? beside : arguments.dependencies.file,
                  make_rule(arguments, path, source, objects[index]));
    }
}

void write_dependencies(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    Arguments unnamed = arguments;
    unnamed.output.clear();
    std::string rules;
    for (std::size_t index = 0; index < objects.size(); ++index) {
        const std::string& source = arguments.inputs[index];
        rules += make_rule(arguments, output_for(unnamed, source, ".o"), source, objects[index]);
    }
    write_or_print(arguments.dependencies.file.empty() ? arguments.output : arguments.dependencies.file, rules);
}

void write_archive(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    const std::string path = output_path(arguments, "a.a");
    std::remove(path.c_str());
    std::vector<std::string> command{host_tool("ar"), "rcs", path};
    for (const CompiledObject& object : objects) command.push_back(object.path);
    run_tool(command);
}

int write_executable(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    const std::string path = output_path(arguments, "a.out");
    std::fputs(link_program(arguments, objects, ScratchFolder{}, path).c_str(), stderr);
    if (arguments.goal != Goal::run) return 0;
    Command command{.arguments = {path}};
    command.arguments.insert(command.arguments.end(), arguments.run_arguments.begin(), arguments.run_arguments.end());
    return Process(command).wait();
}

int build_goal(const Arguments& arguments) {
    const std::vector<CompiledObject> objects = compile_inputs(arguments, Cache{});
    for (const CompiledObject& object : objects) std::fputs(object.warnings.c_str(), stderr);
    switch (arguments.goal) {
        case Goal::object:
            write_objects(arguments, objects);
            return 0;
        case Goal::dependencies:
            write_dependencies(arguments, objects);
            return 0;
        case Goal::archive:
            write_archive(arguments, objects);
            return 0;
        case Goal::device_link:
            // The simulator links device code as it loads it, so the Makefile gets an empty object.
            run_tool(
                {toolkit().host_compiler, "-c", "-x", "c++", "/dev/null", "-o", output_path(arguments, "a_dlink.o")});
            return 0;
        default:
            return write_executable(arguments, objects);
    }
}

}  // namespace

int stand_in(const std::vector<std::string>& words) {
    const Arguments arguments = parse_arguments(words);
    if (arguments.goal == Goal::information) return Process({.arguments = {toolkit().nvcc, arguments.question}}).wait();
    if (arguments.inputs.empty()) throw InputError("nvcc was given no input file. Try: warpchalk nvcc main.cu -o main");
    for (const std::string& input : arguments.inputs) {
        if (std::error_code absent;
            is_program_source(input) && std::filesystem::equivalent(input, arguments.output, absent))
            throw InputError(fmt::format("-o names the source file {}, which would be lost.", input));
    }
    const bool one_each = arguments.goal == Goal::object || arguments.goal == Goal::ptx;
    if (one_each && arguments.inputs.size() > 1 && !arguments.output.empty()) {
        throw InputError("With -o, and without linking, nvcc takes one input file.");
    }
    if (arguments.goal != Goal::ptx && arguments.goal != Goal::preprocessed) return build_goal(arguments);
    for (const std::string& source : arguments.inputs) {
        const bool ptx = arguments.goal == Goal::ptx;
        write_or_print(ptx ? output_for(arguments, source, ".ptx") : arguments.output,
                       translate_source(arguments, source, ptx ? "-ptx" : "-E"));
    }
    return 0;
}

}  // namespace warpchalk::nvcc
