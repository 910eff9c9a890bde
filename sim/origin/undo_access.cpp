#include <algorithm>
#include <bit>
#include <map>

#include "sim/origin/undo_step.hpp"

namespace warpchalk {
namespace {

// One lane's part in one access.
class AccessUndoing {
public:
    AccessUndoing(LaunchWalk& walk, const StepLog& log, const LoggedStep& step, const LoggedAccess& access, u32 lane)
        : walk_(walk),
          open_(walk.open),
          log_(log),
          step_(step),
          access_(access),
          number_(lane),
          lane_(walk, step, lane),
          info_(walk.launch.kernel->info[step.pc]),
          matrix_(matrix_transfer(*walk.launch.kernel, step.pc)),
          address_(log.address(access, lane)) {
        lane_.thread().function = info_.function;
    }

    void undo_write() {
        if (access_.region->space == Space::local) return undo_local_store();
        open_.answer(
            OpenQuestions::key_of(address_, step_.block), access_.width, [&](OpenCell& cell, const CellPart& part) {
                const bool combines = access_.kind == AccessKind::atomic && info_.operation != Operation::exchange;
                combines ? undo_atomic(cell, part) : undo_store(cell, part);
            });
    }

    // `results` are the users of each register that the instruction wrote.
    void undo_read(std::span<const ValueUsers> results) {
        const auto size = static_cast<u32>(by_element() ? access_.width / results.size() : access_.width);
        for (u32 i = 0; i < results.size(); ++i) {
            if (results[i].empty()) continue;
            learn_type(open_, results[i], info_);
            ask_about_memory(access_, by_element() ? i * size : 0, size, results[i]);
        }
    }

    // `results` are those of each lane, which need not be the one that gave the address.
    void undo_matrix_read(const std::map<u32, std::vector<ValueUsers>>& results) {
        const MatrixFragment& fragment = matrix_->fragment;
        const u32 each = fragment.register_bytes() / fragment.element_bytes();
        for_each_element([&](u32 lane, u32 element, u32 offset) {
            const auto of_lane = results.find(lane);
            if (of_lane == results.end()) return;
            ValueUsers users;
            for (std::size_t slot = element / each; slot < fragment.slots.size(); slot += fragment.elements() / each)
                merge_users(users, of_lane->second[slot]);
            // Tiles say nothing of their elements' type, and a register may hold one element of twice the size.
            const bool whole_register = !matrix_->role && !matrix_->by_columns;
            if (users.empty() || (whole_register && element % each != 0)) return;
            ask_about_memory(access_, offset, whole_register ? fragment.register_bytes() : fragment.element_bytes(),
                             users);
        });
    }

private:
    // Visits each element of a fragment that this access moves: its lane, its number there, and its offset here.
    void for_each_element(FunctionRef<void(u32, u32, u32)> visit) const {
        const u32 bytes = matrix_->fragment.element_bytes();
        if (!matrix_->role) {
            for (const u32 lane : Lanes{step_.lanes})
                for (u32 element = 0; element < matrix_->fragment.elements(); ++element)
                    if (const auto [row, column] = matrix_->place(lane, element); row == number_)
                        visit(lane, element, column * bytes);
            return;
        }
        u32 moved = 0;
        for (const LoggedAccess* earlier = log_.accesses_of(step_).data(); earlier != &access_; ++earlier)
            if (has_lane(earlier->lanes, number_)) moved += earlier->width;
        for (u32 offset = 0; offset < access_.width; offset += bytes) visit(number_, (moved + offset) / bytes, offset);
    }

    void ask_about_matrix(u64 offset, u32 size, const ValueUsers& users) {
        for_each_element([&](u32 lane, u32 element, u32 at) {
            if (at < offset + size && offset < at + matrix_->fragment.element_bytes())
                LaneStep(walk_, step_, lane).ask_about(register_of(matrix_->fragment, element), users);
        });
        lane_.ask_about_address(access_.kind, users);
    }

    // Each register has a part of the bytes to itself.
    bool by_element() const { return info_.operation != Operation::other; }

    void ask_about_memory(const LoggedAccess& read, u64 offset, u32 size, const ValueUsers& users) {
        const Address address = log_.address(read, number_) + offset;
        lane_.ask_about_address(read.kind, users);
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
        if (matrix_ != nullptr) return ask_about_matrix(offset, size, users);
        if (info_.operation == Operation::opaque) return note_obstacle(open_, users, info_);
        const bool copies = info_.operation == Operation::copy_memory;
        for (const LoggedAccess* read = &access_; read-- != log_.accesses_of(step_).data();) {
            if (read->kind != AccessKind::load || !has_lane(read->lanes, number_)) continue;
            if (!copies) ask_about_memory(*read, 0, read->width, users);
            if (copies && offset < read->width)
                ask_about_memory(*read, offset, std::min(size, static_cast<u32>(read->width - offset)), users);
            if (copies) return;
        }
        // What an asynchronous copy does not read, it fills with zeros.
        if (info_.copy.action == CopyStep::Action::start) return;
        if (copies) return note_obstacle(open_, users, info_);
        const std::vector<OperandUse> written = info_.values();
        for (u64 i = 0; i < written.size(); ++i) {
            const u64 each = access_.width / written.size();
            if (!by_element() || (i * each < offset + size && offset < (i + 1) * each))
                lane_.ask_about(written[i], users);
        }
        lane_.ask_about(OperandRole::expected, users);
        lane_.ask_about_address(access_.kind, users);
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
                                       .name = std::string(info_.name)});
        }
        open_.link({{*cell.accumulated}}, *contribution_);
        ask_about_written(offset_of(cell, part), part.size, {{*contribution_}});
    }

    LaunchWalk& walk_;
    OpenQuestions& open_;
    const StepLog& log_;
    const LoggedStep& step_;
    const LoggedAccess& access_;
    u32 number_;
    LaneStep lane_;
    const OpInfo& info_;
    const MatrixTransfer* matrix_;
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
    const bool followed = info.operation != Operation::opaque || info.is_matrix;
    std::map<u32, std::vector<ValueUsers>> results;  // By lane.
    for (const u32 number : Lanes{asked}) {
        const LaneStep lane(walk, step, number);
        for (const Slot slot : info.writes) {
            const ValueUsers& users = results[number].emplace_back(lane.take(slot));
            if (!followed) note_obstacle(walk.open, users, info);
        }
    }
    const std::span<const LoggedAccess> accesses = log.accesses_of(step);
    for (std::size_t i = accesses.size(); i-- > 0;) {
        const LoggedAccess& access = accesses[i];
        const LaneMask writers = lanes_answering(walk.open, log, step, access, asked);
        const bool reads = followed && access.kind != AccessKind::store && !info.writes.empty();
        const LaneMask wanted = info.is_matrix && asked != 0 ? access.lanes : asked;
        const LaneMask readers = reads ? access.lanes & wanted : 0;
        // Lanes take effect lowest first.
        for (LaneMask rest = writers | readers; rest != 0; rest ^= std::bit_floor(rest)) {
            const u32 lane = lowest_lane(std::bit_floor(rest));
            AccessUndoing undoing(walk, log, step, access, lane);
            if (has_lane(writers, lane)) undoing.undo_write();
            if (has_lane(readers, lane))
                info.is_matrix ? undoing.undo_matrix_read(results) : undoing.undo_read(results[lane]);
        }
    }
    if (info.operation != Operation::other) return;
    for (const auto& [lane, users_of_each] : results)
        for (const ValueUsers& users : users_of_each) LaneStep(walk, step, lane).ask_about(OperandRole::value, users);
}

}  // namespace warpchalk
