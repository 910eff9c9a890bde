#include "scenarios/grading/exercise/program_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::grading {
namespace {

using FolderPath = std::filesystem::path;

// Empty if it leads out of the folder, or is the folder.
std::string within_folder(const std::string& name) {
    FolderPath path = FolderPath(name).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    return path.empty() || path.is_absolute() || *path.begin() == ".." || path == "." ? "" : path.string();
}

std::string read_path(const TomlNode& node, const std::string& name) {
    std::string path = within_folder(name);
    if (path.empty()) node.expected("a path within the exercise's folder");
    return path;
}

bool is_teachers_own(const std::string& path) {
    const std::string top = lower_case(FolderPath(path).begin()->native());
    return top == reference_file_name || top == reference_folder_name || top == private_file_name;
}

class RulesReader {
public:
    RulesReader(const TomlNode& document, Exercise& exercise)
        : document_(document), exercise_(exercise), folder_(exercise.scenario.folder) {}

    ProgramRules read(std::span<const TomlNode> inputs) && {
        read_own_files();
        read_reference();
        read_provided();
        read_build();
        for (const TomlNode& item : items_of(document_, "ignore")) {
            if (without_outer_blanks(item.as_text()).empty()) item.expected("a word that such lines have");
            rules_.ignored.push_back(lower_case(item.text));
        }
        if (const TomlNode* slack = document_.find("absolute_tolerance")) {
            if (!std::isfinite(slack->as_number()) || slack->number < 0) slack->expected("a number from 0 up");
            rules_.absolute_tolerance = slack->number;
        }
        for (const TomlNode& table : inputs) rules_.inputs.push_back(read_input(table));
        refuse_private_data_in_handout(inputs);
        for (const TomlNode& table : document_.tables("criterion"))
            if (const TomlNode* relative = table.find("relative"); relative != nullptr && relative->as_truth())
                rules_.relative_budgets.insert(table.require("name").as_text());
        return std::move(rules_);
    }

private:
    static std::span<const TomlNode> items_of(const TomlNode& table, std::string_view key) {
        const TomlNode* list = table.find(key);
        return list != nullptr ? list->as_list() : std::span<const TomlNode>();
    }

    std::string on_disk(const std::string& name) const { return path_in_any_case(folder_ + '/' + name); }

    // The file itself, or all that the folder holds but hidden files.
    std::vector<std::string> files_at(const TomlNode& node, const std::string& name) const {
        if (is_teachers_own(name)) node.fail(fmt::format("{} is the teacher's own, and no student may get it", name));
        if (is_file(on_disk(name))) return {name};
        std::vector<std::string> files;
        std::error_code failed;
        const std::string top = on_disk(name);
        for (std::filesystem::recursive_directory_iterator entry(top, failed), end; entry != end;
             entry.increment(failed)) {
            if (entry->path().filename().native().starts_with('.')) {
                entry.disable_recursion_pending();
            } else if (is_file(entry->path())) {
                files.push_back(name / entry->path().lexically_relative(top));
            }
        }
        if (failed) node.fail(fmt::format("there is no file or folder {} in the exercise's folder", name));
        return files;
    }

    void read_own_files() {
        for (const TomlNode& item : document_.require("program").as_list()) {
            const std::string name = read_path(item, item.as_text());
            if (is_teachers_own(name) || kind_of_file(name) == FileKind::other)
                item.expected("the names of the sources and headers that students write");
            rules_.own_files.push_back(name);
            rules_.starters[name] = item.blamed_for([&] { return read_text_file(on_disk(name)); });
        }
    }

    // A file that the solution leaves as it is need not be there.
    void read_reference() {
        const std::string& first = rules_.own_files.front();
        const std::string lone = on_disk(reference_file_name);
        const std::string folder = on_disk(reference_folder_name);
        if (is_file(lone) && path_exists(folder))
            document_.fail(
                fmt::format("both {} and {}/ are there. Keep one", reference_file_name, reference_folder_name));
        for (const std::string& name : rules_.own_files) {
            std::string path = path_in_any_case(fmt::format("{}/{}", folder, name));
            if (name == first && is_file(lone)) path = lone;
            if (!is_file(path)) continue;
            rules_.reference[name] = read_text_file(path);
            if (!exercise_.reference) exercise_.reference = SourceFile{name, path, rules_.reference[name]};
        }
        if (exercise_.reference) rules_.reference.insert(rules_.starters.begin(), rules_.starters.end());
        if (!exercise_.reference && path_exists(folder))
            document_.fail(
                fmt::format("{}/ has no {}. Its files have the starters' names", reference_folder_name, first));
    }

    void provide(const TomlNode& node, const std::string& name) {
        if (rules_.starters.contains(name) || rules_.provided.contains(name)) return;
        const std::string& bytes = rules_.provided[name] =
            node.blamed_for([&] { return read_file(on_disk(name), most_program_file_bytes); });
        if (kind_of_file(name) == FileKind::header)
            exercise_.provided.push_back({name, on_disk(name), decode_text(bytes)});
    }

    void read_provided() {
        for (const TomlNode& item : items_of(document_, "provided"))
            for (const std::string& name : files_at(item, read_path(item, item.as_text()))) provide(item, name);
    }

    void read_build() {
        rules_.has_makefile = is_file(on_disk("Makefile"));
        // An editor on Windows leaves line ends that make takes for part of each name.
        if (rules_.has_makefile) rules_.provided["Makefile"] = read_text_file(on_disk("Makefile"));
        rules_.target = document_.text_or("target");
        rules_.flags = split_words(document_.text_or("flags"));
        if (!rules_.has_makefile && !rules_.target.empty())
            document_.require("target").fail("'target' is a Makefile's, and there is none");
        if (rules_.has_makefile && !rules_.flags.empty())
            document_.require("flags").fail("the Makefile has the flags, so put these there");
    }

    static std::vector<ProgramOutput> read_outputs(const TomlNode& list) {
        static const std::vector<std::string> types{"text", "byte", "int", "float", "double"};
        std::vector<ProgramOutput> outputs;
        for (const TomlNode& item : list.as_list()) {
            if (item.kind != TomlNode::Kind::table) {
                outputs.push_back({read_path(item, item.as_text())});
                continue;
            }
            item.allow_keys({"file", "type"});
            outputs.push_back({read_path(item, item.require("file").as_text()),
                               static_cast<ProgramOutput::Type>(item.require("type").as_one_of(types))});
        }
        if (outputs.empty()) list.expected("a list of one or more files, or \"stdout\"");
        return outputs;
    }

    void add_data(const TomlNode& node, const std::string& seen, const std::string& name, ProgramInput& input) const {
        for (const std::string& file : files_at(node, name)) input.files[seen + file.substr(name.size())] = file;
    }

    // As in "data/a.txt", "--input=a.txt" or "a.raw,b.raw". A file left by an earlier run is no data.
    void add_named_data(const TomlNode& node, const std::string& argument, ProgramInput& input) const {
        std::vector<std::string> words = words_between(argument, "=,");
        words.push_back(argument);
        for (const std::string& word : words) {
            const std::string name = within_folder(word);
            if (name.empty() && word.starts_with("../"))
                node.fail(fmt::format("{} is outside the exercise's folder, where no program can read", word));
            if (!name.empty() && path_exists(folder_ + '/' + name)) add_data(node, name, name, input);
        }
        for (const ProgramOutput& output : input.outputs) input.files.erase(output.file);
    }

    ProgramInput read_input(const TomlNode& table) const {
        ProgramInput input{.outputs = {{standard_output_name}}};
        for (const TomlNode* outputs : {document_.find("outputs"), table.find("outputs")})
            if (outputs != nullptr) input.outputs = read_outputs(*outputs);
        for (const TomlNode& item : items_of(table, "args")) {
            input.arguments.push_back(item.kind == TomlNode::Kind::integer ? std::to_string(item.integer)
                                                                           : item.as_text());
            add_named_data(item, input.arguments.back(), input);
        }
        if (const TomlNode* files = table.find("files")) {
            const bool renames = files->kind == TomlNode::Kind::table;
            for (const TomlNode& item : renames ? files->as_table() : files->as_list()) {
                const std::string name = read_path(item, item.as_text());
                add_data(item, renames ? read_path(item, item.key) : name, name, input);
            }
        }
        if (const TomlNode* file = table.find("stdin")) {
            input.standard_input = read_path(*file, file->as_text());
            if (files_at(*file, input.standard_input) != std::vector{input.standard_input})
                file->expected("a file's name");
        }
        if (const TomlNode* status = table.find("status")) {
            if (status->as_count() > 127 && status->integer != 255) status->expected("from 0 to 127, or 255");
            input.status = static_cast<int>(status->integer);
        }
        return input;
    }

    // As happens when a whole folder of data is provided.
    void refuse_private_data_in_handout(std::span<const TomlNode> tables) const {
        std::set<std::string> open;
        for (std::size_t i = 0; i < tables.size(); ++i) {
            for (const std::string& file : rules_.inputs[i].data()) {
                if (!exercise_.inputs[i].is_private) open.insert(file);
                if (rules_.provided.contains(file) && !open.contains(file))
                    tables[i].fail(fmt::format("{} is private, but 'provided' would give it to every student", file));
            }
        }
    }

    const TomlNode& document_;
    Exercise& exercise_;
    std::string folder_;
    ProgramRules rules_;
};

}  // namespace

std::set<std::string> ProgramInput::data() const {
    std::set<std::string> all;
    for (const auto& [seen, file] : files) all.insert(file);
    if (!standard_input.empty()) all.insert(standard_input);
    return all;
}

bool ProgramRules::runs_as_scenario() const {
    const auto has_no_data = [](const ProgramInput& input) { return input.data().empty(); };
    const auto is_header = [](const auto& file) { return kind_of_file(file.first) == FileKind::header; };
    const auto is_plain = [](const std::string& word) { return word.find_first_of("'\\\n") == std::string::npos; };
    return own_files.size() == 1 && own_files.front().find('/') == std::string::npos && flags.empty() &&
           std::ranges::all_of(provided, is_header) && std::ranges::all_of(inputs, has_no_data) &&
           std::ranges::all_of(inputs.front().arguments, is_plain);
}

ProgramRules read_program_rules(const TomlNode& document, std::span<const TomlNode> inputs, Exercise& exercise) {
    return RulesReader(document, exercise).read(inputs);
}

std::string where_programs_are_marked(const Exercise& exercise) {
    std::error_code absent;
    if (!std::filesystem::equivalent(find_exercise(exercise.scenario.name).value_or(""), exercise.scenario.folder,
                                     absent))
        return "A whole program is marked in a terminal, in its folder: warpchalk check .";
    return fmt::format("A whole program is marked in a terminal: warpchalk check {} {}", exercise.scenario.name,
                       exercise.scenario.source.name);
}

}  // namespace warpchalk::grading
