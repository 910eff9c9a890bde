// Reads a run against its source. It keeps the parsed source and what it has learnt of each kernel, so make one for
// a Replay and drop it with that Replay. It is not for several threads at once.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/inspect/arrays.hpp"
#include "sim/model/step.hpp"
#include "sim/source/explanation.hpp"

namespace warpchalk::inspect {

class KernelSource;

// A statement, the condition of one, or one part of a `for` header.
struct ClausePlace {
    ClauseKind kind = ClauseKind::statement;
    SourceRange range;
};

// How the condition of an `if` or a loop came out for the lanes of a warp.
struct Decision {
    std::string condition;  // "i < n"
    ClausePlace place;
    LaneMask held = 0;
    LaneMask failed = 0;
};

struct ThreadLabel {
    std::string name;  // "i"
    s64 value = 0;
};

class Inspector {
public:
    Inspector();
    ~Inspector();
    Inspector(const Inspector&) = delete;
    Inspector& operator=(const Inspector&) = delete;

    // The clause that the warp's step belongs to.
    std::optional<ClausePlace> clause(const WarpView& warp);
    // Empty unless the step is the branch that settles a whole condition. Cheap enough to ask at every step.
    std::optional<Decision> decision(const Step& step, const WarpView& warp);
    // The text that made a lane's access, such as `in[i * stride + offset]`, to underline. It needs no earlier step.
    std::optional<SourceRange> access_range(const Step& step, const WarpView& warp, u32 lane);

    // The variables that best tell a kernel's threads apart, with the values that they start with: `i`, or `row`
    // and `col`. They are worked out from the source, so the thread need not have run. Empty if there are none.
    std::vector<ThreadLabel> labels(const Launch& launch, ThreadId thread);
    // The same variables as they are now, where the build keeps them: a grid-stride loop's `i` moves on.
    std::vector<ThreadLabel> labels(const WarpView& warp, u32 lane);

    // By the kernel's name for it, and remembered. The reference lasts as long as the Inspector.
    const Array& array(const WarpView& warp, const Region& region);
    // The same or, where that is carved into tiles, the one that holds the address or lies nearest.
    const Array& array(const WarpView& warp, const Region& region, Address address);
    // `tiles_of` one of Kernel::shared_arrays, remembered likewise.
    const std::vector<Array>& tiles(const Launch& launch, u32 id);
    KernelSource& source_of(const Kernel& kernel);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace warpchalk::inspect
