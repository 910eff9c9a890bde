// What a teacher has downloaded, as one tree in which an archive is a folder. No link in it is followed, since one
// could lead to the reference.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cuda/process/scratch_folder.hpp"
#include "scenarios/grading/class/archive.hpp"
#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

inline constexpr int deepest_submitted_folder = 16;
inline constexpr int deepest_archive = 4;

struct Upload {
    enum class Kind : u8 { file, folder, archive, unread };

    std::string name;
    Kind kind = Kind::file;
    std::string path;     // Where its bytes or its entries are. Of a file in an archive, a copy or nothing.
    std::string trouble;  // Why it cannot be read or opened. It follows the name.
    int archives_around = 0;
    std::optional<std::vector<Upload>> entries;  // Once it is open.

    bool opens() const { return kind == Kind::folder || kind == Kind::archive; }
    // Whether it could be somebody's whole solution.
    bool is_work() const;
    // What a student would be called after it.
    std::string title() const;
};

class Uploads {
public:
    // The folders in `left_out` count as absent, and so does the exercise's reference.
    Uploads(const Exercise& exercise, std::vector<std::string> left_out);

    const Exercise& exercise() const { return exercise_; }
    // What the user named, which may be a link to a folder. Throws InputError if it is not there.
    Upload named(const std::filesystem::path& path) const;
    // In order of name, without litter. Where it cannot be opened there are none, and it has its `trouble`.
    std::vector<Upload>& open(Upload& upload, UnpackingLimit& limit);
    std::vector<Upload>& open(Upload& upload, UnpackingLimit&& limit) { return open(upload, limit); }
    // Adds the sources in it under this name, and a sentence for each that cannot be read.
    void gather(Submission& submission, Upload& upload, const std::filesystem::path& name, UnpackingLimit& limit);
    bool holds_kernel(Upload& upload);
    // Empty if it cannot be read.
    static std::string text_of(const Upload& file);

    // Has the copies of what archives held; null if none was opened.
    std::shared_ptr<const ScratchFolder> copies() const { return copies_; }

private:
    std::vector<Upload> folder_entries(Upload& folder) const;
    std::vector<Upload> archive_entries(Upload& archive, UnpackingLimit& limit);

    const Exercise& exercise_;
    std::vector<std::string> left_out_;
    std::shared_ptr<const ScratchFolder> copies_;
    UnpackingLimit copied_ = class_unpacking_limit;  // By all archives together.
};

}  // namespace warpchalk::grading
