// Finds the pointers inside a value, through its records and arrays.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/base/function_ref.hpp"
#include "sim/ptx/source_type.hpp"

namespace warpchalk::inspect {

struct ValuePart {
    std::string name;       // "p->coefficients"
    std::string last_word;  // "coefficients"
    const ptx::SourceType* type = nullptr;
    bool parameter = false;  // A whole parameter, and not a member or an element.
};

class PointerSearch {
public:
    // It may search on, in what the pointer leads to.
    using Found = FunctionRef<void(const ValuePart& pointer, Address value)>;

    // A value may be huge, so the search stops after `most_parts`.
    explicit PointerSearch(u32 most_parts) : parts_left_(most_parts) {}

    // `joint` stands between the part's name and a member's.
    void in_value(const ValuePart& part, std::span<const std::byte> bytes, Found found, std::string_view joint = ".");
    // `part` is an array or a pointer, and `bytes` hold its elements.
    void in_elements(const ValuePart& part, std::span<const std::byte> bytes, Found found);

private:
    u32 parts_left_;
};

}  // namespace warpchalk::inspect
