#include "scenarios/grading/marker/output_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/ptx/debug_info.hpp"
#include "sim/reference/numbers/numbers.hpp"
#include "sim/source/builtin_types.hpp"

namespace warpchalk::grading {
namespace {

using inspect::SourceType;
using NumberKind = inspect::ElementType::Kind;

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
            output.numbers.push_back(
                {reference::number_in_bytes(place.type, std::span(bytes).subspan(element + place.offset)),
                 place.type.kind != NumberKind::floating});
    return output;
}

std::vector<std::size_t> wrong_numbers(const GivenOutput& given, const RightOutput& right, f64 tolerance) {
    const std::vector<OutputNumber>& types = right.is_typed ? right.numbers : given.numbers;
    std::vector<f64> floats;
    for (std::size_t i = 0; i < types.size(); ++i)
        if (!types[i].is_integer) floats.push_back(static_cast<f64>(right.numbers[i].value));
    const reference::Allowance for_floats{tolerance, std::min(1.0, reference::typical_magnitude(std::move(floats)))};

    std::vector<std::size_t> wrong;
    for (std::size_t i = 0; i < types.size(); ++i) {
        const WideNumber expected = right.numbers[i].value;
        const WideNumber found = right.is_typed ? given.numbers[i].value : static_cast<f64>(given.numbers[i].value);
        if (!(types[i].is_integer ? reference::Allowance{} : for_floats).allows(found, expected)) wrong.push_back(i);
    }
    return wrong;
}

}  // namespace warpchalk::grading
