#include "gui/model/views/array_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "gui/model/views/phrases.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_array_rows = 4;
constexpr s64 most_cells = 40;
constexpr s64 fewest_cells = 16;

// One array, either as it is read or as it is written.
struct ArrayUse {
    const inspect::Array* array = nullptr;
    bool written = false;
    const TracedAccess* nearest = nullptr;
    bool own = false;  // `nearest` was made by the step's warp.
    // The less, the better a claim to the stage: the warp's own accesses, then those already made, then the closest.
    std::tuple<bool, bool, u64> distance;
    Position first = 0;

    bool is_part_of(const TracedAccess& access, const LaneAccess& lane) const {
        return lane.array == array && (access.kind != AccessKind::load) == written;
    }
};

void note_use(std::vector<ArrayUse>& uses, const ArrayUse& use) {
    const auto known = std::ranges::find_if(
        uses, [&](const ArrayUse& other) { return other.array == use.array && other.written == use.written; });
    if (known == uses.end()) {
        uses.push_back(use);
        return;
    }
    const Position first = std::min(known->first, use.first);
    if (use.distance < known->distance) *known = use;
    known->first = first;
}

std::vector<ArrayUse> array_uses(const Moment& moment, const Trace& trace) {
    const Position now = moment.position;
    std::vector<ArrayUse> uses;
    for (const auto& [id, warp] : trace.warps) {
        const bool own = id == moment.warp;
        for (const TracedAccess& access : warp.accesses) {
            const bool later = access.position > now;
            const inspect::Array* previous = nullptr;
            for (const LaneAccess& lane : access.lanes) {
                if (lane.array == nullptr || lane.array == previous) continue;
                previous = lane.array;
                note_use(uses, {lane.array,
                                access.kind != AccessKind::load,
                                &access,
                                own,
                                {!own, later, later ? access.position - now : now - access.position},
                                access.position});
            }
        }
    }
    return uses;
}

class RowMaker {
public:
    RowMaker(const Session& session, const Trace& trace, const ArrayUse& use)
        : session_(session),
          moment_(session.moment),
          trace_(trace),
          use_(use),
          array_(*use.array),
          width_(use.nearest->width),
          size_(array_.element_size(width_)),
          first_(index_of(array_.begin)),
          last_(first_ + static_cast<s64>(array_.bytes / size_) - 1) {}

    ArrayRow make(u32 threads, u32 first_lane) {
        row_.name = inspect::array_title(array_);
        row_.written = use_.written;
        lay_out(cells_to_show(threads, first_lane));
        mark_history();
        read_values();
        link_lanes();
        return std::move(row_);
    }

private:
    s64 index_of(Address address) const { return inspect::element_index(array_, address, width_); }
    bool inside(s64 index) const { return index >= first_ && index <= last_; }

    // Calls `visit` for each lane of every access to this array so far that this block can see the effects of.
    void each_past_access(const std::function<void(WarpId, const TracedAccess&, const LaneAccess&)>& visit) const {
        for (const auto& [id, warp] : trace_.warps) {
            if (array_.space == Space::shared && id.block != moment_.warp.block) continue;
            for (const TracedAccess& access : warp.accesses) {
                if (access.position > moment_.position) break;
                for (const LaneAccess& lane : access.lanes) {
                    if (lane.array == use_.array) visit(id, access, lane);
                }
            }
        }
    }

    std::set<s64> cells_to_show(u32 threads, u32 first_lane) const {
        s64 low = first_;
        s64 high = last_;
        each_past_access([&](WarpId, const TracedAccess& access, const LaneAccess& lane) {
            if (!use_.is_part_of(access, lane)) return;
            low = std::min(low, index_of(lane.address));
            high = std::max(high, index_of(lane.address));
        });
        std::set<s64> wanted;
        for (const LaneAccess& lane : use_.nearest->lanes) {
            if (lane.array == use_.array) wanted.insert(std::clamp(index_of(lane.address), low, std::max(low, high)));
        }
        const s64 span = *wanted.rbegin() - *wanted.begin() + 1;
        const s64 room = std::max<s64>(most_cells, threads);
        if (span > room) return wanted;
        if (high - low >= room) {
            // Cells lie in line with their threads where each has its own, and otherwise stay put from step to step.
            const s64 length = std::max({span, s64{threads}, fewest_cells});
            const bool one_each = wanted.size() == use_.nearest->lanes.size();
            const s64 ideal = one_each ? *wanted.begin() - first_lane - use_.nearest->lanes.front().lane
                                       : *wanted.begin() / length * length;
            low = std::clamp(std::clamp(ideal, *wanted.rbegin() - length + 1, *wanted.begin()), low, high - length + 1);
            high = low + length - 1;
        }
        for (s64 index = low; index <= high; ++index) wanted.insert(index);
        return wanted;
    }

    std::string label_of(s64 index) const {
        std::string label;
        for (std::size_t axis = array_.extents.size(); axis > 1 && index >= 0; --axis) {
            const auto extent = static_cast<s64>(std::max<u64>(1, array_.extents[axis - 1]));
            label.insert(0, fmt::format(",{}", index % extent));
            index /= extent;
        }
        return fmt::format("{}{}", index, label);
    }

    void lay_out(const std::set<s64>& indices) {
        for (const s64 index : indices) {
            row_.cells.push_back({.index = index,
                                  .label = label_of(index),
                                  .look = inside(index) ? Cell::Look::plain : Cell::Look::outside,
                                  .after_gap = !row_.cells.empty() && row_.cells.back().index + 1 != index});
        }
        row_.details = fmt::format("{} memory · {}", space_word(array_.space), inspect::size_text(array_));
        const auto shown = static_cast<s64>(std::ranges::count(row_.cells, Cell::Look::plain, &Cell::look));
        if (shown <= last_ - first_) row_.details += fmt::format(" · {} shown", shown);
    }

    // The cells that a lane's access covers.
    std::span<Cell> cells_of(const LaneAccess& lane, u32 width) {
        return {std::ranges::lower_bound(row_.cells, index_of(lane.address), {}, &Cell::index),
                std::ranges::upper_bound(row_.cells, index_of(lane.address + width - 1), {}, &Cell::index)};
    }

    void mark_history() {
        each_past_access([&](WarpId, const TracedAccess& access, const LaneAccess& lane) {
            if (access.kind == AccessKind::load || lane.faulted) return;
            for (Cell& cell : cells_of(lane, access.width)) {
                written_.insert(cell.index);
                if (use_.written && cell.look == Cell::Look::plain) cell.look = Cell::Look::written;
            }
        });
    }

    // Whether the trace holds every write that the array has had.
    bool starts_empty() const {
        if (!trace_.extent.whole_launch) return false;
        if (array_.space == Space::shared) return true;
        if (array_.space != Space::global || moment_.launch->index > 0) return false;
        const Replay& replay = session_.run->replay;
        // A kernel's own `malloc` may still lie ahead.
        const std::vector<Allocation>& allocations = replay.allocations();
        if (array_.id >= allocations.size() || allocations[array_.id].kind != AllocationKind::device) return false;
        const auto fills = [&](const auto* copy) { return copy != nullptr && copy->to - array_.begin < array_.bytes; };
        const auto before = std::span(replay.recording().events).first(replay.launches().front().event);
        return std::ranges::none_of(before, [&](const HostEvent& event) {
            return fills(std::get_if<host::CopyIn>(&event.action)) || fills(std::get_if<host::Fill>(&event.action)) ||
                   fills(std::get_if<host::CopyWithin>(&event.action));
        });
    }

    bool read(Address address, std::span<std::byte> bytes) const {
        const Replay& replay = session_.run->replay;
        if (array_.space == Space::global || array_.space == Space::constant) return replay.read(address, bytes);
        return moment_.step && replay.warp().read(moment_.chosen_lane().value_or(0), address, bytes);
    }

    std::string rounded(std::string text, Address address, std::span<const std::byte> bytes) const {
        constexpr std::size_t longest = 5;
        const inspect::ElementType type = inspect::type_at(array_, address, static_cast<u32>(bytes.size()));
        const std::optional<double> number = inspect::numeric_value(type, bytes);
        if (text.size() <= longest || !number || type.kind != inspect::ElementType::Kind::floating) return text;
        const double size = std::abs(*number);
        return size >= 100 && size < 1e5 ? fmt::format("{:.0f}", *number)
                                         : fmt::format("{:.{}g}", *number, size < 1 ? 2 : 3);
    }

    // Of a struct, a cell shows the field that the access is to.
    void read_values() {
        const LaneAccess& sample = *std::ranges::find(use_.nearest->lanes, use_.array, &LaneAccess::array);
        const bool field = width_ < size_ && array_.element.kind == inspect::ElementType::Kind::record;
        const u64 offset =
            field ? sample.address - array_.origin - static_cast<u64>(index_of(sample.address)) * size_ : 0;
        std::vector<std::byte> bytes(field ? width_ : size_);
        const bool empty_at_first = starts_empty();
        session_.run->replay.seek(moment_.position);
        for (Cell& cell : row_.cells) {
            const Address address = array_.origin + static_cast<u64>(cell.index) * size_ + offset;
            cell.tip = inspect::element_name(array_, address, static_cast<u32>(bytes.size()));
            if (field && &cell == &row_.cells.front() && cell.tip.find("].") != std::string::npos) {
                row_.name += "[ " + cell.tip.substr(cell.tip.find("]."));
            }
            if (cell.look == Cell::Look::outside) {
                cell.tip += " is outside the array";
            } else if (empty_at_first && !written_.contains(cell.index)) {
                cell.tip += " has not been written";
            } else if (read(address, bytes)) {
                const std::string text = inspect::value_text(array_, address, bytes);
                cell.tip += " = " + text;
                cell.value = rounded(text, address, bytes);
            }
        }
    }

    void link_lanes() {
        const TracedAccess& access = *use_.nearest;
        if (!use_.own || access.position > moment_.position || access.where->line != moment_.step->where->line) return;
        // A condition in between means that it was an earlier trip round a loop.
        const auto between = [&](const TracedDecision& traced) {
            return traced.position > access.position && traced.position <= moment_.position;
        };
        if (std::ranges::any_of(trace_.of(moment_.warp).decisions, between)) return;
        row_.current = access.position == moment_.position;
        for (const LaneAccess& lane : access.lanes) {
            const std::span<Cell> cells = lane.array == use_.array ? cells_of(lane, access.width) : std::span<Cell>{};
            if (cells.empty()) continue;
            const auto index = static_cast<std::size_t>(cells.data() - row_.cells.data());
            row_.links.push_back({moment_.thread(lane.lane), index, lane.faulted});
            for (Cell& cell : cells) {
                cell.chosen |= moment_.chosen_lane() == lane.lane;
                if (row_.current && !lane.faulted) cell.look = Cell::Look::current;
            }
        }
    }

    const Session& session_;
    const Moment& moment_;
    const Trace& trace_;
    const ArrayUse& use_;
    const inspect::Array& array_;
    u32 width_;
    u32 size_;
    s64 first_;
    s64 last_;
    std::set<s64> written_;
    ArrayRow row_;
};

}  // namespace

ArrayRows array_rows(const Session& session, u32 threads, u32 first_lane) {
    const Trace& trace = session.moment.trace(*session.run);
    std::vector<ArrayUse> uses = array_uses(session.moment, trace);
    std::ranges::sort(uses, {}, &ArrayUse::distance);

    const auto writes = static_cast<std::size_t>(std::ranges::count_if(uses, &ArrayUse::written));
    const std::size_t reads_kept =
        std::min(uses.size() - writes, most_array_rows - std::min(writes, most_array_rows / 2));
    std::array room{reads_kept, most_array_rows - reads_kept};
    std::array<std::vector<std::string>, 2> dropped;
    std::vector<ArrayUse> kept;
    for (const ArrayUse& use : uses) {
        const std::size_t side = use.written ? 1 : 0;
        if (room[side] == 0) {
            dropped[side].push_back(inspect::array_title(*use.array));
        } else {
            --room[side];
            kept.push_back(use);
        }
    }
    std::ranges::stable_sort(kept, {}, &ArrayUse::first);

    ArrayRows rows;
    for (const ArrayUse& use : kept) {
        (use.written ? rows.written : rows.read).push_back(RowMaker(session, trace, use).make(threads, first_lane));
    }
    if (!dropped[0].empty()) rows.left_out = "also read: " + listed(dropped[0]);
    if (!dropped[1].empty()) {
        rows.left_out += fmt::format("{}also written: {}", dropped[0].empty() ? "" : " · ", listed(dropped[1]));
    }
    return rows;
}

}  // namespace warpchalk::gui
