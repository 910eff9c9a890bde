// The documents behind the source panel. It lives on the drawing thread, so that typing never waits for a compiler,
// and hands its text to the session after each pause.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gui/model/base/line_changes.hpp"
#include "gui/model/base/text_buffer.hpp"
#include "gui/model/editing/source_model.hpp"

namespace warpchalk::gui {

struct EditorStatus {
    std::string text;  // Empty if there is nothing to say.
    bool alarming = false;
    std::string save;  // These are the labels of buttons, where they are on offer.
    std::string revert;
    std::string run;
    std::string undo;
    std::string swap;
};

// The source with the buffer in place of the text that ran, and everything moved to where its line now is.
struct EditedSource {
    SourceModel model;
    std::vector<Diagnostic> errors;  // Of this file.
    LineChanges since_run;
    EditorStatus status;
};

class Editor {
public:
    static constexpr double pause_seconds = 0.4;

    Editor() = default;
    ~Editor();
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;

    // Each frame, before anything else. Returns in how many seconds it must be called again, if at all.
    std::optional<double> update(const std::shared_ptr<const SourceModel>& model, double now, Commands& commands);
    // Whether a buffer has changed since.
    bool has_news() const { return versions() != versions_seen_; }
    const EditedSource& shown();

    // Of the file on show; null if that cannot be edited.
    Document* document();
    // Of any file that has been open; null for another.
    Document* document_at(const std::string& path);
    // Whether all that was typed is safe from a crash.
    bool is_kept() const { return !unkept_since_ && !has_news(); }
    bool focused() const { return !focused_file_.empty(); }
    // Takes the keyboard, and widens the panel.
    void open(Commands& commands);
    void lose_focus();
    void close(Commands& commands);

    void save(Commands& commands);
    void revert(Commands& commands);
    void swap_version(Commands& commands);
    // At once, host code included.
    void run(Commands& commands);

private:
    const EditableFile* file_on_show() const;
    void adopt(const std::shared_ptr<const SourceModel>& model);
    u64 versions() const;
    void keep_all();
    bool runs_on_request() const { return model_->slow_to_build && model_->toolchain->is_remote; }
    TextsByName texts_to_run() const;
    bool differs_from_handed_in(const TextsByName& texts) const;
    void hand_in(Commands& commands, bool insisting);
    void show_buffer(const EditableFile& file, const Document& document);
    void tell_of_run(const EditableFile& file, EditorStatus& status) const;
    EditorStatus status_of(const EditableFile& file, const Document& document) const;

    std::shared_ptr<const SourceModel> model_;
    std::map<std::string, Document> documents_;  // By path. They stay, with their history, when another target opens.
    std::string focused_file_;
    u64 versions_seen_ = 0;
    std::optional<double> typed_at_;
    std::optional<double> unkept_since_;
    std::optional<TextsByName> in_flight_;
    std::optional<u64> reverted_at_;  // Of `versions`.

    std::optional<u64> shown_at_;  // Likewise.
    std::string shown_text_;
    HighlightedFile shown_file_;
    EditedSource shown_;
};

// `rows` are those of a whole file, and not none.
std::size_t row_holding(std::span<const SourceRow> rows, TextPlace place);
// `line` is the row's whole line. A byte before or after the row counts as if the row went on.
u32 column_in_row(const SourceRow& row, std::string_view line, u32 byte);
TextPlace place_in_row(std::span<const SourceRow> rows, std::size_t row, std::string_view line, u32 column);

}  // namespace warpchalk::gui
