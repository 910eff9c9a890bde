#include "scenarios/scenario/load/program_exercise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/toml_node.hpp"
#include "scenarios/scenario/load/toml_string.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk {
namespace {

// The exercise's own reader says what is wrong with any that is left out.
std::vector<std::string> first_arguments(const TomlNode& document) {
    const std::span<const TomlNode> inputs = document.tables("input");
    const TomlNode* arguments = inputs.empty() ? nullptr : inputs.front().find("args");
    if (arguments == nullptr) return {};
    std::vector<std::string> words;
    for (const TomlNode& item : arguments->as_list()) {
        const std::string word = item.kind == TomlNode::Kind::integer ? std::to_string(item.integer) : item.text;
        if (word.find_first_of("'\\\n") == std::string::npos) words.push_back(in_toml_quotes('\'' + word + '\''));
    }
    return words;
}

}  // namespace

std::optional<std::string> scenario_of_program_exercise(const std::string& folder) {
    if (!is_exercise_folder(folder)) return std::nullopt;
    const std::string path = path_in_any_case(folder + '/' + exercise_file_name);
    const TomlNode document = parse_toml({exercise_file_name, path, read_text_file(path)});
    const TomlNode* program = document.find("program");
    if (program == nullptr) return std::nullopt;
    if (program->kind != TomlNode::Kind::list || program->items.empty())
        program->expected("a list of the files that students write, such as [\"main.cu\"]");
    const std::string& source = program->items.front().as_text();
    if (!exists_in_any_case(folder + '/' + source))
        program->fail(fmt::format("there is no {}. Put the starter there, as students get it", source));

    std::string text = fmt::format("source = {}\nview = \"host\"\n", in_toml_quotes(source));
    for (const char* key : {"title", "summary", "chapter"})
        if (const TomlNode* item = document.find(key))
            text += fmt::format("{} = {}\n", key, in_toml_quotes(item->as_text()));
    if (const TomlNode* needs = document.find("needs")) {
        std::vector<std::string> names;
        for (const TomlNode& name : needs->as_list()) names.push_back(in_toml_quotes(name.as_text()));
        text += fmt::format("needs = [{}]\n", fmt::join(names, ", "));
    }
    if (const TomlNode* order = document.find("order")) text += fmt::format("order = {}\n", order->as_integer());
    return text + fmt::format("\n[program]\nargs = [{}]\n", fmt::join(first_arguments(document), ", "));
}

}  // namespace warpchalk
