#include "sim/shapes/index_terms.hpp"

#include <algorithm>

namespace warpchalk::shapes {
namespace {

using guessing::Atom;
using guessing::Polynomial;
using guessing::Unknown;

class TermReader {
public:
    TermReader(const guessing::KernelUse& use, const Launch& launch) : use_(use), launch_(launch) {}

    // `outer` holds the products that the sum lies within. False if it is not understood.
    bool spread(const Polynomial& sum, const IndexTerm& outer) {
        constexpr u32 most_parts = 128;
        for (const auto& [product, coefficient] : sum.terms()) {
            Polynomial::Product factors = product;
            const auto varying = std::ranges::find_if(product, guessing::varies);
            if (varying == product.end()) continue;
            IndexTerm term = outer;
            if (std::erase_if(factors, guessing::varies) > 1 || ++parts_ > most_parts ||
                !scale(term.stride, factors, coefficient))
                return false;
            term.is_step = !factors.empty();
            if (term.is_step && term.levels.empty()) term.levels.push_back(term.stride);
            const Unknown* unknown = use_.unknown(*varying);
            if (unknown == nullptr || unknown->kind != Unknown::Kind::scaled) {
                add(std::move(term), *varying, unknown);
                continue;
            }
            const auto& [by, times] = *unknown->divisor.terms().begin();
            if (!scale(term.stride, by, times)) return false;
            term.levels.push_back(term.stride);
            if (!spread(unknown->dividend, term)) return false;
        }
        return true;
    }

    std::vector<IndexTerm> terms;

private:
    bool scale(Stride& stride, const Polynomial::Product& factors, s64 coefficient) const {
        constexpr u64 longest = u64{1} << 48;
        Polynomial product;
        product.add(factors, coefficient);
        const auto bits = static_cast<u64>(use_.value_of(product).value_or(0));
        const u64 size = std::min(bits, 0 - bits);
        if (size == 0 || size > longest / stride.bytes) return false;
        stride.bytes *= size;
        stride.factors.insert(stride.factors.end(), factors.begin(), factors.end());
        std::ranges::sort(stride.factors);
        return true;
    }

    void add(IndexTerm term, const Atom& atom, const Unknown* unknown) {
        using Kind = IndexTerm::Kind;
        bool is_loaded = false;
        for (const Atom& origin : use_.origins(Polynomial(atom))) {
            const bool of_thread = origin.starts_with("threadIdx.");
            const Unknown* made = use_.unknown(origin);
            is_loaded = is_loaded || (made != nullptr && made->kind == Unknown::Kind::loaded);
            if (!of_thread && !origin.starts_with("blockIdx.")) continue;
            const auto axis = static_cast<u32>(origin.back() - 'x') % 3;
            (of_thread ? term.axes.thread : term.axes.block) |= 1U << axis;
            term.is_zero = unknown == nullptr && along(of_thread ? launch_.block : launch_.grid, axis) == 1;
        }
        term.atom = atom;
        if (unknown == nullptr) {
            term.kind = Kind::coordinate;
        } else if (unknown->kind == Unknown::Kind::loop && unknown->from.empty()) {
            term.kind = Kind::round;
        } else if (term.axes.all() == 0 && !is_loaded && !unknown->from.empty()) {
            term.kind = Kind::stage;
        }
        terms.push_back(std::move(term));
    }

    const guessing::KernelUse& use_;
    const Launch& launch_;
    u32 parts_ = 0;
};

}  // namespace

bool Stride::is_multiple_of(const Stride& other) const {
    return bytes % other.bytes == 0 && std::ranges::includes(factors, other.factors);
}

std::vector<IndexTerm> terms_of(const Polynomial& index, const guessing::KernelUse& use, const Launch& launch) {
    TermReader reader(use, launch);
    if (!reader.spread(index, {})) return {};
    return std::move(reader.terms);
}

}  // namespace warpchalk::shapes
