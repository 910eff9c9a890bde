// What a step of the host did, in a sentence or two.
#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/quoted_code.hpp"
#include "gui/model/views/host_model.hpp"
#include "sim/base/terminal_text.hpp"

namespace warpchalk::gui {
namespace {

std::string array_name_in(const HostTrace& trace, std::optional<std::size_t> array) {
    return array ? trace.arrays[*array].name : "the device";
}

std::string names_of_uses(const HostTrace& trace, const HostStep& step, bool StepUse::* wanted) {
    constexpr std::size_t most_named = 4;
    std::vector<std::string> names;
    for (const StepUse& use : step.uses) {
        if (wanted == nullptr || use.*wanted) names.push_back(trace.arrays[use.array].name);
    }
    return names.size() > most_named ? counted(names.size(), "array") : listed(names);
}

std::string moved_sentence(const HostStep& step, PageHome to) {
    const std::string_view side = to == PageHome::host ? "host" : "device";
    if (const u64 pages = pages_crossing(step, to); pages > 0)
        return fmt::format(" That moves {} to the {}.", counted(pages, "page"), side);
    return step.moves.empty() ? "" : fmt::format(" The first touch puts the pages on the {}.", side);
}

std::string allocation_caption(const TracedArray& array, const std::string& call) {
    const std::string size = bytes_text(array.size);
    switch (array.kind) {
        case TracedArray::Kind::managed:
            return fmt::format("{} reserves {} for {}, which both sides can use. Its pages lie nowhere yet.", call,
                               size, array.name);
        case TracedArray::Kind::pinned:
            return fmt::format("{} pins {} of host memory for {}.", call, size, array.name);
        default:
            return fmt::format("{} reserves {} on the device for {}. Nothing is in it yet.", call, size, array.name);
    }
}

std::string copy_caption(const HostTrace& trace, const HostStep& step) {
    const bool within =
        step.from && step.to && trace.arrays[*step.from].on_device() && trace.arrays[*step.to].on_device();
    const bool same_name = array_name_in(trace, step.from) == array_name_in(trace, step.to);
    const std::string ends =
        same_name ? "of " + array_name_in(trace, step.to)
                  : fmt::format("from {} to {}", array_name_in(trace, step.from), array_name_in(trace, step.to));
    return fmt::format("{} copies {} {}, {}.", step.call, bytes_text(step.size), ends,
                       within           ? "within the device"
                       : step.to_device ? "over the bus to the device"
                                        : "over the bus to the host");
}

std::string uses_sentence(const HostTrace& trace, const HostStep& step) {
    const std::string read = names_of_uses(trace, step, &StepUse::reads);
    const std::string written = names_of_uses(trace, step, &StepUse::writes);
    if (read.empty() || written.empty())
        return fmt::format("It {} {}.", read.empty() ? "writes" : "reads", read + written);
    if (read == written) return fmt::format("It reads and writes {}.", read);
    return fmt::format("It reads {}, and writes {}.", read, written);
}

std::string launch_caption(const Session& session, const HostTrace& trace, const HostStep& step) {
    const Launch& launch = *session.run->replay.launches()[step.launch].launch;
    std::string text = fmt::format("{} runs as {} of {}", brief_name(launch.kernel->name),
                                   counted(launch.grid.count(), "block"), counted(launch.block.count(), "thread"));
    if (step.launches > 1) text += fmt::format(", with {}", counted(step.launches - 1, "child launch"));
    if (!step.moves.empty()) return text + "." + moved_sentence(step, PageHome::device);
    if (step.uses.empty()) return text + ".";
    if (!step.traced) return fmt::format("{}, on {}.", text, names_of_uses(trace, step, nullptr));
    return text + ". " + uses_sentence(trace, step);
}

std::string failure_caption(const HostStep& step) {
    const std::string error = fmt::format("{} ({})", step.error_name, step.error);
    const auto is = [&](std::string_view part) { return step.call.find(part) != std::string::npos; };
    if (is("LastError")) return fmt::format("{} hands back an earlier failure: {}.", step.call, error);
    if (is("Launch")) return fmt::format("The launch fails with {}, so the kernel never runs.", error);
    return fmt::format("{} returns {}{}.", step.call, error,
                       is("Malloc")   ? ", so nothing is allocated"
                       : is("Memcpy") ? ", so nothing is copied"
                                      : "");
}

std::string quiet_call_caption(const HostStep& step) {
    if (step.call == "cudaStreamSynchronize") return step.call + " makes the host wait for one stream's work.";
    if (step.call == "cudaEventSynchronize") return step.call + " makes the host wait for the event's latest record.";
    if (step.call == "cudaStreamWaitEvent") return step.call + " holds up a stream until the event's latest record.";
    if (step.call.starts_with("cudaEventRecord")) return step.call + " marks a place in a stream. Nothing waits yet.";
    if (step.call.ends_with("Synchronize"))
        return fmt::format("{} makes the host wait until the device has done its work.", step.call);
    if (step.call.ends_with("LastError")) return fmt::format("{} finds that no call has failed.", step.call);
    if (step.call.starts_with("cudaMemcpy")) return fmt::format("{} succeeds, and nothing crosses the bus.", step.call);
    return fmt::format("{} succeeds, and moves no memory.", step.call);
}

std::string range_caption(const RangeReport& range, bool begins) {
    const std::string name = shortened(range.name, 40);
    if (range.is_mark) return fmt::format("The program marks this moment as \"{}\".", name);
    if (begins) return fmt::format("The range \"{}\" begins.", name);
    return fmt::format("The range \"{}\" ends, after {} and {} of copies.", name, counted(range.launches, "launch"),
                       bytes_text(range.copied_bytes));
}

std::string host_ending_caption(const Session& session, const HostTrace& trace) {
    const Report& report = session.run->report();
    if (!report.unsupported.empty() || !std::ranges::all_of(report.launches, &LaunchReport::finished))
        return "The run stopped here, before the program had finished.";
    const auto failures = static_cast<u64>(std::ranges::count_if(
        trace.steps, [](const HostStep& step) { return step.error != 0 && !step.call.ends_with("LastError"); }));
    return fmt::format("The program ends with status {}{}.", report.exit_code,
                       failures == 0 ? "" : fmt::format(", after {}", counted(failures, "failed call")));
}

}  // namespace

std::string bytes_text(u64 bytes) {
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
    if (bytes < 10'000) return counted(bytes, "byte");
    double amount = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1024;
    return fmt::format("{:.3g} {}", amount, units[unit]);
}

std::string work_name(const Session& session, const HostStep& step) {
    if (step.launches > 0)
        return "kernel " + brief_name(session.run->replay.launches()[step.launch].launch->kernel->name);
    return step.call.empty() ? "the host's code" : step.call;
}

std::string host_caption(const Session& session, std::size_t number) {
    using Kind = HostStep::Kind;
    const HostTrace& trace = host_trace(*session.run);
    if (trace.steps.empty()) return "The host made no CUDA call.";
    if (number == 0) return "The host and the device each have a memory of their own. Step through the host's calls.";
    const HostStep& step = trace.step(number);
    if (step.error != 0) return failure_caption(step);
    if (step.rival && !session.withholding())
        return fmt::format("Nothing makes {} wait for {}, which may still be running.", work_name(session, step),
                           work_name(session, trace.step(*step.rival)));
    switch (step.kind) {
        case Kind::allocate:
            return allocation_caption(trace.arrays[step.to.value_or(0)], step.call);
        case Kind::free:
            return fmt::format("{} gives {} back.{}", step.call, array_name_in(trace, step.to),
                               step.to && holds_uncopied_results(trace, *step.to, number)
                                   ? " What a kernel wrote in it was never copied out."
                                   : "");
        case Kind::copy:
            return copy_caption(trace, step);
        case Kind::fill:
            return fmt::format("{} sets {} of {}. No data crosses the bus.", step.call, bytes_text(step.size),
                               array_name_in(trace, step.to));
        case Kind::launch:
            return launch_caption(session, trace, step);
        case Kind::library_call:
            return fmt::format("{} runs on the device. {}{}", step.call, uses_sentence(trace, step),
                               moved_sentence(step, PageHome::device));
        case Kind::prefetch:
            return fmt::format("{} asks for {} ahead of its use.{}", step.call, array_name_in(trace, step.to),
                               moved_sentence(step, step.to_device ? PageHome::device : PageHome::host));
        case Kind::begin_range:
        case Kind::end_range:
            return range_caption(session.run->report().ranges[*step.range], step.kind == Kind::begin_range);
        case Kind::host_code:
            return fmt::format("The host's own code uses {}.{}", names_of_uses(trace, step, nullptr),
                               moved_sentence(step, PageHome::host));
        case Kind::output:
            return "The host prints.";
        case Kind::mistake:
            return step.findings.empty()
                       ? "The host makes a mistake here."
                       : fmt::format("The host makes a mistake here: {}.",
                                     name_of(session.run->report().findings[step.findings.front()].kind));
        case Kind::end:
            return host_ending_caption(session, trace);
        default:
            return quiet_call_caption(step);
    }
}

}  // namespace warpchalk::gui
