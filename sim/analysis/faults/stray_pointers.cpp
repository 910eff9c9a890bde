#include "sim/analysis/faults/stray_pointers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/common/source_text.hpp"
#include "sim/inspect/pointer_search.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk {
namespace {

// Indices seldom take an access further than this from its pointer.
constexpr u64 reach_of_a_pointer = u64{1} << 31;

struct HeldPointer : inspect::ValuePart {
    Address value = 0;
};

// Finds the pointers that a kernel can get at from its parameters and that lead out of the GPU's memory.
class StrayPointerSearch {
public:
    explicit StrayPointerSearch(const GlobalMemory& memory) : memory_(memory) {}

    std::vector<HeldPointer> run(const Launch& launch) {
        const std::vector<const ptx::DebugVariable*> parameters = inspect::debug_parameters(*launch.kernel);
        for (std::size_t index = 0; index < parameters.size(); ++index) {
            inspect::PointerSearch search(most_parts);
            if (const ptx::DebugVariable* parameter = parameters[index])
                search.in_value(
                    {parameter->name, parameter->name, parameter->type, true}, inspect::argument_bytes(launch, index),
                    [&](const inspect::ValuePart& pointer, Address value) { follow(search, pointer, value, 0); });
        }
        return std::move(found_);
    }

private:
    using Kind = ptx::SourceType::Kind;
    static constexpr u32 most_parts = 4096;
    static constexpr u32 most_levels = 2;

    void follow(inspect::PointerSearch& search, const inspect::ValuePart& pointer, Address value, u32 level) {
        const std::optional<Region> region = memory_.region_holding(value, 0);
        if (!region) return found_.push_back({pointer, value});
        const ptx::SourceType& target = *pointer.type->target;
        if (level == most_levels || target.is_number()) return;
        std::vector<std::byte> bytes(std::min<u64>(region->begin + region->size - value, most_parts * sizeof(Address)));
        memory_.read(value, bytes);
        const auto deeper = [&](const inspect::ValuePart& inner, Address held) {
            follow(search, inner, held, level + 1);
        };
        if (bytes.size() == target.size && target.kind == Kind::record) {
            search.in_value({pointer.name, pointer.last_word, &target}, bytes, deeper,
                            pointer.type->kind == Kind::pointer ? "->" : ".");
        } else {
            search.in_elements(pointer, bytes, deeper);
        }
    }

    const GlobalMemory& memory_;
    std::vector<HeldPointer> found_;
};

// The nearest below the address, among those that the line names if it names any.
std::optional<HeldPointer> pointer_behind(const Launch& launch, const RefusedAccess& access,
                                          const GlobalMemory& memory) {
    std::vector<HeldPointer> pointers = StrayPointerSearch(memory).run(launch);
    const auto distance = [&](const HeldPointer& pointer) { return access.address() - pointer.value; };
    std::erase_if(pointers, [&](const HeldPointer& pointer) { return distance(pointer) >= reach_of_a_pointer; });
    if (pointers.empty()) return std::nullopt;
    const Excerpt line = code_at(launch, access.occurrence.where);
    const auto unnamed = [&](const HeldPointer& pointer) { return !line.has(pointer.last_word); };
    if (!std::ranges::all_of(pointers, unnamed)) std::erase_if(pointers, unnamed);
    const HeldPointer& nearest = *std::ranges::min_element(pointers, {}, distance);
    // Null pointers are all alike.
    const auto is_rival = [&](const HeldPointer& other) {
        return other.value == nearest.value && other.last_word != nearest.last_word;
    };
    if (nearest.value == 0 && (unnamed(nearest) || std::ranges::any_of(pointers, is_rival))) return std::nullopt;
    return nearest;
}

std::string host_pointer_advice(const HeldPointer& pointer) {
    if (pointer.type->kind == ptx::SourceType::Kind::reference && pointer.parameter)
        return fmt::format(
            "A reference is the address of the caller's variable, and the caller is the host. Drop the `&`, so that {} "
            "is passed by value.",
            pointer.name);
    if (pointer.parameter)
        return fmt::format(
            "Memory from malloc, new, a std::vector or a host array belongs to the CPU. Pass as {} a pointer that came "
            "from cudaMalloc, and use cudaMemcpy to move the data.",
            pointer.name);
    return fmt::format(
        "Copying a pointer to the GPU does not copy what it points to. Give that data a cudaMalloc and a cudaMemcpy "
        "of its own, and set {} to the device pointer before you hand it over.",
        pointer.name);
}

}  // namespace

bool is_near_null(Address address) {
    constexpr u64 lowest_host_address = u64{1} << 22;
    return address + lowest_host_address < 2 * lowest_host_address;
}

FaultWords stray_pointer_words(const Launch& launch, const RefusedAccess& access, const GlobalMemory& memory) {
    if (access.fault == FaultKind::not_a_function)
        return {.action = access.address() == 0 ? "calls a null function pointer."
                                                : "calls a function pointer that leads to no function on the GPU.",
                .advice =
                    "The address of a function that the host takes means nothing to the GPU. Take it in device code."};
    const std::string_view verb = verb_of(access.kind);
    const std::optional<HeldPointer> pointer = pointer_behind(launch, access, memory);
    if (pointer ? pointer->value == 0 : is_near_null(access.address()))
        return {.action = pointer ? fmt::format("{} through {}, which is a null pointer.", verb, pointer->name)
                                  : fmt::format("{} through a null pointer.", verb),
                .advice =
                    "Was it ever given memory? Check that cudaMalloc was called for it, and succeeded, and that the "
                    "result went "
                    "to this pointer and not to a copy of it."};
    if (!pointer)
        return {.action = fmt::format("{} an address that is not in the GPU's memory.", verb),
                .advice =
                    "The pointer may be the host's, or may never have been set. A kernel can use only memory from "
                    "cudaMalloc and its kin."};
    const bool refers = pointer->type->kind == ptx::SourceType::Kind::reference;
    return {.action = fmt::format("{} {}{}, which {} outside the GPU's memory.", verb, refers ? "" : "through ",
                                  pointer->name, refers ? "refers to a variable" : "points"),
            .advice = host_pointer_advice(*pointer)};
}

}  // namespace warpchalk
