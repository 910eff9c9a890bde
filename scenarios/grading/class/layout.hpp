// Whether a folder or an archive is a class's or one student's.
#pragma once

#include <span>

#include "scenarios/grading/class/uploads.hpp"

namespace warpchalk::grading {

// The entries of a class's folder or archive. Throws InputError if it cannot be opened, or students would go missing.
std::vector<Upload>& open_class(Uploads& uploads, Upload& folder);

// Whether a course platform made it, for at least this many students.
bool is_platforms_download(Uploads& uploads, Upload& upload, std::size_t least_students);

// For what is given alone: itself or the folder that it wraps, or null if it is one student's. Throws InputError if
// there is no telling.
Upload* class_within(Uploads& uploads, Upload& upload);

// For one of several: whether it has students' folders in it.
bool has_students_folders(Uploads& uploads, Upload& upload);

// Whether it is a class's archive, and lies among what was unpacked from it. The entries are in order of name.
bool is_unpacked_among(Uploads& uploads, Upload& archive, const std::vector<Upload>& entries);

// Whether it looks like several students' work: the kernel is in files or folders with names of their own, and in no
// file that would be marked before them.
bool is_crowded(const Exercise& exercise, const Submission& submission);

}  // namespace warpchalk::grading
