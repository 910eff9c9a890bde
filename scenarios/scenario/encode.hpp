// Lays out the values of a scenario file as the kernel's types have them.
// Not modelled: bit fields, which stay zero.
#pragma once

#include <map>
#include <span>
#include <string>

#include "scenarios/scenario/knobs/evaluate.hpp"
#include "scenarios/scenario/scenario.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk {

struct PlacedBuffer {
    Address address = 0;
    inspect::ElementType type;
};
using PlacedBuffers = std::map<std::string, PlacedBuffer, std::less<>>;

class Encoder {
public:
    Encoder(NameScope& scope, const PlacedBuffers& buffers) : scope_(scope), buffers_(buffers) {}

    // Writes one value of `type` at the start of `bytes`, which are zero. `what` names it in a SourceError.
    // An expression gives every number in a struct; a list gives its fields in order.
    void write(const Initialiser& value, const inspect::ElementType& type, std::span<std::byte> bytes,
               const std::string& what) const;
    // Throws ValueError.
    void write(const Value& value, const inspect::ElementType& type, std::span<std::byte> bytes,
               const std::string& what) const;

private:
    void write_field(const Initialiser& value, const inspect::Field& field, std::span<std::byte> record) const;
    Address address_of(const Value& value) const;

    NameScope& scope_;
    const PlacedBuffers& buffers_;
};

// The numbers in some values of `type`, field by field.
std::vector<f64> decode_numbers(const inspect::ElementType& type, std::span<const std::byte> bytes);

}  // namespace warpchalk
