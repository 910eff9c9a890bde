// The arrays at one end of a block's copies, cut into panels and folded into cells.
#pragma once

#include "gui/model/threads/cell_window.hpp"
#include "gui/model/waiting/copies_picture.hpp"
#include "sim/base/function_ref.hpp"

namespace warpchalk::gui {

struct CopiedStretch {
    const inspect::Array* array = nullptr;
    Address address = 0;
    u32 bytes = 0;
    CopyState state = CopyState::none;
};

class CopyPanels {
public:
    // The panels are of the arrays that the stretches lie in. Sources have less room than targets.
    CopyPanels(const Session& session, std::span<const CopiedStretch> stretches, bool are_targets);

    void mark(const CopiedStretch& stretch);
    std::vector<CopyLink> links(std::span<const CopiedStretch> stretches) const;
    // It moves the replay.
    std::vector<CopyPanel> finish() const;

private:
    struct Layout {
        const inspect::Array* array = nullptr;
        std::string name;
        std::string details;
        Address begin = 0;
        u32 size = 1;       // Of an element.
        CellWindow window;  // Over all the elements from `begin`.
        std::vector<CopyState> cells;
    };

    void add_array(const inspect::Array& array, Address low, Address high, std::size_t most_panels);
    void add_layout(Layout layout, ArrayForm form);
    void for_each_cell(const CopiedStretch& stretch, FunctionRef<void(std::size_t panel, u32 cell)> visit) const;
    std::vector<std::string> values_of(const Layout& layout) const;

    const Session& session_;
    bool are_targets_;
    std::vector<Layout> layouts_;
};

}  // namespace warpchalk::gui
