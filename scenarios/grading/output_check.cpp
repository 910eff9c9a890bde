#include "scenarios/grading/output_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenarios/record.hpp"
#include "sim/inspect/element_type.hpp"

namespace warpchalk::grading {
namespace {

constexpr const char* wrong_output_gist = "the output is wrong";

struct WrongOutput {
    std::string buffer;
    std::vector<f64> given;
    std::size_t first = 0;
    std::size_t count = 0;  // 0 where the buffer has another size or type.
};

f64 tolerance_of(const Exercise& exercise, const host::Allocate& buffer) {
    using Kind = inspect::ElementType::Kind;
    const std::optional<inspect::ElementType> type = inspect::builtin_type(buffer.element_type);
    const bool is_whole = type && (type->kind == Kind::signed_integer || type->kind == Kind::unsigned_integer);
    return is_whole ? 0 : exercise.tolerance;
}

bool agrees(f64 given, f64 right, f64 tolerance) {
    if (!std::isfinite(right)) return given == right || (std::isnan(right) && std::isnan(given));
    return std::abs(given - right) <= tolerance * std::max(1.0, std::abs(right));
}

std::optional<WrongOutput> first_wrong_output(const Exercise& exercise, const Outputs& right, Trial& trial) {
    for (const std::string& buffer : exercise.outputs) {
        const std::vector<f64>& expected = right.at(buffer);
        WrongOutput wrong{buffer};
        try {
            wrong.given = trial.contents(buffer);
        } catch (const ValueError&) {
            return wrong;
        }
        if (wrong.given.size() != expected.size()) return wrong;
        const f64 tolerance = tolerance_of(exercise, trial.allocation(buffer));
        for (std::size_t i = 0; i < expected.size(); ++i)
            if (!agrees(wrong.given[i], expected[i], tolerance) && wrong.count++ == 0) wrong.first = i;
        if (wrong.count != 0) return wrong;
    }
    return std::nullopt;
}

// "y[7]", "C[2][3]", or for structs "number 5 of p".
std::string number_name(const WrongOutput& wrong, Trial& trial) {
    std::vector<u64> shape = buffer_shape(trial.scenario(), trial.host().knobs(), wrong.buffer);
    if (element_count(shape) != wrong.given.size()) return fmt::format("number {} of {}", wrong.first, wrong.buffer);
    std::string subscripts;
    for (u64 rest = wrong.first; !shape.empty(); rest /= shape.back(), shape.pop_back())
        subscripts.insert(0, fmt::format("[{}]", rest % shape.back()));
    return wrong.buffer + subscripts;
}

// A float's own shortest digits, and not those of the double that holds it.
std::string output_number_text(f64 number) {
    const bool is_float = std::abs(number) < 1e38 && static_cast<f32>(number) == number && number != std::floor(number);
    return is_float ? fmt::format("{}", static_cast<f32>(number)) : fmt::format("{}", number);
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

Fault value_fault(const WrongOutput& wrong, f64 expected, Trial& trial) {
    Fault fault{.gist = wrong_output_gist, .position = trial.replay().end()};
    const host::Allocate& buffer = trial.allocation(wrong.buffer);
    const std::string writer =
        blame_last_writer(trial.replay(), buffer.address + wrong.first * buffer.size / wrong.given.size(), fault);
    const std::string name = number_name(wrong, trial);
    fault.reason = fault.thread
                       ? fmt::format("{} is {}, and should be {}. {} wrote it last.", name,
                                     output_number_text(wrong.given[wrong.first]), output_number_text(expected), writer)
                       : fmt::format("No thread writes {}, which should be {}.", name, output_number_text(expected));
    if (wrong.count > 1)
        fault.reason += fmt::format(" {} of the {} numbers in {} are wrong.", with_commas(wrong.count),
                                    with_commas(wrong.given.size()), wrong.buffer);
    return fault;
}

Fault unfinished_fault(Trial& trial) {
    const std::vector<Finding>& findings = trial.report().findings;
    const auto endless = std::ranges::find(findings, FindingKind::no_progress, &Finding::kind);
    if (endless == findings.end())
        return {.reason = "The run stops at something that is not supported: " + trial.report().unsupported,
                .gist = "the run stops at something that is not supported",
                .position = trial.replay().end()};
    Fault fault = finding_fault(trial, static_cast<std::size_t>(endless - findings.begin()));
    fault.gist = "the kernel does not end within the limit of instructions";
    return fault;
}

}  // namespace

bool is_unwritten_output(const Finding& finding) {
    return finding.kind == FindingKind::uninitialized && finding.severity == Severity::warning;
}

Fault finding_fault(Trial& trial, std::size_t finding) {
    const Finding& found = trial.report().findings[finding];
    const std::optional<Position> position = found.step ? trial.replay().find(*found.step) : std::nullopt;
    return {.reason = found.message,
            .gist = fmt::format("there is a finding of the kind '{}'", name_of(found.kind)),
            .advice = found.advice,
            .where = found.where,
            .position = position.value_or(trial.replay().end()),
            .thread = found.thread,
            .finding = finding};
}

bool outputs_are_right(const Exercise& exercise, const Outputs& right, Trial& trial) {
    return trial.finished() && std::ranges::none_of(trial.report().findings, is_unwritten_output) &&
           !first_wrong_output(exercise, right, trial);
}

Fault output_fault(const Exercise& exercise, const Outputs& right, Trial& trial) {
    if (!trial.finished()) return unfinished_fault(trial);
    const std::optional<WrongOutput> wrong = first_wrong_output(exercise, right, trial);
    if (wrong && wrong->count != 0) return value_fault(*wrong, right.at(wrong->buffer)[wrong->first], trial);
    if (wrong)
        return {
            .reason = fmt::format("{} has another type than in the starter. Keep the kernel's parameters as they were.",
                                  wrong->buffer),
            .gist = wrong_output_gist};
    const std::vector<Finding>& findings = trial.report().findings;
    return finding_fault(
        trial, static_cast<std::size_t>(std::ranges::find_if(findings, is_unwritten_output) - findings.begin()));
}

}  // namespace warpchalk::grading
