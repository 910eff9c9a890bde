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

// "7", "2.5", "4.33"
std::string amount_text(f64 amount);

enum class Audience : u8 { student, teacher };

// Why a criterion was not earned, in sentences; empty if it was, or if nothing ran. A student learns nothing of a
// private input but the kind of fault and its line.
std::string explanation(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience);
// What to try: the simulator's advice, and the criterion's hint.
std::string advice(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience);

}  // namespace warpchalk::grading
