#include "cuda/runtime/traps/instruction.hpp"

#include <asm/prctl.h>
#include <capstone/capstone.h>
#include <cpuid.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cuda/runtime/traps/c_library.hpp"

namespace warpchalk::runtime {

struct DecodedInstruction {
    enum class Form : u8 { unknown, plain, moves_string, stores_string };

    Form form = Form::unknown;
    std::vector<u8> bytes;
    x86_op_mem operand{};
    u32 size = 0;
    u32 mask_register = 0;  // Of AVX-512; 0 for none.
    u32 masked_element_bytes = 0;
    bool atomic = false;
    bool scans = false;
    bool in_c_library = false;
    Address copy = 0;
};

namespace {

using Form = DecodedInstruction::Form;

constexpr std::size_t longest_instruction = 15;
constexpr u32 narrowest_vector = 16;

// In the order of `gregs`.
constexpr std::array general_registers{X86_REG_R8,  X86_REG_R9,  X86_REG_R10, X86_REG_R11, X86_REG_R12, X86_REG_R13,
                                       X86_REG_R14, X86_REG_R15, X86_REG_RDI, X86_REG_RSI, X86_REG_RBP, X86_REG_RBX,
                                       X86_REG_RDX, X86_REG_RAX, X86_REG_RCX, X86_REG_RSP, X86_REG_RIP};

u64 register_of(const ucontext_t& context, std::ptrdiff_t index) {
    return static_cast<u64>(context.uc_mcontext.gregs[index]);
}

bool is_general_or_absent(x86_reg name) {
    return name == X86_REG_INVALID || std::ranges::count(general_registers, name) != 0;
}

Address operand_address(const DecodedInstruction& decoded, const ucontext_t& context) {
    const auto value = [&](x86_reg name) -> u64 {
        if (name == X86_REG_INVALID) return 0;
        return register_of(context, std::ranges::find(general_registers, name) - general_registers.begin()) +
               (name == X86_REG_RIP ? decoded.bytes.size() : 0);
    };
    const x86_op_mem& operand = decoded.operand;
    return value(operand.base) + value(operand.index) * static_cast<u64>(operand.scale) +
           static_cast<u64>(operand.disp);
}

u64 mask_of(const ucontext_t& context, u32 number) {
    static const unsigned offset = [] {
        constexpr unsigned saved_state_leaf = 0xd;
        constexpr unsigned mask_registers = 5;
        std::array<unsigned, 4> answer{};
        __get_cpuid_count(saved_state_leaf, mask_registers, answer.data(), &answer[1], &answer[2], &answer[3]);
        return answer[1];
    }();
    u64 mask = 0;
    std::memcpy(&mask, reinterpret_cast<const char*>(context.uc_mcontext.fpregs) + offset + number * sizeof mask,
                sizeof mask);
    return mask;
}

// 0 unless it moves a vector.
u32 element_bytes_of(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, u32>, 6> endings{
        {{"u8", 1}, {"u16", 2}, {"32", 4}, {"ps", 4}, {"64", 8}, {"pd", 8}}};
    for (const auto& [ending, bytes] : endings)
        if (name.starts_with("vmov") && name.ends_with(ending)) return bytes;
    return 0;
}

// The instruction with a prefix that adds the GS base to its address, and then a jump back. 0 if there is no room.
Address copy_for_alias(std::span<const u8> bytes, Address next) {
    constexpr u64 arena_bytes = u64{4} << 20;
    constexpr u8 gs_prefix = 0x65;
    constexpr std::array<u8, 6> jump_to_what_follows{0xff, 0x25, 0, 0, 0, 0};
    constexpr u64 slot_bytes = 32;
    static void* const arena =
        mmap(nullptr, arena_bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    static u64 used = 0;
    if (arena == MAP_FAILED || used == arena_bytes || bytes.size() == longest_instruction) return 0;
    u8* const slot = static_cast<u8*>(arena) + std::exchange(used, used + slot_bytes);
    *slot = gs_prefix;
    std::memcpy(std::ranges::copy(jump_to_what_follows, std::ranges::copy(bytes, slot + 1).out).out, &next,
                sizeof next);
    return address_of(slot);
}

void describe(const cs_insn& instruction, DecodedInstruction& decoded) {
    constexpr u8 evex_prefix = 0x62;
    const cs_x86& details = instruction.detail->x86;
    const std::string_view name = instruction.mnemonic;
    const std::span operands(details.operands, details.op_count);
    const auto memory = std::ranges::find(operands, X86_OP_MEM, &cs_x86_op::type);
    decoded.bytes.assign(instruction.bytes, instruction.bytes + instruction.size);
    if (memory == operands.end() || details.addr_size != sizeof(Address)) return;
    decoded.operand = memory->mem;
    decoded.size = memory->size;
    if (name.starts_with("rep movs")) decoded.form = Form::moves_string;
    if (name.starts_with("rep stos")) decoded.form = Form::stores_string;
    if (name.starts_with("rep") || std::ranges::count(operands, X86_OP_MEM, &cs_x86_op::type) != 1) return;
    if (name.find("maskmov") != std::string_view::npos || name.starts_with("stos") || name.starts_with("scas") ||
        name.starts_with("lods") || name.find("compress") != std::string_view::npos)
        return;
    if (memory->mem.segment != X86_REG_INVALID || !is_general_or_absent(memory->mem.base) ||
        !is_general_or_absent(memory->mem.index))
        return;
    if (decoded.bytes[0] == evex_prefix) {
        decoded.mask_register = decoded.bytes[3] % 8;
        decoded.masked_element_bytes = element_bytes_of(name);
        if (decoded.mask_register != 0 && decoded.masked_element_bytes == 0) return;
    }
    // Capstone gives these the size of the register.
    if (name.ends_with("comiss")) decoded.size = sizeof(float);
    if (name.ends_with("comisd")) decoded.size = sizeof(double);
    decoded.atomic = name.starts_with("lock") || name == "xchg";
    decoded.form = Form::plain;
    // A call would return to the copy, and a division by zero would be reported there.
    if (memory->mem.base != X86_REG_RIP && !name.ends_with("call") && name != "div" && name != "idiv")
        decoded.copy = copy_for_alias(decoded.bytes, instruction.address + instruction.size);
}

const DecodedInstruction& decode_at(Address code) {
    static std::unordered_map<Address, DecodedInstruction> known;
    static const csh decoder = [] {
        csh handle = 0;
        cs_open(CS_ARCH_X86, CS_MODE_64, &handle);
        cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
        return handle;
    }();
    const auto* bytes = static_cast<const u8*>(pointer_to(code));
    const auto [entry, is_new] = known.try_emplace(code);
    DecodedInstruction& decoded = entry->second;
    // Another library may have been loaded in the same place.
    if (!is_new && std::equal(decoded.bytes.begin(), decoded.bytes.end(), bytes)) return decoded;
    decoded = {};
    if (cs_insn* instruction = nullptr; cs_disasm(decoder, bytes, longest_instruction, code, 1, &instruction) == 1) {
        describe(*instruction, decoded);
        cs_free(instruction, 1);
    }
    decoded.in_c_library = c_library().holds(code);
    decoded.scans = decoded.in_c_library && (decoded.form == Form::unknown || decoded.size >= narrowest_vector) &&
                    !c_library().is_copying(code);
    return decoded;
}

}  // namespace

StoppedInstruction::StoppedInstruction(ucontext_t& context, Address fault)
    : context_(context), decoded_(decode_at(register_of(context, REG_RIP))) {
    constexpr u64 write_fault_bit = 2;
    touch_ = {fault, 1, (register_of(context, REG_ERR) & write_fault_bit) != 0, decoded_.atomic};
    if (decoded_.form != Form::plain) return;
    Address address = operand_address(decoded_, context);
    u64 size = decoded_.size;
    if (decoded_.mask_register != 0) {
        const u64 element = decoded_.masked_element_bytes;
        const u64 mask = mask_of(context, decoded_.mask_register) & (~u64{0} >> (64 - size / element));
        if (mask == 0 || std::popcount(mask) != std::countr_one(mask >> std::countr_zero(mask))) return;
        address += element * static_cast<u64>(std::countr_zero(mask));
        size = element * static_cast<u64>(std::popcount(mask));
    }
    exact_ = fault - address < size;
    if (!exact_) return;
    touch_.address = address;
    touch_.size = size;
    touch_.may_have_gaps = !touch_.writes && size >= narrowest_vector && !decoded_.in_c_library;
}

std::optional<Touch> StoppedInstruction::meant_touch() const {
    if (!decoded_.scans || touch_.writes) return touch_;
    if (touch_.address != register_of(context_, REG_RDI) && touch_.address != register_of(context_, REG_RSI))
        return std::nullopt;
    return Touch{touch_.address, 1};
}

std::optional<StringOperation> StoppedInstruction::string_operation() const {
    constexpr u64 downwards_flag = 1 << 10;
    const bool moves = decoded_.form == Form::moves_string;
    if ((!moves && decoded_.form != Form::stores_string) || (register_of(context_, REG_EFL) & downwards_flag) != 0)
        return std::nullopt;
    StringOperation operation{.to = register_of(context_, REG_RDI),
                              .size = register_of(context_, REG_RCX) * decoded_.size,
                              .width = decoded_.size};
    if (moves) operation.from = register_of(context_, REG_RSI);
    // It would read what it has just written.
    if (moves && operation.to - *operation.from < operation.size) return std::nullopt;
    return operation;
}

bool StoppedInstruction::divert_to_alias() const {
    static thread_local const bool has_base = syscall(SYS_arch_prctl, ARCH_SET_GS, alias_distance) == 0;
    if (!exact_ || decoded_.copy == 0 || !has_base) return false;
    context_.uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(decoded_.copy);
    return true;
}

void perform_in_part(ucontext_t& context, const StringOperation& operation, void* to, const void* from) {
    greg_t* registers = context.uc_mcontext.gregs;
    const auto size = static_cast<greg_t>(operation.size);
    if (operation.from) {
        std::memmove(to, from, operation.size);
        registers[REG_RSI] += size;
    } else if (operation.width == 1) {
        std::memset(to, static_cast<u8>(registers[REG_RAX]), operation.size);
    } else {
        for (u64 at = 0; at < operation.size; at += operation.width)
            std::memcpy(static_cast<char*>(to) + at, &registers[REG_RAX], operation.width);
    }
    registers[REG_RDI] += size;
    registers[REG_RCX] -= size / operation.width;
}

void set_stepping(ucontext_t& context, bool on) {
    constexpr greg_t trap_flag = 1 << 8;
    greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
    flags = on ? flags | trap_flag : flags & ~trap_flag;
}

}  // namespace warpchalk::runtime
