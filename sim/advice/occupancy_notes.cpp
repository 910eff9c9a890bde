// Notes on how a launch fills the GPU: its blocks, the warps that an SM holds, and its registers.
#include <fmt/format.h>

#include <algorithm>

#include "sim/advice/launch_notes.hpp"
#include "sim/analysis/common/library_code.hpp"
#include "sim/analysis/common/source_text.hpp"
#include "sim/inspect/arrays.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/machine/residency.hpp"

namespace warpchalk::advice {
namespace {

constexpr u32 most_thread_registers = 255;

// Where the kernel is declared. Empty for one of Thrust or CUB, whose launch the user does not shape.
std::optional<SourceLine> kernel_line(const Launch& launch) {
    const Kernel& kernel = *launch.kernel;
    if (is_algorithm_code(kernel, kernel.info.front())) return std::nullopt;
    const auto first = std::ranges::find_if(kernel.info, [](const OpInfo& op) { return op.where.known(); });
    if (first == kernel.info.end()) return std::nullopt;
    const u32 declared = code_leading_to(launch, first->where).line_of("__global__");
    return SourceLine{first->where.file, declared != 0 ? declared : first->where.line};
}

// The blocks that an SM would hold with these instead.
u64 blocks_held(const Launch& launch, u64 threads, u64 shared_bytes, u32 registers) {
    return residency_of(launch.machine(), threads, shared_bytes, registers).blocks();
}

void explain_small_blocks(const Launch& launch, const KernelEstimate& estimate, Finding& note) {
    const auto& residency = estimate.residency;
    note.message += fmt::format(" An SM holds at most {}, and each of these has only {}.",
                                counted(residency.blocks, "block"), counted(launch.block.count(), "thread"));
    if (launch.where.known()) note.where = launch.where;
    note.advice = "Use larger blocks, and fewer of them.";
    const Machine& machine = launch.machine();
    u64 most = residency.warps;
    for (u64 threads = machine.warp_size; threads <= machine.limits.threads_per_block / 4; threads *= 2) {
        const u64 warps =
            blocks_held(launch, threads, residency.shared_bytes, residency.registers) * threads / machine.warp_size;
        if (warps < most || warps == residency.warps) continue;
        most = warps;
        note.advice = fmt::format("Use larger blocks, and fewer of them: with {} threads in each, an SM would hold {}.",
                                  threads, counted(warps, "warp"));
    }
}

void explain_shared_memory(const Launch& launch, const KernelEstimate& estimate, Finding& note) {
    const auto& residency = estimate.residency;
    note.message += fmt::format(" Each block takes {} of shared memory, so an SM has room for only {}.",
                                counted(residency.shared_bytes, "byte"), counted(residency.blocks, "block"));
    const std::vector<inspect::Array> arrays = inspect::shared_arrays(launch);
    const auto largest = std::ranges::max_element(arrays, {}, &inspect::Array::bytes);
    const bool is_dynamic = launch.dynamic_shared_bytes > launch.kernel->static_shared_bytes;
    const SourceLine where = is_dynamic || largest == arrays.end() ? launch.where : largest->declared_at;
    if (where.known()) note.where = where;
    note.advice = largest == arrays.end()
                      ? "The kernel uses no shared memory, so the launch need not ask for any."
                      : fmt::format("Make {} smaller, or let more threads share it by making the blocks larger.",
                                    inspect::array_title(*largest));
}

void explain_registers(const Launch& launch, const KernelEstimate& estimate, Finding& note) {
    const auto& residency = estimate.residency;
    const u64 threads = launch.block.count();
    note.message += fmt::format(" Each thread takes {}, so an SM has room for only {} of {}.",
                                counted(residency.registers, "register"), counted(residency.blocks, "block"),
                                counted(threads, "thread"));
    note.advice = "Keep fewer values at once in each thread, with smaller local arrays or less unrolling.";
    for (u32 registers = residency.registers; registers > 0; --registers) {
        if (blocks_held(launch, threads, residency.shared_bytes, registers) <= residency.blocks) continue;
        note.advice += fmt::format(
            " With {} or fewer, another block fits. `__launch_bounds__` makes the compiler keep "
            "to a limit, but it may then spill.",
            counted(registers, "register"));
        break;
    }
}

std::string spills_cause(const Launch& launch, const KernelEstimate& estimate) {
    if (estimate.residency.registers >= most_thread_registers)
        return "No thread can have more registers. Keep fewer values at once, with smaller local arrays or less "
               "unrolling, and share the work among more threads.";
    if (launch_bound(*launch.kernel))
        return "Its `__launch_bounds__` hold it to so few registers. Ask there for fewer threads or blocks, or keep "
               "fewer values at once.";
    return "If `-maxrregcount` or `__maxnreg__` holds it to so few registers, raise that. Otherwise keep fewer values "
           "at once, with smaller local arrays or less unrolling.";
}

}  // namespace

std::optional<Finding> few_blocks_note(const Subject& subject) {
    const Launch& launch = subject.launch;
    const std::optional<SourceLine> declared = kernel_line(launch);
    const auto& residency = subject.report.estimate->residency;
    const u64 blocks = launch.grid.count();
    const u64 sms = launch.machine().limits.multiprocessors;
    if (!declared || blocks >= sms * residency.blocks) return std::nullopt;
    const std::string launched = fmt::format("{} is launched with {} of {}", launch.kernel->name,
                                             counted(blocks, "block"), counted(launch.block.count(), "thread"));
    return Finding{
        .where = launch.where.known() ? launch.where : *declared,
        .message = blocks < sms ? fmt::format("{}. A block runs on one SM, so {} of the GPU's {} have nothing to do.",
                                              launched, sms - blocks, counted(sms, "SM"))
                                : fmt::format("{}, where the GPU's {} could run {} at once. So an SM has few warps to "
                                              "turn to while others wait.",
                                              launched, counted(sms, "SM"), with_commas(sms * residency.blocks)),
        .advice =
            "Work out the grid from the size of the data, and give each thread less to do. Where each thread "
            "loops over a row or a long run, let a warp or a block share it."};
}

std::optional<Finding> low_occupancy_note(const Subject& subject) {
    const Launch& launch = subject.launch;
    const KernelEstimate& estimate = *subject.report.estimate;
    const std::optional<SourceLine> declared = kernel_line(launch);
    // While the whole grid is resident, more room would stay empty.
    if (!declared || estimate.residency.waves <= 1 || estimate.residency.warps >= estimate.residency.most_warps)
        return std::nullopt;
    Finding note{.where = *declared,
                 .message = fmt::format("An SM holds {} of {} at a time, where it could hold {}: too few to keep it "
                                        "busy while they wait.",
                                        counted(estimate.residency.warps, "warp"), launch.kernel->name,
                                        estimate.residency.most_warps)};
    switch (estimate.residency.limiter) {
        case OccupancyLimiter::blocks:
            explain_small_blocks(launch, estimate, note);
            break;
        case OccupancyLimiter::shared:
            explain_shared_memory(launch, estimate, note);
            break;
        case OccupancyLimiter::registers:
            explain_registers(launch, estimate, note);
            break;
        case OccupancyLimiter::warps:
            if (launch.where.known()) note.where = launch.where;
            note.message +=
                fmt::format(" Only whole blocks fit, and each has {}.", counted(launch.block.count(), "thread"));
            note.advice = fmt::format("Choose a size of block that divides the {} of an SM.",
                                      counted(launch.machine().limits.threads_per_multiprocessor, "thread"));
    }
    return note;
}

std::optional<Finding> spills_note(const Subject& subject) {
    const KernelEstimate& estimate = *subject.report.estimate;
    const std::optional<SourceLine> declared = kernel_line(subject.launch);
    if (!declared || estimate.residency.spill_bytes == 0) return std::nullopt;
    return Finding{
        .where = *declared,
        .message = fmt::format("{} has more values at once than fit in its {}, so the compiler spills {} "
                               "for each thread to local memory, which is as slow as global memory.",
                               subject.launch.kernel->name, counted(estimate.residency.registers, "register"),
                               counted(estimate.residency.spill_bytes, "byte")),
        .advice = spills_cause(subject.launch, estimate)};
}

}  // namespace warpchalk::advice
