// Memory that a library's function is given, and cannot use.
#include <fmt/format.h>

#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/mistakes/phrases.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk::runtime {
namespace {

Finding unreachable_operand(const host::Operand& operand) {
    const std::string subject = fmt::format("{}'s {}", current_site().call, operand.name);
    if (operand.address == 0)
        return {.kind = FindingKind::out_of_bounds,
                .message = subject + " is a null pointer.",
                .advice = "Was it allocated, and did that succeed?"};
    if (memory().locate(operand.address).kind != Place::Kind::pageable || !is_mapped(operand.address, 1))
        return {.kind = FindingKind::out_of_bounds,
                .message = subject + " points to no memory that this program owns.",
                .advice = "Check that the pointer has been set."};
    return {.kind = FindingKind::host_pointer,
            .message = subject + " points to ordinary host memory, which the device cannot reach.",
            .advice = advice_on_host_address(operand.address)};
}

std::optional<Finding> misplaced_operand(const host::Operand& operand, const Allocation& allocation, bool written,
                                         std::string_view advice) {
    const std::string& call = current_site().call;
    if (allocation.freed)
        return Finding{
            .kind = FindingKind::use_after_free,
            .message = fmt::format("{}'s {}, {}, has already been freed.", call, operand.name, name_phrase(allocation)),
            .advice = "Free it only after its last use.",
            .related = history_of(allocation)};
    const u32 element = inspect::builtin_type(operand.element_type).value_or(inspect::ElementType{}).size;
    if (element != 0 && operand.address % element != 0)
        return Finding{.kind = FindingKind::misaligned,
                       .message = fmt::format("{}'s {} is at {}, but each {} must lie at a multiple of {}.", call,
                                              operand.name, position_phrase(allocation, operand.address),
                                              operand.element_type, counted(element, "byte")),
                       .advice = "Add offsets to a pointer of the elements' own type.",
                       .related = history_of(allocation)};
    if (Region{.begin = allocation.address, .size = allocation.size}.holds(operand.address, operand.span()))
        return std::nullopt;
    return Finding{
        .kind = FindingKind::out_of_bounds,
        .message = fmt::format("{} {} its {} over {} from {}, which has only {}.", call, written ? "writes" : "reads",
                               operand.name, counted(operand.span(), "byte"),
                               position_phrase(allocation, operand.address), counted(allocation.size, "byte")),
        .details = {"A GPU would use whatever lies there, or fault. Here the call does nothing."},
        .advice = std::string(advice),
        .related = history_of(allocation)};
}

}  // namespace

bool is_usable_operand(const host::Operand& operand, bool written, std::string_view advice) {
    const Allocation* allocation = memory().locate(operand.address).allocation;
    if (allocation == nullptr) note_outcome(Outcome::illegal_address);
    std::optional<Finding> finding =
        allocation == nullptr ? unreachable_operand(operand) : misplaced_operand(operand, *allocation, written, advice);
    if (!finding) return true;
    if (finding->kind == FindingKind::misaligned) note_outcome(Outcome::misaligned_address);
    session().report(std::move(*finding), current_site());
    return false;
}

}  // namespace warpchalk::runtime
