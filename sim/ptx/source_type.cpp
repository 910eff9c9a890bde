#include "sim/ptx/source_type.hpp"

#include <algorithm>

namespace warpchalk::ptx {

SourceType pointer_to(const SourceType& target) {
    return {.kind = SourceType::Kind::pointer, .name = target.name + "*", .size = 8, .target = &target};
}

SourceType reference_to(const SourceType& target) {
    return {.kind = SourceType::Kind::reference, .name = target.name + "&", .size = 8, .target = &target};
}

SourceType array_of(const SourceType& element, u64 count) {
    constexpr u64 largest = u64{1} << 40U;
    if (element.size != 0 && count > largest / element.size) count = 0;
    std::string name = element.name;
    name.insert(std::min(name.find('['), name.size()), "[" + (count != 0 ? std::to_string(count) : "") + "]");
    return {.kind = SourceType::Kind::array,
            .name = std::move(name),
            .size = element.size * count,
            .is_const = element.is_const,
            .target = &element,
            .count = count};
}

SourceType const_version(SourceType type) {
    if (!type.is_const) type.name = type.name.ends_with('*') ? type.name + " const" : "const " + type.name;
    type.is_const = true;
    return type;
}

}  // namespace warpchalk::ptx
