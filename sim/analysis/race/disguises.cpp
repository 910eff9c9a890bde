#include "sim/analysis/race/disguises.hpp"

#include <algorithm>
#include <cstring>

namespace warpchalk::race {
namespace {

template <class Word>
Word argument_at(const Launch& launch, u32 offset) {
    Word word = 0;
    std::memcpy(&word, launch.arguments.data() + offset, sizeof word);
    return word;
}

bool hides_pointer(u32 index, const Launch& launch, const GlobalMemory& memory) {
    constexpr u64 address_bits = (u64{1} << 48) - 1;
    constexpr u64 largest_index = u64{1} << 32;
    const KernelParameter& parameter = launch.kernel->parameters[index];
    for (u32 at = 0; at + sizeof(Address) <= parameter.size; ++at) {
        const auto word = argument_at<Address>(launch, parameter.offset + at);
        const Address untagged = word & address_bits;
        if ((at % sizeof(Address) != 0 || untagged != word) && memory.region_holding(untagged, 1)) return true;
    }
    const ptx::Function& function = *launch.kernel->functions[0].source;
    const ptx::Type type = function.variables[function.parameters[index]].type;
    if (parameter.size != sizeof(Address) || ptx::size_of(type) != sizeof(Address) || ptx::is_float(type)) return false;
    const auto word = argument_at<Address>(launch, parameter.offset);
    return std::min(word, 0 - word) > largest_index && !memory.region_near(word);
}

bool has_distance(const KernelFacts::Pointers& pointers, const KernelFacts& facts, const Launch& launch,
                  const GlobalMemory& memory) {
    std::vector<Address> starts;
    std::vector<u64> numbers;
    for (const u32 index : pointers.parameters) {
        const auto [offset, size] = launch.kernel->parameters[index];
        for (u32 at = 0; at + sizeof(s32) <= size; at += sizeof(s32)) {
            if (at % sizeof(Address) == 0 && at + sizeof(Address) <= size) {
                const auto word = argument_at<Address>(launch, offset + at);
                (memory.region_holding(word, 1) ? starts : numbers).push_back(word);
            }
            numbers.push_back(static_cast<u64>(s64{argument_at<s32>(launch, offset + at)}));
        }
    }
    for (const Address start : starts) {
        const Region own = *memory.region_holding(start, 1);
        const auto leads_to_another = [&](u64 offset) {
            if (own.holds(start + offset, 0)) return false;
            const std::optional<Region> other = memory.region_holding(start + offset, 1);
            return other && other->begin == start + offset;
        };
        for (const u64 scale : facts.scales)
            if (std::ranges::any_of(numbers, [&](u64 number) { return leads_to_another(number * scale); })) return true;
    }
    return false;
}

}  // namespace

bool are_disguised(const KernelFacts::Pointers& pointers, const KernelFacts& facts, const Launch& launch,
                   const GlobalMemory& memory) {
    return std::ranges::any_of(pointers.parameters, [&](u32 index) { return hides_pointer(index, launch, memory); }) ||
           has_distance(pointers, facts, launch, memory);
}

}  // namespace warpchalk::race
