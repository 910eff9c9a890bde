// Every colour and type size of the window. The hues are from Okabe and Ito's palette for colour-blind viewers.
#pragma once

#include <array>

#include "sim/base/types.hpp"

namespace warpchalk::gui {

struct Colour {
    u8 red = 0;
    u8 green = 0;
    u8 blue = 0;
    u8 alpha = 255;

    Colour faded(float opacity) const {
        return {red, green, blue, static_cast<u8>(static_cast<float>(alpha) * opacity)};
    }
};

constexpr Colour rgb(u32 hex) {
    return {static_cast<u8>(hex >> 16), static_cast<u8>(hex >> 8), static_cast<u8>(hex)};
}

// `share` of `ink` over `ground`.
constexpr Colour mix(Colour ground, Colour ink, float share) {
    const auto channel = [share](float from, float to) { return static_cast<u8>(from + (to - from) * share); };
    return {channel(ground.red, ink.red), channel(ground.green, ink.green), channel(ground.blue, ink.blue)};
}

// `symbols` has the glyphs that the others lack, and stands in for them unasked.
enum class Face : u8 { sans, bold, mono, italic, symbols };
inline constexpr std::array all_faces{Face::sans, Face::bold, Face::mono, Face::italic, Face::symbols};

struct TextStyle {
    Face face = Face::sans;
    float size = 15;  // Of the em, in design units.
    Colour colour;

    TextStyle in(Colour other) const { return {face, size, other}; }
    TextStyle sized(float other) const { return {face, other, colour}; }
};

struct Theme {
    Colour window = rgb(0x12161c);
    Colour panel = rgb(0x1a2029);
    Colour raised = rgb(0x242c38);
    Colour rule = rgb(0x344052);
    Colour text = rgb(0xe8edf4);
    Colour muted = rgb(0x8d9bb0);
    Colour on_bright = rgb(0x12161c);  // Text on a saturated fill.
    Colour accent = rgb(0x56b4e9);
    Colour read = rgb(0x56b4e9);
    Colour write = rgb(0xe69f00);
    Colour chosen = rgb(0xf0e442);
    Colour good = rgb(0x35c49a);
    Colour bad = rgb(0xff6b57);
    Colour keyword = rgb(0xb79cf5);
    Colour builtin = rgb(0x35c49a);
    Colour literal = rgb(0xe8c98a);
    std::array<Colour, 4> blocks{rgb(0x7c8cf8), rgb(0xcc79a7), rgb(0x35c49a), rgb(0xc9a66b)};
    float smallest = 9;  // No text is drawn smaller.

    Colour block(u64 index) const { return blocks[index % blocks.size()]; }

    TextStyle caption() const { return {Face::bold, 20, text}; }
    TextStyle heading() const { return {Face::bold, 12.5F, muted}; }
    TextStyle body() const { return {Face::sans, 15.5F, text}; }
    TextStyle note() const { return {Face::sans, 13.5F, muted}; }
    TextStyle code() const { return {Face::mono, 13.5F, text}; }
    TextStyle figures() const { return {Face::mono, 15, text}; }
    TextStyle index() const { return {Face::mono, 11.5F, muted}; }
};

// The same hues, dark enough to be read on white. Yellow is not, so what is chosen is purple.
inline constexpr Theme light_theme{
    .window = rgb(0xdbe1ea),
    .panel = rgb(0xffffff),
    .raised = rgb(0xedf0f5),
    .rule = rgb(0xb6c0cf),
    .text = rgb(0x141a22),
    .muted = rgb(0x535f72),
    .on_bright = rgb(0xffffff),
    .accent = rgb(0x0072b2),
    .read = rgb(0x0072b2),
    .write = rgb(0xa86400),
    .chosen = rgb(0x5c0f8b),
    .good = rgb(0x007a5e),
    .bad = rgb(0xb3122e),
    .keyword = rgb(0x6a3fc0),
    .builtin = rgb(0x007a5e),
    .literal = rgb(0x8a5200),
    .blocks = {rgb(0x4353c9), rgb(0xa8457f), rgb(0x007a5e), rgb(0x86661f)},
};

// In present mode: 20 pixels at 1280 x 720.
inline constexpr float smallest_presented = 12.5F;

}  // namespace warpchalk::gui
