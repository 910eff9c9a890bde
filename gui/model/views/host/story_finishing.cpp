#include "gui/model/views/host/story_finishing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gui/model/views/host/source_clues.hpp"

namespace warpchalk::gui {
namespace {

// Reading the source for each of thousands would be slow.
constexpr std::size_t most_source_searches = 100;

void share_element_types(HostStory& story) {
    for (const HostStep& step : story.steps) {
        if (!step.from || !step.to) continue;
        inspect::ElementType& from = story.arrays[*step.from].element;
        inspect::ElementType& to = story.arrays[*step.to].element;
        if (from.size == 0) from = to;
        if (to.size == 0) to = from;
    }
}

void name_and_type_arrays(HostStory& story, const Sources& sources) {
    share_element_types(story);
    std::size_t searches = 0;
    for (StoryArray& array : story.arrays) {
        if (array.element.size == 0 && !array.name.empty() && ++searches <= most_source_searches)
            array.element = declared_element(sources, array.name).value_or(inspect::ElementType{});
        if (!array.name.empty()) continue;
        const u32 line = array.born != 0 ? story.step(array.born).where.line : 0;
        array.name = line != 0
                         ? fmt::format("line {}'s {}array", line, array.kind == StoryArray::Kind::host ? "host " : "")
                         : "an array";
    }
    share_element_types(story);
}

void place_host_code(HostStory& story, const Sources& sources, std::string_view output) {
    std::size_t searches = 0;
    SourceLine after;
    for (auto step = story.steps.begin(); step != story.steps.end() && searches < most_source_searches; ++step) {
        if (!step->call.empty()) after = step->where;
        if (step->kind != HostStep::Kind::host_code && step->kind != HostStep::Kind::output) continue;
        ++searches;
        const auto next =
            std::find_if(step, story.steps.end(), [](const HostStep& each) { return !each.call.empty(); });
        const LinesBetween lines{
            after, next == story.steps.end() || next->kind == HostStep::Kind::mistake ? SourceLine{} : next->where};
        if (step->kind == HostStep::Kind::output) {
            step->where = line_printing(sources, lines,
                                        output.substr(step == story.steps.begin() ? 0 : std::prev(step)->printed));
        } else if (!step->uses.empty()) {
            step->where = line_subscripting(sources, lines, story.arrays[step->uses.front().array].name);
        }
    }
}

void place_findings(HostStory& story, const std::vector<Finding>& findings) {
    for (std::size_t index = 0; index < findings.size(); ++index) {
        const Finding& finding = findings[index];
        const auto has_it = [&](const HostStep& step) { return std::ranges::count(step.findings, index) != 0; };
        if (finding.severity == Severity::note || std::ranges::any_of(story.steps, has_it)) continue;
        const auto step = std::ranges::find_if(story.steps, [&](const HostStep& each) {
            if (finding.step) return finding.step->launch - each.launch < each.launches;
            return !each.call.empty() && each.where.file == finding.where.file && each.where.line == finding.where.line;
        });
        if (step != story.steps.end()) step->findings.push_back(index);
    }
}

}  // namespace

void finish_story(HostStory& story, const Replay& replay) {
    name_and_type_arrays(story, replay.report().sources);
    place_host_code(story, replay.report().sources, replay.output());
    place_findings(story, replay.report().findings);
}

}  // namespace warpchalk::gui
