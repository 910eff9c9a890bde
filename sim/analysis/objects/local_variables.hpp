// The user's own variables in the functions of a -G kernel: those in local memory, and those in registers.
#pragma once

#include <map>
#include <vector>

#include "sim/inspect/arrays.hpp"
#include "sim/machine/kernel.hpp"
#include "sim/ptx/debug_info.hpp"

namespace warpchalk {

struct LocalVariable {
    const ptx::DebugVariable* debug = nullptr;
    const ptx::DebugScope* scope = nullptr;
    u32 function = 0;
    SourceLine declared_at;

    bool is_in_memory() const { return debug->home.kind == ptx::Placement::Kind::symbol; }
    // Of one in memory: where it lies in its function's depot.
    u64 offset() const { return debug->home.value; }
    // It is a struct, or an array of them.
    bool holds_records() const;
    // So that its parts can be named by their offsets in it.
    inspect::Array as_array() const;
};

class LocalVariables {
public:
    explicit LocalVariables(const Kernel& kernel);

    const std::vector<LocalVariable>& of(u32 function) const { return functions_[function]; }
    bool any_in_memory() const { return any_in_memory_; }
    // Those that a register holds at some time, by index into ptx::Function::registers.
    std::map<u32, std::vector<const LocalVariable*>> by_register(u32 function) const;

    // Where an address in a local Region lies in its function's depot.
    u64 depot_offset(const Region& region, Address address) const;
    // Null for a temporary, or a library's variable.
    const LocalVariable* at(const Region& region, Address address) const;

private:
    const Kernel& kernel_;
    std::vector<std::vector<LocalVariable>> functions_;
    bool any_in_memory_ = false;
};

// The register through which a -G function reaches its own depot.
bool is_frame_pointer(const ptx::Function& function, const ptx::Operand& operand);

}  // namespace warpchalk
