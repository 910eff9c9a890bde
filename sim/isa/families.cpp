#include "sim/isa/instruction_set.hpp"

namespace warpchalk {

void define_atomics(InstructionSet& isa);
void define_barriers(InstructionSet& isa);
void define_control_flow(InstructionSet& isa);
void define_load_store(InstructionSet& isa);
void define_warp_collectives(InstructionSet& isa);

const InstructionSet& instruction_set() {
    static const InstructionSet set = [] {
        InstructionSet isa;
        define_atomics(isa);
        define_barriers(isa);
        define_control_flow(isa);
        define_load_store(isa);
        define_warp_collectives(isa);
        return isa;
    }();
    return set;
}

}  // namespace warpchalk
