#include "gui/model/views/host_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/launch_output.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/host_stepping.hpp"
#include "sim/base/terminal_text.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_array_cards = 8;
constexpr u64 most_card_cells = 32;
constexpr u64 most_card_pages = 64;

class HostPainter {
public:
    HostPainter(const Session& session, std::size_t number)
        : run_(*session.run),
          trace_(host_trace(run_)),
          number_(number),
          step_(number == 0 ? start_ : trace_.step(number)) {}

    void fill_side(MemorySide& side, PageHome home) const {
        std::vector<std::pair<u32, std::size_t>> ranked;
        for (std::size_t index = 0; index < trace_.arrays.size(); ++index) {
            const TracedArray& array = trace_.arrays[index];
            if (array.born > number_ || !(home == PageHome::host ? array.on_host() : array.on_device())) continue;
            side.alive += is_freed(array) ? 0 : 1;
            ranked.emplace_back(rank_of(index), index);
        }
        std::ranges::sort(ranked);
        ranked.resize(std::min(ranked.size(), most_array_cards));
        for (const auto& [rank, index] : ranked) {
            side.cards.push_back(card_of(index, home));
            side.cards.back().rank = static_cast<u32>(side.cards.size());
        }
        // A managed array then stands level with itself on the other side.
        std::ranges::sort(side.cards, {},
                          [](const ArrayCard& card) { return std::pair(card.pages.empty(), card.array); });
    }

    void add_crossings(HostModel& model) const {
        for (const PageHome to : {PageHome::device, PageHome::host}) {
            for (const ArrayCard& card : model.device.cards) {
                if (const u64 pages = pages_crossing(step_, to, card.array); pages > 0)
                    model.crossings.push_back(
                        {card.array, card.array, to == PageHome::device, false, counted(pages, "page")});
            }
        }
        if (step_.kind == HostStep::Kind::copy && (crosses_bus(step_) || step_.error != 0)) {
            model.crossings.push_back({step_.to_device ? step_.from : step_.to, step_.to_device ? step_.to : step_.from,
                                       step_.to_device, step_.error != 0, bytes_text(step_.size)});
        } else if (step_.kind == HostStep::Kind::launch || step_.call.find("Launch") != std::string::npos) {
            model.crossings.push_back({{}, {}, true, step_.kind != HostStep::Kind::launch, "launch", true});
        } else if (step_.kind == HostStep::Kind::library_call) {
            model.crossings.push_back({{}, {}, true, false, "launch", true});
        }
        if (step_.stray && is_refused_host_memory())
            model.crossings.push_back({step_.stray, {}, false, true, "out of reach"});
        for (const HostStep& step : std::span(trace_.steps).first(number_)) {
            if (step.kind == HostStep::Kind::copy && step.error == 0 && crosses_bus(step))
                (step.to_device ? model.bytes_to_device : model.bytes_to_host) += step.size;
            model.bytes_to_device += pages_crossing(step, PageHome::device) * managed_page_bytes;
            model.bytes_to_host += pages_crossing(step, PageHome::host) * managed_page_bytes;
        }
    }

    const HostStep& step() const { return step_; }

private:
    bool is_freed(const TracedArray& array) const { return array.freed && *array.freed <= number_; }

    bool is_refused_host_memory() const {
        return std::ranges::any_of(step_.findings, [&](std::size_t index) {
            return run_.report().findings[index].kind == FindingKind::host_pointer;
        });
    }

    bool crosses_bus(const HostStep& step) const {
        const std::optional<std::size_t> side = step.to_device ? step.from : step.to;
        return side && !trace_.arrays[*side].on_device();
    }

    const StepUse* use_of(std::size_t index) const {
        const auto use = std::ranges::find(step_.uses, index, &StepUse::array);
        return use == step_.uses.end() ? nullptr : &*use;
    }

    // The step's own come first, and then those that are alive and were last changed the nearest to now.
    u32 rank_of(std::size_t index) const {
        constexpr std::size_t far = 1'000'000;
        if (step_.from == index || step_.to == index || use_of(index) != nullptr) return 0;
        const TracedArray& array = trace_.arrays[index];
        const auto after = std::ranges::upper_bound(array.changes, number_, {}, &ArrayChange::step);
        const std::size_t distance = after != array.changes.begin() ? number_ - std::prev(after)->step
                                     : array.born == 0 && after != array.changes.end() ? after->step
                                                                                       : number_ - array.born;
        return static_cast<u32>(1 + std::min(distance, far) + (is_freed(array) ? far : 0));
    }

    static std::string cell_text(const TracedArray& array, const ArrayContents& contents, u64 offset) {
        if ((sample_mask(offset, array.element.size) & contents.known).none()) return "?";
        const auto bytes = std::span(contents.bytes).subspan(offset, array.element.size);
        const std::string exact = inspect::value_text(array.element, bytes);
        const std::optional<double> number = inspect::numeric_value(array.element, bytes);
        return exact.size() > 6 && number && array.element.kind == inspect::ElementType::Kind::floating
                   ? fmt::format("{:.3g}", *number)
                   : exact;
    }

    void add_cells(ArrayCard& card) const {
        const TracedArray& array = trace_.arrays[card.array];
        const u64 size = array.element.size;
        const u64 count = size == 0 ? 0 : std::min(most_card_cells, std::min(array.size, host_sample_bytes) / size);
        card.has_more = count * size < array.size;
        const std::size_t first_seen = array.changes.empty() ? 0 : array.changes.front().step;
        const bool sent_first = array.kind == TracedArray::Kind::host && first_seen != 0 &&
                                (trace_.step(first_seen).from == card.array || trace_.step(first_seen).error != 0);
        card.foreseen = sent_first && number_ < first_seen;
        const bool changes = card.role == ArrayCard::Role::written && step_.error == 0;
        const ArrayContents now = array_contents(run_, card.array, card.foreseen ? first_seen : number_);
        const ArrayContents before = changes ? array_contents(run_, card.array, number_ - 1) : now;
        // Of the host's own code, only the pages that it touched are known, and of a long launch not even those.
        SampleMask written;
        if (changes && step_.kind != HostStep::Kind::host_code && (step_.launches == 0 || step_.traced)) {
            for (const ArrayChange& change : std::ranges::equal_range(array.changes, number_, {}, &ArrayChange::step))
                written |= change.mask;
        }
        for (u64 index = 0; index < count; ++index) {
            CardCell& cell = card.cells.emplace_back(
                CardCell{cell_text(array, now, index * size), cell_text(array, before, index * size)});
            cell.changed = cell.value != cell.before || (sample_mask(index * size, size) & written).any();
        }
    }

    void add_pages(ArrayCard& card, PageHome side) const {
        const u64 count = trace_.arrays[card.array].pages();
        if (count == 0) return;
        std::vector<CardPage> pages(count);
        for (std::size_t number = 1; number <= number_; ++number) {
            for (const PageMove& move : trace_.step(number).moves) {
                for (s64 page = move.pages.first; move.array == card.array && page <= move.pages.last; ++page)
                    pages[static_cast<std::size_t>(page)] = {move.to, number == number_ ? move.from : move.to};
            }
        }
        const u64 drawn = std::min(count, most_card_pages);
        for (u64 i = 0; i < drawn; ++i) card.pages.push_back(pages[i * count / drawn]);
        card.holds_values = pages.front().home == side;
        const auto here = static_cast<u64>(std::ranges::count(pages, side, &CardPage::home));
        card.tag = count == 1 ? (here == 1 ? "its page is here" : "not here")
                              : fmt::format("{} of {} here", with_commas(here), counted(count, "page"));
    }

    void add_role(ArrayCard& card, PageHome side) const {
        using Role = ArrayCard::Role;
        const StepUse* use = use_of(card.array);
        const bool launch = step_.kind == HostStep::Kind::launch || step_.kind == HostStep::Kind::library_call;
        const bool elsewhere =
            trace_.arrays[card.array].kind == TracedArray::Kind::managed && launch != (side == PageHome::device);
        if (use != nullptr && !elsewhere) {
            card.role = use->writes || !launch ? Role::written : Role::read;
            if (launch && step_.traced) card.tag = !use->writes ? "read" : use->reads ? "read, written" : "written";
        }
        if (step_.from == card.array) card.role = Role::read;
        if (step_.to == card.array) card.role = Role::written;
        if (step_.to == card.array && step_.error != 0) card.tag = "untouched";
    }

    ArrayCard card_of(std::size_t index, PageHome side) const {
        const TracedArray& array = trace_.arrays[index];
        ArrayCard card{.array = index,
                       .name = array.name,
                       .extent = array.element.size == 0
                                     ? bytes_text(array.size)
                                     : inspect::size_text({.bytes = array.size, .element = array.element}),
                       .tag = array.kind == TracedArray::Kind::pinned     ? "pinned"
                              : array.kind == TracedArray::Kind::constant ? "constant"
                                                                          : "",
                       .freed = is_freed(array),
                       .fresh = step_.kind == HostStep::Kind::allocate && step_.to == index};
        add_role(card, side);
        add_cells(card);
        add_pages(card, side);
        if (array.kind == TracedArray::Kind::host && (array.changes.empty() || array.changes.front().step > number_))
            card.tag = "not seen yet";
        if (step_.stray == index && is_refused_host_memory()) card.tag = "out of the GPU's reach";
        if (card.foreseen) card.tag = "as it will be sent";
        if (card.freed) card.tag = "freed";
        return card;
    }

    const HostStep start_;
    Run& run_;
    const HostTrace& trace_;
    std::size_t number_;
    const HostStep& step_;
};

// A scenario has no host code, so its calls are written out as a program would make them.
std::string scenario_call(const HostTrace& trace, const HostStep& step) {
    const std::string name = step.to ? trace.arrays[*step.to].name : "...";
    if (step.kind == HostStep::Kind::allocate) return fmt::format("cudaMalloc(&{}, {});", name, step.size);
    if (step.kind == HostStep::Kind::fill) return fmt::format("cudaMemset({}, 0, {});", name, step.size);
    if (step.kind != HostStep::Kind::copy) return step.call;
    // The fourth argument of a copy to a symbol is an offset.
    const char* direction = step.call.ends_with("ToSymbol") ? "" : ", cudaMemcpyHostToDevice";
    return fmt::format("{}({}, host_{}, {}{});", step.call, name, name, step.size, direction);
}

std::string_view as_many_lines(std::string_view text, std::string_view like) {
    std::size_t end = 0;
    for (auto lines = std::ranges::count(like, '\n'); lines > 0 && end < text.size(); --lines)
        end = std::min(text.find('\n', end), text.size() - 1) + 1;
    return text.substr(0, end);
}

void add_host_output(std::string_view output, std::size_t before, HostModel& model) {
    constexpr std::size_t most_lines = 6;
    constexpr std::size_t longest_line = 400;
    if (output.ends_with('\n')) output.remove_suffix(1);
    while (!output.empty() && model.output.size() < most_lines) {
        const std::size_t start = output.rfind('\n') + 1;
        model.output.insert(model.output.begin(), drawable_line(output.substr(start, longest_line)));
        if (output.size() > before) ++model.new_output;
        output = output.substr(0, std::max<std::size_t>(start, 1) - 1);
    }
}

void add_host_code(const Session& session, const HostStep& step, HostModel& model) {
    Replay& replay = session.run->replay;
    const bool has_host_code = !session.target.scenario || session.target.scenario->program;
    if (step.launches > 0) {
        replay.seek(replay.launches()[step.launch].steps.end);
        const Launch& launch = *replay.launches()[step.launch].launch;
        model.device.processor = brief_name(launch.kernel->name) +
                                 inspect::launch_text(launch, replay.allocations()).substr(launch.kernel->name.size());
    }
    if (has_host_code) {
        model.code = quoted_call(replay.report().sources, step.where);
        if (step.where.known()) model.line = fmt::format("line {}", step.where.line);
        if (model.code.empty()) model.code = step.call;
    } else {
        model.code = step.launches > 0 ? model.device.processor + ";" : scenario_call(host_trace(*session.run), step);
    }
    model.failed = step.error != 0;
    if (model.failed) model.result = step.error_name;
}

UnorderedWork unordered_work(const Session& session, const HostStep& step, const MissingWait::Side& side) {
    UnorderedWork work{side.stream, step.where.known() ? fmt::format("line {}", step.where.line) : "",
                       work_name(session, step), side.writes ? "writes" : "reads", side.writes};
    std::erase(work.stream, '`');
    if (step.kind == HostStep::Kind::free) work.verb = "frees";
    if (step.kind == HostStep::Kind::allocate) work = {work.stream, work.line, work.what, "allocates", true};
    return work;
}

MissingWaitModel missing_wait_model(const Session& session, const HostStep& step) {
    const MissingWait& missing = *session.run->report().findings[step.findings.front()].missing_wait;
    return {unordered_work(session, host_trace(*session.run).step(*step.rival), missing.earlier),
            unordered_work(session, step, missing.later), missing.element, missing.call};
}

std::string range_path(const Report& report, std::optional<u32> range) {
    constexpr int most_names = 3;
    std::string path;
    for (int names = 0; range && names < most_names; ++names, range = report.ranges[*range].parent)
        path.insert(0, shortened(report.ranges[*range].name, 24) + (names == 0 ? "" : " / "));
    return path;
}

// A library's calls have statuses of their own, and NVTX's have none.
std::string call_outcome(const HostStep& step) {
    if (step.error != 0) return fmt::format("{} returned {} ({})", step.call, step.error_name, step.error);
    const bool is_of_range = step.kind == HostStep::Kind::begin_range || step.kind == HostStep::Kind::end_range;
    if (step.kind == HostStep::Kind::mistake || is_of_range) return step.call;
    const bool is_of_library = step.call.starts_with("cublas") || step.call.starts_with("curand");
    return step.call + (is_of_library ? " succeeded" : " returned cudaSuccess");
}

ThreadDetails host_details(const Session& session, const HostStep& step, std::size_t number, const HostModel& model) {
    ThreadDetails details;
    details.title = number == 0 ? "host · start" : fmt::format("host · step {}", number);
    if (!step.call.empty()) details.explanations.push_back(call_outcome(step));
    if (!model.range.empty()) details.explanations.push_back("NVTX: " + model.range);
    if (step.launches > 0) {
        details.explanations.push_back(model.device.processor);
        if (!step.traced)
            details.explanations.emplace_back(
                "Too long to trace: drawn as if it used all of each array that it is given.");
    }
    if (!step.moves.empty())
        details.explanations.push_back("Pages are drawn as " + bytes_text(managed_page_bytes) +
                                       " each. A GPU's driver may move more at once.");
    if (step.kind == HostStep::Kind::end) details.explanations = session.run->report().remarks;
    if (details.explanations.empty()) details.explanations.emplace_back("No CUDA call is being made.");
    details.side_heading = "Over the bus so far";
    details.side = {"to the device  " + bytes_text(model.bytes_to_device),
                    "to the host    " + bytes_text(model.bytes_to_host)};
    return details;
}

}  // namespace

u64 pages_crossing(const HostStep& step, PageHome to, std::optional<std::size_t> array) {
    u64 pages = 0;
    for (const PageMove& move : step.moves) {
        if (move.to == to && move.from != PageHome::nowhere && move.array == array.value_or(move.array))
            pages += static_cast<u64>(move.pages.last - move.pages.first + 1);
    }
    return pages;
}

bool holds_uncopied_results(const HostTrace& trace, std::size_t array, std::size_t step) {
    if (trace.arrays[array].kind != TracedArray::Kind::device) return false;
    for (std::size_t number = step; number > trace.arrays[array].born; --number) {
        const HostStep& earlier = trace.step(number);
        const auto use = std::ranges::find(earlier.uses, array, &StepUse::array);
        if (use != earlier.uses.end()) return earlier.traced && use->writes;
        if (earlier.from == array && earlier.error == 0) break;
    }
    return false;
}

HostModel host_model(const Session& session, const std::string* other_output) {
    const HostTrace& trace = host_trace(*session.run);
    const std::size_t number = host_step(session);
    const HostPainter painter(session, number);
    const HostStep& step = painter.step();
    const bool no_device = std::ranges::count(trace.steps, "cudaErrorNoDevice", &HostStep::error_name) != 0;

    HostModel model{.caption = host_caption(session, number)};
    model.host = {"Host memory", "CPU", step.launches == 0, "No host array is copied."};
    model.device = {"Device memory", no_device ? "No GPU" : "GPU: idle", step.launches > 0,
                    no_device ? "Nothing can be allocated." : "Nothing is allocated yet."};
    if (std::ranges::any_of(trace.arrays, &TracedArray::on_host)) model.host.empty_reason = "Nothing is allocated yet.";
    painter.fill_side(model.host, PageHome::host);
    painter.fill_side(model.device, PageHome::device);
    model.most_cards = static_cast<u32>(std::max(std::ranges::count_if(trace.arrays, &TracedArray::on_host),
                                                 std::ranges::count_if(trace.arrays, &TracedArray::on_device)));
    painter.add_crossings(model);
    add_host_code(session, step, model);
    model.range = range_path(session.run->report(), step.range);

    const std::string_view output = session.run->replay.output();
    const std::string_view start = output.substr(0, std::min<std::size_t>(output.size() - 1, 4096));
    model.output_lines = output.empty() ? 0 : 1 + static_cast<u32>(std::ranges::count(start, '\n'));
    const auto printed = [&](std::size_t length) {
        return other_output != nullptr ? as_many_lines(*other_output, output.substr(0, length))
                                       : output.substr(0, length);
    };
    add_host_output(printed(step.printed), printed(number > 1 ? trace.step(number - 1).printed : 0).size(), model);
    if (!step.findings.empty() && !session.withholding())
        model.trouble = session.run->report().findings[step.findings.front()].message;
    if (step.rival && !session.withholding()) model.missing_wait = missing_wait_model(session, step);
    model.details = host_details(session, step, number, model);
    return model;
}

}  // namespace warpchalk::gui
