// The Difference view: a result, its reference and their differences as three maps, and what else could be compared.
#pragma once

#include "gui/model/debugging/differences.hpp"

namespace warpchalk::gui {

struct DifferencePicture {
    enum class Agreement : u8 { all, some, none };
    // It stands for one element or more.
    struct Bin {
        std::optional<std::size_t> index;  // Of its first number that differs, or else its first. Empty past the end.
        Agreement agreement = Agreement::all;
        // Those at `index`, from 0 to 1 on the reference's scale. Negative unless they are finite.
        float found = 0;
        float expected = 0;
    };

    std::shared_ptr<const reference::Comparison> comparison;
    std::size_t rows = 1;
    std::size_t columns = 1;
    std::vector<Bin> bins;  // Row by row.
    bool is_exact = false;  // Each bin is one number.
    std::string layout;     // "256 rows of 32, 4 to a cell"
    std::string least;      // The ends of the scale. Empty if it has no length.
    std::string most;
    std::vector<std::string> pattern;
    std::string tolerance;
    std::vector<std::size_t> listed;  // The first few that differ.
};

struct DifferenceMenu {
    struct Item {
        std::string label;
        Command command;
        bool ticked = false;
    };

    std::string id;
    std::string label;
    std::vector<Item> items;
};

struct DifferenceModel {
    std::string caption;
    std::shared_ptr<const DifferencePicture> picture;
    std::string reason;  // Why there is none.
    std::vector<DifferenceMenu> menus;
};

// `choose_file` is the command that asks the user for one.
DifferenceModel difference_model(const Session& session, const Command& choose_file);

}  // namespace warpchalk::gui
