#include "sim/inspect/pointer_search.hpp"

#include <fmt/format.h>

#include "sim/source/element_type.hpp"

namespace warpchalk::inspect {

void PointerSearch::in_value(const ValuePart& part, std::span<const std::byte> bytes, Found found,
                             std::string_view joint) {
    const SourceType& type = *part.type;
    if (parts_left_ == 0 || type.size > bytes.size()) return;
    --parts_left_;
    if (type.kind == TypeKind::pointer || type.kind == TypeKind::reference) found(part, bits_of(bytes));
    if (type.kind == TypeKind::array) in_elements(part, bytes.first(type.size), found);
    if (type.kind != TypeKind::record || type.members == nullptr) return;
    for (const ptx::Member& member : *type.members) {
        if (member.value >= bytes.size()) continue;
        // A base class has no name.
        if (member.name.empty()) {
            in_value({part.name, part.last_word, member.type}, bytes.subspan(member.value), found, joint);
        } else {
            in_value({fmt::format("{}{}{}", part.name, joint, member.name), member.name, member.type},
                     bytes.subspan(member.value), found);
        }
    }
}

void PointerSearch::in_elements(const ValuePart& part, std::span<const std::byte> bytes, Found found) {
    const SourceType& element = *part.type->target;
    if (element.is_number() || element.size == 0) return;
    for (u64 i = 0; i < bytes.size() / element.size && parts_left_ != 0; ++i)
        in_value({fmt::format("{}[{}]", part.name, i), part.last_word, &element}, bytes.subspan(i * element.size),
                 found);
}

}  // namespace warpchalk::inspect
