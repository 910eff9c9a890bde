// What each kernel cost, line by line. All launches of a kernel are summed.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/model/machine.hpp"
#include "sim/report/estimate_text.hpp"
#include "sim/report/text_report.hpp"
#include "sim/report/traffic_kinds.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_kernels_shown = 20;
constexpr std::size_t most_wasteful_lines_shown = 10;
constexpr std::size_t widest_table_source = 48;

struct KernelSum {
    const LaunchReport* first = nullptr;
    u64 launches = 0;
    u64 unfinished = 0;
    bool same_shape = true;
    Counts counts;
    std::map<SourceLine, Counts> lines;
    EstimateSum estimates;
};

std::vector<KernelSum> sum_by_kernel(const std::vector<LaunchReport>& launches) {
    std::vector<KernelSum> sums;
    std::map<std::string_view, std::size_t> places;
    for (const LaunchReport& launch : launches) {
        const auto [place, is_new] = places.try_emplace(launch.kernel, sums.size());
        if (is_new) sums.push_back({&launch});
        KernelSum& sum = sums[place->second];
        ++sum.launches;
        sum.unfinished += launch.finished ? 0 : 1;
        sum.same_shape = sum.same_shape && launch.grid == sum.first->grid && launch.block == sum.first->block;
        sum.counts += launch.counts;
        sum.estimates.add(launch);
        for (const LineCounts& line : launch.lines) sum.lines[line.where] += line.counts;
    }
    return sums;
}

// "3 blocks", "4 x 2 blocks"
std::string extent_of(Dim3 extent, std::string_view noun) {
    if (extent.z > 1) return fmt::format("{} x {} x {} {}s", extent.x, extent.y, extent.z, noun);
    if (extent.y > 1) return fmt::format("{} x {} {}s", extent.x, extent.y, noun);
    return counted(extent.x, noun);
}

std::string kernel_heading(const KernelSum& sum, const Palette& palette) {
    std::string text = fmt::format("Kernel {}: {} of ", palette.paint(Ink::strong, shortened(sum.first->kernel, 60)),
                                   counted(sum.launches, "launch"));
    text += sum.same_shape ? extent_of(sum.first->grid, "block") + " of " + extent_of(sum.first->block, "thread")
                           : "various sizes";
    if (sum.launches > 1) text += ", added up";
    if (sum.unfinished > 0)
        text += fmt::format(" ({} did not finish)", sum.launches > 1 ? with_commas(sum.unfinished) : "it");
    return text + '\n';
}

u64 waste_in(const Counts& counts) {
    u64 waste = counts.divergent_branches;
    for (const TrafficKind& kind : traffic_kinds) waste += (counts.*kind.member).excess();
    return waste;
}

struct CostRow {
    enum Column : u8 { line, what, requests, actual, ideal, excess, columns };

    std::array<std::string, columns> cells;
    std::string source;
    bool wasteful = false;
};

class KernelTable {
public:
    KernelTable(const Report& report, const KernelSum& sum, bool every_line)
        : report_(report), machine_(machine_named(report.settings.machine)), sum_(sum), every_line_(every_line) {
        add_lines();
        add_totals();
    }

    std::string text(const Palette& palette) const {
        std::string text = kernel_heading(sum_, palette) + kernel_estimate_text(report_, sum_.estimates);
        if (rows_.empty() && sum_.unfinished > 0) return text;
        if (rows_.empty()) return text + "  It touched no global or shared memory, and no branch diverged.\n";
        const CostRow header{{"line", "counted", "requests", "actual", "ideal", "excess"}};
        std::array<std::size_t, CostRow::columns> widths{};
        for (std::size_t column = 0; column < widths.size(); ++column) {
            widths[column] = header.cells[column].size();
            for (const CostRow& row : rows_)
                widths[column] = std::max(widths[column], display_width(row.cells[column]));
        }
        text += palette.paint(Ink::faint, row_text(header, widths, {})) + '\n';
        for (const CostRow& row : rows_) text += row_text(row, widths, palette) + '\n';
        if (lines_left_out_ > 0) {
            text += fmt::format("  Not shown: {} with less excess. --json FILE has every line.\n",
                                counted(lines_left_out_, "line"));
        }
        if (waste_in(sum_.counts) == 0) text += "  No line wastes memory traffic or diverges.\n";
        return text;
    }

private:
    static std::string row_text(const CostRow& row, std::span<const std::size_t> widths, const Palette& palette) {
        std::string text;
        for (std::size_t column = 0; column < widths.size(); ++column) {
            const std::string& cell = row.cells[column];
            const std::string padding(widths[column] - display_width(cell), ' ');
            const std::string shown =
                column == CostRow::excess && row.wasteful ? palette.paint(Ink::yellow, cell) : cell;
            text += "  ";
            text += column == CostRow::what ? shown + padding : padding + shown;
        }
        return row.source.empty() ? text : text + "  " + palette.paint(Ink::faint, row.source);
    }

    CostRow traffic_row(std::string line, const TrafficKind& kind, const Traffic& traffic) const {
        const std::string unit = kind.space == Space::global ? fmt::format("{}s", machine_.sector_noun) : "passes";
        return {{std::move(line), fmt::format("{} {} {}", kind.space_name(), kind.access, unit),
                 with_commas(traffic.requests), with_commas(traffic.transactions), with_commas(traffic.ideal),
                 with_commas(traffic.excess())},
                {},
                traffic.excess() > 0};
    }

    static CostRow divergence_row(std::string line, const Counts& counts) {
        const std::string divergent = with_commas(counts.divergent_branches);
        return {
            {std::move(line), "divergent branches", with_commas(counts.branches), divergent, "0", divergent}, {}, true};
    }

    std::vector<SourceLine> chosen_lines() {
        std::vector<SourceLine> lines;
        for (const auto& [where, counts] : sum_.lines) {
            if (every_line_ || waste_in(counts) > 0) lines.push_back(where);
        }
        if (every_line_ || lines.size() <= most_wasteful_lines_shown) return lines;
        std::ranges::stable_sort(lines, std::greater{},
                                 [&](const SourceLine& at) { return waste_in(sum_.lines.at(at)); });
        lines_left_out_ = lines.size() - most_wasteful_lines_shown;
        lines.resize(most_wasteful_lines_shown);
        std::ranges::sort(lines);
        return lines;
    }

    void add_lines() {
        for (const SourceLine& where : chosen_lines()) {
            const Counts& counts = sum_.lines.at(where);
            const std::size_t first = rows_.size();
            for (const TrafficKind& kind : traffic_kinds) {
                const Traffic& traffic = counts.*kind.member;
                if ((every_line_ ? traffic.requests : traffic.excess()) == 0) continue;
                rows_.push_back(traffic_row(line_label(report_.sources, where), kind, traffic));
                whole_on_one_line_.*kind.member += traffic == sum_.counts.*kind.member ? traffic : Traffic{};
            }
            if (counts.divergent_branches > 0)
                rows_.push_back(divergence_row(line_label(report_.sources, where), counts));
            if (rows_.size() == first) continue;
            rows_[first].source =
                shortened(inspect::code_of(source_line_text(report_.sources, where)), widest_table_source);
        }
    }

    // A total that would only repeat a row is left out.
    void add_totals() {
        for (const TrafficKind& kind : traffic_kinds) {
            const Traffic& total = sum_.counts.*kind.member;
            if (total != whole_on_one_line_.*kind.member) rows_.push_back(traffic_row("all", kind, total));
        }
    }

    const Report& report_;
    const Machine& machine_;
    const KernelSum& sum_;
    bool every_line_;
    std::vector<CostRow> rows_;
    Counts whole_on_one_line_;
    std::size_t lines_left_out_ = 0;
};

// Explains only the words that the tables used.
std::string table_legend(const Counts& total, const Machine& machine) {
    const auto used = [&](Space space) {
        return std::ranges::any_of(traffic_kinds, [&](const TrafficKind& kind) {
            return kind.space == space && (total.*kind.member).requests > 0;
        });
    };
    std::string text;
    if (used(Space::global)) {
        text += fmt::format(
            " Global memory moves in {}s of {} bytes, fewest when neighbouring threads use "
            "neighbouring elements.",
            machine.sector_noun, machine.sector_bytes);
    }
    if (used(Space::shared)) {
        text += fmt::format(" Shared memory has {} banks, and each gives one word per pass.", machine.banks);
    }
    if (total.divergent_branches > 0) text += " A branch diverges when the threads of a warp go different ways.";
    if (text.empty()) return text;
    return wrapped("", fmt::format("A request is one instruction run by one warp ({} threads on {}).{}",
                                   machine.warp_size, machine.name, text));
}

}  // namespace

std::string kernel_tables(const Report& report, const TextReportOptions& options) {
    const std::vector<KernelSum> sums = sum_by_kernel(report.launches);
    std::string text;
    Counts total;
    for (const KernelSum& sum : std::span(sums).first(std::min(sums.size(), most_kernels_shown))) {
        text += KernelTable(report, sum, options.every_line).text(options.palette) + '\n';
        total += sum.counts;
    }
    if (sums.size() > most_kernels_shown) {
        text += fmt::format("Not shown: {}. --json FILE has them all.\n\n",
                            counted(sums.size() - most_kernels_shown, "more kernel"));
    }
    const std::string legend = table_legend(total, machine_named(report.settings.machine)) + run_estimate_text(report);
    return legend.empty() ? text : text + options.palette.paint(Ink::faint, legend) + '\n';
}

}  // namespace warpchalk
