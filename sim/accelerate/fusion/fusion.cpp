// Joins consecutive arithmetic instructions into one handler, which passes values on in the processor's
// registers. It leaves every PTX register as the instructions would one by one, so stepping need not know of it.
// It fuses nothing without AVX2, on a machine with warps of 64, or where the system forbids generated code.
#include <algorithm>
#include <map>
#include <optional>

#include "sim/accelerate/fusion/fused_code.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/vector/handlers.hpp"
#include "sim/machine/accelerator.hpp"

namespace warpchalk {
namespace {

// The processor overlaps the vectors of a run only if it is short.
constexpr std::size_t longest_fused_run = 32;
constexpr std::size_t most_fused_instructions = 1 << 14;

// An instruction is known by the handler that its family chose, so any form that needs more than that stays as it is.
std::map<Handler, Fusable> fusable_handlers() {
    using namespace vectorized;
    using ptx::Type;
    return {
        {integer(Operation::move, Type::u32), Fusable::move},
        {integer(Operation::add, Type::u32), Fusable::add},
        {integer(Operation::sub, Type::u32), Fusable::sub},
        {integer(Operation::mul, Type::u32), Fusable::mul},
        {integer(Operation::mad, Type::u32), Fusable::mad},
        {integer(Operation::bit_and, Type::u32), Fusable::bit_and},
        {integer(Operation::bit_or, Type::u32), Fusable::bit_or},
        {integer(Operation::bit_xor, Type::u32), Fusable::bit_xor},
        {integer(Operation::shl_within_width, Type::u32), Fusable::shl},
        {integer(Operation::min, Type::s32), Fusable::min_signed},
        {integer(Operation::max, Type::s32), Fusable::max_signed},
        {integer(Operation::min, Type::u32), Fusable::min_unsigned},
        {integer(Operation::max, Type::u32), Fusable::max_unsigned},
        {conversion(Type::f32, Type::s32), Fusable::to_float},
        {floating(Operation::add, Type::f32, false), Fusable::float_add},
        {floating(Operation::sub, Type::f32, false), Fusable::float_sub},
        {floating(Operation::mul, Type::f32, false), Fusable::float_mul},
        {floating(Operation::mad, Type::f32, false), Fusable::float_fma},
        {comparison(Operation::equal, Type::u32, false), Fusable::equal},
        {comparison(Operation::less, Type::s32, false), Fusable::less_signed},
        {comparison(Operation::less, Type::u32, false), Fusable::less_unsigned},
        {comparison(Operation::equal, Type::f32, false), Fusable::float_equal},
        {comparison(Operation::less, Type::f32, false), Fusable::float_less},
        {comparison(Operation::less_or_equal, Type::f32, false), Fusable::float_at_most},
    };
}

std::optional<Fusable> predicate_logic(const OpInfo& info) {
    if (info.type != ptx::Type::pred || info.read_as(OperandRole::guard) != nullptr || info.clock) return std::nullopt;
    if (info.operation == Operation::bit_and) return Fusable::both;
    if (info.operation == Operation::bit_or) return Fusable::either;
    return info.operation == Operation::bit_xor ? std::optional(Fusable::just_one) : std::nullopt;
}

class RunFinder {
public:
    explicit RunFinder(const Kernel& kernel)
        : kernel_(kernel), loops_(kernel.ops.size() + 1), entered_(kernel.ops.size()) {
        for (Pc pc = 0; pc < kernel.ops.size(); ++pc) {
            for (const Pc target : kernel.info[pc].targets) {
                entered_[target] = true;
                if (target > pc) continue;
                ++loops_[target];
                --loops_[pc];
            }
        }
    }

    std::vector<FusedRun> find() {
        // Of a vast kernel, only the loops.
        int depth = kernel_.ops.size() <= most_fused_instructions ? 1 : 0;
        for (Pc pc = 0; pc < kernel_.ops.size() && total_ < most_fused_instructions; ++pc) {
            depth += loops_[pc];
            const std::optional<Fusable> operation = depth > 0 ? operation_at(pc) : std::nullopt;
            const bool full = run_.size() == longest_fused_run || comparisons_ == most_fused_comparisons;
            if (!operation || entered_[pc] || full) end_run();
            if (!operation) continue;
            run_.push_back({*operation, &kernel_.ops[pc]});
            comparisons_ += is_comparison(*operation) ? 1 : 0;
            if (kernel_.ops[pc].straight == 1) end_run();
        }
        end_run();
        return std::move(runs_);
    }

private:
    std::optional<Fusable> operation_at(Pc pc) const {
        if (const auto found = handlers_.find(kernel_.ops[pc].run); found != handlers_.end()) return found->second;
        return predicate_logic(kernel_.info[pc]);
    }

    void end_run() {
        total_ += run_.size();
        if (run_.size() > 1) runs_.push_back(run_);
        run_.clear();
        comparisons_ = 0;
    }

    const Kernel& kernel_;
    std::map<Handler, Fusable> handlers_ = fusable_handlers();
    std::vector<int> loops_;  // By Pc: how many begin here, less those that end.
    std::vector<bool> entered_;
    std::vector<FusedRun> runs_;
    FusedRun run_;
    u32 comparisons_ = 0;
    std::size_t total_ = 0;
};

}  // namespace

void fuse_instructions(Kernel& kernel) {
    const u32 word_lanes = vectorized::word_lanes();
    if (word_lanes < 8 || kernel.ops[0].cell_count != 32) return;
    const std::vector<FusedRun> runs = RunFinder(kernel).find();
    if (runs.empty()) return;
    const FusedCode code = generate_fused_code(runs, word_lanes);
    kernel.kept.push_back(code.owner);
    for (std::size_t run = 0; run < code.handlers.size(); ++run) {
        Op& first = kernel.ops[runs[run].front().op->pc];
        first.fused = code.handlers[run];
        first.covers = static_cast<u32>(runs[run].size());
    }
}

}  // namespace warpchalk
