// What one student handed in, and the kernel within it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scenarios/grading/exercise.hpp"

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

struct Solution {
    std::string file;  // The submitted one that has the kernel.
    // That file, under the starter's name, and then the headers that it includes.
    Sources written;
    // The same as the compiler may have them: device code only, and safe. Every line has kept its number.
    std::vector<std::string> texts;
    std::vector<std::string> missing_headers;  // A sentence for each #include that was left out.
    std::set<std::string, std::less<>> host_names;
};

// Throws InputError, saying why, if there is no solution or it breaks a rule, and Unsupported past a limit.
Solution extract_solution(const Exercise& exercise, const Submission& submission);

// As clean text. Throws InputError if it is not text, and Unsupported if it is too large.
std::string read_submitted(const SubmittedFile& file);

}  // namespace warpchalk::grading
