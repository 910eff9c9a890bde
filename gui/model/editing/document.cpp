#include "gui/model/editing/document.hpp"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <utility>

#include "gui/model/base/line_changes.hpp"
#include "scenarios/own_copy.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/user_folders.hpp"

namespace warpchalk::gui {
namespace {

// After this line come the size of the base on a line, the base, and the edited text.
constexpr std::string_view draft_heading = "warpchalk draft 1\n";

void remove_from_disk(const std::string& path) {
    std::error_code refused;
    std::filesystem::remove(path, refused);
    if (refused) throw InputError(fmt::format("cannot remove {}: {}", path, refused.message()));
}

}  // namespace

FileHome home_of(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::path whole = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    const u64 digest = Digest().add(std::as_bytes(std::span(whole.native()))).value();
    return {path, own_copy_path(path), fmt::format("{}/unsaved/{:016x}.draft", user_data_folder(), digest)};
}

std::string stamp_of(const FileHome& home) {
    std::string stamp;
    for (const std::string& path : {home.path, home.own_copy}) {
        std::error_code missing;
        stamp += fmt::format("{} {} ", std::filesystem::last_write_time(path, missing).time_since_epoch().count(),
                             std::filesystem::file_size(path, missing));
    }
    return stamp;
}

template <typename Deed>
void Document::attempt(Deed deed) {
    try {
        deed();
    } catch (const std::runtime_error& error) {
        trouble_ = error.what();
    }
}

Document::Document(FileHome home, const std::string& opened)
    : home_(std::move(home)), stamp_(stamp_of(home_)), original_(opened), on_disk_(opened) {
    attempt([&] { read_disk(); });
    base_ = on_disk_;
    buffer = TextBuffer(on_disk_);
    attempt([&] { recover_draft(); });
}

// A file that has gone is left as it was last read: some editors remove it before they write it.
void Document::read_disk() {
    if (shipped()) {
        if (is_file(home_.path)) original_ = read_text_file(home_.path);
        on_disk_ = is_file(home_.own_copy) ? read_text_file(home_.own_copy) : original_;
    } else if (is_file(home_.path)) {
        if (std::string text = read_text_file(home_.path); text != on_disk_) original_ = on_disk_ = std::move(text);
    }
}

void Document::recover_draft() {
    if (!is_file(home_.draft)) return;
    const std::string draft = read_file(home_.draft, 3 * max_text_file_bytes);
    std::size_t size = 0;
    const std::size_t begin = draft.starts_with(draft_heading) ? draft.find('\n', draft_heading.size()) + 1 : 0;
    if (begin == 0 || std::from_chars(&draft[draft_heading.size()], &draft[begin], size).ec != std::errc{} ||
        size > draft.size() - begin) {
        std::filesystem::rename(home_.draft, home_.draft + ".unread");
        throw InputError(
            fmt::format("Earlier edits are damaged or in a newer format. They are in {}.unread", home_.draft));
    }
    drafted_ = draft;
    const std::string base = draft.substr(begin, size);
    const std::string edited = draft.substr(begin + size);
    const std::optional<std::string> merged = merged_text(base, edited, on_disk_);
    buffer.replace_all(merged.value_or(edited));
    if (!merged) base_ = base;
}

void Document::reload() {
    const std::string stamp = stamp_of(home_);
    if (std::exchange(stamp_, stamp) != stamp) attempt([&] { read_disk(); });
    if (!in_conflict()) return;
    if (const std::optional<std::string> merged = merged_text(base_, buffer.text(), on_disk_)) {
        buffer.replace_all(*merged);
        base_ = on_disk_;
    }
}

void Document::write_file() {
    const std::string& text = buffer.text();
    if (!shipped()) {
        save_file(home_.path, encode_text(text, is_file(home_.path) ? read_file(home_.path, max_text_file_bytes) : ""));
    } else if (text == original_) {
        remove_from_disk(home_.own_copy);
    } else {
        save_with_folders(home_.own_copy, text);
    }
    base_ = on_disk_ = text;
}

void Document::write_draft() {
    const bool needed = buffer.text() != on_disk_;
    const std::string draft =
        needed ? fmt::format("{}{}\n{}{}", draft_heading, base_.size(), base_, buffer.text()) : "";
    if (draft == drafted_) return;
    if (needed) {
        save_with_folders(home_.draft, draft);
    } else if (is_file(home_.draft) && read_file(home_.draft, 3 * max_text_file_bytes) == drafted_) {
        remove_from_disk(home_.draft);  // Any other is another window's.
    }
    drafted_ = draft;
}

void Document::keep() {
    if (buffer.text() != on_disk_) trouble_.clear();
    reload();
    if (saves_itself() && !in_conflict() && buffer.text() != on_disk_) attempt([&] { write_file(); });
    attempt([&] { write_draft(); });
}

void Document::save() {
    trouble_.clear();
    const std::string seen = on_disk_;
    stamp_.clear();  // A coarse clock can hide a change.
    reload();
    if (trouble_.empty() && (!in_conflict() || on_disk_ == seen)) attempt([&] { write_file(); });
    attempt([&] { write_draft(); });
}

void Document::revert() {
    trouble_.clear();
    buffer.replace_all(saves_itself() && !in_conflict() ? original_ : on_disk_);
    base_ = on_disk_;
    keep();
}

}  // namespace warpchalk::gui
