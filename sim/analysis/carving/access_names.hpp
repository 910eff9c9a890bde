// Through which carved array an access to dynamic shared memory is made, as the source has it.
#pragma once

#include "sim/explain/kernel_source.hpp"
#include "sim/inspect/carved_arrays.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::carving {

class AccessNames {
public:
    explicit AccessNames(inspect::KernelSource& source) : source_(source) {}

    // Empty if that is not clear. The answer for the first thread to come this way stands for all.
    std::optional<u32> array_of(const WarpView& warp, const WarpAccess& access, const inspect::Carving& carving);

private:
    std::optional<u32> work_out(const WarpView& warp, const WarpAccess& access, const inspect::Carving& carving,
                                const std::vector<Pc>& callers);

    inspect::KernelSource& source_;
    std::map<u64, std::optional<u32>> known_;  // By the digest of the stack.
    // In `a[i] + b[i]` both may be one address, and are then taken in turn. With the calls, the kind and the byte.
    std::set<std::tuple<const inspect::Expr*, std::vector<Pc>, AccessKind, u64>> taken_;
};

}  // namespace warpchalk::carving
