#include "sim/advice/copy_note.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/model/costs.hpp"
#include "sim/model/estimate_sum.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::advice {
namespace {

// Copies dwarf the kernels when they take this many times as long.
constexpr double dwarfing_ratio = 3;
// A cure must save this share of the copies' time, and the time of this many launches.
constexpr double least_share_of_copies = 0.2;
constexpr double least_launches_saved = 20;

bool holds_already(const GlobalMemory& memory, Address address, std::span<const std::byte> bytes) {
    std::array<std::byte, 4096> held{};
    for (std::size_t at = 0; at < bytes.size(); at += held.size()) {
        const std::span part = std::span(held).first(std::min(held.size(), bytes.size() - at));
        if (!memory.read(address + at, part) || std::memcmp(part.data(), &bytes[at], part.size()) != 0) return false;
    }
    return true;
}

// What one cure would save on each line.
using SavedByLine = std::map<SourceLine, double>;

struct CopyCures {
    SavedByLine pinning, keeping, prefetching, overlapping;
};

double time_lost(const TimedWork& work, const timeline::SizedCost& best_way) {
    const double least = best_way.of(work.bytes);
    // A copy that is a little slow has shared the bus with another.
    return work.end - work.start > 1.5 * least ? work.end - work.start - least : 0;
}

CopyCures copy_cures(const Report& report, const TimelineSum& sum, const std::map<SourceLine, CopyNote::Line>& lines) {
    const timeline::Transfers& ways = timeline::costs_of(machine_named(report.settings.machine)).transfers;
    const double idle_share =
        (sum.busy - std::max({sum.copies_in, sum.copies_out, sum.computing})) / (sum.copies_in + sum.copies_out);
    const bool overlaps = sum.busy < 0.95 * (sum.moving() + sum.computing);
    CopyCures cures;
    for (const TimedWork& work : report.timeline->work) {
        const SourceLine where{work.where.file, work.where.line};
        if (work.kind == WorkKind::migration)
            cures.prefetching[where] += time_lost(work, work.launch ? ways.prefetch_in : ways.prefetch_out);
        const auto line = lines.find(where);
        if (line == lines.end() || (work.kind != WorkKind::copy_in && work.kind != WorkKind::copy_out)) continue;
        const double seconds = work.end - work.start;
        cures.pinning[where] += time_lost(work, work.kind == WorkKind::copy_in ? ways.pinned_in : ways.pinned_out);
        if (!overlaps && sum.migrations == 0) cures.overlapping[where] += seconds * std::min(idle_share, 0.5);
        if (work.kind == WorkKind::copy_in && line->second.needless_bytes != 0)
            cures.keeping[where] += seconds * static_cast<double>(line->second.needless_bytes) /
                                    static_cast<double>(line->second.uploaded_bytes);
    }
    return cures;
}

double total_saved(const SavedByLine& saved) {
    double total = 0;
    for (const auto& [where, seconds] : saved) total += seconds;
    return total;
}

}  // namespace

void CopyNote::see(const HostEvent& event, const GlobalMemory& memory) {
    const auto* in = std::get_if<host::CopyIn>(&event.action);
    const auto* out = std::get_if<host::CopyOut>(&event.action);
    // A scenario's buffers are filled in no stream, and by no code of the user's.
    if ((in == nullptr && out == nullptr) || event.stream == no_stream || event.callers.empty()) return;
    if (in != nullptr && !in->symbol.empty()) return;
    const Address address = in != nullptr ? in->to : out->from;
    const auto [place, is_new] = lines_.try_emplace({event.callers.front().file, event.callers.front().line});
    Line& line = place->second;
    if (const std::optional<Region> region = is_new ? memory.region_near(address) : std::nullopt)
        line.array = memory.allocations()[region->id].name;
    const bool is_again = !copied_.insert(address).second;
    if (in == nullptr) return;
    line.uploaded_bytes += in->bytes.view.size();
    if (is_again && holds_already(memory, address, in->bytes.view)) line.needless_bytes += in->bytes.view.size();
}

std::optional<Finding> CopyNote::note(const Report& report) const {
    const TimelineSum sum = sum_of_timeline(report);
    if (!sum_of_launches(report).is_whole() || sum.moving() <= dwarfing_ratio * sum.computing) return std::nullopt;
    const CopyCures cures = copy_cures(report, sum, lines_);
    const auto worth = [&](const SavedByLine* saved) {
        const double launch = timed_launch(report.settings);
        return total_saved(*saved) >= std::max(least_share_of_copies * sum.moving(), least_launches_saved * launch);
    };
    // The simplest comes first.
    const std::array in_order{&cures.keeping, &cures.prefetching, &cures.pinning, &cures.overlapping};
    const auto cure = std::ranges::find_if(in_order, worth);
    if (cure == in_order.end()) return std::nullopt;
    const SourceLine where =
        std::ranges::max_element(**cure, {}, [](const auto& entry) { return entry.second; })->first;
    const auto line = lines_.find(where);
    const std::string array = line != lines_.end() && !line->second.array.empty() ? line->second.array : "the array";

    Finding note{.kind = FindingKind::copy_bound, .severity = Severity::note, .where = where};
    note.seconds_saved = total_saved(**cure);
    note.message = fmt::format(
        "Moving data between the host and the GPU takes {} times as long as computing with it: "
        "an estimated {} against {}.",
        rounded_text(sum.moving() / sum.computing), time_text(sum.moving()), time_text(sum.computing));
    if (*cure == &cures.keeping) {
        note.message += fmt::format(" This line copies {} to {} that it holds already.",
                                    volume_text(static_cast<double>(line->second.needless_bytes)), array);
        note.advice = fmt::format(
            "Memory on the GPU lasts from one launch to the next. Copy to {} once, before the "
            "first, and copy back only what the host needs, after the last.",
            array);
    } else if (*cure == &cures.prefetching) {
        note.message += " Managed memory moves a few pages at a time here, each when it is first touched.";
        note.advice = "Move each array in one go before it is used, with `cudaMemPrefetchAsync`.";
    } else if (*cure == &cures.pinning) {
        note.message += fmt::format(
            " The host's side of {} is ordinary memory, which the driver copies in pieces "
            "through a buffer of its own.",
            array);
        note.advice =
            "Do more with the data while it is on the GPU. For faster copies, allocate the host's arrays with "
            "`cudaMallocHost`. That call is slow itself, so it pays where they are copied many times.";
    } else {
        note.message += " The copies and the kernels run one after another.";
        note.advice = fmt::format(
            "If parts of {} can be worked on apart, give each its own stream and "
            "`cudaMemcpyAsync`, so that copies in and out overlap.",
            array);
    }
    note.details = {fmt::format("Mending it would save an estimated {}.", time_text(note.seconds_saved))};
    return note;
}

}  // namespace warpchalk::advice
