#include "scenarios/grading/program/derivation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "scenarios/grading/program/kernel_work.hpp"

namespace warpchalk::grading {
namespace {

// Results may be bits, and a better algorithm may need far fewer instructions.
constexpr u64 most_items_in_word = 64;
constexpr u64 most_instructions_saved = 256;

std::vector<OutputItems> items_of(const RightRun& right, const SolutionRun& run) {
    const ProgramRules& rules = *right.exercise.program;
    const std::vector<ProgramOutput>& outputs = rules.inputs[right.input].outputs;
    std::vector<OutputItems> items;
    items.reserve(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i)
        items.emplace_back(rules, outputs[i], run.outputs[i].value_or(""), right.run.outputs[i]->size() + 1);
    return items;
}

// How a program's outputs change when the device's results do.
struct Response {
    std::vector<bool> follows;
    bool keeps_shape = true;
};

Response response_of(const RightRun& right, const std::vector<OutputItems>& usual, std::vector<u64> spared) {
    constexpr u64 spare_launches = 16;
    const std::vector<OutputItems> disturbed =
        items_of(right, right.disturbed({std::move(spared), 2 * right.flow.launches + spare_launches}));
    Response response;
    for (std::size_t i = 0; i < usual.size(); ++i) {
        const std::size_t first = response.follows.size();
        response.follows.resize(first + usual[i].size());
        for (const std::size_t item : usual[i].differences(disturbed[i], right.exercise.tolerance))
            response.follows[first + item] = true;
        response.keeps_shape = response.keeps_shape && disturbed[i].size() == usual[i].size();
    }
    return response;
}

// An even sample of the numbers that follow the device's results.
class SoughtNumbers {
public:
    SoughtNumbers(const std::vector<OutputItems>& outputs, const std::vector<bool>& follows, f64 tolerance) {
        constexpr std::size_t most_sought = 64;
        const std::size_t stride = static_cast<std::size_t>(std::ranges::count(follows, true)) / most_sought + 1;
        std::size_t index = 0;
        std::size_t seen = 0;
        for (const OutputItems& items : outputs) {
            for (std::size_t i = 0; i < items.size() && index < follows.size(); ++i) {
                const auto value = static_cast<f64>(items[i].value);
                if (!follows[index++] || items[i].kind == OutputItem::Kind::word || !std::isfinite(value) ||
                    seen++ % stride != 0)
                    continue;
                const f64 rounding = items[i].kind == OutputItem::Kind::integer ? 0.5 : items[i].last_place;
                sought_.push_back({value, rounding + std::max(tolerance, 1e-6) * std::abs(value)});
            }
        }
        std::ranges::sort(sought_, {}, &Sought::value);
    }

    bool are_mostly_found() const { return found_ != 0 && 2 * found_ >= sought_.size(); }

    // Its bytes have no type, so each is tried. The host may add up a piece.
    void look_in(const ResultPiece& piece) {
        const Words& words = piece.words;
        const auto wide = [&](std::size_t at) { return (u64{words[at + 1]} << 32U) | words[at]; };
        look_among(words.size(), [&](std::size_t i) { return std::bit_cast<f32>(words[i]); });
        look_among(words.size(), [&](std::size_t i) { return std::bit_cast<s32>(words[i]); });
        look_among(words.size() / 2, [&](std::size_t i) { return std::bit_cast<f64>(wide(2 * i)); });
        look_among(words.size() / 2, [&](std::size_t i) { return std::bit_cast<s64>(wide(2 * i)); });
        look_among(words.size(), [&](std::size_t i) { return words[i]; });
        look_among(4 * words.size(), [&](std::size_t i) { return (words[i / 4] >> (8 * (i % 4))) & 0xffU; });
    }

private:
    struct Sought {
        f64 value = 0;
        f64 slack = 0;
        bool is_found = false;
    };

    template <class Number>
    void look_among(std::size_t count, Number number) {
        f64 sum = 0;
        for (std::size_t i = 0; i < count && !are_mostly_found(); ++i) {
            const auto value = static_cast<f64>(number(i));
            sum += value;
            note(value);
        }
        note(sum);
    }

    void note(f64 value) {
        const auto finds = [&](Sought& sought) {
            if (!(std::abs(sought.value - value) <= sought.slack)) return false;
            found_ += std::exchange(sought.is_found, true) ? 0 : 1;
            return true;
        };
        const auto middle = std::ranges::lower_bound(sought_, value, {}, &Sought::value);
        for (auto above = middle; above != sought_.end() && finds(*above);) ++above;
        for (auto below = middle; below != sought_.begin() && finds(*std::prev(below));) --below;
    }

    std::vector<Sought> sought_;
    std::size_t found_ = 0;
};

// The results, parted into those that kernels worked out and the rest.
struct SortedResults {
    std::vector<const ResultPiece*> worked;
    std::vector<u64> idle;  // By name.
    u64 changed = 0;        // Words of the first, as is the next.
    u64 combined = 0;

    SortedResults(const DataFlow& flow, const std::vector<PieceWork>& work,
                  const std::function<bool(const PieceWork&)>& is_idle) {
        for (std::size_t i = 0; i < work.size(); ++i) {
            if (flow.results[i].words.empty()) continue;
            if (is_idle(work[i])) {
                idle.push_back(flow.results[i].name);
                continue;
            }
            worked.push_back(&flow.results[i]);
            changed += work[i].changed;
            combined += work[i].combined;
        }
    }

    bool hold(SoughtNumbers numbers) const {
        for (const ResultPiece* piece : worked) {
            if (!piece->text.empty()) return true;
            numbers.look_in(*piece);
        }
        return numbers.are_mostly_found();
    }
};

bool follows_enough(const Derivation& standard, const std::vector<bool>& follows) {
    u64 asked = 0;
    u64 given = 0;
    for (std::size_t i = 0; i < standard.follows.size(); ++i) {
        asked += standard.follows[i] ? 1 : 0;
        given += standard.follows[i] && i < follows.size() && follows[i] ? 1 : 0;
    }
    // Otherwise labels are among those asked for.
    constexpr u64 most_items_for_each_result = 32;
    return standard.follows_exactly ? 2 * given >= asked : given > asked / most_items_for_each_result;
}

DerivationVerdict verdict_on(const Derivation& standard, const RightRun& solution,
                             const std::vector<OutputItems>& items, const std::vector<PieceWork>& work) {
    const auto is_handed_back = [&](const PieceWork& piece) {
        return (piece.is_copy && !piece.says_little) ||
               (standard.combines && piece.changed != 0 && piece.combined == 0);
    };
    const SortedResults results(solution.flow, work, is_handed_back);
    DerivationVerdict verdict;
    if (standard.computes && solution.flow.has_all_results) {
        if (results.worked.empty() && results.idle.empty()) return {"The host takes no result from the device."};
        if (results.worked.empty())
            return {
                "The kernels only hand back what the host gave them, or change each element by itself where the task "
                "combines several."};
        if (standard.prints_results && !results.hold({items, standard.follows, solution.exercise.tolerance})) {
            const u64 items_asked = standard.follows_exactly ? std::ranges::count(standard.follows, true) : 0;
            if ((standard.responds && results.changed <= items_asked / most_items_in_word) ||
                (standard.combines && results.combined == 0))
                return {"Its numbers are not among the kernels' results, and those do not come from the input."};
            verdict.host_reworks = true;
        }
    }
    if (!follows_enough(standard, response_of(solution, items, results.idle).follows))
        return {"It stays the same when what the kernels work out is changed on its way to the host."};
    return verdict;
}

}  // namespace

Derivation derivation_of_reference(const RightRun& reference, bool libraries_compute) {
    const FlowOptions options{.libraries_compute = libraries_compute};
    const auto sorted_in_round = [&](u32 round) {
        return SortedResults(reference.flow, work_in_round(reference.recording, reference.flow, options, round, true),
                             [](const PieceWork& piece) { return piece.is_copy || piece.says_little; });
    };
    const auto combines = [](const SortedResults& sorted) {
        return sorted.combined != 0 && 4 * sorted.combined >= sorted.changed;
    };
    const SortedResults results = sorted_in_round(0);
    const std::vector<OutputItems> items = items_of(reference, reference.run);
    Response response = response_of(reference, items, results.idle);
    Derivation standard{.computes = std::ranges::count(response.follows, true) != 0,
                        .responds = results.changed != 0,
                        .combines = combines(results),
                        .libraries_compute = libraries_compute,
                        .instructions = reference.flow.instructions};
    for (u32 round = 1; round < rounds_against_chance && standard.combines && results.combined < words_against_chance;
         ++round)
        standard.combines = combines(sorted_in_round(round));
    if (!standard.computes) response = response_of(reference, items, {});
    standard.follows = std::move(response.follows);
    standard.follows_exactly = response.keeps_shape;
    standard.prints_results = results.hold({items, standard.follows, reference.exercise.tolerance});
    return standard;
}

DerivationVerdict judge_derivation(const Derivation& standard, const RightRun& solution) {
    if (!standard.asks_anything()) return {};
    if (standard.instructions != 0 && solution.flow.launches == 0 && !standard.libraries_compute)
        return {"No kernel is launched."};
    if (most_instructions_saved * solution.flow.instructions < standard.instructions && !standard.libraries_compute)
        return {"The kernels do far too little to have worked it out."};
    const std::vector<OutputItems> items = items_of(solution, solution.run);
    if (!standard.computes) return verdict_on(standard, solution, items, {});

    const FlowOptions options{.libraries_compute = standard.libraries_compute};
    std::vector<PieceWork> work = work_in_round(solution.recording, solution.flow, options, 0, false);
    DerivationVerdict verdict = verdict_on(standard, solution, items, work);
    const auto may_be_chance = [](const PieceWork& piece) {
        return piece.combined == 0 && piece.changed < words_against_chance && !piece.says_little;
    };
    const auto is_doubtful = [&](const PieceWork& piece) {
        return may_be_chance(piece) && (piece.changed != 0 || piece.is_copy || standard.responds);
    };
    if (verdict.problem.empty() || std::ranges::none_of(work, is_doubtful)) return verdict;
    for (u32 round = 1; round < rounds_against_chance; ++round) {
        const std::vector<PieceWork> again = work_in_round(solution.recording, solution.flow, options, round, false);
        for (std::size_t i = 0; i < work.size(); ++i) {
            work[i].changed = std::max(work[i].changed, again[i].changed);
            work[i].combined = std::max(work[i].combined, again[i].combined);
            work[i].is_copy = work[i].is_copy && again[i].is_copy;
        }
    }
    return verdict_on(standard, solution, items, work);
}

}  // namespace warpchalk::grading
