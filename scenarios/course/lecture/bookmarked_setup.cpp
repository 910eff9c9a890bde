#include <fmt/format.h>

#include "scenarios/course/lecture/lecture.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

Setup setup_before_bookmark(const Scenario* scenario, const Settings& usual, std::optional<u32> page) {
    const std::size_t pages = scenario != nullptr ? scenario->pages.size() : 0;
    if (page && *page > pages)
        throw InputError(fmt::format("There is no page {}: the target has {}.", *page, counted(pages, "page")));
    if (page) return scenario->pages[*page - 1].setup;
    if (scenario != nullptr) return default_page_setup(*scenario);
    return {.settings = usual};
}

Setup with_run(Setup setup, const Scenario* scenario, const BookmarkedRun& run) {
    for (const auto& [name, text] : run.knobs) {
        if (scenario == nullptr) throw InputError("Only lessons and scenarios have knobs to set.");
        setup.knobs[name] = parse_knob_value(knob_named(scenario->knobs, name), text);
    }
    setup.settings = run.settings.over(setup.settings);
    if (!run.turns.empty()) setup.settings.turns = run.turns;
    return setup;
}

}  // namespace

Setup bookmarked_setup(const Scenario* scenario, const Settings& usual, const Bookmark& bookmark) {
    Setup setup = setup_before_bookmark(scenario, usual, bookmark.page);
    if (bookmark.revealed && bookmark.page) {
        if (const auto& prediction = scenario->pages[*bookmark.page - 1].prediction) setup = prediction->setup;
    }
    setup = with_run(std::move(setup), scenario, bookmark.run);
    if (bookmark.beside) {
        setup.beside = nullptr;
        Setup other = setup;
        other.settings.turns.clear();
        other.step = 0;
        if (*bookmark.beside)
            setup.beside = std::make_shared<const Setup>(with_run(other, scenario, **bookmark.beside));
    }
    setup.view = bookmark.view.value_or(setup.view);
    setup.show = bookmark.show.value_or(setup.show);
    setup.unit = bookmark.unit.value_or(setup.unit);
    setup.step = bookmark.step.value_or(setup.step);
    if (bookmark.step) setup.show.erase("call");
    setup.thread = bookmark.follow.value_or(setup.thread);
    return setup;
}

}  // namespace warpchalk
