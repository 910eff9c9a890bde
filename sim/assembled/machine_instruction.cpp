#include "sim/assembled/machine_instruction.hpp"

#include <algorithm>

namespace warpchalk::assembled {
namespace {

struct Opcode {
    u16 number = 0;  // The low nine bits. The next three tell which operand, if any, is no register.
    std::string_view name;
    Pipe pipe = Pipe::system;
    std::string_view registers;  // Of `d = f(a, b, c)`, those that it can have.
    u8 operations = 0;
};

// Those that the assembler makes for sm_90, by number.
// clang-format off
constexpr auto opcodes = std::to_array<Opcode>({
    {0x002, "MOV", Pipe::alu, "db"},          {0x003, "P2R", Pipe::alu, "dab"},
    {0x004, "R2P", Pipe::alu, "ab"},          {0x005, "CS2R", Pipe::alu, "d"},
    {0x006, "VOTE", Pipe::alu, "d"},          {0x007, "SEL", Pipe::alu, "dab"},
    {0x008, "FSEL", Pipe::alu, "dab"},        {0x009, "FMNMX", Pipe::alu, "dab"},
    {0x00a, "FSET", Pipe::alu, "dab"},        {0x00b, "FSETP", Pipe::alu, "ab"},
    {0x00c, "ISETP", Pipe::alu, "ab"},        {0x00f, "VIMNMX3", Pipe::alu, "dabc"},
    {0x010, "IADD3", Pipe::alu, "dabc"},      {0x011, "LEA", Pipe::alu, "dabc"},
    {0x012, "LOP3", Pipe::alu, "dabc"},       {0x013, "IABS", Pipe::alu, "db"},
    {0x014, "VABSDIFF", Pipe::alu, "dabc"},   {0x015, "VABSDIFF4", Pipe::alu, "dabc"},
    {0x016, "PRMT", Pipe::alu, "dabc"},       {0x017, "IMNMX", Pipe::alu, "dab"},
    {0x019, "SHF", Pipe::alu, "dabc"},        {0x01a, "SGXT", Pipe::alu, "dab"},
    {0x01b, "BMSK", Pipe::alu, "dab"},        {0x01c, "PLOP3", Pipe::alu},
    {0x01d, "PLOP3", Pipe::alu, "b"},         {0x01e, "PLOP3", Pipe::alu, "bc"},
    {0x01f, "PLOP3", Pipe::alu, "abc"},       {0x020, "FMUL", Pipe::fma, "dab", 1},
    {0x021, "FADD", Pipe::fma, "dab", 1},     {0x023, "FFMA", Pipe::fma, "dabc", 2},
    {0x024, "IMAD", Pipe::imad, "dabc"},      {0x025, "IMAD", Pipe::imad, "dabc"},
    {0x026, "IDP", Pipe::imad, "dabc"},       {0x027, "IMAD", Pipe::imad, "dabc"},
    {0x028, "DMUL", Pipe::fp64, "dab", 1},    {0x029, "DADD", Pipe::fp64, "dac", 1},
    {0x02a, "DSETP", Pipe::fp64, "ab"},       {0x02b, "DFMA", Pipe::fp64, "dabc", 2},
    {0x02d, "PREEXIT", Pipe::control},        {0x02e, "ACQBULK", Pipe::control},
    {0x02f, "ELECT", Pipe::alu},              {0x030, "HADD2", Pipe::fp16, "dab", 2},
    {0x031, "HFMA2", Pipe::fp16, "dabc", 4},  {0x032, "HMUL2", Pipe::fp16, "dab", 2},
    {0x033, "HSET2", Pipe::fp16, "dab"},      {0x034, "HSETP2", Pipe::fp16, "ab"},
    {0x035, "HFMA2", Pipe::fp16, "dabc", 4},  {0x036, "VIADD", Pipe::imad, "dab"},
    {0x037, "IMMA", Pipe::tensor, "dabc"},    {0x038, "I2I", Pipe::alu, "db"},
    {0x039, "I2IP", Pipe::alu, "dabc"},       {0x03a, "MOVM", Pipe::memory, "da"},
    {0x03b, "LDSM", Pipe::memory, "da"},      {0x03c, "HMMA", Pipe::tensor, "dabc"},
    {0x03d, "BMMA", Pipe::tensor, "dabc"},    {0x03e, "F2FP", Pipe::alu, "dab"},
    {0x03f, "DMMA", Pipe::tensor, "dabc"},    {0x040, "HMNMX2", Pipe::alu, "dab"},
    {0x043, "F2IP", Pipe::alu, "dabc"},       {0x044, "STSM", Pipe::memory, "ab"},
    {0x045, "I2FP", Pipe::alu, "db"},         {0x046, "VIADDMNMX", Pipe::alu, "dabc"},
    {0x047, "VHMNMX", Pipe::alu, "dabc"},     {0x048, "VIMNMX", Pipe::alu, "dab"},
    {0x082, "UMOV", Pipe::uniform},           {0x083, "UP2UR", Pipe::uniform},
    {0x084, "UR2UP", Pipe::uniform},          {0x086, "VOTEU", Pipe::uniform},
    {0x087, "USEL", Pipe::uniform},           {0x08c, "UISETP", Pipe::uniform},
    {0x090, "UIADD3", Pipe::uniform},         {0x091, "ULEA", Pipe::uniform},
    {0x092, "ULOP3", Pipe::uniform},          {0x096, "UPRMT", Pipe::uniform},
    {0x097, "UIADD3", Pipe::uniform},         {0x099, "USHF", Pipe::uniform},
    {0x09a, "USGXT", Pipe::uniform},          {0x09b, "UBMSK", Pipe::uniform},
    {0x09c, "UPLOP3", Pipe::uniform},         {0x09d, "UPLOP3", Pipe::uniform},
    {0x09e, "UPLOP3", Pipe::uniform},         {0x09f, "UPLOP3", Pipe::uniform},
    {0x0a4, "UIMAD", Pipe::uniform},          {0x0a5, "UIMAD", Pipe::uniform},
    {0x0b8, "ULDC", Pipe::uniform},           {0x0b9, "ULDC", Pipe::uniform},
    {0x0ba, "UF2FP", Pipe::uniform},          {0x0bb, "ULDC", Pipe::uniform},
    {0x0bc, "UCLEA", Pipe::uniform},          {0x0bd, "UFLO", Pipe::uniform},
    {0x0be, "UBREV", Pipe::uniform},          {0x0bf, "UPOPC", Pipe::uniform},
    {0x0ca, "R2UR", Pipe::system, "a"},       {0x100, "FLO", Pipe::special, "db"},
    {0x101, "BREV", Pipe::special, "db"},     {0x102, "FCHK", Pipe::special, "ab"},
    {0x104, "F2F", Pipe::special, "db"},      {0x105, "F2I", Pipe::special, "db"},
    {0x106, "I2F", Pipe::special, "db"},      {0x107, "FRND", Pipe::special, "db"},
    {0x108, "MUFU", Pipe::special, "db"},     {0x109, "POPC", Pipe::special, "db"},
    {0x110, "F2F", Pipe::special, "db"},      {0x111, "F2I", Pipe::special, "db"},
    {0x112, "I2F", Pipe::special, "db"},      {0x113, "FRND", Pipe::special, "db"},
    {0x118, "NOP", Pipe::control},            {0x119, "S2R", Pipe::system, "d"},
    {0x11a, "DEPBAR", Pipe::control},         {0x11b, "ENDCOLLECTIVE", Pipe::control},
    {0x11c, "B2R", Pipe::system, "d"},        {0x11d, "BAR", Pipe::control},
    {0x141, "BSYNC", Pipe::control},          {0x142, "BREAK", Pipe::control},
    {0x143, "CALL", Pipe::control},           {0x144, "CALL", Pipe::control},
    {0x145, "BSSY", Pipe::control},           {0x146, "YIELD", Pipe::control},
    {0x147, "BRA", Pipe::control},            {0x148, "WARPSYNC", Pipe::control},
    {0x149, "BRX", Pipe::control},            {0x14d, "EXIT", Pipe::control},
    {0x14e, "LEPC", Pipe::control, "d"},      {0x150, "RET", Pipe::control},
    {0x155, "BMOV", Pipe::control},           {0x156, "BMOV", Pipe::control},
    {0x157, "BMOV", Pipe::control},           {0x158, "BRXU", Pipe::control},
    {0x15c, "BPT", Pipe::control},            {0x15d, "NANOSLEEP", Pipe::control},
    {0x160, "TEX", Pipe::texture, "dab"},     {0x161, "TEX", Pipe::texture, "dab"},
    {0x163, "TLD4", Pipe::texture, "dab"},    {0x164, "TLD4", Pipe::texture, "dab"},
    {0x166, "TLD", Pipe::texture, "dab"},     {0x167, "TLD", Pipe::texture, "dab"},
    {0x16c, "TXD", Pipe::texture, "dab"},     {0x16d, "TXD", Pipe::texture, "dab"},
    {0x16f, "TXQ", Pipe::texture, "da"},      {0x170, "TXQ", Pipe::texture, "da"},
    {0x180, "LD", Pipe::memory, "da"},        {0x181, "LDG", Pipe::memory, "da"},
    {0x182, "LDC", Pipe::constant, "da"},     {0x183, "LDL", Pipe::memory, "da"},
    {0x184, "LDS", Pipe::memory, "da"},       {0x185, "ST", Pipe::memory, "ab"},
    {0x186, "STG", Pipe::memory, "ab"},       {0x187, "STL", Pipe::memory, "ab"},
    {0x188, "STS", Pipe::memory, "ab"},       {0x189, "SHFL", Pipe::memory, "da"},
    {0x18a, "ATOM", Pipe::memory, "dab"},     {0x18b, "ATOM", Pipe::memory, "dabc"},
    {0x18c, "ATOMS", Pipe::memory, "dab"},    {0x18d, "ATOMS", Pipe::memory, "dabc"},
    {0x18e, "REDG", Pipe::memory, "ab"},      {0x18f, "CCTL", Pipe::memory},
    {0x190, "CCTLL", Pipe::memory},           {0x192, "MEMBAR", Pipe::memory},
    {0x197, "SULD", Pipe::texture, "da"},     {0x198, "SULD", Pipe::texture, "da"},
    {0x199, "SULD", Pipe::texture, "da"},     {0x19a, "SULD", Pipe::texture, "da"},
    {0x19b, "SUST", Pipe::texture, "ab"},     {0x19c, "SUST", Pipe::texture, "ab"},
    {0x19d, "SUST", Pipe::texture, "ab"},     {0x19e, "SUST", Pipe::texture, "ab"},
    {0x19f, "SURED", Pipe::texture, "ab"},    {0x1a0, "SURED", Pipe::texture, "ab"},
    {0x1a1, "MATCH", Pipe::memory, "da"},     {0x1a2, "ATOM", Pipe::memory, "dab"},
    {0x1a3, "ATOMG", Pipe::memory, "dab"},    {0x1a6, "REDG", Pipe::memory, "ab"},
    {0x1a7, "SYNCS", Pipe::memory},           {0x1a8, "ATOMG", Pipe::memory, "dab"},
    {0x1a9, "ATOMG", Pipe::memory, "dabc"},   {0x1aa, "QSPC", Pipe::memory, "da"},
    {0x1ab, "ERRBAR", Pipe::control},         {0x1ae, "LDGSTS", Pipe::memory, "a"},
    {0x1af, "LDGDEPBAR", Pipe::memory},       {0x1b0, "ARRIVES", Pipe::memory},
    {0x1b1, "SYNCS", Pipe::memory},           {0x1b2, "SYNCS", Pipe::memory},
    {0x1b3, "SUQUERY", Pipe::texture},        {0x1b7, "UTMACMDFLUSH", Pipe::uniform},
    {0x1ba, "UBLKCP", Pipe::uniform},         {0x1bb, "UBLKRED", Pipe::uniform},
    {0x1bc, "UBLKPF", Pipe::uniform},         {0x1c3, "S2UR", Pipe::system},
    {0x1c4, "REDUX", Pipe::system, "a"},      {0x1c6, "FENCE", Pipe::memory},
    {0x1c7, "UCGABAR", Pipe::control},        {0x1ce, "ULEPC", Pipe::uniform},
});
// clang-format on
static_assert(std::ranges::is_sorted(opcodes, {}, &Opcode::number));

class Fields {
public:
    explicit Fields(const Encoding& bits) : bits_(bits) {}

    // Within one word, and fewer than 64.
    u64 at(u32 first, u32 count) const { return bits_[first / 64] >> (first % 64) & ((u64{1} << count) - 1); }
    u8 byte(u32 first, u32 count = 8) const { return static_cast<u8>(at(first, count)); }
    bool bit(u32 place) const { return at(place, 1) != 0; }
    s32 signed_at(u32 first, u32 count) const {
        return static_cast<s32>(static_cast<s64>(at(first, count) << (64 - count)) >> (64 - count));
    }
    // A predicate's number and its negation, where the eighth predicate is always true.
    bool is_condition(u32 first) const { return at(first, 4) != 7; }

    u32 number() const { return static_cast<u32>(at(0, 9)); }
    u32 form() const { return byte(9, 3); }

private:
    const Encoding& bits_;
};

Control read_control(const Fields& fields) {
    const auto scoreboard = [&](u32 first) {
        return fields.byte(first, 3) < 6 ? std::optional(fields.byte(first, 3)) : std::nullopt;
    };
    return {.stall = fields.byte(105, 4),
            .yields = !fields.bit(109),
            .on_result = scoreboard(110),
            .on_read = scoreboard(113),
            .awaits = fields.byte(116, 6),
            .reuse = fields.byte(122, 3)};
}

// An operand that is no register takes the place of `b`. If it is `c`, then `b` moves to the place of `c`.
void read_operands(const Fields& fields, const Opcode& opcode, MachineInstruction& read) {
    const auto named = [&](char which, u32 first) {
        return opcode.registers.find(which) != std::string_view::npos ? fields.byte(first) : no_register;
    };
    read.destination = named('d', 16);
    read.sources = {named('a', 24), named('b', 32), named('c', 64)};
    const u32 form = fields.form();
    if (form == 1 || (opcode.pipe > Pipe::special && opcode.pipe != Pipe::uniform)) return;
    if (form == 2 || form == 4) read.immediate = fields.signed_at(32, 32);
    read.sources[1] = no_register;
    if (form >= 4 && form <= 6) return;
    if (named('b', 0) != no_register && named('c', 0) != no_register) read.sources[1] = fields.byte(64);
    read.sources[2] = no_register;
}

std::optional<MachineAccess> read_access(const Fields& fields) {
    const u32 size = fields.byte(73, 3);
    const s32 offset = fields.signed_at(40, 24);
    const auto transfer = [&](AccessKind kind, Space space) {
        return MachineAccess{kind, space, size < 4 ? 1 + size / 2 : 4U << std::min(size - 4, 2U), offset};
    };
    const auto integer_atomic = [&](Space space) {
        return MachineAccess{AccessKind::atomic, space, size == 2 || size == 3 ? 8U : 4U, offset};
    };
    const auto float_atomic = [&](Space space) {
        return MachineAccess{AccessKind::atomic, space, fields.at(73, 4) == 15 ? 8U : 4U, offset, true};
    };
    const auto matrices = [&](AccessKind kind) {
        return MachineAccess{kind, Space::shared, 4U << std::min<u32>(fields.byte(72, 2), 2), offset};
    };
    // clang-format off
    switch (fields.number()) {
        case 0x03b: return matrices(AccessKind::load);
        case 0x044: return matrices(AccessKind::store);
        case 0x180: return transfer(AccessKind::load, Space::generic);
        case 0x181: return transfer(AccessKind::load, Space::global);
        case 0x183: return transfer(AccessKind::load, Space::local);
        case 0x184: return transfer(AccessKind::load, Space::shared);
        case 0x185: return transfer(AccessKind::store, Space::generic);
        case 0x186: return transfer(AccessKind::store, Space::global);
        case 0x187: return transfer(AccessKind::store, Space::local);
        case 0x188: return transfer(AccessKind::store, Space::shared);
        case 0x18a: case 0x18b: return integer_atomic(Space::generic);
        case 0x18e: case 0x1a8: case 0x1a9: return integer_atomic(Space::global);
        case 0x1a2: return float_atomic(Space::generic);
        case 0x1a3: case 0x1a6: return float_atomic(Space::global);
        // clang-format on
        case 0x182: {
            MachineAccess access = transfer(AccessKind::load, Space::constant);
            access.offset = fields.signed_at(38, 16);
            return access;
        }
        case 0x18c:
        case 0x18d: {
            MachineAccess access = integer_atomic(Space::shared);
            access.counts_lanes = fields.number() == 0x18c && fields.at(87, 4) == 11;
            return access;
        }
        case 0x1ae: {
            MachineAccess access = transfer(AccessKind::load, Space::global);
            access.offset = fields.signed_at(32, 12);
            return access;
        }
        default:
            return std::nullopt;
    }
}

void read_flow(const Fields& fields, MachineInstruction& read) {
    constexpr u32 if_diverged = 2;
    constexpr u32 if_converged = 3;
    const std::string_view name = read.opcode;
    if (name == "BAR") read.flow = Flow::barrier;
    if (name == "EXIT" || name == "BPT") read.flow = Flow::exit;
    if (name == "RET") read.flow = Flow::ret;
    if (name == "BRX" || name == "BRXU") read.flow = Flow::indirect_branch;
    // The linker fills in an absolute call.
    if (name == "CALL") read.flow = fields.number() == 0x144 && fields.form() == 4 ? Flow::call : Flow::indirect_call;
    // The other way leads to spare code, for lanes that come apart to an operation of their warp.
    if (name == "BRA" && fields.at(32, 2) != if_diverged) read.flow = Flow::branch;
    if (read.flow == Flow::branch || read.flow == Flow::call)
        read.jump = (s64{fields.signed_at(34, 30)} * 256 + fields.byte(16)) / 4;
    if (read.flow == Flow::branch && fields.at(32, 2) == if_converged) return;
    if (read.flow != Flow::next && read.flow != Flow::barrier && name != "BPT")
        read.predicated = read.predicated || fields.is_condition(87);
}

// The product of the shape's three sides.
u32 tensor_products(const Fields& fields, std::string_view name) {
    constexpr u32 tile = 16 * 8;
    if (name == "HMMA") return tile * (fields.bit(78) ? 4 : fields.bit(75) ? 16 : 8);
    if (name == "IMMA") return !fields.bit(86) ? tile * 8 : fields.bit(75) ? tile * 32 : tile * 16;
    if (name == "DMMA") return tile * 2 << fields.at(76, 2);
    return tile * 256;
}

}  // namespace

MachineInstruction read_instruction(const Encoding& bits) {
    const Fields fields(bits);
    MachineInstruction read{.control = read_control(fields), .predicated = fields.is_condition(12)};
    const u32 number = fields.number();
    const auto opcode = std::ranges::lower_bound(opcodes, number, {}, &Opcode::number);
    if (opcode == opcodes.end() || opcode->number != number) return read;
    read.opcode = opcode->name;
    if (read.opcode == "ERRBAR" && fields.form() == 2) read.opcode = "CGAERRBAR";
    read.pipe = opcode->pipe;
    read_operands(fields, *opcode, read);
    read.access = read_access(fields);
    read_flow(fields, read);
    // With zero for a factor, it only moves a constant.
    read.operations = read.pipe == Pipe::fp16 && read.sources[0] == no_register ? 0 : opcode->operations;
    if (read.pipe == Pipe::tensor) read.tensor_operations = 2 * tensor_products(fields, read.opcode);
    read.wide = number == 0x025 || number == 0x027 || (number >= 0x110 && number <= 0x113) ||
                (read.opcode == "HMMA" && fields.bit(83));
    return read;
}

}  // namespace warpchalk::assembled
