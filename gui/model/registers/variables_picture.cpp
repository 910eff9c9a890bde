// A warp's variables against its lanes. The optimised build has only PTX registers to show.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "gui/model/registers/lane_variables.hpp"
#include "gui/model/registers/registers_model.hpp"
#include "gui/model/registers/value_types.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_rows_of_variable = 8;
constexpr std::size_t most_ptx_registers = 24;

// Rows are ranked by these first.
enum RowWorth : u32 { changed_unlike, changed_alike, element_of_array, unlike_scalar, alike_scalar };
constexpr u32 ranks_of_worth = 1000;

void finish_row(VariableRow& row, bool is_element, u32 age) {
    row.changed = std::ranges::any_of(row.lanes, &LaneValue::changed);
    row.alike = row.lanes.size() > 1 && std::ranges::all_of(row.lanes, [&](const LaneValue& value) {
                    return value.exact == row.lanes.front().exact && value.changed == row.lanes.front().changed;
                });
    const RowWorth worth = row.changed ? (row.alike ? changed_alike : changed_unlike)
                           : row.alike ? alike_scalar
                                       : (is_element ? element_of_array : unlike_scalar);
    row.rank = worth * ranks_of_worth + std::min(age, ranks_of_worth - 1);
}

LaneMask changed_lanes(const LaneNumber& now, const LaneNumber* before, Position since) {
    LaneMask changed = now.writes.latest > since ? now.writes.latest_lanes : 0;
    for (const u32 lane : Lanes{now.known}) {
        const bool was_known = before != nullptr && has_lane(before->known, lane);
        if (was_known ? before->bits[lane] != now.bits[lane] : now.writes.width == 0) changed |= lane_bit(lane);
    }
    return changed & now.known;
}

LaneValue value_in_lane(const LaneNumber& number, LaneMask changed, u32 lane) {
    if (!has_lane(number.known, lane)) return {};
    LaneValue value = lane_value(number.type, number.bits[lane]);
    value.changed = has_lane(changed, lane);
    return value;
}

OwnArray own_array(const LaneVariable& variable, const NumberArray& array, std::span<const LaneMask> changed,
                   u32 lane) {
    constexpr u64 widest = 16;
    OwnArray own{.name = array.name,
                 .columns = static_cast<u32>(array.extents.back() <= widest ? array.extents.back() : widest),
                 .count = std::reduce(array.extents.begin(), array.extents.end(), u64{1}, std::multiplies{})};
    for (std::size_t i = array.first; i < array.first + array.count; ++i) {
        own.cells.push_back(value_in_lane(variable.numbers[i], changed[i], lane));
        own.names.push_back(variable.numbers[i].name);
        own.changed |= own.cells.back().changed;
    }
    return own;
}

// Of a long array, the numbers that were written last.
std::vector<std::size_t> numbers_for_rows(const LaneVariable& variable, std::span<const LaneMask> changed) {
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < variable.numbers.size(); ++i)
        if (variable.numbers[i].known != 0) chosen.push_back(i);
    if (chosen.size() <= most_rows_of_variable) return chosen;
    std::ranges::stable_sort(chosen, std::greater{}, [&](std::size_t i) {
        return std::pair(changed[i] != 0, variable.numbers[i].writes.latest);
    });
    chosen.resize(most_rows_of_variable / 2);
    std::ranges::sort(chosen);
    return chosen;
}

VariablesPicture named_variables(const Session& session, const WarpHistory& history, u32 chosen_lane) {
    Run& run = *session.run;
    const std::vector<LaneVariable> earlier = lane_variables(run, history, history.since);
    const std::vector<LaneVariable> variables = lane_variables(run, history, session.moment.position);
    const u32 lanes = session.moment.lanes_in(session.moment.warp.warp);
    VariablesPicture picture;
    for (auto variable = variables.begin(); variable != variables.end(); ++variable) {
        const auto hides_it = [&](const LaneVariable& inner) {
            return inner.declared->name == variable->declared->name;
        };
        if (std::any_of(std::next(variable), variables.end(), hides_it)) continue;
        const auto before = std::ranges::find_if(earlier, [&](const LaneVariable& one) {
            return one.declared == variable->declared && one.depth == variable->depth;
        });
        const bool is_argument = variable->declared->parameter && before == earlier.end();
        std::vector<LaneMask> changed(variable->numbers.size());
        for (std::size_t i = 0; i < changed.size() && !is_argument; ++i) {
            changed[i] = changed_lanes(variable->numbers[i], before != earlier.end() ? &before->numbers[i] : nullptr,
                                       history.since);
        }
        for (const NumberArray& array : variable->arrays)
            picture.arrays.push_back(own_array(*variable, array, changed, chosen_lane));
        u32 age = static_cast<u32>(variables.end() - variable);
        for (const std::size_t i : numbers_for_rows(*variable, changed)) {
            VariableRow& row = picture.rows.emplace_back(VariableRow{variable->numbers[i].name});
            for (u32 lane = 0; lane < lanes; ++lane)
                row.lanes.push_back(value_in_lane(variable->numbers[i], changed[i], lane));
            finish_row(row, variable->numbers.size() > 1, age++);
        }
    }
    return picture;
}

struct WrittenRegister {
    const OperandUse* use = nullptr;
    const OpInfo* writer = nullptr;
    LaneMask lanes = 0;
    LaneMask changed = 0;
};

// Copies, constants and what a shuffle brings have no type, and are soon in another register.
bool passes_bits_on(const OpInfo& info, ptx::Type held) {
    if (ptx::is_float(held) || (!info.is_move() && !is_exchange(info))) return false;
    const ptx::Operand* source = info.reads.empty() ? nullptr : info.reads.front().operand;
    return source == nullptr || source->kind != ptx::Operand::Kind::special;
}

// The latest first. Addresses and predicates would crowd out the numbers.
std::vector<WrittenRegister> written_registers(const Kernel& kernel, const WarpHistory& history, u32 function) {
    constexpr std::size_t farthest_back = 2000;
    std::vector<WrittenRegister> written;
    for (const WarpStep& step : std::views::reverse(history.steps) | std::views::take(farthest_back)) {
        const OpInfo& info = kernel.info[step.pc];
        if (info.function != function) continue;
        for (const OperandUse& use : info.writes) {
            if (!use.is_register()) continue;
            const ptx::Type held = kernel.functions[function].source->registers[use.operand->index].type;
            if (held == ptx::Type::pred || (ptx::size_of(held) == 8 && !ptx::is_float(info.type))) continue;
            if (passes_bits_on(info, held)) continue;
            auto known = std::ranges::find(written, use.slot, [](const WrittenRegister& one) { return one.use->slot; });
            if (known == written.end() && written.size() == most_ptx_registers) continue;
            if (known == written.end()) known = written.insert(known, {&use, &info});
            known->lanes |= step.active;
            if (step.position > history.since) known->changed |= step.active;
        }
    }
    return written;
}

VariablesPicture ptx_registers(const Session& session, const WarpHistory& history) {
    VariablesPicture picture{.remark = "The optimised build keeps no names: these are its latest PTX registers."};
    const auto latest =
        std::find_if(history.steps.rbegin(), history.steps.rend(), [](const WarpStep& step) { return !step.leaves; });
    if (latest == history.steps.rend()) return picture;
    session.run->replay.seek(latest->position);
    const WarpView warp = session.run->replay.warp();
    const StackFrame frame = warp.innermost();
    const ptx::Function& function = *warp.kernel().functions[frame.function].source;
    u32 age = 0;
    for (const WrittenRegister& written : written_registers(warp.kernel(), history, frame.function)) {
        const ptx::Register& named = function.registers[written.use->operand->index];
        const OpInfo& writer = *written.writer;
        VariableRow row{named.name, std::string(writer.name)};
        if (writer.where.known()) row.note += fmt::format(", line {}", writer.where.line);
        const inspect::ElementType type = type_in_register(ptx::is_float(named.type) ? named.type : written.use->type);
        for (u32 lane = 0; lane < session.moment.lanes_in(warp.warp()); ++lane) {
            row.lanes.push_back(has_lane(written.lanes, lane)
                                    ? lane_value(type, warp.operand_bits(frame, *written.use->operand, lane))
                                    : LaneValue{});
            row.lanes.back().changed = has_lane(written.changed, lane);
        }
        finish_row(row, false, age);
        row.rank = age++;
        picture.rows.insert(picture.rows.begin(), std::move(row));
    }
    return picture;
}

}  // namespace

VariablesPicture variables_picture(const Session& session, const WarpHistory& history, u32 chosen_lane) {
    return inspect::is_as_written(*session.moment.launch->kernel, 0) ? named_variables(session, history, chosen_lane)
                                                                     : ptx_registers(session, history);
}

}  // namespace warpchalk::gui
