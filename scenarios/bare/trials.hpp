// Runs drafts of a kernel's plan in the simulator, with code that is compiled only once.
#pragma once

#include "scenarios/bare/kernel_list.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"

namespace warpchalk::guessing {

// A longer array is slow to fill with numbers that differ.
inline constexpr s64 longest_varied_array = 1 << 19;

// Of an array, in elements; of dynamic shared memory, in bytes.
struct Touched {
    s64 first = 0;  // Never above 0.
    s64 end = 0;
    bool is_read = false;
};

struct Measurement {
    std::map<std::string, Touched> arrays;  // By key, with `shared_key` among them.
    bool is_whole = true;                   // No limit cut a block short.
};

struct Judgement {
    std::vector<Finding> errors;
    bool ended = true;  // Before the limit of a trial.
};

class Trials final : private KernelCompiler {
public:
    explicit Trials(const CompiledFile& file);

    const std::vector<ConstantFill>& constants() const { return constants_; }
    // The kernel's declaration is the first of its `kernels`. Throws Unsupported.
    std::unique_ptr<DeviceCode> declare(KernelPlan plan) const;
    // Lengthens the plan's arrays until they hold all that the kernel touches past their starts.
    Measurement measure(KernelPlan& plan) const;
    Judgement judge(const KernelPlan& plan) const;

private:
    std::shared_ptr<const CompiledKernel> compile(const KernelRequest&) const override { return file_.compiled; }
    Scenario scenario_of(const KernelPlan& plan, const std::vector<ConstantFill>& constants) const;
    Recording record(const KernelPlan& plan) const;

    const CompiledFile& file_;
    std::vector<ConstantFill> constants_;
};

}  // namespace warpchalk::guessing
