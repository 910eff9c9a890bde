#include "sim/origin/describe_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <tuple>

#include "sim/explain/inspector.hpp"
#include "sim/inspect/kernel_names.hpp"
#include "sim/inspect/tiles.hpp"
#include "sim/origin/undo_step.hpp"

namespace warpchalk {
namespace {

using ValueKind = TracedValue::Kind;
using ValueMaker = TracedValue::Maker;

// Where the replay must stand to see the value; 0 if it need not, or cannot.
Position position_seen(const TracedValue& value) {
    if (value.made.position != 0) return value.made.position;
    const bool has_none = value.maker == ValueMaker::nobody || value.maker == ValueMaker::refusal;
    if (value.kind != ValueKind::cell || has_none || !value.bytes.empty() || value.used.position == 0) return 0;
    // The read may be an atomic's, which changes the cell; but only its own block can see a shared one.
    if (value.region->space != Space::shared) return value.used.position - 1;
    return value.used.position;
}

void set_bytes(TracedValue& value, u64 bits) {
    value.bytes.resize(std::min<std::size_t>(value.width, sizeof(bits)));
    std::memcpy(value.bytes.data(), &bits, value.bytes.size());
}

std::string partial_sum_text(const WarpView& warp, const MatrixFragment& sums, u32 lane, u32 element) {
    const u32 size = sums.element_bytes();
    const std::byte* cell = warp.cells(register_of(sums, element)) + lane * sums.register_bytes();
    using Kind = inspect::ElementType::Kind;
    return inspect::value_text(
        {.size = size, .kind = sums.type == ptx::Type::s32 ? Kind::signed_integer : Kind::floating},
        {cell + element * size % sums.register_bytes(), size});
}

void sight_value(const Replay& replay, TracedValue& value) {
    const WarpView warp = replay.warp();
    const Step& step = *replay.step();
    const u32 warp_size = warp.launch().machine().warp_size;
    if (value.made.position != 0) value.where = *step.where;
    const OpInfo& info = warp.kernel().info[step.pc];
    const auto see = [&](const std::vector<OperandUse>& uses, const ThreadStep& thread_step) {
        if (uses.size() != 1 || !info.is_atomic()) return;
        set_bytes(value, warp.operand_bits(warp.innermost(), *uses[0].operand, thread_step.thread.thread % warp_size));
    };
    const bool atomic = step.access && step.access->request.kind == AccessKind::atomic;
    if (value.kind == ValueKind::contribution) {
        see(info.values(), value.made);
    } else if (value.kind == ValueKind::variable && value.used.position != 0) {
        value.text = partial_sum_text(warp, matrix_product(warp.kernel(), step.pc)->d,
                                      value.made.thread.thread % warp_size, static_cast<u32>(value.address));
    } else if (value.kind != ValueKind::cell || !value.bytes.empty()) {
        return;
    } else if (atomic && value.used.position == step.position) {
        // Other lanes have changed the cell since.
        see(info.writes, value.used);
    } else {
        value.bytes.resize(value.width);
        if (!warp.read(0, value.address, value.bytes)) value.bytes.clear();
    }
}

std::optional<inspect::ElementType> element_of(ptx::Type type) {
    if (ptx::size_of(type) != sizeof(u32)) return std::nullopt;
    return inspect::builtin_type(type == ptx::Type::f32 ? "float" : ptx::is_signed(type) ? "int" : "unsigned int");
}

class ValueNamer {
public:
    ValueNamer(const Replay& replay, OpenQuestions& open, const Launch* launch)
        : replay_(replay), open_(open), launch_(launch) {
        std::set<u32> launches;
        for (const TracedValue& value : open.origin.values)
            for (const ThreadStep& deed : {value.made, value.used})
                if (deed.position != 0) launches.insert(deed.launch);
        in_one_launch_ = launches.size() == 1;
    }

    // Its sources have been named.
    void name(TracedValue& value) {
        if (value.maker == ValueMaker::host) {
            const std::vector<SourceLine>& callers = replay_.recording().events[value.event].callers;
            if (!callers.empty()) value.where = callers.front();
        }
        if (value.kind == ValueKind::exchange) return name_exchange(value);
        if (value.kind != ValueKind::cell && value.kind != ValueKind::contribution) return;
        if (!value.region) {
            value.name = fmt::format("address {:#x}", value.address);
            return;
        }
        const inspect::Array& array = array_of(value);
        if (value.bytes.empty() && value.maker == ValueMaker::host && value.sources.size() == 1)
            value.bytes = open_.value(value.sources.front().value).bytes;
        if (value.bytes.size() == value.width) value.text = inspect::value_text(array, value.address, value.bytes);
        if (value.kind == ValueKind::contribution) return;
        value.array = &array;
        value.name = inspect::element_name(array, value.address, value.width);
    }

private:
    const inspect::Array& array_of(const TracedValue& value) {
        const ThreadStep& thread_step = value.used.position != 0 ? value.used : value.made;
        const Launch* launch =
            thread_step.position != 0 ? replay_.launches()[thread_step.launch].launch.get() : launch_;
        const Region& region = *value.region;
        const bool allocated = region.space == Space::global || region.space == Space::constant;
        const Allocation* allocation = allocated ? &open_.allocations.at(region.id) : nullptr;
        const inspect::Array* tile = nullptr;
        if (region.space == Space::shared && !inspector_.tiles(*launch, region.id).empty())
            tile = &inspect::tile_at(inspector_.tiles(*launch, region.id), value.address);
        const auto [known, added] = arrays_.try_emplace(
            {allocated ? nullptr : launch->kernel, tile != nullptr ? tile->begin : region.begin, region.id});
        if (!added) return *known->second;
        const auto describe = [&] {
            if (launch == nullptr) return inspect::describe_allocation(*allocation, region.id);
            // Through several launches an allocation keeps the host's name, since each may have its own for it.
            if (allocated && in_one_launch_) return inspect::describe_as_in_kernel(*launch, region, *allocation);
            return tile != nullptr ? *tile : inspect::describe_array(*launch, region, allocation);
        };
        known->second = &open_.origin.arrays.emplace_back(describe());
        return *known->second;
    }

    void name_exchange(TracedValue& value) {
        if (value.bytes.empty()) return;
        if (value.type == ptx::Type::pred) {
            value.text = inspect::bits_of(value.bytes) != 0 ? "true" : "false";
            return;
        }
        std::optional<inspect::ElementType> type = value.type ? element_of(*value.type) : std::nullopt;
        if (type) value.text = inspect::value_text(*type, value.bytes);
        for (const ValueLink& source : value.sources)
            if (open_.value(source.value).bytes == value.bytes && !open_.value(source.value).text.empty())
                value.text = open_.value(source.value).text;
        if (value.text.empty()) value.text = inspect::value_text({}, value.bytes);
    }

    const Replay& replay_;
    OpenQuestions& open_;
    const Launch* launch_;
    bool in_one_launch_ = false;
    inspect::Inspector inspector_;
    std::map<std::tuple<const Kernel*, Address, u32>, const inspect::Array*> arrays_;
};

}  // namespace

void describe_values(Replay& replay, OpenQuestions& open, const Launch* launch) {
    std::vector<TracedValue>& values = open.origin.values;
    std::vector<std::pair<Position, u32>> positions;
    for (u32 index = 0; index < values.size(); ++index)
        if (const Position position = position_seen(values[index]); position != 0)
            positions.emplace_back(position, index);
    std::ranges::sort(positions);
    for (const auto& [position, index] : positions) {
        replay.seek(position);
        sight_value(replay, values[index]);
    }

    ValueNamer namer(replay, open, launch);
    for (auto value = values.rbegin(); value != values.rend(); ++value) {
        // A source of the value itself need not be listed again for its address.
        std::ranges::sort(value->sources);
        const auto repeats = std::ranges::unique(value->sources, {}, &ValueLink::value);
        value->sources.erase(repeats.begin(), repeats.end());
        namer.name(*value);
    }
}

}  // namespace warpchalk
