// What the name of a file that was handed in says about it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/grading/exercise/exercise.hpp"

namespace warpchalk::grading {

inline constexpr std::string_view gradescope_list_name = "submission_metadata.yml";

bool is_header_name(std::string_view name);
// A header's is one too.
bool is_source_name(std::string_view name);
bool is_archive_name(std::string_view name);
// What systems and tools leave behind: ".git", "._kernel.cu", "__MACOSX".
bool is_litter_name(std::string_view name);
// How many archives a path leads through: one, in "hw.zip/src/kernel.cu".
std::size_t archives_along(std::string_view path);
bool is_digits(std::string_view text, std::size_t least = 1);

// Without a source's or an archive's extension: "hw" from "hw.tar.gz", and all of "j.smith".
std::string bare_name(std::string_view name);
// Browsers call a second kernel.cu "kernel (1).cu".
std::string without_browser_count(std::string_view name);
// Canvas calls it "kernel-1.cu". This takes off both.
std::string without_upload_count(std::string_view name);
// Whether the second is named after the first: "kernel_v2.cu" after "kernel.cu".
bool is_named_after(std::string_view first, std::string_view second);
// Whether it has a word such as "old" or "backup".
bool is_name_of_older_version(std::string_view name);
// Whether it names a part of anybody's work, as "src", "main.cu" and "kernel_old.cu" do, and so names no student.
bool is_ordinary_name(const Exercise& exercise, std::string_view name);

// "a, b, c, d and 7 more"
std::string some_of(std::vector<std::string> names, std::size_t most = 4);

}  // namespace warpchalk::grading
