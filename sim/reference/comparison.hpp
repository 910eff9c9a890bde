// A result beside its reference: which reference is meant, and which numbers differ.
#pragma once

#include "sim/reference/results.hpp"

namespace warpchalk::reference {

struct Reference {
    std::string name;   // By which the user asks for it.
    std::string title;  // In a sentence: "the host's array ref".
    std::vector<Numbers>
        readings;           // The first with as many numbers as the result counts. An untyped one takes its type.
    bool is_meant = false;  // The user named it, or its name says so.
    const KeptArray* kept = nullptr;
    std::string only_for;    // The title of a result, if it is that of another run.
    bool is_result = false;  // Of this run, under its title.
};

// The host's arrays that the recording has kept. It must outlive them.
std::vector<Reference> host_references(const Recording& recording);
// Those, unless `name` is only that of a result: then that one, as the reference of the others.
std::vector<Reference> own_references(Replay& replay, std::span<const Result> results, const std::string& name);
// Throws InputError if the bytes hold no numbers.
Reference file_reference(std::string_view bytes, const std::string& name);
// What another run leaves, for each of `wanted` that it has too. `title` is the run's: "version=tiled".
std::vector<Reference> run_references(Replay& other, const std::string& title, std::span<const Result> wanted);

// Indices count the numbers of `found`.
struct Comparison {
    Result result;
    std::string reference_name;
    std::string reference_title;
    Numbers found;
    Numbers expected;
    // There is a sign that this is the result's reference, and not merely as long as it.
    bool is_likely = false;

    Allowance allowance;  // For floating-point numbers. Integers must be equal.
    std::vector<bool> differs;
    std::size_t differing = 0;
    std::optional<std::size_t> first;
    std::optional<std::size_t> worst;  // Of those that are finite on both sides and not equal, whether allowed or not.

    bool has_floats() const;
    bool agree(WideNumber number, std::size_t index) const;
    // The first from `begin` on that is or is not different, or else `end`.
    std::size_t find(bool is_different, std::size_t begin, std::size_t end) const;
    // "c[17]", "p[3].x"
    std::string name_of(std::size_t index) const;
    Origin origin_at(Replay& replay, std::size_t index, const OriginLimits& limits) const;
};

struct Question {
    std::string array;             // A result's title or its array's name; empty for those that the references suit.
    std::string reference;         // Likewise a reference's name.
    std::optional<f64> tolerance;  // Without it, one that suits the types.
};

// Each result that the question leaves, beside the reference that suits it best. The likely pairs, if there are any,
// and those that differ first; otherwise the one best guess. Empty if no result has a reference at all.
// Throws InputError for a name that nothing has, and if no reference is as long as any result.
std::vector<Comparison> compare_results(Replay& replay, std::span<const Result> results,
                                        std::span<const Reference> references, const Question& question);

// "1e-3", "0". Throws InputError for anything but a number that is not negative.
f64 tolerance_value(std::string_view text);

}  // namespace warpchalk::reference
