#include "sim/reference/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"
#include "sim/reference/numbers/numbers_file.hpp"

namespace warpchalk::reference {
namespace {

bool is_floating(const inspect::ElementType& type) {
    return type.kind == inspect::ElementType::Kind::floating;
}

// It is odd, so that it does not keep to one column.
std::size_t sampling_stride(const Numbers& numbers) {
    constexpr std::size_t samples = 8192;
    return numbers.size() / samples | 1U;
}

// Sums in another order, and the fast functions, lose about a third of a type's digits.
f64 usual_tolerance(const Numbers& found, const Numbers& expected) {
    u32 narrowest = sizeof(f64);
    for (const Numbers* side : {&found, &expected})
        for (const Numbers::Place& place : side->places())
            if (is_floating(place.type)) narrowest = std::min(narrowest, place.type.size);
    return narrowest == sizeof(f64) ? 1e-9 : narrowest == sizeof(f32) ? 1e-4 : 1e-2;
}

// A comparison before all of its numbers have been looked at.
struct Pairing {
    Comparison comparison;
    const Reference* reference = nullptr;
    f64 likeness = 0;  // The share that agree. Zeros do not count, since unrelated arrays have those in common.
    bool is_blank = true;

    auto rank() const { return std::tuple(!is_blank, reference->is_meant, likeness); }
};

std::optional<Pairing> pairing_of(const Result& result, const Numbers& found, const Reference& reference,
                                  std::optional<f64> tolerance) {
    for (const Numbers& reading : reference.readings) {
        const inspect::ElementType& own = found.element();
        const bool borrows =
            reading.size() == 0 && (reading.element().name.empty() || reading.element().name == own.name);
        Pairing pairing{{.result = result,
                         .reference_name = reference.name,
                         .reference_title = reference.title,
                         .found = own.size == 0 ? Numbers(reading.element(), found.bytes()) : found,
                         .expected = borrows ? Numbers(own, reading.bytes()) : reading},
                        &reference};
        Comparison& pair = pairing.comparison;
        if (pair.found.size() != pair.expected.size() || pair.found.size() == 0) continue;
        const std::size_t stride = sampling_stride(pair.expected);
        std::vector<f64> sample;
        for (std::size_t at = 0; at < pair.expected.size(); at += stride)
            if (is_floating(pair.found.type_of(at))) sample.push_back(static_cast<f64>(pair.expected[at]));
        pair.allowance = {tolerance.value_or(usual_tolerance(pair.found, pair.expected)),
                          typical_magnitude(std::move(sample)), reading.rounding};
        f64 counted = 0;
        for (std::size_t at = 0; at < pair.expected.size(); at += stride) {
            if (pair.expected[at] == 0) continue;
            ++counted;
            pairing.likeness += pair.agree(pair.found[at], at) ? 1 : 0;
        }
        pairing.is_blank = counted == 0;
        pairing.likeness /= std::max(counted, 1.0);
        return pairing;
    }
    return std::nullopt;
}

bool is_own_copy(const KeptArray& kept, const Result& result) {
    return kept.copied_from - result.array.begin < result.array.bytes &&
           (kept.copied_at == 0 || (kept.copied_at >= result.first_event && kept.copied_at <= result.last_event));
}

// Of a host array's contents at several times, a result has the first that is later than itself.
bool serves(const Reference& reference, std::span<const Reference> all, const Result& result) {
    if (!reference.only_for.empty()) return reference.only_for == result.title;
    const KeptArray* kept = reference.kept;
    if (kept == nullptr) return !reference.is_result || reference.name != result.title;
    return kept->event > result.last_event && !is_own_copy(*kept, result) &&
           std::ranges::none_of(all, [&](const Reference& other) {
               return other.kept != nullptr && !kept->name.empty() && other.kept->name == kept->name &&
                      other.kept->bytes.view.size() == kept->bytes.view.size() &&
                      other.kept->event > result.last_event && other.kept->event < kept->event;
           });
}

// A reference that is meant belongs to the array that is most like it, with whatever variants leave in that array.
bool is_likely(const Pairing& pairing, std::span<const Pairing> all) {
    const Reference& reference = *pairing.reference;
    const KeptArray* kept = reference.kept;
    if (!reference.is_meant) return pairing.likeness >= 0.5 && kept->copied_from == 0;
    if (pairing.is_blank && kept != nullptr) return false;
    const Pairing* best = &pairing;
    for (const Pairing& other : all)
        if (other.reference == &reference && other.likeness > best->likeness) best = &other;
    return best->comparison.result.array.id == pairing.comparison.result.array.id || pairing.likeness >= 0.25;
}

// The host may go on to change an element of managed memory, and of its reference likewise.
Numbers as_host_left_it(const Comparison& comparison, const Reference& reference, const Recording& recording) {
    for (const KeptArray& kept : recording.host_arrays)
        if (reference.kept != nullptr && kept.copied_at == 0 && is_own_copy(kept, comparison.result) &&
            kept.event > comparison.result.last_event && kept.bytes.view.size() == comparison.found.bytes().view.size())
            return {comparison.found.element(), kept.bytes};
    return {};
}

void find_differences(Comparison& comparison, const Numbers& later) {
    comparison.differs.resize(comparison.found.size());
    WideNumber largest = 0;
    for (std::size_t at = 0; at < comparison.differs.size(); ++at) {
        const WideNumber found = comparison.found[at];
        const WideNumber apart = std::abs(found - comparison.expected[at]);
        if (apart == 0 || (later.size() != 0 && later[at] != found && comparison.agree(later[at], at))) continue;
        if (apart > largest && std::isfinite(apart)) {
            largest = apart;
            comparison.worst = at;
        }
        if (comparison.agree(found, at)) continue;
        comparison.differs[at] = true;
        if (comparison.differing++ == 0) comparison.first = at;
    }
}

std::vector<const Result*> results_asked_for(std::span<const Result> results, const std::string& name) {
    std::vector<const Result*> asked;
    std::vector<std::string> titles;
    for (const Result& result : results) {
        if (result.title == name) return {&result};
        if (!result.is_superseded && (name.empty() || result.array.name == name || result.host_name == name))
            asked.push_back(&result);
        titles.push_back(result.title);
    }
    if (asked.empty()) throw InputError(fmt::format("No result is called '{}'. {}", name, suggestion(name, titles)));
    return asked;
}

std::vector<const Reference*> references_asked_for(std::span<const Reference> references, const std::string& name) {
    std::vector<const Reference*> asked;
    std::vector<std::string> names;
    for (const Reference& reference : references) {
        if (name.empty() || reference.name == name) asked.push_back(&reference);
        if (std::ranges::count(names, reference.name) == 0) names.push_back(reference.name);
    }
    if (asked.empty()) throw InputError(fmt::format("No reference is called '{}'. {}", name, suggestion(name, names)));
    return asked;
}

std::string count_text(const std::string& title, const Numbers& numbers) {
    return fmt::format("{} has {}", title,
                       numbers.size() != 0 ? counted(numbers.size(), "number")
                                           : counted(numbers.bytes().view.size(), "byte") + " of no known type");
}

}  // namespace

bool Comparison::has_floats() const {
    return std::ranges::any_of(found.places(), is_floating, &Numbers::Place::type);
}

bool Comparison::agree(WideNumber number, std::size_t index) const {
    return (is_floating(found.type_of(index)) ? allowance : Allowance{}).allows(number, expected[index]);
}

std::size_t Comparison::find(bool is_different, std::size_t begin, std::size_t end) const {
    if (differing == (is_different ? 0 : differs.size())) return end;
    const auto at = [this](std::size_t index) { return differs.begin() + static_cast<std::ptrdiff_t>(index); };
    return static_cast<std::size_t>(std::find(at(begin), at(end), is_different) - differs.begin());
}

std::string Comparison::name_of(std::size_t index) const {
    return inspect::element_name(result.array, result.address_of(found.offset_of(index)), found.type_of(index).size);
}

Origin Comparison::origin_at(Replay& replay, std::size_t index, const OriginLimits& limits) const {
    const std::size_t offset = found.offset_of(index);
    return origin_in(replay, result, offset, found.bytes().view.subspan(offset, found.type_of(index).size), limits);
}

std::vector<Reference> host_references(const Recording& recording) {
    std::vector<Reference> references;
    for (const KeptArray& kept : recording.host_arrays) {
        const inspect::ElementType type =
            inspect::builtin_type(kept.element_type).value_or(inspect::ElementType{.name = kept.element_type});
        const NameHint needed = kept.copied_at != 0 ? NameHint::reference : NameHint::host;
        const Numbers numbers(type, kept.bytes);
        const bool is_named = !kept.name.empty();
        references.push_back({.name = is_named ? kept.name : fmt::format("unnamed-{}", references.size() + 1),
                              .title = !is_named             ? "an array that the host freed"
                                       : numbers.size() == 1 ? "the host's " + kept.name
                                                             : "the host's array " + kept.name,
                              .readings = {numbers},
                              .is_meant = hint_in_name(kept.name) >= needed,
                              .kept = &kept});
    }
    return references;
}

std::vector<Reference> own_references(Replay& replay, std::span<const Result> results, const std::string& name) {
    std::vector<Reference> references = host_references(replay.recording());
    const auto result = std::ranges::find(results, name, &Result::title);
    if (result == results.end() || std::ranges::count(references, name, &Reference::name) != 0) return references;
    return {{.name = name,
             .title = name,
             .readings = {{result->array.element, bytes_of(replay, *result)}},
             .is_result = true}};
}

Reference file_reference(std::string_view bytes, const std::string& name) {
    return {.name = name, .title = name, .readings = read_numbers_file(bytes, name), .is_meant = true};
}

std::vector<Reference> run_references(Replay& other, const std::string& title, std::span<const Result> wanted) {
    std::vector<Result> theirs = results_of(other);
    std::erase_if(theirs, [](const Result& result) { return result.is_superseded; });
    std::vector<Reference> references;
    for (const Result& own : wanted) {
        // Two programs may have different names for it.
        const auto kinship = [&](const Result& result) {
            return std::tuple(result.title == own.title, result.array.name == own.array.name,
                              result.size() == own.size(), result.last_event);
        };
        const auto twin = std::ranges::max_element(theirs, {}, kinship);
        if (twin == theirs.end() || own.is_superseded) continue;
        const bool is_anothers = std::ranges::any_of(wanted, [&](const Result& result) {
            return result.array.name == twin->array.name && result.array.name != own.array.name;
        });
        if (is_anothers) continue;
        references.push_back({.name = title,
                              .title = fmt::format("{} of {}", twin->title, title),
                              .readings = {{twin->array.element, bytes_of(other, *twin)}},
                              .is_meant = true,
                              .only_for = own.title});
    }
    return references;
}

std::vector<Comparison> compare_results(Replay& replay, std::span<const Result> results,
                                        std::span<const Reference> references, const Question& question) {
    if (results.empty() || references.empty()) return {};
    std::vector<Reference> named;
    for (const Reference* reference : references_asked_for(references, question.reference)) {
        named.push_back(*reference);
        named.back().is_meant |= !question.reference.empty();
    }
    std::vector<Pairing> pairings;
    std::vector<std::string> counts;
    std::string unfit;
    for (const Result* result : results_asked_for(results, question.array)) {
        const Numbers found(result->array.element, bytes_of(replay, *result));
        counts.push_back(count_text(result->title, found));
        std::optional<Pairing> best;
        for (const Reference& reference : named) {
            if (!serves(reference, references, *result)) continue;
            if (unfit.empty()) unfit = count_text(reference.title, reference.readings.front());
            std::optional<Pairing> pairing = pairing_of(*result, found, reference, question.tolerance);
            if (pairing && (!best || pairing->rank() > best->rank())) best = std::move(pairing);
        }
        if (best) pairings.push_back(std::move(*best));
    }
    if (unfit.empty() && question.reference.empty()) return {};
    if (unfit.empty())
        throw InputError(fmt::format("Nothing can be compared: {} is that result itself, or was gone before it came.",
                                     named.front().title));
    if (pairings.empty()) {
        constexpr std::size_t most_listed = 4;
        counts.resize(std::min(counts.size(), most_listed));
        throw InputError(fmt::format("Nothing can be compared: {}, while {}.", unfit, listed(counts)));
    }

    std::vector<Comparison> comparisons;
    const auto add = [&](const Pairing& pairing, bool likely) {
        Comparison& comparison = comparisons.emplace_back(pairing.comparison);
        comparison.is_likely = likely;
        find_differences(comparison, as_host_left_it(comparison, *pairing.reference, replay.recording()));
    };
    for (const Pairing& pairing : pairings)
        if (is_likely(pairing, pairings)) add(pairing, true);
    if (comparisons.empty()) add(*std::ranges::max_element(pairings, {}, &Pairing::rank), false);
    std::ranges::stable_partition(comparisons, [](const Comparison& one) { return one.differing != 0; });
    return comparisons;
}

f64 tolerance_value(std::string_view text) {
    const std::optional<f64> number = number_in<f64>(text);
    if (number && *number >= 0 && std::isfinite(*number)) return *number;
    throw InputError(fmt::format("'{}' is no tolerance: give a share of each value, such as 1e-3, or 0.", text));
}

}  // namespace warpchalk::reference
