// Operations a second against operations a byte, under what the machine allows.
#pragma once

#include "gui/model/session/estimates.hpp"

namespace warpchalk::gui {

// A kernel of the run, of the one beside it, or of a sweep.
struct Variant {
    enum class Role : u8 { shown, other, beside, swept };

    std::string label;
    Role role = Role::other;
    const KernelEstimate* estimate = nullptr;
    Command choose;
};

struct RoofPoint {
    Variant variant;
    double intensity = 0;  // Infinite, if no bytes move.
    double rate = 0;
};

struct Roof {
    std::string label;
    double peak = 0;  // Bytes, or operations, a second.
};

struct Roofline {
    RoofBytes per = RoofBytes::dram;
    std::vector<Roof> slopes;    // DRAM's is the first.
    std::vector<Roof> ceilings;  // The shown kernel's is the first.
    std::vector<RoofPoint> points;
};

double operations_of(const KernelEstimate& estimate);
// That of the kind of arithmetic which takes it longest.
Roof ceiling_of(const KernelEstimate& estimate);
// One of the variants is shown. Those with no floating-point arithmetic have no point.
Roofline roofline_of(const std::vector<Variant>& variants, std::optional<RoofBytes> per);
// "1/6", "0.3", "12.5"
std::string intensity_text(double intensity);

}  // namespace warpchalk::gui
