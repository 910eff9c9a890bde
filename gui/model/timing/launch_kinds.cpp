#include "gui/model/timing/launch_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/quoted_code.hpp"
#include "sim/base/text.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_launch_kinds = 16;

auto likeness_of(const LaunchReport& launch) {
    const Counts& counts = launch.counts;
    return std::tuple(launch.kernel, launch.where, launch.grid.count(), launch.block.count(),
                      launch.dynamic_shared_bytes, launch.instructions,
                      counts.global_load.transactions + counts.global_store.transactions,
                      counts.shared_load.transactions + counts.shared_store.transactions);
}

// Where that tells them apart, those that have one label get more words.
void tell_apart(std::vector<LaunchKind>& kinds, const std::function<std::string(const LaunchKind&)>& more) {
    const std::vector<LaunchKind> before = kinds;
    for (LaunchKind& kind : kinds) {
        const auto differs = [&](const LaunchKind& other) {
            return other.label == kind.label && more(other) != more(kind);
        };
        if (std::ranges::any_of(before, differs)) kind.label += more(kind);
    }
}

}  // namespace

std::vector<LaunchKind> launch_kinds(const LaunchTiming& timing) {
    std::vector<LaunchKind> kinds;
    if (!timing.run) return kinds;
    const std::vector<LaunchReport>& launches = timing.run->report.launches;
    std::map<decltype(likeness_of(launches.front())), std::size_t> places;
    for (u32 index = 0; index < launches.size(); ++index) {
        const KernelEstimate* estimate = estimate_of(launches[index]);
        if (estimate == nullptr) continue;
        const auto [place, is_new] = places.try_emplace(likeness_of(launches[index]), kinds.size());
        if (is_new) kinds.emplace_back();
        LaunchKind& kind = kinds[place->second];
        if (!kind.shown) kind = {brief_name(launches[index].kernel), index, estimate, index == timing.index};
    }
    if (kinds.size() > most_launch_kinds) {
        std::ranges::stable_sort(kinds, std::greater{},
                                 [](const LaunchKind& kind) { return std::pair(kind.shown, kind.estimate->seconds); });
        kinds.resize(most_launch_kinds);
        std::ranges::sort(kinds, {}, &LaunchKind::index);
    }
    tell_apart(kinds, [&](const LaunchKind& kind) {
        const SourceLine& where = launches[kind.index].where;
        return where.known() ? fmt::format(", line {}", where.line) : "";
    });
    tell_apart(kinds, [](const LaunchKind& kind) { return fmt::format(" #{}", kind.index + 1); });
    return kinds;
}

std::string estimate_origin(const Session& session) {
    const std::string_view machine = machine_named(session.settings.machine).title;
    std::string origin = fmt::format("Estimated for {}", machine.substr(0, machine.find(':')));
    const std::string size = timed_size(session);
    return size.empty() ? origin : origin + ", with " + size;
}

std::string timed_size(const Session& session) {
    std::vector<std::string> timed =
        session.target.scenario ? show_options(session.show).timed : std::vector<std::string>{};
    for (std::string& assignment : timed) replace_each(assignment, "=", " = ");
    return timed.empty() ? "" : listed(timed);
}

}  // namespace warpchalk::gui
