#include "gui/model/timing/roofline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

// Less than a byte is what rounding has left of none.
double dram_bytes(const KernelEstimate& estimate) {
    const double bytes = estimate.dram.read_bytes + estimate.dram.written_bytes;
    return bytes < 1 ? 0 : bytes;
}

}  // namespace

double operations_of(const KernelEstimate& estimate) {
    return estimate.fp32.count + estimate.fp64.count + estimate.tensor.count;
}

Roof ceiling_of(const KernelEstimate& estimate) {
    using Kind = std::pair<const char*, Operations>;
    const auto seconds = [](const Kind& kind) {
        return kind.second.count / std::max(kind.second.peak_per_second, 1.0);
    };
    const Kind longest = std::ranges::max(
        {Kind{"float", estimate.fp32}, Kind{"double", estimate.fp64}, Kind{"tensor cores", estimate.tensor}}, {},
        seconds);
    return {longest.first, longest.second.peak_per_second};
}

Roofline roofline_of(const std::vector<Variant>& variants, std::optional<RoofBytes> per) {
    const KernelEstimate& shown = *std::ranges::find(variants, Variant::Role::shown, &Variant::role)->estimate;
    // A small kernel finds all its data in L2.
    Roofline roofline{.per = per.value_or(dram_bytes(shown) > 0 ? RoofBytes::dram : RoofBytes::asked),
                      .slopes = {{"DRAM", shown.dram.peak_bytes_per_second}},
                      .ceilings = {ceiling_of(shown)}};
    if (roofline.per == RoofBytes::asked) roofline.slopes.push_back({"L1", shown.l1.peak_bytes_per_second});
    for (const Variant& variant : variants) {
        const KernelEstimate& estimate = *variant.estimate;
        const double operations = operations_of(estimate);
        // Another machine has other roofs.
        if (operations <= 0 || estimate.seconds <= 0 ||
            estimate.dram.peak_bytes_per_second != shown.dram.peak_bytes_per_second)
            continue;
        const double bytes = roofline.per == RoofBytes::dram ? dram_bytes(estimate) : estimate.asked_bytes;
        roofline.points.push_back({variant, bytes > 0 ? operations / bytes : std::numeric_limits<double>::infinity(),
                                   operations / estimate.seconds});
        const Roof ceiling = ceiling_of(estimate);
        if (std::ranges::count(roofline.ceilings, ceiling.label, &Roof::label) == 0)
            roofline.ceilings.push_back(ceiling);
    }
    return roofline;
}

std::string intensity_text(double intensity) {
    const double bytes = std::round(1 / intensity);
    if (bytes >= 2 && std::abs(bytes * intensity - 1) < 0.01) return fmt::format("1/{:.0f}", bytes);
    return intensity < 100 ? fmt::format("{:.3g}", intensity) : rounded_text(intensity);
}

}  // namespace warpchalk::gui
