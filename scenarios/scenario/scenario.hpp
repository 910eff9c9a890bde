// A kernel, the memory that it works on and how it is launched, as a folder of data. docs/scenarios.md has the format.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario/knobs/expression.hpp"
#include "scenarios/scenario/knobs/knob.hpp"
#include "scenarios/scenario/page.hpp"

namespace warpchalk {

class Guess;
class KernelCompiler;

// A value as the file writes it: an expression, a list of values, or a value for each field of a struct.
struct Initialiser {
    enum class Kind : u8 { none, expression, list, fields };

    Kind kind = Kind::none;
    Expression expression;
    std::vector<Initialiser> items;  // Of a list, or the fields.
    std::string field;               // Its name, where this is one of those fields.
    SourceLine where;
};

struct BufferPlan {
    std::string name;
    std::string type;  // Empty to take it from the kernel's parameter.
    SourceLine type_where;
    std::vector<Expression> shape;  // Slowest first: rows, then columns. Empty to take it from `fill`.
    Initialiser fill;               // With none, nothing has written it.
    u64 seed = 0;
    SourceLine where;
};

// A __constant__ or __device__ variable of the source.
struct VariablePlan {
    std::string name;
    Initialiser fill;
    u64 seed = 0;
    SourceLine where;
};

struct LaunchPlan {
    std::string kernel;                    // "reduce<{}>"
    std::vector<Expression> kernel_parts;  // What stands for each "{}".
    SourceLine kernel_where;
    std::vector<Expression> grid;
    std::vector<Expression> block;
    Expression shared_bytes;
    Expression shape;  // In place of those three, a call of the kernel that chooses them: "choose_launch(n)".
    Expression when;   // It is left out while this is false.
    bool cooperative = false;
    Initialiser arguments;  // A list.
    SourceLine where;
};

// The source has a main(), which makes the allocations and launches itself.
struct ProgramPlan {
    std::vector<Expression> arguments;
    Expression no_device;  // While this is true, the program finds no GPU.
};

// A plain value. To run an edited kernel, copy the scenario and change `source.text`.
struct Scenario {
    std::string name;  // Its folder's, or its file's where that is not scenario.toml.
    std::string title;
    std::string summary;                          // One sentence.
    s64 order = std::numeric_limits<s64>::max();  // Its place in a course.
    std::string folder;
    SourceFile file;    // The scenario.toml. In both, `path` is where it is on disk.
    SourceFile source;  // The kernel.cu, before any knob has edited it.
    Setup setup;        // The defaults. Its schedule is in-order unless `names_schedule`.
    bool names_schedule = false;
    std::vector<Knob> knobs;
    std::vector<BufferPlan> buffers;
    std::vector<VariablePlan> variables;
    std::vector<LaunchPlan> launches;
    std::vector<Page> pages;             // Their schedule is round-robin, the window's, unless the file names another.
    std::optional<ProgramPlan> program;  // With this it has no buffers, variables or launches.
    std::string chapter;                 // Its heading in a course; may be empty.
    std::vector<std::string> needs;      // The names of lessons to take first.
    std::string exercise;                // The name of one to offer at its end; may be empty.
    bool device_only = false;            // Its source may have host code, which is passed over.

    std::shared_ptr<const KernelCompiler> compiler;  // In place of NVRTC alone, for a solution to an exercise.
    std::shared_ptr<const Guess> guess;              // If warpchalk wrote it, for a source that came with none.
};

}  // namespace warpchalk
