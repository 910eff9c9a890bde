#include "gui/model/editing/editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr double slow_pause_seconds = 1;
// The journey to a server and back takes up the rest of the usual pause.
constexpr double remote_pause_seconds = 0.2;
// Someone who never pauses loses no more than this in a crash.
constexpr double longest_unkept_seconds = 2;
// The later ones mostly follow from the first.
constexpr std::size_t most_errors_shown = 3;

std::vector<inspect::Highlight> toml_highlights(std::string_view line) {
    using inspect::TokenKind;
    const std::size_t first = line.find_first_not_of(" \t");
    if (first == std::string_view::npos) return {};
    const auto size = static_cast<u32>(line.size());
    if (line[first] == '#') return {{TokenKind::comment, 0, size}};
    if (line[first] == '[') return {{TokenKind::keyword, 0, size}};
    const auto key_end = static_cast<u32>(std::min(line.find(' ', first), line.size()));
    const bool has_key = line.substr(key_end).starts_with(" =");
    return {{has_key ? TokenKind::builtin : TokenKind::identifier, 0, key_end}, {TokenKind::identifier, key_end, size}};
}

HighlightedFile highlighted_buffer(std::string_view name, std::string_view text) {
    HighlightedFile file{split_lines(text), {}};
    if (has_extension(name, ".toml")) {
        for (const std::string_view line : file.lines) file.tokens.push_back(toml_highlights(line));
    } else {
        file.tokens = inspect::highlight(text);
    }
    file.tokens.resize(file.lines.size());
    return file;
}

void mark_lines_that_knobs_edit(SourceModel& model, const EditableFile& file) {
    const std::vector<std::string_view> written = split_lines(file.ran);
    for (u32 line = 0; line < std::min(written.size(), model.file->lines.size()); ++line) {
        const std::string_view ran = model.file->lines[line];
        if (ran == written[line]) continue;
        const std::string_view code = ran.substr(std::min(ran.size(), ran.find_first_not_of(" \t")));
        model.marks[line + 1] = {
            .text = "knob",
            .tip = code.empty() ? "A knob leaves this line out." : fmt::format("A knob makes this line:\n{}", code),
            .aside = true};
    }
}

const std::string& text_handed_in(const SourceModel& model, const EditableFile& file) {
    const auto found = model.edits.texts.find(file.name);
    return found == model.edits.texts.end() ? file.ran : found->second;
}

}  // namespace

Editor::~Editor() {
    keep_all();
}

u64 Editor::versions() const {
    u64 sum = 0;
    for (const auto& [path, document] : documents_) sum += document.buffer.version();
    return sum;
}

void Editor::keep_all() {
    for (auto& [path, document] : documents_) document.keep();
    unkept_since_.reset();
    shown_at_.reset();
}

const EditableFile* Editor::file_on_show() const {
    const auto found =
        std::ranges::find(model_->editable, focused() ? focused_file_ : model_->file_name, &EditableFile::name);
    return found == model_->editable.end() ? nullptr : &*found;
}

Document* Editor::document() {
    const EditableFile* file = file_on_show();
    return file == nullptr ? nullptr : &documents_.at(file->home.path);
}

Document* Editor::document_at(const std::string& path) {
    const auto found = documents_.find(path);
    return found == documents_.end() ? nullptr : &found->second;
}

void Editor::adopt(const std::shared_ptr<const SourceModel>& model) {
    const auto first_path = [](const SourceModel& of) {
        return of.editable.empty() ? "" : of.editable.front().home.path;
    };
    if (model_ && first_path(*model_) != first_path(*model)) {
        lose_focus();
        typed_at_.reset();
        in_flight_.reset();
        reverted_at_.reset();
    }
    model_ = model;
    shown_at_.reset();
    for (const EditableFile& file : model->editable)
        documents_.try_emplace(file.home.path, *model->files, file.home, file.ran).first->second.reload();
    if (file_on_show() == nullptr) focused_file_.clear();
}

std::optional<double> Editor::update(const std::shared_ptr<const SourceModel>& model, double now, Commands& commands) {
    if (versions() != versions_seen_) {
        typed_at_ = now;
        unkept_since_ = unkept_since_.value_or(now);
    }
    const bool fresh = model != model_;
    if (fresh) adopt(model);
    const double pause = model->toolchain->is_remote ? remote_pause_seconds
                         : model->slow_to_build      ? slow_pause_seconds
                                                     : pause_seconds;
    const bool paused = typed_at_ && now >= *typed_at_ + pause;
    if (paused) typed_at_.reset();
    if (unkept_since_ && (paused || now >= *unkept_since_ + longest_unkept_seconds)) keep_all();
    if ((fresh || paused) && !typed_at_) hand_in(commands, false);
    versions_seen_ = versions();
    return typed_at_ ? std::optional(*typed_at_ + pause - now) : std::nullopt;
}

TextsByName Editor::texts_to_run() const {
    TextsByName texts;
    for (const EditableFile& file : model_->editable) {
        const Document& document = documents_.at(file.home.path);
        texts[file.name] = file.header ? document.saved_text() : document.buffer.text();
    }
    return texts;
}

bool Editor::differs_from_handed_in(const TextsByName& texts) const {
    return std::ranges::any_of(model_->editable, [&](const EditableFile& file) {
        return texts.at(file.name) != text_handed_in(*model_, file);
    });
}

void Editor::hand_in(Commands& commands, bool insisting) {
    if (runs_on_request() && !insisting) return;
    ApplyEdits apply{.texts = texts_to_run()};
    // Saving is consent.
    apply.may_run_host_code = insisting || std::ranges::all_of(model_->editable, [&](const EditableFile& file) {
                                  return apply.texts.at(file.name) == documents_.at(file.home.path).saved_text();
                              });
    const bool differs = differs_from_handed_in(apply.texts);
    // Text that is back as it was must still overtake what was sent meanwhile.
    const bool due = in_flight_ ? *in_flight_ != apply.texts : differs;
    if (!differs) in_flight_.reset();
    if (!due && !insisting) return;
    if (differs) in_flight_ = apply.texts;
    commands.emplace_back(Latest{"edit", std::move(apply)});
    shown_at_.reset();
}

void Editor::open(Commands& commands) {
    const EditableFile* file = file_on_show();
    if (file == nullptr || focused()) return;
    focused_file_ = file->name;
    shown_at_.reset();
    commands.emplace_back([name = file->name](Session& session) {
        SourceChoice& choice = session.source;
        choice.editing = true;
        choice.file = name;
    });
}

void Editor::lose_focus() {
    focused_file_.clear();
    keep_all();
}

void Editor::close(Commands& commands) {
    lose_focus();
    commands.emplace_back(stop_editing);
}

void Editor::save(Commands& commands) {
    if (document() == nullptr) return;
    document()->save();
    shown_at_.reset();
    // A program that was only compiled so far is now run.
    hand_in(commands, !document()->modified() && (model_->edits.awaits_consent || in_flight_));
}

void Editor::revert(Commands& commands) {
    if (document() == nullptr || (!document()->modified() && !document()->in_conflict())) return;
    document()->revert();
    reverted_at_ = versions();
    shown_at_.reset();
    hand_in(commands, false);
}

void Editor::swap_version(Commands& commands) {
    if (document() == nullptr) return;
    document()->swap_version();
    shown_at_.reset();
    hand_in(commands, false);
}

void Editor::run(Commands& commands) {
    keep_all();
    hand_in(commands, true);
}

void Editor::show_buffer(const EditableFile& file, const Document& document) {
    SourceModel& model = shown_.model;
    if (model.file_name != file.name) {
        // The run has moved to another file, and the session has yet to hear that this one is being edited.
        model = {.title = model.title, .file_name = file.name, .launch = model.launch, .file_names = model.file_names};
    } else if (model.file != nullptr) {
        mark_lines_that_knobs_edit(model, file);
    }
    if (shown_text_ != document.buffer.text() || shown_file_.lines.empty()) {
        shown_text_ = document.buffer.text();
        shown_file_ = highlighted_buffer(file.name, shown_text_);
    }
    const LineChanges& changes = shown_.since_run = LineChanges(file.ran, shown_text_);
    if (model.underline) {
        const u32 line = changes.forwards(model.underline->line);
        const bool intact = line != 0 && model.underline->end_line == model.underline->line &&
                            shown_file_.lines[line - 1] == model.file->lines[model.underline->line - 1];
        model.underline->line = model.underline->end_line = line;
        if (!intact) model.underline.reset();
    }
    model.file = &shown_file_;
    model.left_out.clear();
    model.line = changes.forwards(model.line);
    model.line_in_sight = changes.forwards(model.line_in_sight);
    for (auto& [line, mark] : std::exchange(model.marks, {})) model.marks[changes.forwards(line)] = std::move(mark);
    for (const u32 line : std::exchange(model.breakpoints, {})) model.breakpoints.insert(changes.forwards(line));

    const LineChanges since_error(text_handed_in(*model_, file), shown_text_);
    for (Diagnostic error : model_->edits.errors) {
        if (error.where.file != file.name || !error.where.known() || shown_.errors.size() == most_errors_shown)
            continue;
        error.where.line = std::min(since_error.forwards(error.where.line), static_cast<u32>(shown_file_.lines.size()));
        if (error.where.known()) shown_.errors.push_back(std::move(error));
    }
}

void Editor::tell_of_run(const EditableFile& file, EditorStatus& status) const {
    const Edits& edits = model_->edits;
    if (!edits.idle_knobs.empty())
        status.text = fmt::format("Your edit leaves {} nothing to change in the source.", listed(edits.idle_knobs));
    if (edits.awaits_consent) {
        status.text = "It compiles. Host code has changed, and runs only when you say so.";
        status.run = "Run";
    }
    if (runs_on_request() && differs_from_handed_in(texts_to_run())) {
        status.text = "It has changed since it ran.";
        status.run = "Run";
    }
    if (!edits.unanswered.empty()) {
        status.text = "Your code is kept, but has not run. " + edits.unanswered;
        status.run = "Run";
    }
    if (const std::string& lack = model_->toolchain->lack; !lack.empty() && (focused() || !status.run.empty())) {
        status.text = lack + " What you type is kept.";
        status.run.clear();
    }
    if (!edits.errors.empty()) {
        const Diagnostic& first = edits.errors.front();
        status.text = first.where.file == file.name && first.where.known()
                          ? fmt::format("Error on line {}.",
                                        shown_.errors.empty() ? first.where.line : shown_.errors.front().where.line)
                      : first.where.known()
                          ? fmt::format("{}, line {}: {}", first.where.file, first.where.line, first.message)
                          : first.message;
        if (!status.text.ends_with('.')) status.text += '.';
        if (model_->has_run) status.text += " The last good run is shown.";
    }
}

EditorStatus Editor::status_of(const EditableFile& file, const Document& document) const {
    const Edits& edits = model_->edits;
    if (document.in_conflict()) {
        return {fmt::format("Another editor changed the same lines of {}.", file.name), true, "Keep mine",
                "Take theirs"};
    }
    EditorStatus status;
    if (document.modified()) {
        status.text = document.shipped()        ? "This is your own copy."
                      : document.saves_itself() ? "Saved as you type."
                      : file.header             ? "Not saved. A header runs once it is saved."
                                                : "Not saved.";
        status.save = document.saves_itself() ? "" : "Save";
        status.revert = "Revert";
    } else if (reverted_at_ == versions()) {
        status = {.text = "Reverted.", .undo = "Undo"};
        if (!runs_on_request()) return status;
    }
    if (std::ranges::any_of(shown_.model.marks, [](const auto& mark) { return mark.second.aside; }))
        status.text +=
            std::string(status.text.empty() ? "" : " ") + "A knob rewrites the marked lines before they run.";
    if (document.has_version_aside()) status.text.clear();
    tell_of_run(file, status);
    if (document.has_version_aside()) {
        const bool is_theirs = document.is_as_received();
        status.text.insert(
            0, is_theirs ? "This code came with a link. Yours is kept. " : "Another version of yours is kept. ");
        status.swap = is_theirs ? "Bring my code back" : "Other version";
    }
    if (!document.trouble().empty()) status.text = document.trouble();
    status.alarming = !edits.errors.empty() || !edits.unanswered.empty() || !document.trouble().empty();
    return status;
}

const EditedSource& Editor::shown() {
    if (std::exchange(shown_at_, versions()) == versions()) return shown_;
    shown_ = {.model = *model_};
    const EditableFile* file = file_on_show();
    if (file == nullptr) return shown_;
    const Document& document = documents_.at(file->home.path);
    if (focused() || document.buffer.text() != file->ran || has_extension(file->name, ".toml"))
        show_buffer(*file, document);
    shown_.status = status_of(*file, document);
    return shown_;
}

}  // namespace warpchalk::gui
