#include "gui/shell/address.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gui/model/course/course_model.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/session/setup.hpp"
#include "scenarios/site/site_files.hpp"
#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

Setup setup_before_link(const Session& session) {
    if (const Page* page = session.current_page()) return session.reveal ? page->prediction->setup : page->setup;
    if (session.target.scenario) return default_page_setup(*session.target.scenario);
    if (session.target.program) return {.settings = {.schedule = Schedule::round_robin}};
    return {.settings = session.target.recording->settings};
}

void add_run_fields(LinkFields& fields, const std::string& prefix, const BookmarkedRun& run, const Settings& now,
                    const KnobValues& usual_knobs, const Settings& usual) {
    for (const auto& [name, text] : run.knobs)
        if (text != knob_text(usual_knobs.at(name))) fields.emplace_back(fmt::format("{}set.{}", prefix, name), text);
    if (now.machine != usual.machine) fields.emplace_back(prefix + "machine", now.machine);
    if (now.build != usual.build) fields.emplace_back(prefix + "build", name_of(now.build));
    if (now.schedule != usual.schedule) fields.emplace_back(prefix + "schedule", name_of(now.schedule));
    if (now.seed != usual.seed) fields.emplace_back(prefix + "seed", std::to_string(now.seed));
    if (now.checks != usual.checks) fields.emplace_back(prefix + "checks", name_of(now.checks));
    for (const ChosenTurn& turn : run.turns)
        fields.emplace_back(prefix + "turn",
                            fmt::format("{}.{}.{}.{}", turn.launch, turn.after, turn.block, turn.warp));
    if (run.instruction) fields.emplace_back(prefix + "instruction", std::to_string(*run.instruction));
}

template <typename Number>
Number link_number(std::string_view text, Number least = 0) {
    const std::optional<Number> number = number_in<Number>(text);
    if (!number || *number < least) throw InputError(fmt::format("expected a whole number from {}.", least));
    return *number;
}

std::size_t link_choice(const std::string& text, const std::vector<std::string>& names) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) throw InputError("there is none such. " + suggestion(text, names));
    return static_cast<std::size_t>(found - names.begin());
}

ChosenTurn link_turn(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ".");
    if (parts.size() != 4) throw InputError("expected four numbers with dots between them.");
    return {link_number<u32>(parts[0]), link_number<u64>(parts[1]), link_number<u64>(parts[2]),
            link_number<u32>(parts[3])};
}

// Engaged, and with its own value.
template <typename T>
T& switched_on(std::optional<std::optional<T>>& field) {
    if (!field || !*field) field.emplace(T{});
    return **field;
}

void read_run_field(BookmarkedRun& run, std::string_view key, const std::string& text) {
    if (key.starts_with("set.")) {
        run.knobs.emplace_back(key.substr(key.find('.') + 1), text);
    } else if (key == "machine") {
        run.settings.machine = text;
    } else if (key == "build") {
        run.settings.build = build_named(text);
    } else if (key == "schedule") {
        run.settings.schedule = schedule_named(text);
    } else if (key == "seed") {
        run.settings.seed = link_number<u64>(text);
    } else if (key == "checks") {
        run.settings.checks = checks_named(text);
    } else if (key == "turn") {
        run.turns.push_back(link_turn(text));
    } else if (key == "instruction") {
        run.instruction = link_number<u64>(text);
    } else {
        throw InputError("a link has no such field.");
    }
}

void read_link_field(Bookmark& mark, std::string_view key, const std::string& text) {
    const std::string_view rest = key.substr(key.find('.') + 1);
    if (key == "target") {
        mark.target = {text};
    } else if (key == "page") {
        mark.page = link_number<u32>(text, 1);
    } else if (key == "revealed") {
        mark.revealed = text != "0";
    } else if (key == "view") {
        mark.view = view_names[link_choice(text, view_names)];
    } else if (key == "unit") {
        mark.unit = static_cast<Unit>(link_choice(text, unit_names));
    } else if (key == "step") {
        mark.step = link_number<s64>(text);
    } else if (key == "finding") {
        mark.finding = link_number<u32>(text, 1);
    } else if (key == "pass") {
        mark.pass = link_number<u32>(text, 1);
    } else if (key == "thread" && text == "none") {
        mark.follow.emplace();
    } else if (key == "thread") {
        switched_on(mark.follow).thread = link_number<u32>(text);
    } else if (key == "block") {
        switched_on(mark.follow).block = link_number<u64>(text);
    } else if (key == "show" || key.starts_with("show.")) {
        if (!mark.show) mark.show.emplace();
        if (key != "show") (*mark.show)[std::string(rest)] = text;
        check_show(*mark.show);
    } else if (key == "beside" && text == "0") {
        mark.beside.emplace();
    } else if (key == "beside") {
        switched_on(mark.beside);
    } else if (key.starts_with("beside.")) {
        read_run_field(switched_on(mark.beside), rest, text);
    } else {
        read_run_field(mark.run, key, text);
    }
}

void show_place(Session& session, const LinkFields& fields) {
    Bookmark mark;
    for (const auto& [key, text] : fields) {
        try {
            read_link_field(mark, key, text);
        } catch (const InputError& error) {
            throw InputError(fmt::format("In the link, {}={}: {}", key, text, error.what()));
        }
    }
    if (mark.target.empty()) throw InputError("The link names no target.");
    if (mark.step && !mark.unit) mark.unit = Unit::access;
    // As on the command line: the first page, or else the one nearest to what is asked for.
    const std::shared_ptr<const Scenario> scenario = session.library().load(mark.target, {}, {}).scenario;
    const bool needs_page = !mark.page && scenario && !scenario->pages.empty();
    if (needs_page && !mark.view && !mark.step && mark.run.knobs.empty()) mark.page = 1;
    show_bookmark(session, mark);
    if (needs_page && !mark.page)
        session.page =
            page_nearest(*scenario, {.knobs = session.knobs, .view = session.view, .step = mark.step.value_or(0)});
    session.playback = {.speed = session.playback.speed};
}

// Takes the field out.
std::optional<std::string> take_field(LinkFields& fields, std::string_view key) {
    const auto found = std::ranges::find(fields, key, &LinkFields::value_type::first);
    if (found == fields.end()) return std::nullopt;
    std::string text = std::move(found->second);
    fields.erase(found);
    return text;
}

void show_lecture(Session& session, const std::string& name, const std::string& bookmark, const LinkFields& place) {
    const std::string path = std::filesystem::path(linked_lectures_folder(session.library())) / name;
    if (!session.files().is_file(path)) {
        if (place.empty()) throw InputError(fmt::format("This site has no lecture '{}'.", name));
        show_place(session, place);
        session.notice = fmt::format("The lecture {} is not here, so this is shown without it.", name);
        return;
    }
    const auto lecture = std::make_shared<const Lecture>(load_lecture(session.files(), path));
    const std::size_t number = number_in<std::size_t>(bookmark).value_or(0);
    if (number < 1 || number > lecture->bookmarks.size())
        throw InputError(fmt::format("In the link, bookmark={}: the lecture has {}.", bookmark,
                                     counted(lecture->bookmarks.size(), "bookmark")));
    if (!place.empty()) show_place(session, place);
    session.window.lecture = {.lecture = lecture, .current = number - 1, .walking = true};
    if (place.empty()) GoToBookmark{number - 1}(session);
}

}  // namespace

std::string linked_lectures_folder(const Library& library) {
    return std::filesystem::path(library.lessons_folder()).replace_filename(site::lectures_path);
}

LinkFields link_of(const Session& session) {
    if (course_model(session)) return {{"course", "1"}};
    const Target& target = session.target;
    const Bookmark mark = bookmark_of(session);
    const Setup usual = setup_before_link(session);
    LinkFields fields{{"target", target.scenario ? target.scenario->name
                                                 : std::filesystem::path(target.words.front()).filename().string()}};
    const auto add = [&](std::string key, const auto& value) {
        fields.emplace_back(std::move(key), fmt::to_string(value));
    };
    if (session.current_page() != nullptr) add("page", session.page + 1);
    if (session.reveal) add("revealed", 1);
    add("view", session.view);
    if (session.unit != Unit::access) add("unit", unit_names[static_cast<std::size_t>(session.unit)]);
    add("step", mark.step.value_or(0));
    add_run_fields(fields, "", mark.run, session.settings, usual.knobs, usual.settings);
    if (session.followed != usual.thread) {
        if (session.followed) add("block", session.followed->block);
        add("thread", session.followed ? std::to_string(session.followed->thread) : "none");
    }
    if (mark.finding) add("finding", *mark.finding);
    if (mark.pass) add("pass", *mark.pass);
    if (const ViewOptions& show = mark.show ? *mark.show : session.show; show != usual.show) {
        if (show.empty()) add("show", "none");
        for (const auto& [key, value] : show) add("show." + key, value);
    }
    if (session.beside.run || usual.beside) add("beside", session.beside.run ? 1 : 0);
    if (session.beside.run)
        add_run_fields(fields, "beside.", **mark.beside, session.beside.settings, session.knobs, session.settings);
    if (const LectureState& state = session.window.lecture; state.walking && state.bookmark() != nullptr) {
        const std::filesystem::path path = state.lecture->path;
        add("lecture",
            (path.parent_path() == linked_lectures_folder(session.library()) ? path.filename() : path).string());
        add("bookmark", state.current + 1);
    }
    return fields;
}

void show_link(Session& session, LinkFields fields) {
    if (fields.empty() || take_field(fields, "course")) {
        if (!course_model(session)) toggle_course(session);
        return;
    }
    std::optional<std::string> lecture = take_field(fields, "lecture");
    const auto target = std::ranges::find(fields, "target", &LinkFields::value_type::first);
    if (target != fields.end() && is_lecture(target->second)) lecture = take_field(fields, "target");
    const std::string bookmark = lecture ? take_field(fields, "bookmark").value_or("1") : "";
    if (lecture) return show_lecture(session, *lecture, bookmark, fields);
    show_place(session, fields);
    stop_walking(session);
}

}  // namespace warpchalk::gui
