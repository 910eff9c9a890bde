// Joins consecutive arithmetic instructions into one handler. It leaves every PTX register as the instructions would
// one by one, so stepping need not know of it.
#include "sim/accelerate/fusion/fused_code.hpp"
#include "sim/machine/accelerator.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_fused_instructions = 1 << 14;

struct FoundRun {
    FusedRun run;
    u32 covers = 0;  // Of the kernel's instructions.
};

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

    // By where they begin.
    std::map<Pc, FoundRun> find() {
        // Of a vast kernel, only the loops.
        int depth = kernel_.ops.size() <= most_fused_instructions ? 1 : 0;
        Pc pc = 0;
        for (; pc < kernel_.ops.size() && total_ < most_fused_instructions; ++pc) {
            depth += loops_[pc];
            const Op& op = kernel_.ops[pc];
            const auto parts = depth > 0 ? forms_.of(op, op.run, kernel_.info[pc]) : std::vector<FusedInstruction>{};
            if (parts.empty() || entered_[pc] || !run_.has_room_for(parts[0])) end_run(pc);
            if (parts.empty()) continue;
            run_.instructions.insert(run_.instructions.end(), parts.begin(), parts.end());
            ++length_;
            if (op.straight == 1) end_run(pc + 1);
        }
        end_run(pc);
        return std::move(runs_);
    }

private:
    void end_run(Pc end) {
        total_ += length_;
        if (length_ > 1) runs_[end - length_] = {run_, length_};
        length_ = 0;
        run_.instructions.clear();
    }

    const Kernel& kernel_;
    FusableForms forms_;
    std::vector<int> loops_;  // By Pc: how many begin here, less those that end.
    std::vector<bool> entered_;
    std::map<Pc, FoundRun> runs_;
    FusedRun run_;
    u32 length_ = 0;
    std::size_t total_ = 0;
};

}  // namespace

void fuse_instructions(Kernel& kernel) {
    if (!can_fuse(kernel)) return;
    const std::map<Pc, FoundRun> found = RunFinder(kernel).find();
    std::vector<const FusedRun*> runs;
    runs.reserve(found.size());
    for (const auto& [pc, one] : found) runs.push_back(&one.run);
    const FusedCode code = generate_fused_code(runs);
    if (code.entries.empty()) return;
    kernel.kept.push_back(code.owner);
    for (auto entry = code.entries.begin(); const auto& [pc, one] : found) {
        kernel.ops[pc].fused = reinterpret_cast<Handler>(*entry++);
        kernel.ops[pc].covers = one.covers;
    }
}

}  // namespace warpchalk
