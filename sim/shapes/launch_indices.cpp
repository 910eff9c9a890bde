#include "sim/shapes/launch_indices.hpp"

#include <algorithm>

#include "sim/explain/kernel_source.hpp"

namespace warpchalk::shapes {
namespace {

using inspect::TypeKind;

u64 size_of_elements(const ptx::SourceType* type) {
    if (type == nullptr) return 0;
    std::vector<u64> extents;
    if (type->kind == TypeKind::array) return inspect::innermost(*type, extents).size;
    return type->kind == TypeKind::pointer ? type->target->size : 0;
}

// One subscript may step through a layer as through a line, where another shows its rows.
bool agrees_with(const Dimensions& one, const Dimensions& finest) {
    return one.row_bytes == finest.row_bytes || one.row_bytes == finest.layer_bytes;
}

}  // namespace

LaunchIndices::LaunchIndices(inspect::Inspector& inspector, const Launch& launch) : launch_(launch) {
    inspect::KernelSource& kernel = inspector.source_of(*launch.kernel);
    const inspect::CodeContext& context = kernel.function(0).context;
    if (context.kernel == nullptr) return;
    inspect::SourceBindings bindings(kernel.source(), context, launch, std::nullopt);
    guessing::LaunchFacts facts{
        .element_size = [&](const inspect::TypeSpec& type) { return size_of_elements(bindings.type(type)); }};
    for (u32 axis = 0; axis < 3; ++axis) {
        facts.values[guessing::slot(guessing::axis_key("blockDim", axis))] = along(launch.block, axis);
        facts.values[guessing::slot(guessing::axis_key("gridDim", axis))] = along(launch.grid, axis);
    }
    for (u32 id = 0; id < launch.kernel->shared_arrays.size(); ++id)
        for (const inspect::Array& tile : inspector.tiles(launch, id)) facts.tiles.insert(tile.name);
    const std::vector<const ptx::DebugVariable*> declared = inspect::debug_parameters(*launch.kernel);
    for (std::size_t index = 0; index < declared.size(); ++index)
        if (declared[index] != nullptr)
            add_parameter(declared[index]->name, *declared[index]->type, inspect::argument_bytes(launch, index), facts);

    const inspect::Syntax& syntax = kernel.source().syntax();
    std::set<std::string, std::less<>> constants;
    for (inspect::Declaration declaration : syntax.declarations) {
        if (declaration.kind != inspect::Declaration::Kind::template_value || declaration.function != context.kernel)
            continue;
        // Bindings remember a name by its declaration's address.
        const std::optional<u64> bits = inspect::SourceBindings(kernel.source(), context, launch, std::nullopt)
                                            .variable({.declaration = &declaration})
                                            .bits;
        if (!bits) continue;
        constants.emplace(declaration.name);
        facts.values[guessing::slot(declaration.name)] = static_cast<s64>(*bits);
    }
    use_ = guessing::read_kernel(syntax, *context.kernel, parameters_, constants, &facts);
}

void LaunchIndices::add_parameter(const std::string& key, const ptx::SourceType& type, std::span<const std::byte> bytes,
                                  guessing::LaunchFacts& facts) {
    using Kind = inspect::ElementType::Kind;
    constexpr std::size_t most_parameters = 256;
    if (type.size > bytes.size() || ++parts_seen_ > most_parameters) return;
    if (type.kind == TypeKind::record && type.members != nullptr) {
        for (const ptx::Member& member : *type.members) {
            if (member.value >= bytes.size() || member.bit_field) continue;
            add_parameter(member.name.empty() ? key : key + '.' + member.name, *member.type,
                          bytes.subspan(static_cast<std::size_t>(member.value)), facts);
        }
        return;
    }
    const u64 bits = inspect::bits_of(bytes.first(static_cast<std::size_t>(type.size)));
    if (type.kind == TypeKind::pointer) {
        parameters_.push_back({key, {.kind = Kind::pointer}, {.size = static_cast<u32>(type.target->size)}});
        pointers_[key] = bits;
    } else if (type.is_integer()) {
        parameters_.push_back({key, {.kind = Kind::signed_integer}});
        numbers_.insert(key);
        facts.values[guessing::slot(key)] = static_cast<s64>(inspect::scalar_value(type, bits).bits.value_or(0));
    }
}

bool LaunchIndices::is_of(const guessing::Subscript& subscript, const inspect::Array& array) const {
    if (subscript.is_parameter) return pointers_.at(subscript.array) - array.begin < array.bytes;
    return subscript.array == array.name && subscript.is_shared == (array.space == Space::shared);
}

std::optional<Dimensions> LaunchIndices::dimensions(const inspect::Array& array) const {
    constexpr std::size_t most_subscripts = 256;
    std::vector<Dimensions> seen;
    std::vector<const guessing::Polynomial*> indices;
    for (const guessing::Subscript& subscript : use_.subscripts) {
        const auto is_same = [&](const guessing::Polynomial* index) { return *index == subscript.index; };
        if (indices.size() == most_subscripts || !is_of(subscript, array) || std::ranges::any_of(indices, is_same))
            continue;
        indices.push_back(&subscript.index);
        const Dimensions found = dimensions_of(subscript, array.element_size(1), {use_, launch_, numbers_});
        if (found.row_bytes != 0) seen.push_back(found);
    }
    if (seen.empty()) return Dimensions{};
    const Dimensions finest = std::ranges::min(seen, {}, [](const Dimensions& one) {
        return std::tuple(!one.is_firm, one.row_bytes, one.layer_bytes == 0, ~one.used_columns);
    });
    Dimensions agreed = finest;
    for (const Dimensions& one : seen) {
        if (one.is_firm != finest.is_firm) continue;
        if (!agrees_with(one, finest)) return std::nullopt;
        if (one.row_bytes == finest.row_bytes && one.layer_bytes != 0 && one.layer_bytes != finest.layer_bytes)
            agreed.layer_bytes = 0;
    }
    return agreed;
}

}  // namespace warpchalk::shapes
