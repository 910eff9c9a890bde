#include "gui/model/run/host_trace.hpp"

#include <algorithm>
#include <set>

#include "gui/model/run/host_arrays.hpp"
#include "gui/model/run/launch_output.hpp"
#include "sim/source/host_code.hpp"

namespace warpchalk::gui {
namespace {

// Launches are run again until this many warp instructions are spent, and looked into until there have been this many.
constexpr u64 instructions_to_trace = 1'500'000;
constexpr u32 launches_to_describe = 200;

std::vector<Allocation> final_allocations(Replay& replay) {
    replay.seek(replay.end());
    return replay.allocations();
}

class HostTraceBuilder {
public:
    HostTraceBuilder(Replay& replay, HostTrace& trace)
        : replay_(replay),
          trace_(trace),
          allocations_(final_allocations(replay)),
          arrays_(trace.arrays, allocations_) {}

    void tell() {
        const Recording& recording = replay_.recording();
        for (const HostCall& call : recording.calls) {
            tell_events_before(call.first_event);
            if (stopped_) break;
            call_ = &call;
            first_step_of_call_ = trace_.steps.size();
            tell_events_before(call.end_event);
            call.name.empty() ? tell_touches(call) : end_call(call);
            call_ = nullptr;
        }
        tell_events_before(recording.events.size());
        printed_ = replay_.output().size();
        if (!recording.calls.empty()) add_step(HostStep::Kind::end, {}, {});
    }

private:
    using Kind = HostStep::Kind;

    std::size_t number() const { return trace_.steps.size(); }
    u64 offset_in(std::size_t array, Address address) const { return address - trace_.arrays[array].address; }

    HostStep& add_step(Kind kind, const std::string& call, const std::vector<SourceLine>& callers) {
        return trace_.steps.emplace_back(
            HostStep{.kind = kind,
                     .call = call,
                     .where = callers.empty() ? SourceLine{} : callers.front(),
                     .printed = printed_,
                     .range = open_ranges_.empty() ? std::nullopt : std::optional(*open_ranges_.rbegin())});
    }

    // The rows of one two-dimensional copy or fill are one step.
    HostStep& step_for(Kind kind, const HostEvent& event) {
        const bool same_call = call_ != nullptr && number() > first_step_of_call_ && trace_.steps.back().kind == kind &&
                               trace_.steps.back().call == event.call && event.call == call_->name;
        return same_call ? trace_.steps.back() : add_step(kind, event.call, event.callers);
    }

    void tell_events_before(u64 end) {
        const std::vector<HostEvent>& events = replay_.recording().events;
        for (; event_ < std::min<u64>(end, events.size()) && !stopped_; ++event_) {
            std::visit(
                [&](const auto& action) {
                    if constexpr (requires { this->tell(action, events[event_]); }) this->tell(action, events[event_]);
                },
                events[event_].action);
            if (events[event_].is_operation()) place_missing_waits();
        }
    }

    // Once an operation has been told.
    void place_missing_waits() {
        const u64 operation = trace_.step_of_operation.size();
        trace_.step_of_operation.push_back(number());
        const std::vector<Finding>& findings = replay_.report().findings;
        for (std::size_t index = 0; index < findings.size() && number() != 0; ++index) {
            const std::optional<MissingWait>& missing = findings[index].missing_wait;
            if (missing && missing->earlier.operation == operation) rivals_[index] = number();
            if (!missing || missing->later.operation != operation || !rivals_.contains(index)) continue;
            HostStep& step = trace_.steps.back();
            if (step.findings.empty()) step.rival = rivals_[index];
            step.findings.push_back(index);
        }
    }

    void tell(const host::Access& access, const HostEvent& event) {
        if (event.call.starts_with("cudaMemcpy")) {
            step_for(Kind::other_call, event);
        } else if (const std::optional<std::size_t> array = arrays_.allocated_at(access.address)) {
            add_step(Kind::host_code, {}, event.callers).uses.push_back({*array, !access.writes, access.writes});
        }
    }

    void tell(const host::Allocate& allocation, const HostEvent& event) {
        if (event.call.empty()) {
            arrays_.allocate(allocation, 0);
            return;
        }
        HostStep& step = add_step(Kind::allocate, event.call, event.callers);
        step.to = arrays_.allocate(allocation, number());
        step.size = allocation.size;
    }

    void tell(const host::Free& release, const HostEvent& event) {
        HostStep& step = add_step(Kind::free, event.call, event.callers);
        step.to = arrays_.allocated_at(release.address);
        if (step.to) trace_.arrays[*step.to].freed = number();
    }

    void bring_bytes(std::optional<std::size_t> array, Address address, u64 size, PageHome home, HostStep& step) {
        if (!array || size == 0) return;
        const u64 offset = offset_in(*array, address);
        const Range pages{static_cast<s64>(offset / managed_page_bytes),
                          static_cast<s64>((offset + size - 1) / managed_page_bytes)};
        arrays_.bring_pages(*array, pages, home, step);
    }

    std::string host_name(const HostStep& step, const std::vector<SourceLine>& callers) {
        return inspect::copied_host_name(reader_, {step.call, callers, turns_[callers]++}, step.to_device);
    }

    std::size_t host_array(const HostTransfer& transfer, const std::string& name) {
        const std::optional<std::size_t> pinned = arrays_.allocated_at(transfer.host);
        const std::size_t array = pinned ? *pinned : arrays_.on_host(transfer.host, transfer.size, name, number());
        arrays_.write(array, number(), offset_in(array, transfer.host), transfer.sample);
        return array;
    }

    // Returns true if the recording has no sample of that side, whose bytes must then be worked out from the copy.
    bool add_host_side(HostStep& step, const HostEvent& event, std::optional<std::size_t> partner) {
        std::optional<std::size_t>& side = step.to_device ? step.from : step.to;
        if (side) return false;
        const std::string name = host_name(step, event.callers);
        const bool sampled = call_ != nullptr && call_->transfer && call_->name == step.call;
        side = sampled ? host_array(*call_->transfer, name)
                       : arrays_.on_host(0, step.size, name.empty() && partner ? trace_.arrays[*partner].name : name,
                                         number());
        return !sampled;
    }

    void tell(const host::CopyIn& copy, const HostEvent& event) {
        const Address address = copy.to + (copy.symbol.empty() ? 0 : arrays_.address_of_symbol(copy.symbol));
        const std::optional<std::size_t> array = arrays_.allocated_at(address);
        if (event.call.empty()) return array ? tell_host_write(*array, copy) : void();
        HostStep& step = step_for(Kind::copy, event);
        step.to = array;
        step.to_device = true;
        step.size += copy.bytes.view.size();
        if (add_host_side(step, event, array) && step.from) arrays_.write(*step.from, number(), 0, copy.bytes.view);
        if (array) arrays_.write(*array, number(), offset_in(*array, address), copy.bytes.view);
        bring_bytes(array, address, copy.bytes.view.size(), PageHome::device, step);
    }

    // The recorder finds these only when the bytes are next used, so as a rule the touch has been told already.
    void tell_host_write(std::size_t array, const host::CopyIn& copy) {
        if (touched_since_launch_.contains(array)) return;
        if (trace_.steps.empty() || trace_.steps.back().kind != Kind::host_code) add_step(Kind::host_code, {}, {});
        HostStep& step = trace_.steps.back();
        if (std::ranges::count(step.uses, array, &StepUse::array) == 0) step.uses.push_back({array});
        arrays_.write(array, number(), offset_in(array, copy.to), copy.bytes.view);
        bring_bytes(array, copy.to, copy.bytes.view.size(), PageHome::host, step);
    }

    void tell_touches(const HostCall& call) {
        HostStep& step = add_step(Kind::host_code, {}, {});
        for (const ManagedTouch& touch : call.touches) {
            const std::optional<std::size_t> array = arrays_.allocated_at(touch.allocation);
            if (!array) continue;
            step.uses.push_back({*array});
            touched_since_launch_.insert(*array);
            arrays_.write(*array, number(), 0, touch.sample);
            for (const Range& pages : touch.pages) arrays_.bring_pages(*array, pages, PageHome::host, step);
        }
    }

    void tell(const host::CopyOut& copy, const HostEvent& event) {
        HostStep& step = step_for(Kind::copy, event);
        step.from = arrays_.allocated_at(copy.from);
        step.size += copy.size;
        if (add_host_side(step, event, step.from) && step.from && step.to)
            arrays_.copy(*step.to, number(), 0, *step.from, offset_in(*step.from, copy.from), copy.size);
    }

    void tell(const host::CopyWithin& copy, const HostEvent& event) {
        HostStep& step = step_for(Kind::copy, event);
        step.from = arrays_.allocated_at(copy.from);
        step.to = arrays_.allocated_at(copy.to);
        step.to_device = true;
        step.size += copy.size;
        if (step.from && step.to)
            arrays_.copy(*step.to, number(), offset_in(*step.to, copy.to), *step.from, offset_in(*step.from, copy.from),
                         copy.size);
        bring_bytes(step.to, copy.to, copy.size, PageHome::device, step);
    }

    void tell(const host::Fill& fill, const HostEvent& event) {
        HostStep& step = step_for(Kind::fill, event);
        step.to = arrays_.allocated_at(fill.to);
        step.size += fill.size;
        const std::vector bytes(std::min(fill.size, host_sample_bytes), std::byte{fill.value});
        if (step.to) arrays_.write(*step.to, number(), offset_in(*step.to, fill.to), bytes);
        bring_bytes(step.to, fill.to, fill.size, PageHome::device, step);
    }

    // Null for memory that is not shown.
    StepUse* note_operand(const host::Operand& operand, HostStep& step) {
        const std::optional<std::size_t> index = arrays_.allocated_at(operand.address);
        if (!index) return nullptr;
        TracedArray& array = trace_.arrays[*index];
        if (array.element.size == 0)
            array.element = inspect::builtin_type(operand.element_type).value_or(inspect::ElementType{});
        bring_bytes(index, operand.address, operand.span(), PageHome::device, step);
        const auto use = std::ranges::find(step.uses, *index, &StepUse::array);
        return use != step.uses.end() ? &*use : &step.uses.emplace_back(StepUse{*index});
    }

    void tell(const host::LibraryCall& call, const HostEvent& event) {
        HostStep& step = add_step(Kind::library_call, event.call, event.callers);
        step.traced = true;
        for (const host::Operand& input : call.inputs)
            if (StepUse* use = note_operand(input, step)) use->reads = true;
        for (const host::LibraryCall::Result& result : call.results) {
            StepUse* use = note_operand(result.place, step);
            if (use == nullptr) continue;
            use->writes = true;
            for (u64 run = 0; run < std::min(result.place.runs, host_sample_bytes); ++run)
                arrays_.write(use->array, number(), offset_in(use->array, result.place.address_of_run(run)),
                              result.run(run));
        }
        touched_since_launch_.clear();
    }

    std::vector<inspect::Array> arrays_given(const Launch& launch) {
        auto known = given_.find({launch.kernel, launch.arguments});
        if (known != given_.end()) return known->second;
        if (given_.size() == launches_to_describe) return {};
        known = given_.emplace(std::pair{launch.kernel, launch.arguments}, inspect::launch_arrays(launch, allocations_))
                    .first;
        for (const inspect::Array& given : known->second) {
            const std::optional<std::size_t> index = arrays_.allocated_at(given.begin);
            if (!index) continue;
            TracedArray& array = trace_.arrays[*index];
            if (array.element.size == 0) array.element = given.element;
            // A library's name for it would mean nothing to the user.
            if (array.name.empty() && launch.kernel->info.front().where.known()) array.name = given.name;
        }
        return known->second;
    }

    void tell(const host::LaunchKernel& /*launch*/, const HostEvent& event) {
        const std::vector<LaunchSpan>& spans = replay_.launches();
        const u32 first = launch_;
        while (launch_ < spans.size() && spans[launch_].event == event_) ++launch_;
        stopped_ = launch_ == first || !replay_.report().launches[launch_ - 1].finished;
        if (launch_ == first) return;
        printed_ = std::max(printed_, end_of_launch_output(replay_, launch_ - 1));
        HostStep& step = add_step(Kind::launch, event.call, event.callers);
        step.launch = first;
        step.launches = launch_ - first;
        const Span steps{spans[first].steps.begin, spans[launch_ - 1].steps.end};
        const std::vector<inspect::Array> given = arrays_given(*spans[first].launch);
        step.traced = steps.end - steps.begin <= tracing_left_;
        if (step.traced) tracing_left_ -= steps.end - steps.begin;
        for (const auto& [address, used] : step.traced ? traced_footprint(replay_, steps) : assumed_footprint(given)) {
            const std::optional<std::size_t> array = arrays_.allocated_at(address);
            if (!array) continue;
            step.uses.push_back({*array, used.reads, used.writes});
            if (used.written.any()) trace_.arrays[*array].changes.push_back({number(), used.written});
            for (s64 page = 0; page < static_cast<s64>(std::min<u64>(used.pages.size(), trace_.arrays[*array].pages()));
                 ++page) {
                if (used.pages[static_cast<std::size_t>(page)])
                    arrays_.bring_pages(*array, {page, page}, PageHome::device, step);
            }
        }
        step.stray = arrays_.host_array_among(*spans[first].launch);
        touched_since_launch_.clear();
    }

    // A launch is one step, however often it was set aside; so these children of it make none.
    void tell(const host::Resume& /*resume*/, const HostEvent& /*event*/) {
        const std::vector<LaunchSpan>& spans = replay_.launches();
        while (launch_ < spans.size() && spans[launch_].event == event_) ++launch_;
    }

    void tell(const host::BeginRange& begin, const HostEvent& event) {
        const u32 range = ranges_begun_++;
        if (range >= replay_.report().ranges.size()) return;
        add_step(Kind::begin_range, event.call, event.callers).range = range;
        if (!begin.is_mark) open_ranges_.insert(range);
    }

    void tell(const host::EndRange& end, const HostEvent& event) {
        if (open_ranges_.erase(end.range) != 0) add_step(Kind::end_range, event.call, event.callers).range = end.range;
    }

    void tell(const host::Output& output, const HostEvent& /*event*/) {
        printed_ = std::min(printed_ + output.text.size(), replay_.output().size());
        if (trace_.steps.empty() || trace_.steps.back().kind != Kind::output) add_step(Kind::output, {}, {});
        trace_.steps.back().printed = printed_;
    }

    void tell(const host::Mistake& mistake, const HostEvent& event) {
        HostStep& step = add_step(Kind::mistake, event.call, event.callers);
        if (!step.where.known()) step.where = mistake.finding.where;
        const std::vector<Finding>& findings = replay_.report().findings;
        const auto found = std::ranges::find_if(findings, [&](const Finding& finding) {
            return finding.kind == mistake.finding.kind && finding.where == mistake.finding.where;
        });
        if (found != findings.end()) step.findings.push_back(static_cast<std::size_t>(found - findings.begin()));
    }

    void end_call(const HostCall& call) {
        const bool told = number() > first_step_of_call_ && !trace_.steps.back().call.empty();
        HostStep& step = told ? trace_.steps.back() : add_step(Kind::other_call, call.name, call.callers);
        step.error = call.error;
        step.error_name = call.error_name;
        if (!call.transfer || call.transfer->size == 0 || (step.kind != Kind::other_call && step.kind != Kind::mistake))
            return;
        HostTransfer transfer = *call.transfer;
        if (transfer.host != 0 && call.error == 0) return;
        // A copy in the wrong direction is drawn as its pointers have it.
        if (arrays_.allocated_at(transfer.host) && !arrays_.allocated_at(transfer.device) && transfer.sample.empty())
            transfer = {transfer.device, transfer.host, transfer.size, !transfer.to_device};
        const std::optional<std::size_t> array = arrays_.allocated_at(transfer.device);
        step.kind = call.error == 0 ? Kind::prefetch : Kind::copy;
        step.to_device = transfer.to_device;
        step.size = transfer.size;
        (step.to_device || step.kind == Kind::prefetch ? step.to : step.from) = array;
        if (step.kind == Kind::prefetch) {
            bring_bytes(array, transfer.device, transfer.size, step.to_device ? PageHome::device : PageHome::host,
                        step);
        } else if (!transfer.sample.empty() || arrays_.known_on_host(transfer.host)) {
            (step.to_device ? step.from : step.to) = host_array(transfer, host_name(step, call.callers));
        }
    }

    Replay& replay_;
    HostTrace& trace_;
    std::vector<Allocation> allocations_;
    HostArrays arrays_;
    std::map<std::pair<const Kernel*, std::vector<std::byte>>, std::vector<inspect::Array>> given_;
    std::map<std::vector<SourceLine>, std::size_t> turns_;
    inspect::SourceReader reader_{replay_.report().sources};
    std::set<std::size_t> touched_since_launch_;
    const HostCall* call_ = nullptr;
    std::size_t first_step_of_call_ = 0;
    std::size_t event_ = 0;
    std::map<std::size_t, std::size_t> rivals_;  // Steps, by finding.
    u32 launch_ = 0;
    u32 ranges_begun_ = 0;
    std::set<u32> open_ranges_;
    std::size_t printed_ = 0;
    u64 tracing_left_ = instructions_to_trace;
    bool stopped_ = false;  // The run ended in a launch.
};

struct CachedHostTrace {
    std::optional<HostTrace> trace;
};

}  // namespace

const HostTrace& host_trace(Run& run) {
    std::optional<HostTrace>& cached = run.cache<CachedHostTrace>().trace;
    if (cached) return *cached;
    HostTrace trace;
    HostTraceBuilder(run.replay, trace).tell();
    annotate_host_trace(trace, run.replay);
    return cached.emplace(std::move(trace));
}

}  // namespace warpchalk::gui
