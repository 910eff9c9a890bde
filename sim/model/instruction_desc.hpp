// What an instruction is, for all that does not execute it. Its definition in `sim/isa` says this once, mostly by the
// way it decodes its operands, and nothing else looks at an opcode or a modifier.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "sim/model/access_cost.hpp"
#include "sim/ptx/module.hpp"

namespace warpchalk {

// The byte offset of a register in its frame. Immediates, addresses of symbols and special registers have slots
// too, filled when the frame is made, so a handler never asks what kind an operand is.
using Slot = u32;

enum class OpKind : u8 {
    compute,
    access,  // To memory, other than parameters passed by name.
    fence,
    // These steer the warp.
    branch,
    call,
    ret,
    exit,
    barrier,
    warp_sync,
};

// What it computes or, of an atomic, does to memory. On integers, only the plain form that wraps round has a name.
// clang-format off
enum class Operation : u8 {
    other,   // All that it writes may depend on all that it reads, from registers and from memory.
    opaque,  // It also depends on other threads, in ways that are not described: tensor cores, textures, barriers.
    move, pack, unpack, select, convert, convert_address, round_to_whole,
    add, sub, neg, abs, min, max, mul, mul_hi, mul_wide, mad, mad_wide, div, rem,
    rcp, sqrt, rsqrt, ex2, div_approx, div_full,
    bit_and, bit_or, bit_xor, bit_not, shl, shr, shl_within_width,
    // Of the first two `reads`. The result may be inverted, and `compare` is any form that does more.
    equal, less, less_or_equal, less_or_greater, unordered, compare,
    load, store, copy_memory, increment, decrement, exchange, compare_and_swap,
    call,   // Its kind is `compute` if the driver supplies the function.
    leave,  // A return or an exit, unlike a trap.
    active_mask,
};
// clang-format on

enum class ExecutionUnit : u8 { integer, fp16, fp32, fp64, special_function, tensor, load_store, texture, control };

// PTX ISA, "Memory Consistency Model". From `relaxed` on, an access is atomic.
enum class Ordering : u8 { weak, volatile_, relaxed, acquire, release, acquire_release };
enum class Scope : u8 { block, device };

struct Semantics {
    Ordering ordering = Ordering::weak;
    Scope scope = Scope::device;
    bool reaches_host = false;  // Its scope is the whole system.
};

// An instruction's part in asynchronous copies.
struct CopyStep {
    enum class Action : u8 { none, start, commit, wait, commit_and_wait, signal };
    // What a copy ends with: a group of small copies, a group of bulk ones, or the mbarrier that it names.
    enum class Ending : u8 { group, bulk_group, mbarrier };

    Action action = Action::none;
    Ending ending = Ending::group;
    bool sources_only = false;  // The wait lasts only until the sources have been read.
    u32 groups_left = 0;        // The newest ones, which the wait does not cover.
};

enum class OperandRole : u8 {
    value,
    address,
    expected,      // By a compare-and-swap.
    exchanged,     // What a lane brings to an operation of its warp.
    control,       // It only chooses: a value, a lane, a number of bytes.
    thread_count,  // Of a barrier that is not for the whole block.
    guard,
};

// A register that an instruction reads or writes. It stands for its slot.
struct OperandUse {
    Slot slot = 0;
    const ptx::Operand* operand = nullptr;  // Null if no operand names it. Of an address, all of `[a + offset]`.
    ptx::Type type = ptx::Type::b32;
    OperandRole role = OperandRole::value;
    AccessKind access = AccessKind::load;  // What is done at an address, and in which space.
    Space space = Space::generic;

    operator Slot() const { return slot; }
    bool is_register() const { return operand != nullptr && operand->kind == ptx::Operand::Kind::reg; }
    bool may_write(Space written) const {
        return access != AccessKind::load && (space == written || space == Space::generic);
    }
};

struct InstructionDesc {
    std::string_view name;  // To show to users: "shfl", or of an atomic "add".
    OpKind kind = OpKind::compute;
    Operation operation = Operation::other;
    ExecutionUnit unit = ExecutionUnit::integer;
    ptx::Type type = ptx::Type::b32;         // The first that it names, which as a rule is its result's.
    ptx::Type source_type = ptx::Type::b32;  // The last.
    Semantics semantics;
    CopyStep copy;
    bool says_relaxed = false;       // Unlike `atomicAdd` and its kin, which are relaxed without saying so.
    bool is_matrix = false;          // A warp loads, multiplies or stores fragments of matrices.
    bool approximate = false;        // The manual leaves its last bits open.
    bool contractible = false;       // The assembler may fuse this product with a sum.
    std::vector<OperandUse> reads;   // The guard comes last.
    std::vector<OperandUse> writes;  // With each element of a vector, even `_`.

    bool does(std::initializer_list<Operation> any) const { return std::ranges::count(any, operation) != 0; }
    bool is_move() const { return does({Operation::move, Operation::pack, Operation::unpack}); }
    bool is_transfer() const { return does({Operation::load, Operation::store}); }
    bool is_comparison() const { return operation >= Operation::equal && operation <= Operation::compare; }
    bool is_atomic() const {
        const OperandUse* address = read_as(OperandRole::address);
        return address != nullptr && address->access == AccessKind::atomic && operation != Operation::opaque;
    }

    // What it reads, without the guard.
    std::span<const OperandUse> sources() const {
        return std::span(reads).first(reads.size() - (read_as(OperandRole::guard) != nullptr ? 1 : 0));
    }
    // The first with this role, or null.
    const OperandUse* read_as(OperandRole role) const {
        const auto found = std::ranges::find(reads, role, &OperandUse::role);
        return found != reads.end() ? &*found : nullptr;
    }
    // What it computes with or stores.
    std::vector<OperandUse> values() const {
        std::vector<OperandUse> found = reads;
        std::erase_if(found, [](const OperandUse& read) { return read.role != OperandRole::value; });
        return found;
    }
};

}  // namespace warpchalk
