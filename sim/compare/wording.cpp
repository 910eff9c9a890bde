#include "sim/compare/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/model/estimate_words.hpp"

namespace warpchalk::compare {
namespace {

constexpr std::size_t most_quiet_launches_shown = 8;
constexpr std::size_t most_differing_launches_shown = 16;
constexpr std::size_t sample_columns = 80;

struct CauseWords {
    std::string_view name;
    std::string_view reason;
};

// By Cause.
constexpr std::array<CauseWords, 10> cause_words{{
    {"same", "they are the same"},
    {"fused", "the assembler fused a multiply and an add"},
    {"approximate", "approximate instructions"},
    {"atomics", "the order of atomics"},
    {"order", "the order or timing of threads"},
    {"race", "a reported race"},
    {"unwritten", "memory that nobody wrote"},
    {"undefined", "a reported error"},
    {"address", "addresses, which a GPU chooses for itself"},
    {"unexplained", "no known cause"},
}};

std::string sample_text(const ArrayComparison& array, const Palette& palette) {
    std::string index = "    index    ";
    std::string simulated = "    simulated";
    std::string real = "    GPU      ";
    std::size_t used = 0;
    for (const Cell& cell : array.sample) {
        const std::string number = std::to_string(cell.index);
        const std::size_t width = 2 + std::max({number.size(), cell.simulated.size(), cell.real.size()});
        if (used += width; used > sample_columns) {
            index += "  ...";
            break;
        }
        index += fmt::format("{:>{}}", number, width);
        simulated += fmt::format("{:>{}}", cell.simulated, width);
        const std::string theirs = fmt::format("{:>{}}", cell.real, width);
        real += cell.cause == Cause::same
                    ? theirs
                    : palette.paint(cell.cause == Cause::unexplained ? Ink::red : Ink::yellow, theirs);
    }
    return fmt::format("{}\n{}\n{}\n", palette.paint(Ink::faint, index), simulated, real);
}

std::string array_text(const ArrayComparison& array, const Palette& palette) {
    const Ink ink = array.causes.contains(Cause::unexplained) ? Ink::red
                    : array.causes.empty()                    ? Ink::green
                                                              : Ink::yellow;
    std::string text = fmt::format("  {} ({}): {}\n", printable(array.name), printable(array.size),
                                   palette.paint(ink, array_verdict_text(array)));
    text += sample_text(array, palette);
    for (const Cell& cell : array.differences) {
        const std::string cause = array.causes.size() > 1 ? fmt::format(" ({})", name_of(cell.cause)) : "";
        text += fmt::format("    {}{}\n", printable(difference_text(cell)), cause);
    }
    return text;
}

std::string counters_text(std::span<const CounterRow> rows, const Palette& palette) {
    if (rows.empty()) return {};
    std::string text =
        palette.paint(Ink::faint, fmt::format("  {:<25}{:>12}{:>12}", "counter", "simulated", "GPU")) + '\n';
    for (const CounterRow& row : rows) {
        text += fmt::format("  {:<25}{:>12}{:>12}{}\n", row.kind->title, with_commas(row.simulated),
                            with_commas(row.real), row.note.empty() ? "" : "  " + palette.paint(Ink::yellow, row.note));
    }
    return text;
}

std::string launch_comparison_text(const LaunchComparison& launch, std::size_t number, const Palette& palette) {
    std::string text = fmt::format("Launch {}: {}", number, palette.paint(Ink::strong, shortened(launch.text, 90)));
    if (launch.microseconds > 0) text += fmt::format(", {} on the GPU", duration_text(launch.microseconds));
    if (launch.microseconds > 0 && launch.estimated_microseconds)
        text += fmt::format(", and an estimated {} on a warm H100", duration_text(*launch.estimated_microseconds));
    text += '\n';
    for (const ArrayComparison& array : launch.arrays) text += array_text(array, palette);
    if (launch.arrays.empty() && launch.remarks.empty()) text += "  Neither side changed any memory.\n";
    for (const std::string& remark : launch.remarks) text += wrapped("  ", printable(remark));
    return text + counters_text(launch.counters, palette) + '\n';
}

// Launches that match have a smaller allowance than those that differ, and a mismatch has one of its own.
std::string launches_text(const Comparison& comparison, const Palette& palette) {
    std::array<std::size_t, 3> room{most_quiet_launches_shown, most_differing_launches_shown,
                                    most_differing_launches_shown};
    std::string text;
    u64 left_out = 0;
    for (std::size_t number = 0; number < comparison.launches.size(); ++number) {
        const LaunchComparison& launch = comparison.launches[number];
        std::size_t& allowance = room[launch.mismatch                                         ? 2
                                      : launch.differences() != 0 || launch.microseconds == 0 ? 1
                                                                                              : 0];
        if (allowance == 0) {
            ++left_out;
        } else {
            --allowance;
            text += launch_comparison_text(launch, number + 1, palette);
        }
    }
    if (left_out != 0) text += fmt::format("Not shown: {}. --json FILE has them all.\n\n", counted(left_out, "launch"));
    return text;
}

std::string sweep_text(const SweepResult& sweep, const Palette& palette) {
    std::string text = fmt::format("Sweep: {}\n", palette.paint(Ink::strong, printable(sweep.title)));
    text +=
        wrapped("  ", printable(sweep.origin ? fmt::format("Optimised build, warmed up, median time, with {}. {}, {}.",
                                                           sweep.size, sweep.origin->gpu, sweep.origin->date)
                                             : "The GPU's times are not recorded. On a GPU, --sweep measures them."));
    if (sweep.counted_size != sweep.size)
        text += wrapped("  ", printable(fmt::format("The simulator counted with {}.", sweep.counted_size)));
    const bool has_rates = sweep.points.front().gigabytes_per_second.has_value();
    const std::string counted_title = "simulated " + sweep.counted;
    text += palette.paint(Ink::faint, fmt::format("  {:>10}  {}{:>12}{}", printable(sweep.knob), counted_title,
                                                  "GPU time", has_rates ? "   useful GB/s" : "")) +
            '\n';
    for (const SweepPoint& point : sweep.points) {
        text += fmt::format("  {:>10}  {:>{}.4g}{:>12}", printable(point.value), point.cost, counted_title.size(),
                            point.microseconds ? duration_text(*point.microseconds) : "-");
        text += point.gigabytes_per_second ? fmt::format("{:>14.0f}\n", *point.gigabytes_per_second) : "\n";
    }
    return text + '\n';
}

}  // namespace

std::string_view name_of(Cause cause) {
    return cause_words[static_cast<std::size_t>(cause)].name;
}

std::string_view reason_of(Cause cause) {
    return cause_words[static_cast<std::size_t>(cause)].reason;
}

std::string origin_text(const Provenance& origin, bool recorded) {
    return fmt::format("{}, driver {}, {} on {}", origin.gpu, origin.driver, recorded ? "recorded" : "run",
                       origin.date);
}

std::string verdict_text(const Comparison& comparison) {
    const auto mismatches =
        static_cast<u64>(std::ranges::count(comparison.launches, true, &LaunchComparison::mismatch));
    if (mismatches != 0)
        return fmt::format("The simulator and the GPU disagree in {} of {}.", with_commas(mismatches),
                           counted(comparison.launches.size(), "launch"));
    if (comparison.launches.empty()) return "No kernel was compared.";
    std::set<Cause> causes;
    for (const LaunchComparison& launch : comparison.launches) {
        if (launch.printed != Cause::same) causes.insert(launch.printed);
        for (const ArrayComparison& array : launch.arrays)
            for (const auto& [cause, count] : array.causes) causes.insert(cause);
    }
    if (comparison.launches.back().microseconds == 0)
        return "The simulator and the GPU agree, up to a kernel that fails.";
    if (causes.empty()) return "The simulator and the GPU agree bit for bit.";
    std::string reasons;
    for (const Cause cause : causes) reasons += fmt::format("{}{}", reasons.empty() ? "" : "; ", reason_of(cause));
    return fmt::format("The simulator and the GPU differ only as expected: {}.", reasons);
}

std::string array_verdict_text(const ArrayComparison& array) {
    std::string text;
    for (const auto& [cause, count] : array.causes) {
        text += fmt::format("{}{} differ{}", text.empty() ? "" : "; ", with_commas(count), count == 1 ? "s" : "");
        text +=
            cause == Cause::unexplained ? " for no known cause" : fmt::format(", as expected: {}", reason_of(cause));
    }
    return text.empty() ? "identical" : text;
}

std::string difference_text(const Cell& cell) {
    return fmt::format("{}: simulated {}, GPU {}{}; {}", cell.name, cell.simulated, cell.real,
                       cell.ulps ? fmt::format(", {} apart", counted(*cell.ulps, "ULP")) : "",
                       cell.writer.empty() ? "no simulated thread wrote it" : "written by " + cell.writer);
}

std::string duration_text(f64 microseconds) {
    return time_text(microseconds / 1e6);
}

std::string comparison_text(const Comparison& comparison, const Palette& palette) {
    std::string text = fmt::format("GPU: {}\n\n", printable(origin_text(comparison.origin, comparison.recorded)));
    text += launches_text(comparison, palette);
    for (const SweepResult& sweep : comparison.sweeps) text += sweep_text(sweep, palette);
    for (const std::string* note : {&comparison.no_counters, &comparison.no_estimates, &comparison.stopped})
        if (!note->empty()) text += wrapped("", printable(*note));
    return text + palette.paint(comparison.mismatch() ? Ink::red : Ink::green, verdict_text(comparison)) + '\n';
}

}  // namespace warpchalk::compare
