#include "sim/guess/indices/kernel_use.hpp"

#include <algorithm>

namespace warpchalk::guessing {

std::optional<s64> KernelUse::value_of(const Polynomial& value) const {
    u64 sum = 0;
    for (const auto& [product, coefficient] : value.terms()) {
        auto term = static_cast<u64>(coefficient);
        for (const Atom& atom : product) {
            const auto known = values.find(atom);
            if (known == values.end()) return std::nullopt;
            term *= static_cast<u64>(known->second);
        }
        sum += term;
    }
    return static_cast<s64>(sum);
}

const Unknown* KernelUse::unknown(const Atom& atom) const {
    const auto found = unknowns.find(atom);
    return found == unknowns.end() ? nullptr : &found->second;
}

bool KernelUse::has_atom_of(Unknown::Kind kind, const Polynomial& value) const {
    return std::ranges::any_of(
        value.atoms(), [&](const Atom& atom) { return unknown(atom) != nullptr && unknown(atom)->kind == kind; });
}

std::set<Atom> KernelUse::origins(const Polynomial& value) const {
    std::set<Atom> all;
    for (const Atom& atom : value.atoms()) {
        all.insert(atom);
        if (const Unknown* known = unknown(atom)) all.insert(known->from.begin(), known->from.end());
    }
    return all;
}

bool KernelUse::depends_on(const Polynomial& value, std::string_view prefix) const {
    return std::ranges::any_of(origins(value), [&](const Atom& atom) { return atom.starts_with(prefix); });
}

bool KernelUse::has_any_word(std::string_view list) const {
    return std::ranges::any_of(words, [&](const std::string& word) { return inspect::is_among(word, list); });
}

}  // namespace warpchalk::guessing
