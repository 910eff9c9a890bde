#include "gui/model/waiting/copy_panels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/base/geometry.hpp"
#include "gui/model/threads/array_shape.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_copied_arrays = 4;
constexpr std::size_t most_copy_panels = 8;
constexpr u64 most_cells_with_values = 256;

u64 cells_for(u64 elements, u64 each) {
    return round_up(elements, each) / each;
}

// Each run of like cells in a row, joined to the one above if that is the same.
std::vector<CopyPatch> patches_of(std::span<const CopyState> cells, u32 columns) {
    std::vector<CopyPatch> patches;
    for (u32 at = 0; at < cells.size();) {
        CopyPatch run{at / columns, at % columns, 1, 0, cells[at]};
        for (; at < cells.size() && at / columns == run.row && cells[at] == run.state; ++at) ++run.columns;
        if (run.state == CopyState::none) continue;
        const auto above = std::ranges::find_if(patches, [&](const CopyPatch& patch) {
            return patch.row + patch.rows == run.row && patch.column == run.column && patch.columns == run.columns &&
                   patch.state == run.state;
        });
        if (above != patches.end()) {
            ++above->rows;
        } else {
            patches.push_back(run);
        }
    }
    return patches;
}

}  // namespace

CopyPanels::CopyPanels(const Session& session, std::span<const CopiedStretch> stretches, bool are_targets)
    : session_(session), are_targets_(are_targets) {
    struct Reach {
        const inspect::Array* array;
        Address low;
        Address high;
    };
    std::vector<Reach> arrays;
    for (const auto& [array, address, bytes, state] : stretches) {
        auto reach = std::ranges::find(arrays, array, &Reach::array);
        if (reach == arrays.end() && (array == nullptr || arrays.size() == most_copied_arrays)) continue;
        if (reach == arrays.end()) reach = arrays.insert(reach, {array, address, address});
        reach->low = std::min(reach->low, address);
        reach->high = std::max(reach->high, address + bytes);
    }
    for (const auto& [array, low, high] : arrays) add_array(*array, low, high, most_copy_panels / arrays.size());
}

void CopyPanels::add_array(const inspect::Array& array, Address low, Address high, std::size_t most_panels) {
    Layout whole{
        .array = &array, .name = inspect::array_title(array), .begin = array.begin, .size = array.element_size(4)};
    ArrayForm form{.count = std::max<u64>(1, array.bytes / whole.size), .width = shape_of(session_, array).width};
    const u64 stages = array.space == Space::shared && array.extents.size() > 1 ? array.extents.front() : 1;
    if (stages > 1 && stages <= most_panels) {
        form = {.count = form.count / stages, .width = array.extents.size() > 2 ? array.extents.back() : 0};
        for (u64 stage = 0; stage < stages; ++stage) {
            Layout part = whole;
            part.name += fmt::format("[{}]", stage);
            part.begin += stage * form.count * part.size;
            add_layout(std::move(part), form);
        }
        return;
    }
    // Of a long array, the block's part could not be seen.
    const u64 row = std::max<u64>(form.width, 1);
    const u64 first = (low - array.begin) / whole.size / row * row;
    const u64 used = std::min(round_up(cells_for(high - array.begin, whole.size), row), form.count) - first;
    if (array.space != Space::shared && form.count > std::max(8 * used, most_cells_with_values)) {
        whole.begin += first * whole.size;
        form.count = used;
        whole.details = form.width != 0 ? fmt::format("rows {} to {}", first / row, (first + used - 1) / row)
                                        : fmt::format("{} to {}", first, first + used - 1);
    }
    add_layout(std::move(whole), form);
}

void CopyPanels::add_layout(Layout layout, ArrayForm form) {
    const u64 most_rows = are_targets_ ? 32 : 16;
    const u64 most_columns = form.width == 0 ? 128 : 64;
    if (layout.details.empty()) {
        layout.details = form.width != 0 ? fmt::format("{} × {}", cells_for(form.count, form.width), form.width)
                                         : counted(form.count, "element");
    }
    if (form.width == 0) form.width = are_targets_ ? wrapped_width(form.count) : form.count;
    layout.window = window_folded_to(form, most_rows, most_columns);
    layout.cells.resize(static_cast<std::size_t>(layout.window.size()));
    layouts_.push_back(std::move(layout));
}

void CopyPanels::for_each_cell(const CopiedStretch& stretch, FunctionRef<void(std::size_t, u32)> visit) const {
    for (std::size_t panel = 0; panel < layouts_.size(); ++panel) {
        const Layout& layout = layouts_[panel];
        const Address from = std::max(stretch.address, layout.begin);
        const Address to = std::min(stretch.address + stretch.bytes, layout.begin + layout.window.count * layout.size);
        if (from >= to) continue;
        for (u64 element = (from - layout.begin) / layout.size; layout.begin + element * layout.size < to; ++element)
            visit(panel, static_cast<u32>(layout.window.cell(element).value()));
    }
}

void CopyPanels::mark(const CopiedStretch& stretch) {
    for_each_cell(stretch, [&](std::size_t panel, u32 cell) {
        CopyState& state = layouts_[panel].cells[cell];
        state = std::max(state, stretch.state);
    });
}

std::vector<CopyLink> CopyPanels::links(std::span<const CopiedStretch> stretches) const {
    std::map<std::size_t, std::pair<u32, u32>> columns;
    for (const CopiedStretch& stretch : stretches) {
        for_each_cell(stretch, [&](std::size_t panel, u32 cell) {
            const auto column = static_cast<u32>(cell % layouts_[panel].window.columns);
            auto& [low, high] = columns.try_emplace(panel, column, column).first->second;
            low = std::min(low, column);
            high = std::max(high, column);
        });
    }
    std::vector<CopyLink> found;
    found.reserve(columns.size());
    for (const auto& [panel, ends] : columns)
        found.push_back({panel, real(ends.first + ends.second + 1) / real(2 * layouts_[panel].window.columns)});
    return found;
}

// What a target holds before its copy has landed is anyone's guess.
std::vector<std::string> CopyPanels::values_of(const Layout& layout) const {
    if (layout.window.count > most_cells_with_values || layout.window.folded()) return {};
    Replay& replay = session_.run->replay;
    replay.seek(session_.moment.position);
    std::vector<std::string> values(static_cast<std::size_t>(layout.window.count));
    std::vector<std::byte> bytes(layout.size);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Address address = layout.begin + i * layout.size;
        const CopyState state = layout.cells[i];
        const bool known = state == CopyState::landed || state == CopyState::landing ||
                           (!are_targets_ && layout.array->space != Space::shared);
        if (known && replay.warp().read(0, address, bytes))
            values[i] = inspect::value_text(*layout.array, address, bytes);
    }
    return values;
}

std::vector<CopyPanel> CopyPanels::finish() const {
    std::vector<CopyPanel> panels;
    panels.reserve(layouts_.size());
    for (const Layout& layout : layouts_) {
        const auto columns = static_cast<u32>(layout.window.columns);
        panels.push_back({layout.name, layout.details, static_cast<u32>(layout.window.rows), columns,
                          layout.window.folded(), patches_of(layout.cells, columns), values_of(layout)});
    }
    return panels;
}

}  // namespace warpchalk::gui
