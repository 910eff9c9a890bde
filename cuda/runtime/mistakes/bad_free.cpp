// Freeing what should not be, and not freeing what should.
#include <fmt/format.h>

#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/mistakes/phrases.hpp"

namespace warpchalk::runtime {
namespace {

struct FreeProblem {
    std::string reason;
    std::string advice;
};

FreeProblem problem_with_unknown_pointer(Address address) {
    if (holds_cuda_pointer(address)) {
        return {"it was given the address of a variable that holds a device pointer",
                "Pass the pointer itself, without the &."};
    }
    if (!is_mapped(address, 1))
        return {"its pointer points to no memory at all", "Check that the pointer has been set."};
    return {"its pointer is to ordinary host memory, which CUDA did not allocate",
            "Memory from malloc goes to free, and memory from new to delete. Was the device's copy meant?"};
}

FreeProblem problem_with_free(const Allocation& allocation, Address address) {
    const std::string name = name_phrase(allocation);
    if (allocation.freed) {
        return {fmt::format("{} has already been freed", name),
                "Free each allocation once. A copy of a pointer is the same allocation under another name."};
    }
    if (address != allocation.address) {
        return {fmt::format("its pointer is to {}, not to the start", position_phrase(allocation, address)),
                "An allocation is freed whole, by the very pointer that it began with. Keep that one unchanged."};
    }
    const Block* block = memory().block_holding(address);
    const std::string_view proper = block != nullptr ? freeing_function(block->origin) : "";
    if (proper.empty()) {
        return {fmt::format("{} was not allocated by the host", name),
                allocation.kind == AllocationKind::heap ? "What a kernel's malloc gave, a kernel's free takes back."
                                                        : "A variable lasts as long as the program. Do not free it."};
    }
    return {fmt::format("{} came from {}", name, block->site.call), fmt::format("Free it with {}.", proper)};
}

// A mipmap is reported once, by its largest level.
bool may_leak(Origin origin) {
    return origin == Origin::device || origin == Origin::managed || origin == Origin::pinned ||
           origin == Origin::array || origin == Origin::mipmap;
}

struct Leak {
    const Block* first = nullptr;
    u64 count = 0;
    u64 bytes = 0;
};

Finding leak_finding(const Leak& leak) {
    const Allocation* allocation = memory().locate(leak.first->address).allocation;
    const bool named = allocation != nullptr && !allocation->name.empty();
    const std::string_view cure = freeing_function(leak.first->origin);
    Finding finding{.kind = FindingKind::leak, .severity = Severity::warning};
    if (leak.count == 1) {
        finding.message = fmt::format("{} ({}) is never freed.", named ? name_phrase(*allocation) : "This allocation",
                                      counted(leak.bytes, "byte"));
        finding.advice = fmt::format("Call {}{} after its last use.", cure, named ? '(' + allocation->name + ')' : "");
    } else {
        finding.message = fmt::format("{} made here, of {} in all, are never freed.", counted(leak.count, "allocation"),
                                      counted(leak.bytes, "byte"));
        finding.advice = fmt::format(
            "Each time this line runs it takes new memory. Call {} for each, or allocate once and use it again.", cure);
    }
    return finding;
}

}  // namespace

void refuse_free(Address address, cudaError_t error) {
    const Allocation* allocation = memory().locate(address).allocation;
    FreeProblem problem =
        allocation != nullptr ? problem_with_free(*allocation, address) : problem_with_unknown_pointer(address);
    fail_with(error, {.kind = FindingKind::bad_free,
                      .message = fmt::format("{} failed and freed nothing: {}.", current_site().call, problem.reason),
                      .advice = std::move(problem.advice),
                      .related = allocation != nullptr ? history_of(*allocation) : std::vector<RelatedLine>{}});
}

void report_leaks() {
    // After a mistake, a program may well have given up before its calls to free.
    if (session().saw_host_error() || context().fault.happened()) return;
    std::map<SourceLine, Leak> leaks;
    for (const auto& [address, block] : memory().blocks()) {
        if (!may_leak(block.origin)) continue;
        Leak& leak = leaks.try_emplace(block.site.where(), Leak{&block}).first->second;
        ++leak.count;
        leak.bytes += block.size;
    }
    for (const auto& [where, leak] : leaks) session().report(leak_finding(leak), leak.first->site);
}

}  // namespace warpchalk::runtime
