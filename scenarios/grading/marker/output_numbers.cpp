#include "scenarios/grading/marker/output_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/ptx/debug_info.hpp"
#include "sim/source/builtin_types.hpp"

namespace warpchalk::grading {
namespace {

using inspect::SourceType;
using NumberKind = inspect::ElementType::Kind;

static_assert(std::numeric_limits<WideNumber>::digits >= 64);

constexpr u32 deepest_field = 64;

void add_bits(NumberPlace place, u64 size, std::vector<NumberPlace>& places) {
    place.is_plain = false;
    for (const u64 end = place.offset + size; place.offset < end; place.offset += sizeof(u64)) {
        place.type = {.size = static_cast<u32>(std::min<u64>(end - place.offset, sizeof(u64))),
                      .kind = NumberKind::unsigned_integer};
        places.push_back(place);
    }
}

void add_places(const SourceType& type, NumberPlace place, u32 depth, std::vector<NumberPlace>& places) {
    if (type.kind == inspect::TypeKind::array) {
        for (u64 i = 0; i < type.count && type.target->size != 0; ++i)
            add_places(*type.target, {fmt::format("{}[{}]", place.path, i), place.offset + i * type.target->size},
                       depth + 1, places);
        return;
    }
    place.type = inspect::element_type(type);
    if (type.is_number() || place.type.kind == NumberKind::floating) return places.push_back(std::move(place));
    if (type.kind != inspect::TypeKind::record || type.members == nullptr || depth >= deepest_field)
        return add_bits(place, type.size, places);
    for (const ptx::Member& member : *type.members) {
        if (member.value + member.type->size > type.size) continue;
        const NumberPlace inner{member.name.empty() ? place.path : place.path + "." + member.name,
                                place.offset + member.value};
        if (!member.bit_field) {
            add_places(*member.type, inner, depth + 1, places);
        } else if (places.empty() || places.back().offset != inner.offset) {
            add_bits(inner, member.type->size, places);
        }
    }
}

// Null if the name is not one type's.
const SourceType* type_called(const std::string& name, const Replay& replay) {
    if (const SourceType* built_in = inspect::find_builtin(name)) return built_in;
    if (replay.launches().empty()) return nullptr;
    const ptx::Module* module = replay.launches().front().launch->kernel->program->debug_module(0);
    const auto& types = module->debug->names().types;
    const auto found = types.find(name);
    return found != types.end() ? found->second : nullptr;
}

OutputNumber number_in_bytes(const inspect::ElementType& type, std::span<const std::byte> bytes) {
    const u64 bits = inspect::bits_of(bytes.first(type.size));
    if (type.kind == NumberKind::floating) return {*inspect::numeric_value(type, bytes)};
    if (type.kind != NumberKind::signed_integer) return {static_cast<WideNumber>(bits), true};
    const u32 spare = 64 - 8 * type.size;
    return {static_cast<WideNumber>(static_cast<s64>(bits << spare) >> spare), true};
}

// The median, which neither zeros nor a few huge numbers sway. 1 if there is nothing to go by.
WideNumber typical_magnitude(std::vector<WideNumber> floats) {
    std::erase_if(floats, [](WideNumber number) { return number == 0 || !std::isfinite(number); });
    if (floats.empty()) return 1;
    const auto middle = floats.begin() + std::ssize(floats) / 2;
    std::ranges::nth_element(floats, middle, {}, [](WideNumber number) { return std::abs(number); });
    return std::abs(*middle);
}

}  // namespace

GivenOutput read_output(Trial& trial, const std::string& buffer, bool plain_only) {
    const host::Allocate& allocation = trial.allocation(buffer);
    Replay& replay = trial.replay();
    GivenOutput output{allocation.size / std::max<u64>(element_count(trial.shape(buffer)), 1)};
    if (allocation.size == 0) return output;
    const SourceType* type = type_called(allocation.element_type, replay);
    if (type != nullptr && type->size == output.element_bytes) {
        add_places(*type, {}, 0, output.places);
    } else {
        add_bits({}, output.element_bytes, output.places);
    }
    if (plain_only) std::erase_if(output.places, [](const NumberPlace& place) { return !place.is_plain; });

    std::vector<std::byte> bytes(allocation.size);
    replay.seek(replay.end());
    if (!replay.read(allocation.address, bytes)) return output;
    for (u64 element = 0; element < bytes.size(); element += output.element_bytes)
        for (const NumberPlace& place : output.places)
            output.numbers.push_back(number_in_bytes(place.type, std::span(bytes).subspan(element + place.offset)));
    return output;
}

std::vector<std::size_t> wrong_numbers(const GivenOutput& given, const RightOutput& right, f64 tolerance) {
    const std::vector<OutputNumber>& types = right.is_typed ? right.numbers : given.numbers;
    std::vector<WideNumber> floats;
    for (std::size_t i = 0; i < types.size(); ++i)
        if (!types[i].is_integer) floats.push_back(right.numbers[i].value);
    const WideNumber least_scale = std::min<WideNumber>(1, typical_magnitude(std::move(floats)));

    std::vector<std::size_t> wrong;
    for (std::size_t i = 0; i < types.size(); ++i) {
        const WideNumber expected = right.numbers[i].value;
        const WideNumber found = right.is_typed ? given.numbers[i].value : static_cast<f64>(given.numbers[i].value);
        const bool agrees = types[i].is_integer || !std::isfinite(expected)
                                ? found == expected || (std::isnan(found) && std::isnan(expected))
                                : std::abs(found - expected) <= tolerance * std::max(std::abs(expected), least_scale);
        if (!agrees) wrong.push_back(i);
    }
    return wrong;
}

}  // namespace warpchalk::grading
