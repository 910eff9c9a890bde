// Which instructions of a kernel can follow which. A call is stepped over: paths stay within one function.
#pragma once

#include <map>
#include <vector>

#include "sim/base/function_ref.hpp"
#include "sim/machine/kernel.hpp"

namespace warpchalk {

// Says for each Pc whether it belongs.
using CodeSet = std::vector<bool>;

class CodePaths {
public:
    explicit CodePaths(const Kernel& kernel);

    const std::vector<Pc>& successors(Pc pc) const { return successors_[pc]; }
    // What can run after `pc`, which itself belongs only in a loop. Paths end before an instruction that `blocks`.
    CodeSet after(Pc pc, FunctionRef<bool(Pc)> blocks) const { return spread({pc}, successors_, blocks); }
    CodeSet after(Pc pc) const;
    CodeSet before(Pc pc, FunctionRef<bool(Pc)> blocks) const { return spread({pc}, predecessors_, blocks); }
    CodeSet before(Pc pc) const;

    // Whether this instruction or a later one may read what the slot holds now.
    bool is_live(Slot slot, Pc pc);

private:
    using Edges = std::vector<std::vector<Pc>>;

    static CodeSet spread(std::vector<Pc> work, const Edges& edges, FunctionRef<bool(Pc)> blocks);

    const Kernel& kernel_;
    Edges successors_;
    Edges predecessors_;
    std::map<std::pair<u32, Slot>, CodeSet> live_;  // By function.
};

}  // namespace warpchalk
