// How quickly the window answers, in CPU time, against its budgets. It exits with 1 if one is missed.
// `bench_window [WORD...]` takes only the parts whose titles have every word: saxpy, matmul_tiled, optimised.
// `bench_window lessons [NAME...]` takes the knobs of all lessons, or of those.
// A first word that is a path names a program or a scenario to measure instead.
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>

#include "gui/desktop/offscreen.hpp"
#include "gui/desktop/platform.hpp"
#include "gui/model/debugging/value_highlights.hpp"
#include "gui/model/session/estimator.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/device/simulation.hpp"

namespace warpchalk::gui {
namespace {

constexpr double seek_budget = 200;
constexpr double frame_budget = 4;
constexpr double memory_budget = 1024;
constexpr double knob_budget = 50;
constexpr double edit_budget = 300;
constexpr int seeks_in_a_view = 8;

double milliseconds_of(const std::function<void()>& work) {
    const std::clock_t began = std::clock();
    work();
    return 1000 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
}

class Figure {
public:
    void add(double value, const std::string& where = {}) { values_.emplace_back(value, where); }

    // Whether the worst is within the budget.
    bool print(const std::string& name, double budget, std::string_view unit = "ms") {
        if (values_.empty()) return true;
        std::ranges::sort(values_);
        const auto& [worst, where] = values_.back();
        fmt::print("  {:<28} median {:7.1f}  worst {:7.1f}  of {:4} {:<3} {} {}\n", name,
                   values_[values_.size() / 2].first, worst, budget, unit, worst < budget ? "ok    " : "MISSED", where);
        for (auto other = values_.rbegin() + 1; other != values_.rend() && other->first >= budget; ++other)
            fmt::print("    and {:7.1f} {}\n", other->first, other->second);
        return worst < budget;
    }

private:
    std::vector<std::pair<double, std::string>> values_;
};

// From a command to a scene that is ready to draw. As in a window, estimates are left to the background.
struct Stopwatch {
    explicit Stopwatch(const Target& target, const Place& place = {}) : session(open_session(target, place)) {
        session.window.estimator = std::make_shared<Estimator>();
        session.window.waits_for_estimates = false;
    }

    double time(const Command& command) {
        session.window.estimator->forget_wishes();
        return milliseconds_of([&] {
            apply(session, command);
            scene = prepare_scene(session);
        });
    }

    // Works out those that the scene has wished for; empty if there are none.
    std::optional<double> time_estimates() const {
        Estimator& estimator = *session.window.estimator;
        if (!estimator.order_wishes()) return std::nullopt;
        return milliseconds_of([&] {
            while (estimator.work(nullptr)) continue;
        });
    }

    Session session;
    std::shared_ptr<const Scene> scene;
};

// Laying out draws three frames, and the first time it also bakes the glyphs.
double frame_milliseconds(Painter& painter, const Scene& scene) {
    painter.lay_out(scene);
    return milliseconds_of([&] { painter.lay_out(scene); }) / 3;
}

bool measure_view(Stopwatch& watch, const View& view, Painter& painter) {
    std::mt19937_64 random(1);
    Figure seeks;
    Figure frames;
    const auto measure = [&](const char* what, const Command& command) {
        seeks.add(watch.time(command), what);
        if (const std::optional<double> taken = watch.time_estimates()) {
            fmt::print("  the estimate takes {:.0f} ms, in the background\n", *taken);
            seeks.add(watch.time([](Session&) {}), "showing the estimate");
        }
        if (!watch.session.failure.empty()) throw std::runtime_error(watch.session.failure);
        frames.add(frame_milliseconds(painter, *watch.scene));
    };
    const Launch& launch = *watch.session.moment.launch;
    measure("opening the view", ShowView{std::string(view.name)});
    measure("to the end", ScrubTo{1});
    measure("to the start", ScrubTo{0});
    for (int i = 0; i < seeks_in_a_view; ++i) {
        measure("a jump", ScrubTo{std::uniform_real_distribution<>()(random)});
        measure("a step back", step_back);
        const ThreadId thread{random() % launch.grid.count(), static_cast<u32>(random() % launch.block.count())};
        measure("choosing a thread", Follow{thread});
        measure("going to its warp", GoToWarp{{thread.block, thread.thread / launch.machine().warp_size}});
        watch.time(Follow{});
    }
    const bool quick = seeks.print(fmt::format("{}: seek", view.name), seek_budget);
    return frames.print(fmt::format("{}: frame", view.name), frame_budget) && quick;
}

bool measure_program(const std::string& path, Build build) {
    Target target = load_target({path});
    target.settings.build = build;
    Stopwatch watch(target);
    Painter painter({1920, 1080});
    watch.time([](Session&) {});
    bool within = true;
    for (const View& view : views()) within = measure_view(watch, view, painter) && within;

    watch.time(ShowView{"threads"});
    watch.time(ScrubTo{1});
    const LaneAccess written = watch.session.moment.access.value().lanes.front();
    fmt::print("  following the last value written takes {:.0f} ms\n", watch.time(FollowCell{written.address}));

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    Figure memory;
    memory.add(static_cast<double>(usage.ru_maxrss) / 1024);
    within = memory.print("peak memory", memory_budget, "MiB") && within;

    const auto recording = std::make_shared<const Recording>(watch.session.run->replay.recording());
    watch.session = {};
    watch.scene = nullptr;
    const double loading = milliseconds_of([&] { const Replay replay(recording); });
    const double checking = milliseconds_of([&] { simulate(*recording); });
    fmt::print("  loading takes {:.0f} ms, {:.2f} times as long as `check`\n", loading, loading / checking);
    return within;
}

// Each of its choices, or the ends of its slider.
std::vector<std::string> values_to_try(const Knob& knob, const KnobValue& value) {
    if (const auto* on = std::get_if<bool>(&value)) return {knob_text(!*on)};
    if (std::holds_alternative<std::string>(value)) return knob.choices;
    if (std::holds_alternative<f64>(value)) return {knob_text(knob.range.least), knob_text(knob.range.most)};
    if (!std::holds_alternative<s64>(value)) return {};
    return {knob_text(static_cast<s64>(knob.range.least)), knob_text(static_cast<s64>(knob.range.most))};
}

void edit_source(Session& session) {
    auto edited = std::make_shared<Scenario>(*session.target.scenario);
    edited->source.text += fmt::format("\n__device__ int added_by_process_{};\n", getpid());
    session.target.scenario = std::move(edited);
    run_again(session);
}

// Each knob that the page offers, away and back again.
void turn_knobs(Stopwatch& watch, const std::string& where, Figure& knobs, Figure& compiling_knobs) {
    const Scenario& scenario = *watch.session.target.scenario;
    const Page* page = watch.session.current_page();
    const KnobValues values = completed(scenario.knobs, watch.session.knobs);
    for (const Knob& knob : scenario.knobs) {
        if (page != nullptr && page->knobs && std::ranges::count(*page->knobs, knob.name) == 0) continue;
        const auto turn = [&](const std::string& text, Figure& figure) {
            figure.add(watch.time(SetKnob{knob.name, text}), fmt::format("{}, {}={}", where, knob.name, text));
        };
        const bool compiles = !knob.macro.empty() || !knob.edits.empty();
        for (const std::string& text : values_to_try(knob, values.at(knob.name)))
            turn(text, compiles ? compiling_knobs : knobs);
        turn(knob_text(values.at(knob.name)), knobs);
    }
}

bool measure_lessons(std::span<const std::string> names) {
    Painter painter({1920, 1080});
    Figure knobs;
    Figure compiling_knobs;
    Figure edits;
    Figure frames;
    for (const Lesson& lesson : lessons(lessons_folder())) {
        if (!names.empty() && std::ranges::count(names, lesson.name) == 0) continue;
        const Target target = load_target({lesson.name});
        if (target.scenario->program) continue;
        for (u32 page = 1; page <= target.scenario->pages.size(); ++page) {
            Stopwatch watch(target, {.page = page});
            watch.time(ScrubTo{0.5});
            const std::string where = fmt::format("{}, page {}", lesson.name, page);
            frames.add(frame_milliseconds(painter, *watch.scene), where);
            turn_knobs(watch, where, knobs, compiling_knobs);
            if (page == 1) edits.add(watch.time(edit_source), lesson.name);
        }
    }
    const std::array within{knobs.print("knob", knob_budget),
                            compiling_knobs.print("knob that edits, first time", edit_budget),
                            edits.print("edit", edit_budget), frames.print("frame", frame_budget)};
    return std::ranges::count(within, false) == 0;
}

// In a process of its own, so that its peak of memory is its own.
bool run_part(const std::string& title, const std::vector<std::string>& words, const std::function<bool()>& part) {
    if (std::ranges::any_of(words, [&](const std::string& word) { return title.find(word) == std::string::npos; }))
        return true;
    fmt::print("{}\n", title);
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        bool within = false;
        try {
            within = part();
        } catch (const std::exception& error) {
            fmt::print("  FAILED: {}\n", error.what());
        }
        std::fflush(stdout);
        std::_Exit(within ? 0 : 1);
    }
    int status = 1;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status)) fmt::print("  FAILED: it crashed\n");
    return status == 0;
}

}  // namespace
}  // namespace warpchalk::gui

int main(int count, char** arguments) {
    using namespace warpchalk;
    const std::vector<std::string> words(arguments + 1, arguments + count);
    if (!words.empty() && words.front() == "lessons") return gui::measure_lessons(std::span(words).subspan(1)) ? 0 : 1;
    bool within = gui::run_part("lessons", words, [] { return gui::measure_lessons({}); });
    const std::string workloads = WARPCHALK_SOURCE_DIR "/tests/bench/workloads/";
    std::vector<std::string> paths{workloads + "saxpy.cu", workloads + "matmul_tiled.cu"};
    if (!words.empty() && words.front().find('/') != std::string::npos) paths = {words.front()};
    for (const std::string& path : paths) {
        for (const Build build : {Build::optimised, Build::as_written}) {
            const std::string title = fmt::format("{}, {}", path, name_of(build));
            within = gui::run_part(title, words, [&] { return gui::measure_program(path, build); }) && within;
        }
    }
    return within ? 0 : 1;
}
