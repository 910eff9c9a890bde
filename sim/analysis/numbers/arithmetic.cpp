// The kind `arithmetic`: integer division by zero, signed overflow, and infinities and NaNs that a kernel makes.
// Not modelled: shifts, conversions from floating point to an integer, and overflow in the toolkit's own code.
#include <algorithm>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/numbers/number_lookout.hpp"
#include "sim/analysis/numbers/number_watcher.hpp"
#include "sim/analysis/numbers/number_words.hpp"

namespace warpchalk {
namespace numbers {
namespace {

class Arithmetic final : public Analysis {
public:
    explicit Arithmetic(const GlobalMemory& memory) : memory_(memory) {}

    Observer* begin_launch(const Launch& launch) override {
        watcher_ = watch_numbers(launch, facts_of(launch), found_.emplace(inspector_, memory_));
        return watcher_.get();
    }

    std::unique_ptr<Lookout> post_lookout(const Launch& launch) override {
        return post_number_lookout(launch, memory_, facts_of(launch), signs_[launch.kernel]);
    }

    void end_launch(const Launch& launch, const LaunchReport& counts, Findings& findings) override {
        std::set<u32> spoilt_lines;
        for (const Origin& origin : found_->origins()) {
            if (!origin.use) continue;
            const bool is_float = origin.use->made.making.flaw == Flaw::not_finite;
            if (is_float && is_told_already(origin, spoilt_lines)) continue;
            if (findings.is_silenced(FindingKind::arithmetic, origin.place.where)) continue;
            Finding finding = number_finding(launch, origin, counts.finished);
            if (origin.refused_at.known()) {
                findings.add_cause(std::move(finding), origin.refused_at);
            } else {
                findings.add(std::move(finding));
            }
            has_stored_infinity_ = has_stored_infinity_ || (is_float && origin.use->became != FloatClass::nan);
        }
    }

private:
    NumberFacts& facts_of(const Launch& launch) {
        return facts_.try_emplace(launch.kernel, *launch.kernel).first->second;
    }

    // Values that end up in the same place are one bug. So is a NaN made of infinities that an earlier finding left in
    // memory, where they look supplied.
    bool is_told_already(const Origin& origin, std::set<u32>& spoilt_lines) const {
        const std::size_t known = spoilt_lines.size();
        spoilt_lines.insert(origin.used_on.begin(), origin.used_on.end());
        return spoilt_lines.size() < known + origin.used_on.size() ||
               (has_stored_infinity_ && origin.is_made_from_infinities());
    }

    const GlobalMemory& memory_;
    inspect::Inspector inspector_;
    std::map<const Kernel*, NumberFacts> facts_;
    std::map<const Kernel*, SignCounts> signs_;
    std::optional<BadNumbers> found_;
    std::unique_ptr<Observer> watcher_;
    bool has_stored_infinity_ = false;
};

}  // namespace
}  // namespace numbers

std::unique_ptr<Analysis> make_arithmetic(const GlobalMemory& memory) {
    return std::make_unique<numbers::Arithmetic>(memory);
}

}  // namespace warpchalk
