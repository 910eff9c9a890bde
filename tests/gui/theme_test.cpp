#include "gui/draw/theme.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

using namespace warpchalk::gui;

namespace {

using Light = std::array<double, 3>;
using Sight = std::array<Light, 3>;

// Linear red, green and blue as each kind of dichromat sees them, after Machado, Oliveira and Fernandes (2009).
constexpr std::array<Sight, 3> dichromats{{
    {{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}},
    {{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}},
    {{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}},
}};

Light light_of(Colour colour) {
    const auto linear = [](double level) {
        return level / 255 <= 0.04045 ? level / 255 / 12.92 : std::pow((level / 255 + 0.055) / 1.055, 2.4);
    };
    return {linear(colour.red), linear(colour.green), linear(colour.blue)};
}

double weighed(const Light& weights, const Light& light) {
    return std::clamp(weights[0] * light[0] + weights[1] * light[1] + weights[2] * light[2], 0.0, 1.0);
}

// As the Web Content Accessibility Guidelines define it.
double contrast(Colour one, Colour other) {
    const double a = weighed({0.2126, 0.7152, 0.0722}, light_of(one)) + 0.05;
    const double b = weighed({0.2126, 0.7152, 0.0722}, light_of(other)) + 0.05;
    return std::max(a, b) / std::min(a, b);
}

// In CIELAB, for the dichromat who sees the least of it.
double least_difference(Colour one, Colour other) {
    const auto lab = [](const Sight& sight, Colour colour) {
        const Light light = light_of(colour);
        const Light seen{weighed(sight[0], light), weighed(sight[1], light), weighed(sight[2], light)};
        const double x = std::cbrt(weighed({0.434, 0.376, 0.190}, seen));
        const double y = std::cbrt(weighed({0.213, 0.715, 0.072}, seen));
        const double z = std::cbrt(weighed({0.018, 0.109, 0.873}, seen));
        return Light{116 * y, 500 * (x - y), 200 * (y - z)};
    };
    double least = 1000;
    for (const Sight& sight : dichromats) {
        const Light a = lab(sight, one);
        const Light b = lab(sight, other);
        least = std::min(least, std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]));
    }
    return least;
}

}  // namespace

TEST_CASE("every ink can be read on its ground, in both themes", "[theme]") {
    const Theme theme = GENERATE(Theme{}, light_theme);
    for (const Colour ink : {theme.text, theme.muted, theme.accent, theme.read, theme.write, theme.chosen, theme.good,
                             theme.bad, theme.keyword, theme.builtin, theme.literal, theme.block(0), theme.block(1),
                             theme.block(2), theme.block(3)}) {
        CAPTURE(+ink.red, +ink.green, +ink.blue);
        CHECK(contrast(ink, theme.panel) >= 4.5);
        CHECK(contrast(ink, theme.on_bright) >= 4.5);
    }
}

TEST_CASE("colours with opposite meanings differ for colour-blind viewers", "[theme]") {
    CHECK(least_difference(rgb(0xb05030), rgb(0x607830)) < 15);  // A red and a green that are confused.
    const Theme theme = GENERATE(Theme{}, light_theme);
    CHECK(least_difference(theme.read, theme.write) > 15);
    CHECK(least_difference(theme.good, theme.bad) > 15);
    CHECK(least_difference(theme.chosen, theme.read) > 15);
    CHECK(least_difference(theme.chosen, theme.write) > 15);
    CHECK(least_difference(theme.bad, theme.read) > 15);
}
