#include <algorithm>
#include <bit>

#include "sim/origin/undo_step.hpp"

namespace warpchalk {
namespace {

std::span<const ptx::Operand> elements_of_operand(const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::vector ? std::span(operand.elements) : std::span(&operand, 1);
}

// One lane's part in one access.
class AccessUndoing {
public:
    AccessUndoing(LaunchWalk& walk, const StepLog& log, const LoggedStep& step, const LoggedAccess& access, u32 lane)
        : open_(walk.open),
          log_(log),
          step_(step),
          access_(access),
          number_(lane),
          lane_(walk, step, lane),
          instruction_(*walk.launch.kernel->info[step.pc].instruction),
          address_(log.address(access, lane)) {
        lane_.thread().function = walk.launch.kernel->info[step.pc].function;
    }

    void undo_write() {
        if (access_.region->space == Space::local) return undo_local_store();
        open_.answer(OpenQuestions::key_of(address_, step_.block), access_.width,
                     [&](OpenCell& cell, const CellPart& part) {
                         const bool combines = access_.kind == AccessKind::atomic && operation() != "exch";
                         combines ? undo_atomic(cell, part) : undo_store(cell, part);
                     });
    }

    void undo_read() {
        const std::span<const ptx::Operand> results = elements_of_operand(instruction_.operands.at(0));
        const auto size = static_cast<u32>(access_.width / results.size());
        for (u32 i = 0; i < results.size(); ++i) {
            const ValueUsers users = lane_.take(results[i]);
            if (users.empty()) continue;
            learn_type(open_, users, instruction_);
            ask_about_memory(access_, address_ + u64{i} * size, size, users);
            lane_.ask_about_address(instruction_.operands.at(1), users);
        }
    }

private:
    // The operand that gives the address comes just before those that are written.
    std::size_t address_operand() const { return instruction_.opcode == "atom" ? 1 : 0; }

    std::string operation() const {
        for (const char* name : {"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"})
            if (std::ranges::count(instruction_.modifiers, name) != 0) return name;
        return instruction_.opcode;
    }

    void ask_about_memory(const LoggedAccess& read, Address address, u32 size, const ValueUsers& users) {
        if (read.refused) {
            open_.link(users, open_.add({.maker = TracedValue::Maker::refusal,
                                         .used = lane_.thread_step(),
                                         .region = read.region,
                                         .address = address,
                                         .width = size}));
        } else if (read.region->space == Space::local) {
            for (u32 byte = 0; byte < size; ++byte) lane_.thread().add(local_location_at(address + byte), users);
        } else if (read.region->space == Space::param) {
            lane_.ask_about_argument(address - param_window, users);
        } else {
            open_.link(users, open_.ask_about_cell(*read.region, address, size, step_.block, lane_.thread_step()));
        }
    }

    // `offset` is within the access.
    void ask_about_written(u64 offset, u32 size, const ValueUsers& users) {
        const std::string& opcode = instruction_.opcode;
        if (opcode == "cp") return ask_about_copied(offset, size, users);
        if (opcode != "st" && opcode != "atom" && opcode != "red") return note_obstacle(open_, users, instruction_);
        const std::span<const ptx::Operand> written =
            elements_of_operand(instruction_.operands.at(address_operand() + 1));
        const u64 each = access_.width / written.size();
        for (u64 i = offset / each; i <= (offset + size - 1) / each; ++i) lane_.ask_about(written[i], users);
        if (operation() == "cas") lane_.ask_about(instruction_.operands.at(address_operand() + 2), users);
        lane_.ask_about_address(instruction_.operands.at(address_operand()), users);
    }

    void ask_about_copied(u64 offset, u32 size, const ValueUsers& users) {
        for (const LoggedAccess* read = &access_; read-- != log_.accesses_of(step_).data();) {
            if (read->kind != AccessKind::load || !has_lane(read->lanes, number_)) continue;
            ask_about_memory(*read, log_.address(*read, number_) + offset, size, users);
            return lane_.ask_about_address(instruction_.operands.at(1), users);
        }
        note_obstacle(open_, users, instruction_);
    }

    void undo_local_store() {
        for (u32 byte = 0; byte < access_.width; ++byte)
            if (const ValueUsers users = lane_.thread().take(local_location_at(address_ + byte)); !users.empty())
                ask_about_written(byte, 1, users);
    }

    u64 offset_of(const OpenCell& cell, const CellPart& part) {
        return open_.value(cell.value).address + part.offset - address_;
    }

    void note_writer(u32 index, TracedValue::Maker maker) {
        TracedValue& value = open_.value(index);
        if (value.maker != TracedValue::Maker::unknown) return;
        value.maker = maker;
        value.made = lane_.thread_step();
    }

    void undo_store(OpenCell& cell, const CellPart& part) {
        note_writer(cell.value, TracedValue::Maker::thread);
        cell.missing &= ~part.bits;
        ask_about_written(offset_of(cell, part), part.size, {{cell.value}});
    }

    // A thousand additions are a thousand sources of one value, and not a chain of a thousand values.
    void undo_atomic(OpenCell& cell, const CellPart& part) {
        if (!cell.accumulated) {
            note_writer(cell.value, TracedValue::Maker::atomics);
            const TracedValue& total = open_.value(cell.value);
            cell.accumulated = cell.value;
            cell.value = open_.add(
                {.region = total.region, .address = total.address, .width = total.width, .block = total.block});
            open_.link({{*cell.accumulated}}, cell.value);
        }
        open_.value(cell.value).used = lane_.thread_step();
        if (!contribution_) {
            contribution_ = open_.add({.kind = TracedValue::Kind::contribution,
                                       .maker = TracedValue::Maker::thread,
                                       .made = lane_.thread_step(),
                                       .used = lane_.thread_step(),
                                       .region = access_.region,
                                       .address = address_,
                                       .width = access_.width,
                                       .name = operation()});
        }
        open_.link({{*cell.accumulated}}, *contribution_);
        ask_about_written(offset_of(cell, part), part.size, {{*contribution_}});
    }

    OpenQuestions& open_;
    const StepLog& log_;
    const LoggedStep& step_;
    const LoggedAccess& access_;
    u32 number_;
    LaneStep lane_;
    const ptx::Instruction& instruction_;
    Address address_;
    std::optional<u32> contribution_;
};

// The lanes that wrote something which is asked about, and perhaps more.
LaneMask lanes_answering(const OpenQuestions& open, const StepLog& log, const LoggedStep& step,
                         const LoggedAccess& access, LaneMask asked) {
    if (access.refused || access.kind == AccessKind::load) return 0;
    if (access.region->space == Space::local) return access.lanes & asked;
    // What one lane's atomic read, a lower lane's may have written.
    if (access.kind == AccessKind::atomic && (access.lanes & asked) != 0) return access.lanes;
    if (!open.asks_about(OpenQuestions::key_of(access.lowest, step.block), access.span)) return 0;
    LaneMask lanes = 0;
    for (const u32 lane : Lanes{access.lanes})
        if (open.asks_about(OpenQuestions::key_of(log.address(access, lane), step.block), access.width))
            lanes |= lane_bit(lane);
    return lanes;
}

}  // namespace

void undo_access(LaunchWalk& walk, const StepLog& log, const LoggedStep& step, LaneMask asked) {
    const OpInfo& info = walk.launch.kernel->info[step.pc];
    const std::string& opcode = info.instruction->opcode;
    const bool reads = opcode == "ld" || opcode == "ldu" || opcode == "atom";
    const std::span<const LoggedAccess> accesses = log.accesses_of(step);
    for (std::size_t i = accesses.size(); i-- > 0;) {
        const LoggedAccess& access = accesses[i];
        const LaneMask writers = lanes_answering(walk.open, log, step, access, asked);
        const LaneMask readers = reads ? access.lanes & asked : 0;
        // Lanes take effect lowest first.
        for (LaneMask rest = writers | readers; rest != 0; rest ^= std::bit_floor(rest)) {
            const u32 lane = lowest_lane(std::bit_floor(rest));
            AccessUndoing undoing(walk, log, step, access, lane);
            if (has_lane(writers, lane)) undoing.undo_write();
            if (has_lane(readers, lane)) undoing.undo_read();
        }
    }
    if (reads) return;
    for (const u32 lane : Lanes{asked})
        for (const Slot slot : info.writes)
            note_obstacle(walk.open, LaneStep(walk, step, lane).take(slot), *info.instruction);
}

}  // namespace warpchalk
