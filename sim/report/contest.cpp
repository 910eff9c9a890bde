#include "sim/report/contest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/model/estimate_sum.hpp"
#include "sim/model/estimate_words.hpp"
#include "sim/report/estimate_text.hpp"

namespace warpchalk {
namespace {

// A smaller difference is lost in the model's error.
constexpr double least_telling_ratio = 1.03;
constexpr std::size_t widest_contestant = 32;

double ratio_of(const std::array<double, 2>& values) {
    return std::max(values[0], values[1]) / std::min(values[0], values[1]);
}

bool differ(const std::array<double, 2>& values) {
    return std::max(values[0], values[1]) > least_telling_ratio * std::min(values[0], values[1]);
}

std::string whole_count_text(double count) {
    return with_commas(static_cast<u64>(count));
}

struct RunFigures {
    explicit RunFigures(const Report& report)
        : estimate(sum_of_launches(report).total()), timeline(sum_of_timeline(report)) {
        for (const LaunchReport& launch : report.launches) {
            counts += launch.counts;
            blocks += static_cast<double>(launch.grid.count());
        }
        launches = static_cast<double>(report.launches.size());
    }

    KernelEstimate estimate;
    TimelineSum timeline;
    Counts counts;
    double launches = 0;
    double blocks = 0;
};

double bytes_through(const LevelTraffic& level) {
    return level.read_bytes + level.written_bytes;
}

std::vector<Change> quantities_of(const RunFigures& first, const RunFigures& second) {
    std::vector<Change> all;
    const auto add = [&](std::string_view name, std::string_view title, std::string (*text)(double), auto measure) {
        const std::array values{static_cast<double>(measure(first)), static_cast<double>(measure(second))};
        all.push_back({name, title, values, {text(values[0]), text(values[1])}});
    };
    using Run = const RunFigures&;
    add("launches", "launches", whole_count_text, [](Run run) { return run.launches; });
    add("blocks", "blocks", whole_count_text, [](Run run) { return run.blocks; });
    add("machine_instructions", "warp instructions", whole_count_text,
        [](Run run) { return run.estimate.machine_instructions; });
    add("global_sectors", "global sectors", whole_count_text,
        [](Run run) { return run.counts.global_load.transactions + run.counts.global_store.transactions; });
    add("shared_wavefronts", "shared passes", whole_count_text,
        [](Run run) { return run.counts.shared_load.transactions + run.counts.shared_store.transactions; });
    add("global_atomic_requests", "global atomics", whole_count_text,
        [](Run run) { return run.counts.global_atomic.requests; });
    add("shared_atomic_requests", "shared atomics", whole_count_text,
        [](Run run) { return run.counts.shared_atomic.requests; });
    add("divergent_branches", "divergent branches", whole_count_text,
        [](Run run) { return run.counts.divergent_branches; });
    add("l2_bytes", "L2 traffic", volume_text, [](Run run) { return bytes_through(run.estimate.l2); });
    add("dram_bytes", "DRAM traffic", volume_text, [](Run run) { return bytes_through(run.estimate.dram); });
    add("fp32_operations", "float operations", whole_count_text, [](Run run) { return run.estimate.fp32.count; });
    add("fp64_operations", "double operations", whole_count_text, [](Run run) { return run.estimate.fp64.count; });
    add("tensor_operations", "tensor operations", whole_count_text, [](Run run) { return run.estimate.tensor.count; });
    add("registers", "registers", whole_count_text, [](Run run) { return run.estimate.residency.registers; });
    add("spill_bytes", "spills", volume_text, [](Run run) { return run.estimate.residency.spill_bytes; });
    add("occupancy", "occupancy", percent_text, [](Run run) { return occupancy_of(run.estimate.residency); });
    add("copy_seconds", "time of copies", time_text, [](Run run) { return run.timeline.moving(); });
    return all;
}

// A quantity that may relieve a bottleneck, by falling or by rising.
struct Relief {
    std::string_view name;
    bool by_rising = false;
};

std::vector<Relief> reliefs_of(Bottleneck bottleneck) {
    switch (bottleneck) {
        case Bottleneck::launch:
            return {{"launches"}};
        case Bottleneck::too_few_blocks:
            return {{"blocks", true}};
        case Bottleneck::latency:
            return {{"occupancy", true}, {"spill_bytes"}, {"global_sectors"}, {"divergent_branches"}};
        case Bottleneck::fp32:
            return {{"fp32_operations"}, {"machine_instructions"}};
        case Bottleneck::fp64:
            return {{"fp64_operations"}};
        case Bottleneck::tensor:
            return {{"tensor_operations"}};
        case Bottleneck::shared:
            return {{"shared_wavefronts"}};
        case Bottleneck::l1:
            return {{"global_sectors"}, {"spill_bytes"}};
        case Bottleneck::l2:
            return {{"l2_bytes"}};
        case Bottleneck::dram:
            return {{"dram_bytes"}};
        case Bottleneck::atomics:
            return {{"global_atomic_requests"}, {"shared_atomic_requests"}};
        default:
            return {{"machine_instructions"}};
    }
}

std::string relief_sentence(const Contest& contest) {
    const std::size_t fast = *contest.faster;
    const std::size_t slow = 1 - fast;
    const std::string limited = fmt::format(" The slower is limited by {}", title_of(contest.bottlenecks[slow]));
    for (const Relief& relief : reliefs_of(contest.bottlenecks[slow])) {
        const auto change = std::ranges::find(contest.changes, relief.name, &Change::name);
        if (change == contest.changes.end() || (change->values[fast] > change->values[slow]) != relief.by_rising)
            continue;
        return fmt::format("{}, and the faster takes its {} from {} to {}.", limited, change->title,
                           change->texts[slow], change->texts[fast]);
    }
    return limited + '.';
}

std::string why_untimed(const Contestant& one) {
    const Report& report = one.report;
    if (report.has_errors()) return one.title + " has errors, which come before speed.";
    if (report.lost || report.interrupted || report.exit_code != 0 || !report.unsupported.empty() ||
        !std::ranges::all_of(report.launches, &LaunchReport::finished))
        return one.title + " failed, or did not run to its end.";
    if (report.launches.empty()) return one.title + " ran no kernel.";
    return sum_of_launches(report).is_whole() ? "" : one.title + " has a launch with no estimate.";
}

std::string with_copies_sentence(const Contest& contest, const std::array<RunFigures, 2>& runs) {
    const std::array busy{runs[0].timeline.busy, runs[1].timeline.busy};
    if (busy[0] <= 0 || busy[1] <= 0) return {};
    // It tells something only if it is not the kernels' story again.
    if (!differ({busy[0] / busy[1], runs[0].timeline.computing / runs[1].timeline.computing})) return {};
    return fmt::format(" With copies, libraries and any overlap, {} keeps the GPU busy for {} and {} for {}.",
                       contest.titles[0], time_text(busy[0]), contest.titles[1], time_text(busy[1]));
}

}  // namespace

Contest hold_contest(const Contestant& first, const Contestant& second) {
    Contest contest{.titles = {first.title, second.title}};
    for (const Contestant* one : {&first, &second}) {
        if (const std::string why = why_untimed(*one); !why.empty()) {
            contest.verdict = "Their times are not compared: " + why;
            return contest;
        }
    }
    const std::array runs{RunFigures(first.report), RunFigures(second.report)};
    contest.is_decided = true;
    contest.counts_launching = runs[0].launches != runs[1].launches;
    const double gap = contest.counts_launching ? launch_gap(first.report.settings) : 0;
    for (std::size_t side = 0; side < runs.size(); ++side)
        contest.seconds[side] = runs[side].estimate.seconds + runs[side].launches * gap;
    contest.bottlenecks = {runs[0].estimate.bottleneck, runs[1].estimate.bottleneck};
    contest.changes = quantities_of(runs[0], runs[1]);
    std::erase_if(contest.changes, [](const Change& change) { return !differ(change.values); });
    const std::string machine = timed_machine_text(first.report.settings);
    if (differ(contest.seconds)) {
        const std::size_t fast = contest.faster.emplace(contest.seconds[0] < contest.seconds[1] ? 0 : 1);
        contest.verdict = fmt::format("{} is faster: on {} its kernels would run an estimated {} times as fast.{}",
                                      contest.titles[fast], machine, rounded_text(ratio_of(contest.seconds)),
                                      relief_sentence(contest));
    } else {
        contest.verdict = fmt::format("The two would take about as long on {}, as estimated.", machine);
    }
    if (runs[0].estimate.bottleneck == Bottleneck::launch && runs[1].estimate.bottleneck == Bottleneck::launch)
        contest.verdict += " Both are too small to tell much: try more data.";
    contest.verdict += with_copies_sentence(contest, runs);
    return contest;
}

std::string contest_text(const Contest& contest, const Palette& palette) {
    std::string verdict = palette.paint(Ink::strong, wrapped("", contest.verdict));
    if (!contest.is_decided) return verdict;
    using Row = std::array<std::string, 3>;
    std::vector<Row> rows{
        {"", shortened(contest.titles[0], widest_contestant), shortened(contest.titles[1], widest_contestant)},
        {"estimated time", time_text(contest.seconds[0]), time_text(contest.seconds[1])},
        {"limited by", std::string(title_of(contest.bottlenecks[0])), std::string(title_of(contest.bottlenecks[1]))}};
    for (const Change& change : contest.changes)
        rows.push_back({std::string(change.title), change.texts[0], change.texts[1]});
    std::array<std::size_t, 3> widths{};
    for (const Row& row : rows)
        for (std::size_t column = 0; column < widths.size(); ++column)
            widths[column] = std::max(widths[column], display_width(row[column]));
    std::string text = fmt::format("Side by side: all kernels{}, and what changed\n",
                                   contest.counts_launching ? " with the cost of launching them" : "");
    for (const Row& row : rows) {
        const auto gap = [&](std::size_t column) {
            return std::string(widths[column] - display_width(row[column]), ' ');
        };
        text += fmt::format("  {}{}  {}{}  {}{}\n", row[0], gap(0), gap(1), row[1], gap(2), row[2]);
    }
    return text + '\n' + verdict;
}

}  // namespace warpchalk
