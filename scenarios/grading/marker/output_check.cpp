#include "scenarios/grading/marker/output_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

constexpr const char* wrong_output_gist = "the output is wrong";

struct WrongOutput {
    std::string buffer;
    GivenOutput given;
    std::vector<std::size_t> numbers;  // None where the buffer has another size or type.
};

std::optional<WrongOutput> first_wrong_output(const Exercise& exercise, const Outputs& right, Trial& trial) {
    for (const std::string& buffer : exercise.outputs) {
        const RightOutput& expected = right.buffers.at(buffer);
        WrongOutput wrong{buffer, read_output(trial, buffer, !expected.is_typed)};
        if (wrong.given.numbers.size() != expected.numbers.size()) return wrong;
        wrong.numbers = wrong_numbers(wrong.given, expected, exercise.tolerance);
        if (!wrong.numbers.empty()) return wrong;
    }
    return std::nullopt;
}

// "[7]", "[2][3]"
std::string subscripts_text(u64 element, std::vector<u64> shape) {
    std::string subscripts;
    for (; !shape.empty(); element /= shape.back(), shape.pop_back())
        subscripts.insert(0, fmt::format("[{}]", element % shape.back()));
    return subscripts;
}

// A float's own shortest digits, and not those of the double that holds it.
std::string output_number_text(WideNumber number, const inspect::ElementType& type) {
    if (type.kind != inspect::ElementType::Kind::floating && number == std::floor(number))
        return fmt::format("{:.0f}", number);
    return type.size < sizeof(f64) ? fmt::format("{}", static_cast<f32>(number))
                                   : fmt::format("{}", static_cast<f64>(number));
}

// Moves the fault to the last write of this address, and names the thread that made it. Empty if there is none.
std::string blame_last_writer(Replay& replay, Address address, Fault& fault) {
    const Launch* launch = nullptr;
    replay.play({0, replay.end()}, [&](const Step& step, const WarpView& warp) {
        if (!step.access || step.access->space != Space::global) return true;
        const Request& request = step.access->request;
        if (request.kind == AccessKind::load) return true;
        for (const u32 lane : Lanes{request.lanes}) {
            if (address - request.addresses[lane] >= request.width) continue;
            fault.position = step.position;
            fault.thread = warp.thread(lane);
            fault.where = *step.where;
            launch = step.launch;
        }
        return true;
    });
    if (!fault.thread) return "";
    return fmt::format("Block {}, thread {}", index_text(fault.thread->block, launch->grid),
                       index_text(fault.thread->thread, launch->block));
}

Fault value_fault(const WrongOutput& wrong, const RightOutput& right, Trial& trial) {
    const GivenOutput& given = wrong.given;
    const std::size_t first = wrong.numbers.front();
    const u64 element = first / given.places.size();
    const NumberPlace& place = given.places[first % given.places.size()];
    Fault fault{.gist = wrong_output_gist, .position = trial.replay().end()};
    const std::string writer = blame_last_writer(
        trial.replay(), trial.allocation(wrong.buffer).address + element * given.element_bytes + place.offset, fault);
    const std::string name = wrong.buffer + subscripts_text(element, trial.shape(wrong.buffer)) + place.path;
    const std::string expected = output_number_text(right.numbers[first].value, place.type);
    fault.reason = fault.thread
                       ? fmt::format("{} is {}, and should be {}. {} wrote it last.", name,
                                     output_number_text(given.numbers[first].value, place.type), expected, writer)
                       : fmt::format("No thread writes {}, which should be {}.", name, expected);
    if (wrong.numbers.size() > 1)
        fault.reason += fmt::format(" {} of the {} numbers in {} are wrong.", with_commas(wrong.numbers.size()),
                                    with_commas(given.numbers.size()), wrong.buffer);
    return fault;
}

Fault unfinished_fault(Trial& trial) {
    const std::vector<Finding>& findings = trial.report().findings;
    const auto endless = std::ranges::find(findings, FindingKind::no_progress, &Finding::kind);
    constexpr const char* too_long = "the kernel does not end within the limit of instructions";
    if (const std::vector<Unchecked>& unchecked = trial.report().unchecked; !unchecked.empty())
        return {.reason = unchecked.front().why,
                .gist = too_long,
                .where = unchecked.front().where,
                .position = trial.replay().end()};
    if (endless == findings.end())
        return {.reason = "The run stops at something that is not supported: " + trial.report().unsupported,
                .gist = "the run stops at something that is not supported",
                .position = trial.replay().end()};
    Fault fault = finding_fault(trial.replay(), static_cast<std::size_t>(endless - findings.begin()));
    fault.gist = too_long;
    return fault;
}

}  // namespace

bool is_unwritten_output(const Finding& finding) {
    return finding.kind == FindingKind::uninitialized && finding.severity == Severity::warning;
}

Fault finding_fault(Replay& replay, std::size_t finding) {
    const Finding& found = replay.report().findings[finding];
    const std::optional<Position> position = found.step ? replay.find(*found.step) : std::nullopt;
    return {.reason = found.message,
            .gist = fmt::format("there is a finding of the kind '{}'", name_of(found.kind)),
            .advice = found.advice,
            .where = found.where,
            .position = position.value_or(replay.end()),
            .thread = found.thread,
            .finding = finding,
            .kind = std::string(name_of(found.kind))};
}

bool outputs_are_right(const Exercise& exercise, const Outputs& right, Trial& trial) {
    return trial.finished() && std::ranges::none_of(trial.report().findings, is_unwritten_output) &&
           !first_wrong_output(exercise, right, trial);
}

Fault output_fault(const Exercise& exercise, const Outputs& right, Trial& trial) {
    if (!trial.finished()) return unfinished_fault(trial);
    const std::vector<Finding>& findings = trial.report().findings;
    if (const auto refused = std::ranges::find(findings, FindingKind::invalid_launch, &Finding::kind);
        refused != findings.end())
        return finding_fault(trial.replay(), static_cast<std::size_t>(refused - findings.begin()));
    const std::optional<WrongOutput> wrong = first_wrong_output(exercise, right, trial);
    if (wrong && !wrong->numbers.empty()) return value_fault(*wrong, right.buffers.at(wrong->buffer), trial);
    if (wrong)
        return {
            .reason = fmt::format("{} has another type than in the starter. Keep the kernel's parameters as they were.",
                                  wrong->buffer),
            .gist = wrong_output_gist};
    return finding_fault(trial.replay(), static_cast<std::size_t>(std::ranges::find_if(findings, is_unwritten_output) -
                                                                  findings.begin()));
}

}  // namespace warpchalk::grading
