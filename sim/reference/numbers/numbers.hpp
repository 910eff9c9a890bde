// An array as a row of numbers, whatever their types, and when two numbers agree.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/recording.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk::reference {

// Holds every 64-bit integer and every double exactly.
using WideNumber = long double;

WideNumber number_in_bytes(const inspect::ElementType& type, std::span<const std::byte> bytes);
// The median, which neither zeros nor a few huge numbers sway. 1 if there is nothing to go by.
f64 typical_magnitude(std::vector<f64> numbers);

// The default allows nothing. NaN agrees with NaN.
struct Allowance {
    f64 share = 0;        // Of the expected number, or of
    f64 least_scale = 0;  // this, if that is larger.
    f64 rounding = 0;     // On top of that.

    WideNumber scale_of(WideNumber expected) const;
    bool allows(WideNumber found, WideNumber expected) const;
};

// A struct's fields come one after another. Its padding and its pointers are left out.
class Numbers {
public:
    struct Place {
        u32 offset = 0;
        inspect::ElementType type;
    };

    Numbers() = default;
    // With a type that is not known, there are no numbers.
    Numbers(inspect::ElementType element, Bytes bytes);

    std::size_t size() const { return elements() * places_.size(); }
    std::size_t elements() const { return places_.empty() ? 0 : bytes_.view.size() / element_.size; }
    const inspect::ElementType& element() const { return element_; }
    const Bytes& bytes() const { return bytes_; }
    const std::vector<Place>& places() const { return places_; }

    const inspect::ElementType& type_of(std::size_t index) const { return places_[index % places_.size()].type; }
    std::size_t offset_of(std::size_t index) const;
    WideNumber operator[](std::size_t index) const;
    std::string text(std::size_t index) const;

    // What a file tells. 0 where it does not.
    std::size_t row = 0;  // Numbers in each.
    f64 rounding = 0;     // How far writing them down may have moved them.

private:
    inspect::ElementType element_;
    Bytes bytes_;
    std::vector<Place> places_;
};

// How surely a variable's name says that it holds the right answers.
enum class NameHint : u8 {
    none,
    host,       // "c_cpu", which may also be the host's copy of a result.
    reference,  // "h_ref", "expectedSum"
};

NameHint hint_in_name(std::string_view name);

}  // namespace warpchalk::reference
