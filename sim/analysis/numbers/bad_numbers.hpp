// The bad numbers of one launch: where each was made, and whether it was used.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/analysis/numbers/labels.hpp"
#include "sim/analysis/numbers/number_bits.hpp"
#include "sim/explain/inspector.hpp"
#include "sim/explain/written_operation.hpp"
#include "sim/machine/global_memory.hpp"

namespace warpchalk::numbers {

enum class Flaw : u8 { overflow, zero_divisor, not_finite };

struct Number {
    u64 bits = 0;
    ptx::Type type = ptx::Type::s32;  // Never a pair.
};

// What one lane computed.
struct Making {
    Flaw flaw = Flaw::overflow;
    std::vector<Number> operands;
    Number result;
};

// One instruction, reached through the same calls, that has made bad numbers.
struct Origin {
    struct Instance {
        ThreadId thread;
        StepName step;
        Making making;
    };
    struct Use {
        Instance made;
        SourceLine where;
        std::string element;  // To which it was stored; empty if it was printed, or is an integer.
        FloatClass became = FloatClass::finite;
    };

    Occurrence place;
    Operation operation = Operation::other;
    bool is_atomic = false;
    std::string function;  // The toolkit's that the user called, if it was made in one.
    inspect::WrittenOperation written;
    bool shows_operands = true;  // They are the user's, and not a step on the toolkit's way.
    ThreadSet threads;
    std::optional<Use> use;
    std::set<u32> used_on;  // By OpInfo::line_id.
    SourceLine refused_at;  // Of an access that it sent astray.
    Label latest = 0;

    // Of one that was used.
    bool is_made_from_infinities() const;
};

// As C writes it; 0 if it has no operator.
char sign_of(Operation operation);

// A wrong integer spoils all that is computed from it; an infinity or a NaN only what is again one.
constexpr bool is_integer_label(Label label) {
    return (label & 1U) != 0;
}

class BadNumbers {
public:
    BadNumbers(inspect::Inspector& inspector, const GlobalMemory& memory) : inspector_(inspector), memory_(memory) {}

    // Of the instruction being executed. 0 if the source shows that it is meant.
    Label add(const WarpView& warp, u32 lane, Making making);
    // `stored_to` is 0 unless it leaves for global memory.
    void use(const WarpView& warp, Label label, FloatClass became = FloatClass::finite, Address stored_to = 0,
             u32 width = 0);
    void refuse(const WarpView& warp, Label label);

    // In the order in which they first made one.
    const std::deque<Origin>& origins() const { return origins_; }

private:
    Origin describe(const WarpView& warp, u32 lane, const Making& making);

    inspect::Inspector& inspector_;
    const GlobalMemory& memory_;
    std::deque<Origin> origins_;
    std::map<std::pair<std::vector<Pc>, Flaw>, Origin*> by_calls_;
    std::vector<std::pair<Origin*, Origin::Instance>> instances_;  // A label is 2 or 3 more than twice its index.
};

}  // namespace warpchalk::numbers
