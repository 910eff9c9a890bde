#include "gui/model/editing/edits.hpp"

#include <algorithm>
#include <filesystem>

#include "gui/model/base/line_changes.hpp"
#include "gui/model/session/setup.hpp"
#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::gui {
namespace {

constexpr const char* unbuilt_reason = "It has not run yet.";

std::vector<std::string_view> host_tokens(std::string_view text) {
    std::vector<std::string_view> kept;
    bool device = false;
    bool host = false;
    const std::vector<inspect::Token> tokens = inspect::code_tokens(text);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const inspect::Token& token = tokens[at];
        if (token.starts_line && at > 0 && tokens[at - 1].in_directive) device = host = false;
        if (token.text == "{" && device && !host) {
            at = inspect::closing_bracket(tokens, at);
        } else {
            kept.push_back(token.text);
        }
        device = device || token.text == "__global__" || token.text == "__device__";
        host = host || token.text == "__host__";
        if (token.text == ";" || token.text == "{") device = host = false;
    }
    return kept;
}

// A source is shown under the path that was given, or without its folder if that was absolute.
bool is_shown_as(const std::filesystem::path& path, const std::string& name) {
    return (path.is_absolute() ? path.filename() : path.lexically_normal()) == name;
}

// Empty if it is nowhere to be found.
std::string header_path(const std::string& name, const std::vector<std::string>& sources, const Session& session) {
    const Target& target = session.target;
    std::vector<std::filesystem::path> folders;
    folders.reserve(sources.size());
    for (const std::string& source : sources) folders.push_back(std::filesystem::path(source).parent_path());
    folders.insert(folders.end(), target.compile.include_folders.begin(), target.compile.include_folders.end());
    for (const std::filesystem::path& folder : folders) {
        const std::filesystem::path path = folder.is_absolute() ? folder / name : std::filesystem::path(name);
        if (session.files().is_file(path)) return path;
    }
    return {};
}

bool occurs_once(const std::string& piece, const std::string& text) {
    const std::size_t at = text.find(piece);
    return at != std::string::npos && at == text.rfind(piece);
}

bool has_knob_value(const Scenario& scenario, const KnobValues::value_type& value) {
    try {
        completed(scenario.knobs, {value});
        return true;
    } catch (const InputError&) {
        return false;
    }
}

const Setup& setup_on_page(const Scenario& scenario, std::size_t page) {
    return page < scenario.pages.size() ? scenario.pages[page].setup : scenario.setup;
}

// What the user has set stays, if it still can; the rest follows the new file.
void follow_new_setup(Session& session, const Scenario& old, const Scenario& fresh) {
    const Setup& before = setup_on_page(old, session.page);
    if (session.page >= fresh.pages.size()) session.page = 0;
    const Setup& after = setup_on_page(fresh, session.page);
    const auto is_gone = [&](const KnobValues::value_type& value) { return !has_knob_value(fresh, value); };
    std::erase_if(session.target.knobs, is_gone);
    std::erase_if(session.knobs, [&](const KnobValues::value_type& value) {
        return is_gone(value) || std::ranges::count(before.knobs, value) > 0;
    });
    session.knobs.insert(after.knobs.begin(), after.knobs.end());
    if (before.settings != after.settings) session.settings = session.target.settings.over(after.settings);
    session.reveal.reset();
}

const std::string& text_or(const TextsByName& texts, const SourceFile& file) {
    const auto found = texts.find(file.name);
    return found == texts.end() ? file.text : found->second;
}

// Returns whether it would run no host code but what has run before.
bool edit_scenario(Session& session, const TextsByName& texts) {
    const Scenario& old = *session.target.scenario;
    Scenario fresh = old;
    fresh.source.text = text_or(texts, old.source);
    const Scenario parsed = revised_scenario(fresh, text_or(texts, old.file));
    if (parsed.file.text != old.file.text) {
        fresh = parsed;
        follow_new_setup(session, old, fresh);
    }
    fresh.knobs = parsed.knobs;
    std::vector<std::string>& idle = session.edits.idle_knobs;
    idle.clear();
    for (Knob& knob : fresh.knobs) {
        const auto is_lost = [&](const SourceEdit& edit) { return !occurs_once(edit.text, fresh.source.text); };
        if (std::erase_if(knob.edits, is_lost) > 0) idle.push_back(knob.label);
    }
    // A knob may rewrite host code, so a change to the scenario's file counts too.
    const bool same =
        !fresh.program || (fresh.file.text == old.file.text && same_host_code(old.source.text, fresh.source.text));
    session.target.scenario = std::make_shared<const Scenario>(std::move(fresh));
    return same;
}

// An edit may change a lone file's parameters, or give it a main().
void guess_again(Session& session) {
    Target& target = session.target;
    const std::shared_ptr<const Scenario> old = target.scenario;
    target.scenario = session.library().load(target.words, target.program->arguments, target.compile).scenario;
    if (!target.scenario) {
        session.knobs.clear();
        target.knobs.clear();
    } else if (old) {
        follow_new_setup(session, *old, *target.scenario);
    } else {
        session.knobs = target.scenario->setup.knobs;
    }
}

// Returns whether it would run no host code but what has run before.
bool edit_program(Session& session, const std::vector<EditableFile>& files, const TextsByName& texts) {
    bool same = true;
    for (const EditableFile& file : files) {
        const auto text = texts.find(file.name);
        if (file.header || text == texts.end()) continue;
        session.target.compile.unsaved[file.home.path] = text->second;
        same = same && same_host_code(file.ran, text->second);
    }
    session.target.recording.reset();
    const bool ran_host_code = !session.target.scenario || session.target.scenario->program;
    if (session.target.words.size() == 1) guess_again(session);
    return (session.target.scenario && !session.target.scenario->program) || (same && ran_host_code);
}

void move_breakpoints(Session& session, const std::vector<EditableFile>& files, const TextsByName& texts) {
    std::vector<SourceLine>& lines = session.breakpoints.lines;
    for (const EditableFile& file : files) {
        if (lines.empty() || !texts.contains(file.name)) continue;
        const LineChanges changes(file.ran, texts.at(file.name));
        for (SourceLine& line : lines)
            if (line.file == file.name) line.line = changes.forwards(line.line);
    }
    std::erase_if(lines, [](const SourceLine& line) { return !line.known(); });
}

}  // namespace

bool edit_failed(const Session& session) {
    return !session.edits.errors.empty();
}

bool same_host_code(std::string_view one, std::string_view other) {
    return host_tokens(one) == host_tokens(other);
}

std::vector<EditableFile> editable_files(const Session& session) {
    const Target& target = session.target;
    const Sources& sources = session.run->report().sources;
    std::vector<EditableFile> files;
    std::vector<std::string> compiled;
    if (const Scenario* scenario = target.scenario.get(); scenario != nullptr && !target.program) {
        if (scenario->source.path.empty() || scenario->file.path.empty()) return {};
        compiled = {scenario->source.path};
        files.push_back({scenario->source.name, session.files().home_of(scenario->source.path), scenario->source.text});
        const bool is_exercise = session.library().is_exercise(scenario->folder);
        // Beside the reference it is the teacher's starter, which a trial solution must not replace.
        files.back().home.is_homework =
            is_exercise && !session.files().exists_in_any_case(scenario->folder + '/' + grading::reference_file_name);
        // An exercise's launch is part of its question.
        if (!is_exercise)
            files.push_back({scenario->file.name, session.files().home_of(scenario->file.path), scenario->file.text});
    } else if (target.program) {
        compiled = target.program->files;
    }
    const auto add = [&](const std::string& name, const std::string& ran) {
        if (std::ranges::count(files, name, &EditableFile::name) > 0 || has_extension(name, ".toml")) return;
        const auto given =
            std::ranges::find_if(compiled, [&](const std::string& path) { return is_shown_as(path, name); });
        const bool header = given == compiled.end() || session.platform->toolchain.is_header(name);
        const std::string path = given != compiled.end() ? *given : header_path(name, compiled, session);
        // The compiler would not find the user's copy of a shipped header.
        if (FileHome home = session.files().home_of(path); !path.empty() && (!header || home.own_copy.empty()))
            files.push_back({name, std::move(home), ran, header});
    };
    if (compiled.empty()) return files;
    for (const SourceFile& source : sources) add(source.name, source.text);
    // A header that has never compiled must be watched too.
    for (const Diagnostic& error : session.edits.errors)
        if (error.where.known() && !error.where.file.starts_with('/')) add(error.where.file, "");
    return files;
}

Recording unbuilt_program(std::string title, const Sources& sources, const Settings& settings) {
    Recording recording{
        .title = std::move(title), .settings = settings, .unchecked = {{"the whole program", unbuilt_reason}}};
    for (const SourceFile& source : sources) recording.events.push_back({host::AddSource{source}});
    return recording;
}

bool is_unbuilt(const Recording& recording) {
    return std::ranges::count(recording.unchecked, unbuilt_reason, &Unchecked::why) != 0;
}

void ApplyEdits::operator()(Session& session) const {
    const std::vector<EditableFile> files = editable_files(session);
    if (files.empty()) return;
    Edits outcome{.texts = texts, .idle_knobs = session.edits.idle_knobs};
    Session tried = session;
    try {
        const bool same_host = tried.target.program ? edit_program(tried, files, texts) : edit_scenario(tried, texts);
        outcome.awaits_consent = !same_host && !may_run_host_code;
        if (outcome.awaits_consent) {
            session.platform->toolchain.compile_only(tried.target, tried.knobs, tried.settings.build);
        } else {
            run_again(tried);
            move_breakpoints(tried, files, texts);
            outcome.idle_knobs = tried.edits.idle_knobs;
            session = std::move(tried);
        }
    } catch (const SourceError& error) {
        outcome.errors = error.diagnostics();
        std::erase_if(outcome.errors, [](const Diagnostic& diagnostic) { return !diagnostic.is_error; });
        if (outcome.errors.empty()) outcome.errors.push_back({.message = error.what()});
    } catch (const InputError& error) {
        outcome.errors.push_back({.message = error.what()});
    } catch (const Unsupported& error) {
        outcome.errors.push_back({.message = error.what()});
    } catch (const NoCompiler& absence) {
        outcome.unanswered = absence.what();
    }
    outcome.awaits_consent = outcome.awaits_consent && outcome.errors.empty();
    session.target.check_cancelled();  // A compiler that was stopped has found no mistake.
    session.edits = std::move(outcome);
}

void ask_compiler_again(Session& session) {
    if (session.edits.unanswered.empty()) return run_again(session);
    ApplyEdits{session.edits.texts, true}(session);
}

}  // namespace warpchalk::gui
