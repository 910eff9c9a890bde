// Memory that nothing has written: an error when the device uses it, and a warning when the host copies it back.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/common/source_text.hpp"
#include "sim/analysis/unwritten/gap_causes.hpp"
#include "sim/analysis/unwritten/unwritten_reads.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

// The line adds to the very element that it reads.
bool accumulates(const Launch& launch, const UnwrittenRead& read) {
    if (read.kind == AccessKind::atomic) return true;
    const Excerpt line = code_at(launch, read.use->occurrence.where);
    return read.written_later &&
           (line.has("+=") || line.has("-=") || line.has("*=") || line.has("|=") || line.has("++"));
}

std::string unwritten_shared_advice(const Launch& launch, const UnwrittenRead& read, const std::string& name) {
    const std::string garbage = "Shared memory starts with whatever was left in it, not with zeros. ";
    const u64 first_block = read.threads.warps().begin()->first.first;
    if (first_block != 0 && first_block + 1 == launch.grid.count())
        return garbage +
               fmt::format(
                   "Only the last block goes wrong, so its spare threads probably skip their store to {}. Let them "
                   "store a value that does no harm, such as 0 for a sum.",
                   name);
    if (accumulates(launch, read))
        return garbage + fmt::format("Have the block clear all of {} first, and then call __syncthreads().", name);
    return garbage +
           "Give every element that is read a value first, also those of threads that have no data and those at the "
           "edges.";
}

std::string element_ranges_text(const inspect::Array& array, const std::vector<Range>& ranges) {
    if (array.element.size == 0) return fmt::format("bytes {} of {}", listed(ranges), inspect::array_title(array));
    if (array.row_padding && !ranges.empty()) {
        const auto name = [&](s64 index) {
            return inspect::element_name(array, array.begin + static_cast<u64>(index) * array.element.size, 0);
        };
        const auto [first, last] = ranges.front();
        return name(first) + (last != first ? " to " + name(last) : "") + (ranges.size() > 1 ? " and more" : "");
    }
    const bool single = ranges.size() == 1 && ranges[0].first == ranges[0].last;
    return fmt::format("{} {} of {}", single ? "element" : "elements", listed(ranges), inspect::array_title(array));
}

class Uninitialized final : public Analysis {
public:
    explicit Uninitialized(const GlobalMemory& memory) : memory_(memory), written_(memory) {}

    void on_host(const HostEvent& event, Findings& findings) override {
        const SourceLine where = event.callers.empty() ? SourceLine{} : event.callers.front();
        if (const auto* in = std::get_if<host::CopyIn>(&event.action)) copied_in(*in, event.call, where);
        if (const auto* wrote = std::get_if<host::Wrote>(&event.action)) written_.mark(wrote->address, wrote->size);
        if (const auto* fill = std::get_if<host::Fill>(&event.action)) host_wrote(fill->to, fill->size, where);
        if (const auto* copy = std::get_if<host::CopyWithin>(&event.action))
            copied(copy->to, copy->from, copy->size, where);
        if (const auto* out = std::get_if<host::CopyOut>(&event.action)) {
            check_copy(*out, event, findings);
            written_.mark(out->to, out->size);
        }
        if (const auto* call = std::get_if<host::LibraryCall>(&event.action)) library_called(*call, event, findings);
        if (const auto* made = std::get_if<host::Allocate>(&event.action); made != nullptr && made->starts_unset)
            written_.of(static_cast<u32>(memory_.allocations().size() - 1)).reset(made->size);
        if (const auto* freed = std::get_if<host::Free>(&event.action)) forget(freed->address);
        if (std::holds_alternative<host::Allocate>(event.action) &&
            (event.call == "cudaMallocPitch" || event.call == "cudaMalloc3D"))
            histories_[static_cast<u32>(memory_.allocations().size() - 1)].pitched = true;
        // What the refused call should have written is not known.
        const auto* mistake = std::get_if<host::Mistake>(&event.action);
        if (mistake != nullptr && mistake->finding.severity == Severity::error &&
            mistake->finding.kind != FindingKind::bad_free)
            written_.fill_all();
    }

    Observer* begin_launch(const Launch& launch) override {
        Watch& watch = watches_[launch.index];
        watch.observer = watch_unwritten_reads(launch, written_, watch.log);
        return watch.observer.get();
    }

    bool watches_several_launches() const override { return true; }

    void end_launch(const Launch& launch, const LaunchReport& counts, Findings& findings) override {
        const auto watch = watches_.extract(launch.index);
        UnwrittenLog& log = watch.mapped().log;
        const bool cut_short = !counts.finished || findings.launch_has(FindingKind::assertion);
        for (UnwrittenRead& read : log.reads)
            if (read.use && read.region.space == Space::global && !memory_.allocations()[read.region.id].freed)
                read.written_later = written_.of(read.region.id).any(read.use->address - read.region.begin, read.width);
        std::erase_if(log.reads, [&](const UnwrittenRead& read) {
            return !read.use || log.refused_stores.contains({read.region.space, read.region.id}) ||
                   is_race(read, findings) ||
                   findings.is_silenced(FindingKind::uninitialized, read.use->occurrence.where);
        });
        if (!log.reads.empty()) report_reads(launch, log.reads, findings);
        note_writer(launch, log.stored_to);

        // The elements that a faulty launch leaves unwritten are no news.
        const bool faulty =
            findings.launch_has(FindingKind::out_of_bounds) || findings.launch_has(FindingKind::misaligned) ||
            findings.launch_has(FindingKind::warp_sync) || findings.launch_has(FindingKind::barrier_divergence) ||
            findings.launch_has(FindingKind::uninitialized) || !log.reads.empty();
        for (const auto& [space, id] : log.refused_stores)
            if (space == Space::global) written_.of(id).fill();
        for (const UnwrittenRead& read : log.reads)
            if (read.region.space == Space::global) written_.of(read.region.id).fill();
        if (faulty)
            for (const inspect::Array& array : inspect::launch_arrays(launch, memory_.allocations()))
                if (!array.read_only) written_.of(array.id).fill();
        if (cut_short || log.lost_pointer) written_.fill_all();
    }

private:
    struct Watch {
        UnwrittenLog log;
        std::unique_ptr<Observer> observer;
    };

    bool is_hosts_too(u32 allocation) const {
        const AllocationKind kind = memory_.allocations()[allocation].kind;
        return kind == AllocationKind::managed || kind == AllocationKind::pinned;
    }

    void copied_in(const host::CopyIn& copy, const std::string& call, const SourceLine& where) {
        const u64 size = copy.bytes.view.size();
        const std::optional<Region> target = memory_.region_holding(copy.to, size);
        // A recording brings whole pages up to date, with bytes that the host has not written.
        if (!target || (call.empty() && is_hosts_too(target->id))) return;
        const std::optional<Region> source = memory_.region_holding(copy.from, size);
        if (!source || written_.of(source->id).all(copy.from - source->begin, size))
            return host_wrote(copy.to, size, where);
        copied(copy.to, copy.from, size, where);
    }

    void copied(Address to, Address from, u64 size, const SourceLine& where) {
        written_.copy(to, from, size);
        const std::optional<Region> target = memory_.region_holding(to, size);
        const std::optional<Region> source = memory_.region_holding(from, size);
        if (target && source && is_hosts_too(source->id) && !written_.of(source->id).all(from - source->begin, size))
            unset_uploads_[target->id] = {where, source->id};
    }

    void host_wrote(Address address, u64 size, const SourceLine& where) {
        written_.mark(address, size);
        const std::optional<Region> region = memory_.region_holding(address, size);
        if (!region || written_.of(region->id).complete()) return;
        histories_[region->id].host_bytes = size;
        histories_[region->id].host_line = where;
    }

    void library_called(const host::LibraryCall& call, const HostEvent& event, Findings& findings) {
        for (const host::Operand& input : call.inputs) {
            const auto is_same = [&](const auto& result) { return result.place.address == input.address; };
            const u32 id = memory_.region_holding(input.address, input.span())->id;
            const std::optional<Address> gap = first_unwritten(input, id);
            if (!gap) continue;
            findings.add(unwritten_input(input, id, *gap, std::ranges::any_of(call.results, is_same), event));
            written_.of(id).fill();
        }
        for (const auto& [place, bytes] : call.results)
            for (u64 run = 0; run < place.runs; ++run) written_.mark(place.address_of_run(run), place.run_bytes);
    }

    std::optional<Address> first_unwritten(const host::Operand& input, u32 id) {
        const WrittenBytes& written = written_.of(id);
        const Address begin = memory_.allocations()[id].address;
        for (u64 run = 0; run < input.runs && !written.complete(); ++run) {
            const u64 offset = input.address_of_run(run) - begin;
            if (!written.all(offset, input.run_bytes))
                return begin + static_cast<u64>(written.gaps(offset, input.run_bytes).front().first);
        }
        return std::nullopt;
    }

    Finding unwritten_input(const host::Operand& input, u32 id, Address gap, bool is_updated, const HostEvent& event) {
        Allocation allocation = memory_.allocations()[id];
        allocation.element_type = input.element_type;
        const inspect::Array array = inspect::describe_allocation(allocation, id);
        Finding finding{
            .kind = FindingKind::uninitialized,
            .message = fmt::format("{} reads {} for its {}, but nothing has been written there yet.", event.call,
                                   inspect::element_name(array, gap, array.element_size(1)), input.name)};
        if (!event.callers.empty()) {
            finding.where = event.callers.front();
            finding.callers.assign(event.callers.begin() + 1, event.callers.end());
        }
        add_allocation_site(finding, array);
        if (explain_unset_upload(id, finding)) return finding;
        const bool untouched = written_.of(id).untouched();
        if (!untouched) add_gap_cause(gap_cause(written_.of(id), array, histories_[id]), finding);
        if (!finding.advice.empty()) return finding;
        finding.advice = !untouched   ? "Only a part of it was filled. Check this call's sizes, and what fills it."
                         : is_updated ? fmt::format(
                                            "The result depends on what {} holds. Set it first, or pass a beta of 0 "
                                            "if the function has one.",
                                            input.name)
                                      : "New memory need not hold zeros. Fill it before the call.";
        return finding;
    }

    void forget(Address address) {
        const std::optional<Region> region = memory_.region_near(address);
        if (!region) return;
        written_.forget(region->id);
        histories_.erase(region->id);
        unset_uploads_.erase(region->id);
    }

    void note_writer(const Launch& launch, const std::set<u32>& stored_to) {
        for (const u32 id : stored_to) {
            const Allocation& allocation = memory_.allocations()[id];
            if (written_.of(id).complete() || allocation.kind == AllocationKind::heap) continue;
            WriteHistory& history = histories_[id];
            history.writer = {launch.kernel->name, launch.grid, launch.block, launch.where};
            // Reading the names in a library's kernels can take seconds, and its scratch space is never all written.
            if (!history.array && launch.kernel->info[0].where.known())
                history.array = array_in(launch, {Space::global, allocation.address, allocation.size, id}, memory_);
        }
    }

    // A read that races with a write is a race, even if it happened to run first.
    static bool is_race(const UnwrittenRead& read, const Findings& findings) {
        return findings.launch_has(FindingKind::race) &&
               (read.written_later || findings.races_on(read.use->occurrence.where));
    }

    // One finding for each array.
    void report_reads(const Launch& launch, std::span<const UnwrittenRead> reads, Findings& findings) {
        std::set<Address> reported;
        for (const UnwrittenRead& first : reads) {
            if (!reported.insert(first.region.begin).second) continue;
            const UnwrittenRead::Use& use = *first.use;
            if (Finding bare = finding_about(FindingKind::uninitialized, launch, use.occurrence, {});
                !findings.needs_words(bare)) {
                findings.add(std::move(bare));
                continue;
            }
            ThreadSet threads;
            for (const UnwrittenRead& read : reads)
                if (read.region == first.region && read.use->occurrence.where.line == use.occurrence.where.line)
                    threads.merge(read.threads);
            const inspect::Array array = array_in(launch, first.region, memory_);
            Finding finding =
                finding_about(FindingKind::uninitialized, launch, use.occurrence, threads,
                              fmt::format("{} {}, but nothing has been written there yet.", verb_of(first.kind),
                                          inspect::element_name(array, use.address, first.width)));
            if (use.used.where.known() && use.used.where.line != finding.where.line)
                finding.related.push_back({.where = use.used.where,
                                           .message = "what it gets is garbage, and ends up here.",
                                           .callers = use.used.callers});
            add_allocation_site(finding, array);
            if (array.space == Space::shared) {
                finding.advice = unwritten_shared_advice(launch, first, inspect::array_title(array));
            } else {
                explain_global_read(launch, first, array, finding);
            }
            findings.add(std::move(finding));
        }
    }

    void explain_global_read(const Launch& launch, const UnwrittenRead& read, const inspect::Array& array,
                             Finding& finding) {
        if (memory_.allocations()[array.id].kind == AllocationKind::heap) {
            finding.advice = "malloc and new do not clear the memory that they give. Store a value before you read it.";
            return;
        }
        if (explain_unset_upload(array.id, finding)) return;
        const WriteHistory& history = histories_[array.id];
        if (array.row_padding) return add_gap_cause(cuda_array_gap_cause(history), finding);
        if (!history.writer && is_hosts_too(array.id)) return explain_hosts_gap(launch, read, array, finding);
        if (!history.writer && history.host_bytes == 0) {
            finding.advice =
                "cudaMalloc does not clear the memory that it gives, though it often holds zeros by luck. ";
            finding.advice += accumulates(launch, read)
                                  ? "Before adding to it, clear it with cudaMemset."
                                  : "If this is an input, copy it in with cudaMemcpy before the launch.";
            return;
        }
        // What this launch itself stored would blur the picture.
        WrittenBytes before = written_.of(array.id);
        if (read.written_later && !history.writer) {
            before.reset(array.bytes);
            before.mark(0, history.host_bytes);
        }
        add_gap_cause(gap_cause(before, array, history), finding);
    }

    void explain_hosts_gap(const Launch& launch, const UnwrittenRead& read, const inspect::Array& array,
                           Finding& finding) {
        finding.advice = memory_.allocations()[array.id].kind == AllocationKind::managed
                             ? "cudaMallocManaged does"
                             : "cudaMallocHost and cudaHostAlloc do";
        finding.advice += " not promise to clear memory, though it often holds zeros. ";
        const WrittenBytes& written = written_.of(array.id);
        if (accumulates(launch, read)) {
            finding.advice += "Before adding to it, set all of it to 0, in a loop on the host or with cudaMemset.";
        } else if (written.untouched() || read.written_later) {
            finding.advice += "If this is an input, fill all of it before the launch.";
        } else {
            finding.details.push_back(
                fmt::format("Nothing has written {}.",
                            element_ranges_text(array, unwritten_elements(written, 0, array.bytes, array, false))));
            finding.advice +=
                "Only a part was filled: check the bounds of the host's loop, and that sizes are in bytes.";
        }
    }

    bool explain_unset_upload(u32 allocation, Finding& finding) const {
        const auto upload = unset_uploads_.find(allocation);
        if (upload == unset_uploads_.end()) return false;
        const auto& [where, source] = upload->second;
        const std::string name =
            inspect::array_title(inspect::describe_allocation(memory_.allocations()[source], source));
        if (where.known())
            finding.related.push_back({where, fmt::format("this copies bytes of {} that nothing has written.", name)});
        finding.advice =
            fmt::format("Managed and pinned memory need not start as zeros. Fill all of {} before it is copied.", name);
        return true;
    }

    static void add_gap_cause(GapCause cause, Finding& finding) {
        finding.advice = std::move(cause.advice);
        if (cause.place && cause.place->where.known()) finding.related.push_back(std::move(*cause.place));
    }

    void check_copy(const host::CopyOut& copy, const HostEvent& event, Findings& findings) {
        const std::optional<Region> region = memory_.region_holding(copy.from, copy.size);
        if (!region || event.callers.empty()) return;
        const WrittenBytes& written = written_.of(region->id);
        const u64 offset = copy.from - region->begin;
        if (written.all(offset, copy.size)) return;
        WriteHistory& history = histories_[region->id];
        if (history.reported) return;
        inspect::Array array = inspect::describe_allocation(memory_.allocations()[region->id], region->id);
        if (history.array) array.element = history.array->element;
        const std::vector<Range> gaps = unwritten_elements(written, offset, copy.size, array, history.pitched);
        if (gaps.empty()) return;
        history.reported = true;

        Finding finding{.kind = FindingKind::uninitialized,
                        .severity = Severity::warning,
                        .where = event.callers.front(),
                        .callers = {event.callers.begin() + 1, event.callers.end()}};
        add_allocation_site(finding, array);
        if (written.untouched()) {
            finding.message = "This copies back an array that nothing has written to, so the host gets garbage.";
            finding.advice =
                "Check that the kernel is launched before the copy, that it is given this pointer, and that its "
                "threads reach their store.";
        } else {
            finding.message =
                fmt::format("This copies back {}, which nothing has written, so the host gets garbage there.",
                            element_ranges_text(array, gaps));
            if (array.element.size != 0)
                finding.details.push_back(fmt::format("The whole array has {}.", inspect::size_text(array)));
            add_gap_cause(gap_cause(written, array, history), finding);
        }
        explain_unset_upload(region->id, finding);
        if (finding.advice.empty())
            finding.advice =
                "If these are meant to be left out, clear the array with cudaMemset first, or copy back only the part "
                "that was written.";
        findings.add(std::move(finding));
    }

    const GlobalMemory& memory_;
    WrittenMemory written_;
    std::map<u32, WriteHistory> histories_;  // By allocation.
    // By target: the copy, and the allocation of the host's that it took unwritten bytes from.
    std::map<u32, std::pair<SourceLine, u32>> unset_uploads_;
    std::map<u32, Watch> watches_;  // By launch.
};

}  // namespace

std::unique_ptr<Analysis> make_uninitialized(const GlobalMemory& memory) {
    return std::make_unique<Uninitialized>(memory);
}

}  // namespace warpchalk
