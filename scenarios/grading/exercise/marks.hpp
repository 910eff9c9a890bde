// How a solution did, as data.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/grading/exercise/exercise.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/step.hpp"

namespace warpchalk::grading {

// What went wrong in one run, and the step that shows it.
struct Fault {
    std::string reason;  // Whole sentences.
    std::string gist;    // A clause that tells nothing of the input: "the output is wrong".
    std::string advice;
    SourceLine where;
    Position position = 0;
    std::optional<ThreadId> thread;
    std::optional<std::size_t> finding;  // Into the run's report.
    std::string view = "threads";
    std::string kind;  // Of its finding, if it is one: "race".
    std::string code;  // The text of that line, once grade has quoted it.
};

struct CriterionMark {
    enum class Result : u8 {
        passed,
        failed,
        waiting,  // It counts only once the output is right and the work is shared, or an empty kernel would earn it.
        unseen,   // In a handout: all of its inputs are private, or the handout is too old to tell.
    };

    Result result = Result::waiting;

    // Of the first run that failed it. Public inputs are run first.
    Fault fault;
    std::size_t input = 0;
    std::size_t schedule = 0;
    std::shared_ptr<const Recording> recording;
    std::string recording_path;  // Once it is saved.

    // By Exercise::inputs, from 0 to 1. Empty where no partial credit is given: see partial_credit.hpp.
    std::vector<f64> shares;
};

struct Marks {
    enum class Status : u8 {
        passed,
        failed,
        refused,  // No solution was found, or it does not compile.
        stopped,  // By a limit on time or memory, which unlike the rest depends on the computer.
    };

    Status status = Status::failed;
    std::string file;                     // The one that was marked.
    std::string obstacle;                 // Why it was refused or stopped.
    std::vector<CriterionMark> criteria;  // By Exercise::criteria.
    std::optional<f64> seconds;           // The estimated time of a right solution, where it was asked for.
    std::string remark;                   // For the teacher; it joins the note.
};

struct StudentMarks {
    std::string student;
    Marks marks;
    std::string note;  // The submission's: which attempt this is.
};

Marks unmarked(const Exercise& exercise, Marks::Status status, std::string obstacle);
f64 score(const Exercise& exercise, const Marks& marks);
bool is_serial(const Exercise& exercise, const Marks& marks);
std::string_view name_of(Marks::Status status);
std::string_view name_of(CriterionMark::Result result);

f64 to_hundredths(f64 amount);
// "7", "2.5", "4.33"
std::string amount_text(f64 amount);

enum class Audience : u8 { student, teacher };

// Whether its fault is of a private input, and this audience may not see it.
bool is_withheld(const Exercise& exercise, const CriterionMark& mark, Audience audience);

// Why a criterion was not earned, in sentences; empty if it was, or if nothing ran. A student learns nothing of a
// private input but the kind of fault and its line.
std::string explanation(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience);
// What to try: the simulator's advice, and the criterion's hint.
std::string advice(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience);

}  // namespace warpchalk::grading
