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
    if (!is_new || (dwarf_tag(&type) != DW_TAG_structure_type && dwarf_tag(&type) != DW_TAG_class_type)) return found;
    if (const std::optional<Dwarf_Die> element = vector_element(type)) return found = {{.element = *element}};
    for_each_child(type, [&](Dwarf_Die part) {
        const std::optional<Dwarf_Die> its_type = plain_type_of(part);
        if (!its_type || dwarf_hasattr(&part, DW_AT_data_member_location) == 0 ||
            dwarf_hasattr(&part, DW_AT_virtuality) != 0)
            return;
        const std::string step = type_name(part).empty() ? "" : fmt::format(".{}", type_name(part));
        for (const VectorMember& inner : vectors_in(*its_type))
            found.push_back(
                {step + inner.path, dwarf_number(part, DW_AT_data_member_location) + inner.offset, inner.element});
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
            Dwarf_Die element = variable.type;
            while (dwarf_tag(&element) == DW_TAG_array_type) element = plain_type_of(element).value_or(Dwarf_Die{});
            add({kind, std::string(variable.name), variable.address, variable.size}, element);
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

}  // namespace

std::optional<HostArray> host_array_short_of(HostLines& lines, Address address, u64 wanted) {
    HolderSearch search(address, wanted);
    for (const HostVariable& variable : host_variables(lines)) search.look_at(variable);
    search.look_at_block("", address);
    return search.result();
}

}  // namespace warpchalk::runtime
