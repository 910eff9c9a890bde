#include "cuda/elf/line_table.hpp"

#include <algorithm>
#include <utility>

#include "sim/ptx/dwarf_entries.hpp"

namespace warpchalk {
namespace {

using ptx::dwarf::Cursor;

// DWARF 2, section 6.2.
enum class LineOpcode : u8 { extended, copy, advance_pc, advance_line, const_add_pc = 8, fixed_advance_pc };
enum class ExtendedLineOpcode : u8 { end_sequence = 1, set_address };

void read_line_program(Cursor& cursor, std::vector<LineSequence>& sequences) {
    const u64 end = cursor.fixed(4) + cursor.offset();
    cursor.fixed(2);
    Cursor header(cursor.take(cursor.fixed(4)));
    const u64 least_step = header.fixed(1);
    header.fixed(1);
    const auto line_base = static_cast<s8>(header.fixed(1));
    const u64 line_range = std::max<u64>(header.fixed(1), 1);
    const u64 first_special = header.fixed(1);
    const std::span<const u8> operand_counts = header.take(first_special - 1);

    LineSequence sequence;
    LineSequence::Row row{.line = 1};
    while (cursor.offset() < end) {
        const u64 opcode = cursor.fixed(1);
        if (opcode >= first_special) {
            row.address += (opcode - first_special) / line_range * least_step;
            row.line += static_cast<u32>(line_base + static_cast<s64>((opcode - first_special) % line_range));
            sequence.rows.push_back(row);
            continue;
        }
        switch (static_cast<LineOpcode>(opcode)) {
            case LineOpcode::extended: {
                const u64 size = cursor.unsigned_leb();
                const u64 operand_at = cursor.offset() + 1;
                const auto which = static_cast<ExtendedLineOpcode>(Cursor(cursor.take(size)).fixed(1));
                if (which == ExtendedLineOpcode::set_address) sequence.address_at = operand_at;
                if (which != ExtendedLineOpcode::end_sequence) break;
                sequences.push_back(std::exchange(sequence, {}));
                row = {.line = 1};
                break;
            }
            case LineOpcode::copy:
                sequence.rows.push_back(row);
                break;
            case LineOpcode::advance_pc:
                row.address += cursor.unsigned_leb() * least_step;
                break;
            case LineOpcode::advance_line:
                row.line += static_cast<u32>(cursor.signed_leb());
                break;
            case LineOpcode::const_add_pc:
                row.address += (255 - first_special) / line_range * least_step;
                break;
            case LineOpcode::fixed_advance_pc:
                row.address += cursor.fixed(2);
                break;
            default:
                for (u32 left = operand_counts[opcode - 1]; left > 0; --left) cursor.unsigned_leb();
        }
    }
}

}  // namespace

u32 LineSequence::line_at(u64 address) const {
    const auto after = std::ranges::upper_bound(rows, address, {}, &Row::address);
    return after == rows.begin() ? 0 : after[-1].line;
}

std::vector<LineSequence> read_line_table(std::string_view table) {
    std::vector<LineSequence> sequences;
    try {
        Cursor cursor({reinterpret_cast<const u8*>(table.data()), table.size()});
        while (!cursor.done()) read_line_program(cursor, sequences);
    } catch (const ptx::dwarf::Damaged&) {
        return sequences;
    }
    return sequences;
}

}  // namespace warpchalk
