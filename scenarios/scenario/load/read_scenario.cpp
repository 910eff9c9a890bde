#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "scenarios/scenario/load/program_exercise.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/load/sections.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk {
namespace {

constexpr s64 newest_scenario_format = 1;
constexpr std::size_t max_scenario_names = 256;
constexpr const char* default_source_name = "kernel.cu";

// Before any key is judged: a newer file has keys that this version does not know.
TomlNode read_document(const SourceFile& file) {
    TomlNode document = parse_toml(file);
    document.refuse_newer_format(newest_scenario_format, "scenario");
    if (const TomlNode* format = document.find("format"); format != nullptr && format->integer < 1)
        format->expected("1");
    if (const TomlNode* name = document.find("name"))
        name->fail("'name' belongs under a heading such as [[knob]] or [[buffer]]. A scenario itself has a 'title'");
    document.allow_keys({"format",   "title",    "summary", "order", "source",  "machine",     "build",
                         "schedule", "seed",     "view",    "unit",  "step",    "follow",      "knob",
                         "buffer",   "variable", "launch",  "page",  "sweep",   "chapter",     "exercise",
                         "show",     "findings", "beside",  "check", "program", "device_only", "needs"});
    return document;
}

ProgramPlan read_program(const TomlNode& table, const TomlNode& document, const Scenario& scenario) {
    table.allow_keys({"args", "no_device"});
    for (const std::string_view key : {"buffer", "variable", "launch", "sweep"}) {
        if (const TomlNode* item = document.find(key))
            item->fail(fmt::format("a [program] has no [[{}]]: its main() does that work", key));
    }
    ProgramPlan program;
    if (const TomlNode* arguments = table.find("args")) {
        for (const TomlNode& item : arguments->as_list())
            program.arguments.push_back(read_expression(item, host_vocabulary(scenario)));
    }
    if (const TomlNode* absent = table.find("no_device"))
        program.no_device = read_expression(*absent, host_vocabulary(scenario));
    return program;
}

void read_sections(const TomlNode& document, Scenario& scenario) {
    scenario.title = document.text_or("title", scenario.name);
    scenario.summary = document.text_or("summary");
    scenario.exercise = document.text_or("exercise");
    scenario.chapter = document.text_or("chapter");
    if (const TomlNode* needs = document.find("needs"))
        for (const TomlNode& name : needs->as_list()) scenario.needs.push_back(name.as_text());
    if (const TomlNode* order = document.find("order")) scenario.order = order->as_integer();
    if (const TomlNode* only = document.find("device_only")) scenario.device_only = only->as_truth();
    for (const TomlNode& table : document.tables("knob")) scenario.knobs.push_back(read_knob(table, scenario));
    if (const TomlNode* program = document.find("program"))
        scenario.program = read_program(*program, document, scenario);
    read_memory(document, scenario);
    scenario.setup = read_setup(document, scenario, {.knobs = knob_values(scenario.knobs)});
    scenario.names_schedule = document.find("schedule") != nullptr;
    for (const TomlNode& table : document.tables("launch")) scenario.launches.push_back(read_launch(table, scenario));
    if (scenario.launches.empty() && !scenario.program)
        document.fail("expected a [[launch]] with 'kernel', 'grid', 'block' and 'args'");
    for (const TomlNode& table : document.tables("page")) scenario.pages.push_back(read_page(table, scenario));
    for (const TomlNode& table : document.tables("check")) scenario.pages.push_back(read_check(table, scenario));
}

SourceFile read_kernel_source(const TomlNode& document, const std::filesystem::path& folder) {
    const std::filesystem::path path = path_in_any_case(folder / document.text_or("source", default_source_name));
    try {
        return {path.filename(), path, read_text_file(path)};
    } catch (const InputError& error) {
        const TomlNode* source = document.find("source");
        if (source != nullptr) source->fail(error.what());
        document.fail(fmt::format("{}. Put the kernel there, or name its file with 'source'.", error.what()));
    }
}

}  // namespace

std::string read_new_name(const TomlNode& table, const Scenario& scenario) {
    const TomlNode& name = table.require("name");
    const bool is_literal =
        name.as_text() == "true" || name.text == "false" || name.text == "inf" || name.text == "nan";
    if (!inspect::is_identifier(name.text) || is_literal)
        name.expected("a name as C has them: letters, digits and '_'");
    if (std::ranges::count(scenario.knobs, name.text, &Knob::name) != 0 ||
        std::ranges::count(scenario.buffers, name.text, &BufferPlan::name) != 0)
        name.fail(fmt::format("there is already a knob or a buffer called '{}'", name.text));
    if (scenario.knobs.size() + scenario.buffers.size() == max_scenario_names)
        name.fail(fmt::format("a scenario may have at most {} knobs and buffers", max_scenario_names));
    return name.text;
}

Expression read_expression(const TomlNode& node, const Vocabulary& vocabulary) {
    using Kind = TomlNode::Kind;
    if (node.kind == Kind::text) {
        Expression expression = parse_expression(node.text, node.where);
        check_names(expression, vocabulary);
        return expression;
    }
    if (node.kind != Kind::integer && node.kind != Kind::number && node.kind != Kind::truth)
        node.expected("a number, or an expression in quotes");
    const bool whole = node.kind != Kind::number;
    const ExpressionNode literal{.kind = whole ? ExpressionNode::Kind::integer : ExpressionNode::Kind::number,
                                 .integer = node.integer,
                                 .number = node.number};
    return {expression_value_text(whole ? Value{node.integer} : Value{node.number}), node.where,
            std::make_shared<const ExpressionNode>(literal)};
}

Vocabulary host_vocabulary(const Scenario& scenario) {
    Vocabulary vocabulary{.knobs = scenario.knobs};
    for (const BufferPlan& buffer : scenario.buffers) vocabulary.names.push_back(buffer.name);
    return vocabulary;
}

Scenario load_scenario(const std::string& path) {
    std::error_code unreadable;  // Reading the file gives the reason.
    std::filesystem::path file = std::filesystem::absolute(path, unreadable);
    if (std::filesystem::is_directory(file, unreadable)) file = path_in_any_case(file / scenario_file_name);
    const std::filesystem::path folder = std::filesystem::weakly_canonical(file.parent_path(), unreadable);
    const bool has_usual_name = has_extension("/" + file.filename().string(), std::string("/") + scenario_file_name);
    const auto implied = has_usual_name && !path_exists(file) ? scenario_of_program_exercise(folder) : std::nullopt;
    Scenario scenario{.name = has_usual_name ? folder.filename() : file.stem(),
                      .folder = folder,
                      .file = {file.filename(), folder / file.filename(), implied ? *implied : read_text_file(file)}};
    const TomlNode document = read_document(scenario.file);
    read_sections(document, scenario);
    scenario.source = read_kernel_source(document, folder);
    return scenario;
}

Scenario revised_scenario(const Scenario& scenario, std::string toml) {
    Scenario revised{.name = scenario.name,
                     .folder = scenario.folder,
                     .file = {scenario.file.name, scenario.file.path, std::move(toml)}};
    const TomlNode document = read_document(revised.file);
    read_sections(document, revised);
    const std::filesystem::path folder = scenario.folder;
    const bool same =
        path_in_any_case(folder / document.text_or("source", default_source_name)) == scenario.source.path;
    revised.source = same ? scenario.source : read_kernel_source(document, folder);
    return revised;
}

Scenario parse_scenario(std::string toml, std::string kernel, const std::string& folder) {
    Scenario scenario{.name = "scenario", .folder = folder, .file = {scenario_file_name, "", std::move(toml)}};
    const TomlNode document = read_document(scenario.file);
    read_sections(document, scenario);
    const std::filesystem::path source = document.text_or("source", default_source_name);
    scenario.source = {source.filename(), folder.empty() ? "" : folder / source, std::move(kernel)};
    return scenario;
}

}  // namespace warpchalk
