// Two runs side by side: which is faster, by how much, and what changed.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/terminal_text.hpp"
#include "sim/model/estimate.hpp"

namespace warpchalk {

struct Contestant {
    std::string title;
    const Report& report;
};

// A quantity that differs. Each array has the first run's, and then the second's.
struct Change {
    std::string_view name;   // As the JSON has it: "dram_bytes".
    std::string_view title;  // "DRAM traffic"
    std::array<double, 2> values{};
    std::array<std::string, 2> texts;
};

struct Contest {
    std::array<std::string, 2> titles;
    std::string verdict;      // Whole sentences.
    bool is_decided = false;  // Otherwise the verdict says why not, and nothing below is set.

    std::array<double, 2> seconds{};  // Of all kernels.
    bool counts_launching = false;    // Those include it only where the numbers of launches differ.
    std::array<Bottleneck, 2> bottlenecks{};
    std::optional<std::size_t> faster;  // Empty if they take about as long.
    std::vector<Change> changes;
};

Contest hold_contest(const Contestant& first, const Contestant& second);
std::string contest_text(const Contest& contest, const Palette& palette = {});

}  // namespace warpchalk
