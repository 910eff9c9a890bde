#include "gui/model/editing/document.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "gui/model/base/line_changes.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::gui {
namespace {

// After this line come the size of the base on a line, the base, and the edited text.
constexpr std::string_view draft_heading = "warpchalk draft 1\n";

}  // namespace

std::string stamp_of(const Files& files, const FileHome& home) {
    return files.stamp(home.path) + files.stamp(home.own_copy);
}

template <typename Deed>
void Document::attempt(Deed deed) {
    try {
        deed();
    } catch (const std::runtime_error& error) {
        trouble_ = error.what();
    }
}

Document::Document(const Files& files, FileHome home, const std::string& opened)
    : files_(&files), home_(std::move(home)), stamp_(stamp_of(*files_, home_)), original_(opened), on_disk_(opened) {
    attempt([&] { read_disk(); });
    base_ = on_disk_;
    buffer = TextBuffer(on_disk_);
    attempt([&] { recover_draft(); });
}

// A file that has gone is left as it was last read: some editors remove it before they write it.
void Document::read_disk() {
    if (shipped()) {
        if (files_->is_file(home_.path)) original_ = files_->read_text(home_.path);
        on_disk_ = files_->is_file(home_.own_copy) ? files_->read_text(home_.own_copy) : original_;
    } else if (files_->is_file(home_.path)) {
        if (std::string text = files_->read_text(home_.path); text != on_disk_) original_ = on_disk_ = std::move(text);
    }
}

void Document::recover_draft() {
    if (!files_->is_file(home_.draft)) return;
    const std::string draft = files_->read(home_.draft, 3 * max_text_file_bytes);
    std::size_t size = 0;
    const std::size_t begin = draft.starts_with(draft_heading) ? draft.find('\n', draft_heading.size()) + 1 : 0;
    if (begin == 0 || std::from_chars(&draft[draft_heading.size()], &draft[begin], size).ec != std::errc{} ||
        size > draft.size() - begin) {
        files_->move_aside(home_.draft, home_.draft + ".unread");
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
    const std::string stamp = stamp_of(*files_, home_);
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
        files_->save(
            home_.path,
            encode_text(text, files_->is_file(home_.path) ? files_->read(home_.path, max_text_file_bytes) : ""));
    } else if (text == original_) {
        files_->remove(home_.own_copy);
    } else {
        files_->save_with_folders(home_.own_copy, text);
    }
    base_ = on_disk_ = text;
}

void Document::write_draft() {
    const bool needed = buffer.text() != on_disk_;
    const std::string draft =
        needed ? fmt::format("{}{}\n{}{}", draft_heading, base_.size(), base_, buffer.text()) : "";
    if (draft == drafted_) return;
    if (needed) {
        files_->save_with_folders(home_.draft, draft);
    } else if (files_->is_file(home_.draft) && files_->read(home_.draft, 3 * max_text_file_bytes) == drafted_) {
        files_->remove(home_.draft);  // Any other is another window's.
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

std::vector<std::string> Document::versions_aside() const {
    std::vector<std::string> versions;
    while (files_->is_file(aside_path(versions.size())))
        versions.push_back(files_->read(aside_path(versions.size()), max_text_file_bytes));
    return versions;
}

void Document::set_aside(const std::vector<std::string>& versions) {
    for (std::size_t i = 0; i < versions.size(); ++i) files_->save_with_folders(aside_path(i), versions[i]);
    for (std::size_t i = versions.size(); files_->is_file(aside_path(i)); ++i) files_->remove(aside_path(i));
}

bool Document::is_as_received() const {
    return files_->is_file(received_path()) && files_->read(received_path(), max_text_file_bytes) == buffer.text();
}

void Document::receive(const std::string& text) {
    if (text == buffer.text()) return;
    std::vector<std::string> versions = versions_aside();
    if (holds_own_work()) {
        std::erase(versions, buffer.text());
        versions.insert(versions.begin(), buffer.text());
    }
    set_aside(versions);
    files_->save_with_folders(received_path(), text);
    buffer.replace_all(text);
    keep();
}

void Document::swap_version() {
    attempt([&] {
        std::vector<std::string> versions = versions_aside();
        if (versions.empty()) return;
        if (holds_own_work()) versions.push_back(buffer.text());
        const std::string taken = versions.front();
        std::erase(versions, taken);
        set_aside(versions);
        files_->remove(received_path());
        buffer.replace_all(taken);
        keep();
    });
}

}  // namespace warpchalk::gui
