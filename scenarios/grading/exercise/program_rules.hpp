// What an exercise that is a whole program adds: its files, its build and each input's run. See docs/homework.md.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/scenario/load/toml_node.hpp"

namespace warpchalk::grading {

// The bytes of each file, by its path within a folder.
using FolderContents = std::map<std::string, std::string>;

inline constexpr const char* standard_output_name = "stdout";
inline constexpr const char* reference_folder_name = "reference";
inline constexpr u64 most_program_file_bytes = u64{64} << 20;

// What a program's budget may measure, besides `run_totals`.
inline constexpr const char* bytes_copied_name = "bytes_copied";
inline constexpr const char* copies_name = "copies";
inline constexpr const char* launches_name = "launches";
inline constexpr const char* copy_microseconds_name = "copy_microseconds";
inline constexpr const char* busy_microseconds_name = "busy_microseconds";

struct ProgramOutput {
    enum class Type : u8 { text, bytes, ints, floats, doubles };

    std::string file;
    Type type = Type::text;
};

struct ProgramInput {
    std::vector<std::string> arguments;
    std::string standard_input;                // A file in the exercise's folder, or empty.
    std::map<std::string, std::string> files;  // Such files, by the names that the program knows them by.
    std::vector<ProgramOutput> outputs;
    int status = 0;

    // All of the exercise's files that it names.
    std::set<std::string> data() const;
};

struct ProgramRules {
    std::vector<std::string> own_files;  // Those that students write. The first is the scenario's source.
    FolderContents starters;
    FolderContents reference;  // Empty in a handout.
    FolderContents provided;
    bool has_makefile = false;
    std::string target;
    std::vector<std::string> flags;
    std::vector<std::string> ignored;  // In small letters.
    f64 absolute_tolerance = 0;
    std::vector<ProgramInput> inputs;        // By Exercise::inputs.
    std::set<std::string> relative_budgets;  // Criteria, by name, that count in multiples of the reference's measure.

    // Whether it needs only the one source, headers and arguments, as a scenario's program does.
    bool runs_as_scenario() const;
};

// `inputs` has a table for each of Exercise::inputs. Gives the exercise its reference and provided headers too.
ProgramRules read_program_rules(const TomlNode& document, std::span<const TomlNode> inputs, Exercise& exercise);

// What the window, a site and a server say in place of marks.
std::string where_programs_are_marked(const Exercise& exercise);

}  // namespace warpchalk::grading
