#include "gui/model/registers/lane_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "sim/explain/kernel_source.hpp"

namespace warpchalk::gui {
namespace {

// A thread has no more registers.
constexpr std::size_t most_numbers_in_variable = 256;

void add_numbers(LaneVariable& variable, const std::string& name, const inspect::ElementType& type,
                 std::span<const u64> extents, u32 offset);

void add_element(LaneVariable& variable, const std::string& name, const inspect::ElementType& type, u32 offset) {
    using Kind = inspect::ElementType::Kind;
    for (const inspect::Field& field : type.fields)
        add_numbers(variable, name + "." + field.name, field.type, field.extents, offset + field.offset);
    const bool is_number = type.kind > Kind::unknown && type.kind < Kind::pointer && type.size <= sizeof(u64);
    if (is_number && variable.numbers.size() < most_numbers_in_variable)
        variable.numbers.push_back({name, type, offset});
}

void add_numbers(LaneVariable& variable, const std::string& name, const inspect::ElementType& type,
                 std::span<const u64> extents, u32 offset) {
    u64 count = 1;
    for (const u64 extent : extents) count *= extent;
    const std::size_t first = variable.numbers.size();
    for (u64 index = 0; index < std::min<u64>(count, most_numbers_in_variable); ++index) {
        std::string subscripts;
        u64 rest = index;
        for (const u64 extent : std::views::reverse(extents)) {
            subscripts.insert(0, fmt::format("[{}]", rest % extent));
            rest /= extent;
        }
        add_element(variable, name + subscripts, type, offset + static_cast<u32>(index) * type.size);
        if (variable.numbers.size() == first || variable.numbers.size() == most_numbers_in_variable) break;
    }
    if (count > 1 && type.fields.empty() && variable.numbers.size() > first)
        variable.arrays.push_back({name, {extents.begin(), extents.end()}, first, variable.numbers.size() - first});
}

LaneVariable unread_variable(const ptx::DebugFunction& debug, const ptx::DebugVariable& declared, u32 depth) {
    LaneVariable variable{&declared, depth, debug.scopes[debug.scopes[declared.scope].owner].inline_depth};
    std::vector<u64> extents;
    const inspect::ElementType type = inspect::element_type(inspect::innermost(*declared.type, extents));
    add_numbers(variable, declared.name, type, extents, 0);
    return variable;
}

// An unoptimised build inlines some functions of the toolkit too.
bool is_users_variable(const Kernel& kernel, const StackFrame& frame, const ptx::DebugFunction& debug,
                       const ptx::DebugVariable& variable) {
    const ptx::DebugScope& scope = debug.scopes[variable.scope];
    const Pc entry = kernel.functions[frame.function].entry;
    if (variable.name.empty() || variable.name.starts_with("__") || !scope.holds(frame.pc - entry)) return false;
    if (scope.owner == 0) return true;
    // The function is the user's if any instruction of its own is.
    for (const ptx::CodeRange& range : debug.scopes[scope.owner].ranges)
        for (u32 at = range.begin; at < range.end && entry + at < kernel.info.size(); ++at)
            if (!kernel.info[entry + at].in_library) return true;
    return false;
}

void read_lane_of(LaneVariable& variable, const inspect::Value& value, const WarpView& warp, u32 lane,
                  const WarpHistory& history, bool has_value) {
    if (value.address && space_of(*value.address) != Space::local) return;
    for (LaneNumber& number : variable.numbers) {
        u64 bits = 0;
        if (value.address) {
            const Address address = *value.address + number.offset;
            if (number.writes.width == 0) number.writes = history.writes_at(address);
            const bool written = has_lane(number.writes.lanes, lane) || has_value || !history.whole;
            const std::span<std::byte> bytes = std::as_writable_bytes(std::span(&bits, 1)).first(number.type.size);
            if (!written || !warp.read(lane, address, bytes)) continue;
        } else if (value.bits && number.offset < sizeof bits) {
            bits = *value.bits >> 8 * number.offset & first_lanes(8 * number.type.size);
        } else {
            continue;
        }
        number.bits[lane] = bits;
        number.known |= lane_bit(lane);
    }
}

void read_variables(Run& run, const WarpHistory& history, LaneMask lanes, std::vector<LaneVariable>& variables) {
    const WarpView warp = run.replay.warp();
    const Kernel& kernel = warp.kernel();
    const std::vector<StackFrame> stack = warp.stack();
    for (u32 depth = 0; depth < stack.size(); ++depth) {
        const StackFrame& frame = stack[stack.size() - 1 - depth];
        if (!inspect::user_frame(kernel, {frame})) continue;
        std::optional<inspect::VariablePlaces>& places =
            run.inspector.source_of(kernel).function(frame.function).variables;
        if (!places) continue;
        const u32 now = inspect::instruction_after(warp, frame);
        for (const ptx::DebugVariable& declared : places->debug().variables) {
            if (!is_users_variable(kernel, frame, places->debug(), declared)) continue;
            auto variable = std::ranges::find_if(
                variables, [&](const LaneVariable& one) { return one.declared == &declared && one.depth == depth; });
            if (variable == variables.end())
                variable = variables.insert(variable, unread_variable(places->debug(), declared, depth));
            if (variable->numbers.empty()) continue;
            const bool has_value = places->has_value(declared, now) && variable->arrays.empty();
            for (const u32 lane : Lanes{lanes})
                read_lane_of(*variable, places->read(declared, {warp, frame, lane, now}), warp, lane, history,
                             has_value);
        }
    }
}

}  // namespace

std::vector<LaneVariable> lane_variables(Run& run, const WarpHistory& history, Position position) {
    std::map<Position, LaneMask> lanes_at;
    LaneMask seen = 0;
    for (const WarpStep& step : std::views::reverse(history.steps)) {
        if (step.position > position || step.leaves || (step.active & ~seen) == 0) continue;
        lanes_at[step.position] = step.active & ~seen;
        seen |= step.active;
    }
    std::vector<LaneVariable> variables;
    for (const auto& [at, lanes] : lanes_at) {
        run.replay.seek(at);
        read_variables(run, history, lanes, variables);
    }
    std::erase_if(variables, [](const LaneVariable& variable) {
        return std::ranges::none_of(variable.numbers, &LaneNumber::known);
    });
    std::ranges::stable_sort(variables, {}, [](const LaneVariable& variable) {
        return std::tuple(variable.depth, variable.inline_depth, variable.declared->line);
    });
    return variables;
}

}  // namespace warpchalk::gui
