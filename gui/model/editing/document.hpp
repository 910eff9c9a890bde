// A file being edited: its buffer, and how that stands to what is on disk. Nothing that was typed is ever dropped.
//
// Edits to a shipped file are saved, unasked, as the user's own copy. So is a handout's solution, in place.
// Edits to any other go to a draft, and reach the file itself only by `save`.
#pragma once

#include "gui/model/base/text_buffer.hpp"
#include "gui/model/session/platform.hpp"

namespace warpchalk::gui {

// Differs after the file or its own copy has been written, replaced or removed.
std::string stamp_of(const Files& files, const FileHome& home);

class Document {
public:
    // Takes up the own copy, and a draft that an earlier window left. `opened` is the text if there is no file.
    Document(const Files& files, FileHome home, const std::string& opened);

    TextBuffer buffer;

    const FileHome& home() const { return home_; }
    bool shipped() const { return !home_.own_copy.empty(); }
    bool saves_itself() const { return shipped() || home_.is_homework; }
    // Whether `revert` would change the buffer.
    bool modified() const { return buffer.text() != (saves_itself() ? original_ : on_disk_); }
    const std::string& saved_text() const { return on_disk_; }
    // Another editor changed lines that were changed here too. `save` or `revert` settles it.
    bool in_conflict() const { return base_ != on_disk_; }
    // Why the latest reading or writing failed.
    const std::string& trouble() const { return trouble_; }

    // Merges in what another editor has saved.
    void reload();
    // Makes the edits safe from a crash.
    void keep();
    // Writes nothing if it finds a conflict that the user has not been shown.
    void save();
    // To the text from before this window's edits or, in a conflict, to what is on disk. It can be undone.
    void revert();

    // Someone else's text, as from a link, takes the buffer's place. The user's own is set aside, for good.
    void receive(const std::string& text);
    bool is_as_received() const;
    bool has_version_aside() const { return files_->is_file(aside_path(0)); }
    // Takes up the version that was last set aside. The buffer's goes behind the others, so each comes round.
    void swap_version();

private:
    std::string aside_path(std::size_t index) const { return home_.draft + ".aside" + std::to_string(index); }
    std::string received_path() const { return home_.draft + ".received"; }
    std::vector<std::string> versions_aside() const;
    void set_aside(const std::vector<std::string>& versions);
    bool holds_own_work() const { return modified() && !is_as_received(); }
    void read_disk();
    void recover_draft();
    void write_file();
    void write_draft();
    template <typename Deed>
    void attempt(Deed deed);

    const Files* files_;
    FileHome home_;
    std::string stamp_;
    std::string original_;  // At `home_.path`, as another program left it.
    std::string on_disk_;   // Of the own copy, if there is one.
    std::string base_;      // The text on disk that the buffer's edits were made to.
    std::string drafted_;   // What we last wrote to, or read from, the draft.
    std::string trouble_;
};

}  // namespace warpchalk::gui
