#include "sim/reference/numbers/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/base/text.hpp"

namespace warpchalk::reference {
namespace {

using NumberKind = inspect::ElementType::Kind;

static_assert(std::numeric_limits<WideNumber>::digits >= 64);

void add_places(const inspect::ElementType& type, u32 offset, std::vector<Numbers::Place>& places) {
    for (const inspect::Field& field : type.fields) {
        if (field.offset > type.size || field.bytes() > type.size - field.offset) continue;
        for (u32 at = 0; at < field.bytes(); at += field.type.size)
            add_places(field.type, offset + field.offset + at, places);
    }
    const bool is_number =
        type.kind != NumberKind::unknown && type.kind != NumberKind::pointer && type.kind != NumberKind::record;
    if (is_number && type.size != 0 && type.size <= sizeof(u64)) places.push_back({offset, type});
}

// "h_refSum2" has "h", "ref" and "sum".
std::vector<std::string> words_in_name(std::string_view name) {
    const auto is_small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    std::string spaced;
    for (std::size_t at = 0; at < name.size(); ++at) {
        const bool follows_small = at > 0 && is_small(name[at - 1]);
        if (is_capital(name[at]) && (follows_small || (at + 1 < name.size() && is_small(name[at + 1])))) spaced += ' ';
        spaced += is_small(name[at]) || is_capital(name[at]) ? name[at] : ' ';
    }
    return words_between(lower_case(spaced), " ");
}

}  // namespace

WideNumber number_in_bytes(const inspect::ElementType& type, std::span<const std::byte> bytes) {
    if (type.kind == NumberKind::floating) return *inspect::numeric_value(type, bytes);
    const u64 bits = inspect::bits_of(bytes.first(type.size));
    if (type.kind != NumberKind::signed_integer) return static_cast<WideNumber>(bits);
    const u32 spare = 64 - 8 * type.size;
    return static_cast<WideNumber>(static_cast<s64>(bits << spare) >> spare);
}

f64 typical_magnitude(std::vector<f64> numbers) {
    std::erase_if(numbers, [](f64 number) { return number == 0 || !std::isfinite(number); });
    if (numbers.empty()) return 1;
    const auto middle = numbers.begin() + std::ssize(numbers) / 2;
    std::ranges::nth_element(numbers, middle, {}, [](f64 number) { return std::abs(number); });
    return std::abs(*middle);
}

WideNumber Allowance::scale_of(WideNumber expected) const {
    return std::max<WideNumber>(std::abs(expected), least_scale);
}

bool Allowance::allows(WideNumber found, WideNumber expected) const {
    if (!std::isfinite(expected)) return found == expected || (std::isnan(found) && std::isnan(expected));
    return std::abs(found - expected) <= share * scale_of(expected) + rounding;
}

Numbers::Numbers(inspect::ElementType element, Bytes bytes) : element_(std::move(element)), bytes_(std::move(bytes)) {
    if (element_.size <= bytes_.view.size()) add_places(element_, 0, places_);
}

std::size_t Numbers::offset_of(std::size_t index) const {
    return index / places_.size() * element_.size + places_[index % places_.size()].offset;
}

WideNumber Numbers::operator[](std::size_t index) const {
    return number_in_bytes(type_of(index), bytes_.view.subspan(offset_of(index)));
}

std::string Numbers::text(std::size_t index) const {
    return inspect::value_text(type_of(index), bytes_.view.subspan(offset_of(index)));
}

NameHint hint_in_name(std::string_view name) {
    NameHint hint = NameHint::none;
    for (const std::string& word : words_in_name(name)) {
        const auto is_among = [&](std::initializer_list<std::string_view> known) {
            return std::ranges::count(known, word) != 0;
        };
        // "href" and "refc" have the letter of a side or of a matrix.
        const bool has_ref = word.size() <= 4 && (word.starts_with("ref") || word.ends_with("ref"));
        if (has_ref || is_among({"reference", "gold", "golden", "expect", "expected", "truth", "correct", "want",
                                 "wanted", "baseline", "oracle"}))
            return NameHint::reference;
        if (is_among({"cpu", "serial", "seq", "sequential", "check", "verify", "exact"})) hint = NameHint::host;
    }
    return hint;
}

}  // namespace warpchalk::reference
