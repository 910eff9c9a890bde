// NumPy's format, versions 1 to 3: a header that is a Python dictionary, and then the elements.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/reference/numbers/numbers_file.hpp"

namespace warpchalk::reference {
namespace {

struct NpyType {
    inspect::ElementType number;
    std::size_t parts = 1;  // A complex number has two.
    bool big_endian = false;
};

std::string_view take_npy_bytes(std::string_view& bytes, u64 count) {
    if (count > bytes.size()) throw InputError("it is cut short");
    const std::string_view taken = bytes.substr(0, static_cast<std::size_t>(count));
    bytes.remove_prefix(taken.size());
    return taken;
}

// All that follows the key's colon.
std::string_view npy_field(std::string_view header, std::string_view key) {
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) throw InputError(fmt::format("its header has no '{}'", key));
    return without_outer_blanks(header.substr(colon + 1));
}

// "'<f4', ..."
NpyType npy_type(std::string_view field) {
    using Kind = inspect::ElementType::Kind;
    const std::string_view code = field.substr(0, field.find_first_of("'\"", 1));
    const char letter = code.size() > 3 ? code[2] : '?';
    NpyType type{.parts = letter == 'c' ? 2U : 1U, .big_endian = letter != '?' && code[1] == '>'};
    if (letter != '?') type.number.size = number_in<u32>(code.substr(3)).value_or(0) / static_cast<u32>(type.parts);
    if (letter == 'i') type.number.kind = Kind::signed_integer;
    if (letter == 'u' || letter == 'b') type.number.kind = Kind::unsigned_integer;
    if ((letter == 'f' || letter == 'c') && type.number.size > 1) type.number.kind = Kind::floating;
    if (type.number.kind == Kind::unknown || !std::has_single_bit(type.number.size) || type.number.size > sizeof(u64))
        throw InputError("its elements are not plain numbers of up to 64 bits. Convert them first, with astype");
    return type;
}

// "(3, 4), ..."
std::vector<std::size_t> npy_shape(std::string_view field) {
    constexpr std::size_t most_axes = 64;
    std::vector<std::size_t> shape;
    for (const std::string& word : words_between(field.substr(0, field.find(')')), "(, L")) {
        const std::optional<std::size_t> extent = number_in<std::size_t>(word);
        if (!extent || shape.size() == most_axes) throw InputError("its header has no proper shape");
        if (*extent == 0) throw InputError("it is empty");
        if (*extent > 1) shape.push_back(*extent);
    }
    return shape;
}

// In Fortran's order the first subscript runs fastest.
std::size_t place_in_fortran_order(std::size_t index, std::span<const std::size_t> shape) {
    std::size_t place = 0;
    for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
        place = place * *extent + index % *extent;
        index /= *extent;
    }
    return place;
}

}  // namespace

Numbers read_npy(std::string_view bytes) {
    const char version = take_npy_bytes(bytes, npy_signature.size() + 2)[npy_signature.size()];
    const std::string_view length = take_npy_bytes(bytes, version == 1 ? 2 : 4);
    const std::string_view header = take_npy_bytes(bytes, inspect::bits_of(std::as_bytes(std::span(length))));
    const NpyType type = npy_type(npy_field(header, "descr"));
    const std::vector<std::size_t> shape = npy_shape(npy_field(header, "shape"));
    const std::size_t each = type.number.size * type.parts;
    std::size_t size = each;
    for (const std::size_t extent : shape)
        if (__builtin_mul_overflow(size, extent, &size)) throw InputError("it is cut short");
    const auto stored = std::as_bytes(std::span<const char>(take_npy_bytes(bytes, size)));

    std::vector<std::byte> elements(stored.begin(), stored.end());
    if (npy_field(header, "fortran_order").starts_with("True"))
        for (std::size_t at = 0; at < size; at += each)
            std::ranges::copy(stored.subspan(place_in_fortran_order(at / each, shape) * each, each), &elements[at]);
    for (std::size_t at = 0; type.big_endian && at < size; at += type.number.size)
        std::ranges::reverse(std::span(elements).subspan(at, type.number.size));
    Numbers numbers(type.number, Bytes::owning(std::move(elements)));
    if (shape.size() > 1) numbers.row = shape.back() * type.parts;
    return numbers;
}

}  // namespace warpchalk::reference
