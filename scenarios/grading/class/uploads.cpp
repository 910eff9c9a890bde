#include "scenarios/grading/class/uploads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/class/file_names.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

constexpr u64 largest_packed_file = student_unpacking_limit.most_bytes;
constexpr std::size_t most_passed_over = 10;

Upload upload_on_disk(const std::filesystem::path& path, const std::string& name, std::filesystem::file_type type) {
    using Type = std::filesystem::file_type;
    if (type == Type::directory) return {name, Upload::Kind::folder, path};
    if (type != Type::regular) return {name, Upload::Kind::unread, path, "is a link or a device, and was not read"};
    return {name, is_archive_name(name) ? Upload::Kind::archive : Upload::Kind::file, path};
}

// "./a/../b" is "a" and "b": a name cannot lead out of its archive. Empty for litter.
std::vector<std::string> steps_to(std::string_view name) {
    std::vector<std::string> steps = words_between(name, "/");
    std::erase_if(steps, [](const std::string& step) { return step == "." || step == ".."; });
    if (std::ranges::any_of(steps, is_litter_name)) steps.clear();
    return steps;
}

u64 most_bytes_read_of(std::string_view name) {
    const std::vector<std::string> steps = steps_to(name);
    if (steps.empty()) return 0;
    const std::string& file = steps.back();
    if (is_archive_name(file) || file == gradescope_list_name) return largest_packed_file;
    // Blackboard's receipts end in their time.
    const bool is_receipt = file.size() > 6 && file.ends_with(".txt") && is_digits(file.substr(file.size() - 6, 2));
    return is_source_name(file) || is_receipt ? max_submitted_file_bytes : 0;
}

// The entries must come in order of their steps.
void place_entry(std::vector<Upload>& top, const std::vector<std::string>& steps, ArchiveEntry entry, int depth) {
    std::vector<Upload>* within = &top;
    const std::size_t folders = steps.size() - (entry.is_folder ? 0 : 1);
    for (std::size_t i = 0; i < std::min<std::size_t>(folders, 2 * deepest_submitted_folder); ++i) {
        if (within->empty() || within->back().name != steps[i] || within->back().kind != Upload::Kind::folder)
            within->push_back({steps[i], Upload::Kind::folder, "", "", depth, std::vector<Upload>()});
        within = &*within->back().entries;
    }
    if (entry.is_folder) return;
    const Upload::Kind kind = !entry.trouble.empty()          ? Upload::Kind::unread
                              : is_archive_name(steps.back()) ? Upload::Kind::archive
                                                              : Upload::Kind::file;
    within->push_back({steps.back(), kind, std::move(entry.copy), std::move(entry.trouble), depth});
}

}  // namespace

bool Upload::is_work() const {
    if (opens() || is_archive_name(name) || has_extension(name, ".cu.txt")) return true;
    // A link with no extension may stand for a folder.
    return (is_source_name(name) && !is_header_name(name)) ||
           (kind == Kind::unread && name.find('.') == std::string::npos);
}

std::string Upload::title() const {
    return kind == Kind::folder ? name : bare_name(name);
}

Uploads::Uploads(const Exercise& exercise, std::vector<std::string> left_out)
    : exercise_(exercise), left_out_(std::move(left_out)) {
    if (exercise.reference) left_out_.push_back(exercise.reference->path);
}

Upload Uploads::named(const std::filesystem::path& path) const {
    std::error_code unreadable;
    const std::filesystem::file_type type = std::filesystem::symlink_status(path, unreadable).type();
    if (unreadable) throw InputError(fmt::format("cannot read {}: {}", path.string(), unreadable.message()));
    const std::filesystem::path whole = (std::filesystem::absolute(path) / "").lexically_normal().parent_path();
    const std::filesystem::file_type meant = std::filesystem::status(path, unreadable).type();
    const bool is_followed = meant == std::filesystem::file_type::directory || is_archive_name(path.native());
    return upload_on_disk(path, whole.filename(), is_followed ? meant : type);
}

std::vector<Upload> Uploads::folder_entries(Upload& folder) const {
    std::vector<Upload> entries;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path, unreadable)) {
        const std::string name = entry.path().filename();
        std::error_code absent;
        const auto is_it = [&](const std::string& path) { return std::filesystem::equivalent(entry, path, absent); };
        if (is_litter_name(name) || (!entry.is_symlink(absent) && std::ranges::any_of(left_out_, is_it))) continue;
        entries.push_back(upload_on_disk(entry.path(), name, entry.symlink_status(absent).type()));
    }
    if (unreadable) folder.trouble = fmt::format("cannot be read ({})", unreadable.message());
    std::ranges::sort(entries, {}, &Upload::name);
    return entries;
}

std::vector<Upload> Uploads::archive_entries(Upload& archive, UnpackingLimit& limit) {
    if (archive.archives_around >= deepest_archive)
        throw BadArchive(fmt::format("is past the limit of {} archives, one within another", deepest_archive));
    if (!copies_) copies_ = std::make_shared<const ScratchFolder>();
    const auto save = [&](std::string_view bytes) {
        copied_.bytes += bytes.size();
        if (++copied_.entries > copied_.most_entries || copied_.bytes > copied_.most_bytes) {
            throw InputError(fmt::format(
                "nothing was marked: with {}, the archives unpack to more than the limit of {} GiB or {} files",
                printable(archive.name), copied_.most_bytes >> 30U, with_commas(copied_.most_entries)));
        }
        const std::string name = std::to_string(copied_.entries);
        copies_->write(name, bytes);
        return copies_->path(name);
    };
    const std::string lone_name = archive.name.substr(0, archive.name.rfind('.'));
    std::vector<std::pair<std::vector<std::string>, ArchiveEntry>> placed;
    for (ArchiveEntry& entry : unpack(archive.path, {most_bytes_read_of, save, lone_name}, limit))
        if (std::vector<std::string> steps = steps_to(entry.name); !steps.empty())
            placed.emplace_back(std::move(steps), std::move(entry));
    std::ranges::stable_sort(placed, [](const auto& one, const auto& other) { return one.first < other.first; });
    std::vector<Upload> entries;
    for (auto& [steps, entry] : placed) place_entry(entries, steps, std::move(entry), archive.archives_around + 1);
    return entries;
}

std::vector<Upload>& Uploads::open(Upload& upload, UnpackingLimit& limit) {
    if (upload.entries) return *upload.entries;
    upload.entries.emplace();
    try {
        if (upload.kind == Upload::Kind::folder) upload.entries = folder_entries(upload);
        if (upload.kind == Upload::Kind::archive) upload.entries = archive_entries(upload, limit);
    } catch (const BadArchive& bad) {
        upload.trouble = bad.what();
    }
    return *upload.entries;
}

void Uploads::gather(Submission& submission, Upload& upload, const std::filesystem::path& name, UnpackingLimit& limit) {
    if (submission.files.size() > max_submitted_files) return;
    const auto pass_over = [&](std::string_view why) {
        if (submission.passed_over.size() < most_passed_over)
            submission.passed_over.push_back(fmt::format("{} {}.", name.empty() ? upload.name : name.string(), why));
    };
    if (upload.opens() && std::distance(name.begin(), name.end()) >= deepest_submitted_folder)
        return pass_over(fmt::format("is past the limit of {} folders, one within another", deepest_submitted_folder));
    for (Upload& entry : open(upload, limit)) gather(submission, entry, name / entry.name, limit);
    if (!upload.trouble.empty()) {
        if (upload.is_work() || is_header_name(upload.name)) pass_over(upload.trouble);
    } else if (upload.kind == Upload::Kind::file && is_source_name(upload.name)) {
        submission.files.push_back({name.empty() ? upload.name : name.string(), upload.path});
    } else if (has_extension(upload.name, ".cu.txt")) {
        pass_over("has .txt after its name: take that off");
    }
}

bool Uploads::holds_kernel(Upload& upload) {
    Submission part;
    UnpackingLimit limit = student_unpacking_limit;
    gather(part, upload, "", limit);
    return std::ranges::any_of(part.files,
                               [&](const SubmittedFile& file) { return grading::holds_kernel(exercise_, file); });
}

std::string Uploads::text_of(const Upload& file) {
    if (file.kind != Upload::Kind::file || file.path.empty()) return "";
    try {
        return decode_text(read_file(file.path, largest_packed_file));
    } catch (const std::runtime_error&) {
        return "";
    }
}

}  // namespace warpchalk::grading
