// What one student handed in, and the kernel within it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scenarios/grading/exercise/exercise.hpp"

namespace warpchalk::grading {

inline constexpr u64 max_submitted_file_bytes = u64{1} << 20;
inline constexpr std::size_t max_submitted_files = 1000;

struct SubmittedFile {
    std::string name;  // As the student had it, without what a course platform added: "src/kernel.cu".
    std::string path;
    std::optional<std::string> unsaved;  // What an editor holds, in place of what is on disk.
};

struct Submission {
    std::string student;
    std::vector<SubmittedFile> files;      // Sources and headers. No other file is read for it.
    std::vector<std::string> passed_over;  // A sentence for each file that was not taken, such as a link.
    std::string note;                      // Sentences that go with the mark: which attempt this is.
};

struct MissingHeader {
    std::string name;
    std::string note;  // Says that it was left out, and where.
};

// Each list of texts goes by `written`. In all of them, includes are safe and every line has kept its number.
struct Solution {
    std::string file;  // The submitted one that has the kernel.
    // That file, under the starter's name; the headers that it includes; and then the other files of `units`.
    Sources written;
    std::vector<std::string> origins;  // What the student calls each.
    // What nvcc would be given: that file or the one that includes it, and those that define what it only declares.
    std::vector<std::string> units;
    std::vector<std::string> whole_texts;        // None if the host code breaks a rule.
    std::vector<std::string> device_texts;       // Of the file and its headers, without host code.
    std::vector<std::string> nvrtc_texts;        // The same without host headers.
    std::set<std::string> system_headers;        // Included, and for nvcc to look for.
    std::vector<MissingHeader> missing_headers;  // For NVRTC.
    std::set<std::string, std::less<>> host_names;
    bool host_part_is_idle = false;  // Whether `nvrtc_texts` are sure to mean what the whole does.
};

// Throws InputError, saying why, if there is no solution or it breaks a rule, and Unsupported past a limit.
Solution extract_solution(const Exercise& exercise, const Submission& submission);

// As clean text. Throws InputError if it is not text, and Unsupported if it is too large.
std::string read_submitted(const SubmittedFile& file);

}  // namespace warpchalk::grading
