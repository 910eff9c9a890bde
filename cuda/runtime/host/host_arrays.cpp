#include "cuda/runtime/host/host_arrays.hpp"

#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cuda/runtime/host/host_heap.hpp"
#include "cuda/runtime/host/host_memory.hpp"
#include "cuda/runtime/host/host_variables.hpp"

namespace warpchalk::runtime {
namespace {

// How libstdc++ lays one out.
struct VectorHeader {
    Address begin;
    Address end;
    Address end_of_storage;
};

struct VectorMember {
    std::string path;  // ".cells"; empty for the object itself.
    u64 offset = 0;
    Dwarf_Die element{};
};

std::string_view type_name(Dwarf_Die type) {
    const char* name = dwarf_diename(&type);
    return name != nullptr ? name : "";
}

u64 type_bytes(Dwarf_Die type) {
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

Dwarf_Die without_extents(Dwarf_Die type) {
    while (dwarf_tag(&type) == DW_TAG_array_type) type = plain_type_of(type).value_or(Dwarf_Die{});
    return type;
}

bool is_record(Dwarf_Die type) {
    return dwarf_tag(&type) == DW_TAG_structure_type || dwarf_tag(&type) == DW_TAG_class_type;
}

// Those that lie at a fixed offset, bases too.
template <typename Visit>
void for_each_member(Dwarf_Die record, const Visit& visit) {
    for_each_child(record, [&](Dwarf_Die part) {
        const std::optional<Dwarf_Die> type = plain_type_of(part);
        if (type && dwarf_hasattr(&part, DW_AT_data_member_location) != 0 &&
            dwarf_hasattr(&part, DW_AT_virtuality) == 0)
            visit(type_name(part), *type, dwarf_number(part, DW_AT_data_member_location));
    });
}

// Nothing unless it is a std::vector.
std::optional<Dwarf_Die> vector_element(Dwarf_Die type) {
    if (!type_name(type).starts_with("vector<") || type_bytes(type) != sizeof(VectorHeader)) return std::nullopt;
    bool is_standard = false;
    std::optional<Dwarf_Die> element;
    for_each_child(type, [&](Dwarf_Die part) {
        const std::optional<Dwarf_Die> its_type = plain_type_of(part);
        if (dwarf_tag(&part) == DW_TAG_inheritance && its_type)
            is_standard = type_name(*its_type).starts_with("_Vector_base<");
        if (dwarf_tag(&part) == DW_TAG_template_type_parameter && !element) element = its_type;
    });
    return is_standard ? element : std::nullopt;
}

const std::vector<VectorMember>& vectors_in(Dwarf_Die type) {
    static std::map<void*, std::vector<VectorMember>> known;
    const auto [entry, is_new] = known.try_emplace(type.addr);
    std::vector<VectorMember>& found = entry->second;
    if (!is_new || !is_record(type)) return found;
    if (const std::optional<Dwarf_Die> element = vector_element(type)) return found = {{.element = *element}};
    for_each_member(type, [&](std::string_view name, Dwarf_Die its_type, u64 offset) {
        const std::string step = name.empty() ? "" : fmt::format(".{}", name);
        for (const VectorMember& inner : vectors_in(its_type))
            found.push_back({step + inner.path, offset + inner.offset, inner.element});
    });
    return found;
}

class HolderSearch {
public:
    HolderSearch(Address address, u64 wanted) : address_(address), wanted_(wanted) {}

    void look_at(HostVariable variable) {
        using Kind = HostArray::Kind;
        const bool is_pointer = dwarf_tag(&variable.type) == DW_TAG_pointer_type;
        if (address_ - variable.address < variable.size) {
            const Kind kind = is_pointer                      ? Kind::pointer_variable
                              : vector_element(variable.type) ? Kind::vector_variable
                                                              : Kind::variable;
            add({kind, std::string(variable.name), variable.address, variable.size}, without_extents(variable.type));
        }
        if (is_pointer) look_at_block(variable.name, *static_cast<const Address*>(pointer_to(variable.address)));
        look_within(variable.name, variable.type, variable.address);
    }

    void look_at_block(std::string_view name, Address block) {
        if (block > address_ || holder_) return;
        if (const std::optional<u64> room = heap_room_short_of(block, address_ - block, wanted_))
            add({HostArray::Kind::heap_block, std::string(name), block, *room}, std::nullopt);
    }

    std::optional<HostArray> result() const { return fits_ ? std::nullopt : holder_; }

private:
    void look_within(std::string_view name, Dwarf_Die type, Address object) {
        constexpr u64 most_rows = 64;
        for (const VectorMember& member : vectors_in(type)) {
            const auto [begin, end, storage] = *static_cast<const VectorHeader*>(pointer_to(object + member.offset));
            if (begin > end || end > storage) continue;
            const auto path = [&] {
                return name == "this" && !member.path.empty() ? member.path.substr(1) : std::string(name) + member.path;
            };
            if (address_ >= begin && address_ < storage)
                add({HostArray::Kind::vector_elements, path(), begin, end - begin, storage - begin}, member.element);
            const u64 row_bytes = vectors_in(member.element).empty() ? 0 : type_bytes(member.element);
            const u64 rows = row_bytes == 0 ? 0 : std::min((end - begin) / row_bytes, most_rows);
            if (rows == 0 || depth_ > 1 || !is_readable(begin, rows * row_bytes)) continue;
            ++depth_;
            for (u64 row = 0; row < rows; ++row)
                look_within(fmt::format("{}[{}]", path(), row), member.element, begin + row * row_bytes);
            --depth_;
        }
    }

    // Variables may share a place when optimised, so one that is large enough settles it.
    void add(HostArray array, std::optional<Dwarf_Die> element) {
        fits_ = fits_ || address_ + wanted_ <= array.address + array.size;
        array.capacity = std::max(array.capacity, array.size);
        if (element) array.element = type_name(*element);
        if (element) array.element_bytes = type_bytes(*element);
        if (!holder_ || holder_->kind == HostArray::Kind::heap_block) holder_ = std::move(array);
    }

    Address address_;
    u64 wanted_;
    u32 depth_ = 0;
    bool fits_ = false;
    std::optional<HostArray> holder_;
};

void add_array(HostArray array, Dwarf_Die element, std::vector<HostArray>& found) {
    element = without_extents(element);
    if (dwarf_tag(&element) != DW_TAG_base_type && !is_record(element)) return;
    array.element = type_name(element);
    array.element_bytes = type_bytes(element);
    if (array.element_bytes != 0) found.push_back(std::move(array));
}

void add_arrays_in(const std::string& name, HostVariable object, u32 depth, std::vector<HostArray>& found) {
    using Kind = HostArray::Kind;
    // A std::unique_ptr has its pointer six levels down.
    constexpr u32 deepest = 8;
    if (const std::optional<Dwarf_Die> element = vector_element(object.type)) {
        const auto [begin, end, storage] = *static_cast<const VectorHeader*>(pointer_to(object.address));
        if (begin < end && end <= storage)
            add_array({Kind::vector_elements, name, begin, end - begin}, *element, found);
    } else if (dwarf_tag(&object.type) == DW_TAG_pointer_type) {
        const Address block = *static_cast<const Address*>(pointer_to(object.address));
        if (const std::optional<Dwarf_Die> target = plain_type_of(object.type))
            add_array({Kind::heap_block, name, block, claimed_heap_room(block).value_or(0)}, *target, found);
    } else if (!is_record(object.type)) {
        if (depth == 0 || dwarf_tag(&object.type) == DW_TAG_array_type)
            add_array({Kind::variable, name, object.address, object.size}, object.type, found);
    } else if (depth < deepest) {
        for_each_member(object.type, [&](std::string_view member, Dwarf_Die type, u64 offset) {
            // The library's own members begin with an underscore.
            const bool is_named = !member.empty() && !member.starts_with('_');
            add_arrays_in(is_named ? fmt::format("{}.{}", name, member) : name,
                          {member, type, object.address + offset, type_bytes(type)}, depth + 1, found);
        });
    }
}

}  // namespace

std::vector<HostArray> host_arrays_in_scope(HostLines& lines) {
    std::vector<HostArray> found;
    for (const HostVariable& variable : host_variables(lines))
        add_arrays_in(std::string(variable.name), variable, 0, found);
    return found;
}

std::optional<HostArray> host_array_short_of(HostLines& lines, Address address, u64 wanted) {
    HolderSearch search(address, wanted);
    for (const HostVariable& variable : host_variables(lines)) search.look_at(variable);
    search.look_at_block("", address);
    return search.result();
}

}  // namespace warpchalk::runtime
