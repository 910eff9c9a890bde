#include "gui/export/fonts.hpp"

#include <fmt/format.h>
#include <hb-subset.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::gui {
namespace {

constexpr u32 replacement_character = 0xfffd;

template <typename Object>
std::shared_ptr<Object> owned(Object* object, void (*destroy)(Object*)) {
    return {object, destroy};
}

// An installed program has its fonts beside `bin`; one in a build folder uses those that CMake found.
std::string font_path(const char* file) {
    const std::filesystem::path prefix = install_prefix();
    const auto installed = prefix / "share/warpchalk/fonts";
    for (const auto& folder : {installed, prefix / "fonts", std::filesystem::path(WARPCHALK_FONT_DIR)}) {
        if (is_file(folder / file)) return (folder / file).string();
    }
    throw InputError(fmt::format("The font {} is in neither {} nor {}.", file, installed.string(), WARPCHALK_FONT_DIR));
}

struct LoadedFont {
    std::string file;
    std::shared_ptr<hb_font_t> font;

    explicit LoadedFont(const char* name) : file(read_file(font_path(name), u64{1} << 24)) {
        const auto blob =
            owned(hb_blob_create(file.data(), file.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr), hb_blob_destroy);
        font = owned(hb_font_create(owned(hb_face_create(blob.get(), 0), hb_face_destroy).get()), hb_font_destroy);
    }
};

const LoadedFont& loaded_font(Face face) {
    static const std::array<LoadedFont, all_faces.size()> fonts{
        LoadedFont("IBMPlexSans-Text.ttf"), LoadedFont("IBMPlexSans-SemiBold.ttf"),
        LoadedFont("SourceCodePro-Medium.ttf"), LoadedFont("IBMPlexSans-TextItalic.ttf"), LoadedFont("DejaVuSans.ttf")};
    return fonts[static_cast<std::size_t>(face)];
}

std::optional<Glyph> glyph_in(Face face, u32 character) {
    hb_font_t* const font = loaded_font(face).font.get();
    hb_codepoint_t number = 0;
    if (hb_font_get_nominal_glyph(font, character, &number) == 0) return std::nullopt;
    const auto advance = static_cast<float>(hb_font_get_glyph_h_advance(font, number));
    return Glyph{face, number, advance / static_cast<float>(hb_face_get_upem(hb_font_get_face(font)))};
}

std::vector<u32> characters_of(std::string_view text) {
    const auto letters = owned(hb_buffer_create(), hb_buffer_destroy);
    hb_buffer_add_utf8(letters.get(), text.data(), static_cast<int>(text.size()), 0, -1);
    std::vector<u32> characters(hb_buffer_get_length(letters.get()));
    std::ranges::transform(std::span(hb_buffer_get_glyph_infos(letters.get(), nullptr), characters.size()),
                           characters.begin(), &hb_glyph_info_t::codepoint);
    return characters;
}

}  // namespace

const std::string& font_file(Face face) {
    return loaded_font(face).file;
}

std::vector<Glyph> glyphs_of(std::string_view text, Face face) {
    std::vector<Glyph> glyphs;
    for (const u32 character : characters_of(text)) {
        std::optional<Glyph> glyph;
        for (const u32 wanted : {character < ' ' ? u32{' '} : character, replacement_character})
            for (const Face one : {face, Face::symbols})
                if (!glyph) glyph = glyph_in(one, wanted);
        glyphs.push_back(glyph.value_or(Glyph{face}));
    }
    return glyphs;
}

std::string font_subset(Face face, std::string_view text) {
    const auto wanted = owned(hb_subset_input_create_or_fail(), hb_subset_input_destroy);
    hb_set_t* const characters = hb_subset_input_unicode_set(wanted.get());
    for (const u32 character : characters_of(text)) {
        const auto lacks = [character](Face other) { return !glyph_in(other, character); };
        if (face != Face::symbols || (character > '~' && std::ranges::any_of(all_faces, lacks)))
            hb_set_add(characters, character);
    }
    if (hb_set_is_empty(characters) != 0) return {};
    hb_set_add_range(hb_subset_input_set(wanted.get(), HB_SUBSET_SETS_NAME_ID), HB_OT_NAME_ID_LICENSE,
                     HB_OT_NAME_ID_LICENSE_URL);
    for (const char* table : {"BASE", "GDEF", "GPOS", "GSUB", "MATH", "kern"})
        hb_set_add(hb_subset_input_set(wanted.get(), HB_SUBSET_SETS_DROP_TABLE_TAG), hb_tag_from_string(table, 4));
    const auto subset =
        owned(hb_subset_or_fail(hb_font_get_face(loaded_font(face).font.get()), wanted.get()), hb_face_destroy);
    if (!subset) throw InputError("one of warpchalk's fonts is damaged");
    const auto packed = owned(hb_face_reference_blob(subset.get()), hb_blob_destroy);
    return {hb_blob_get_data(packed.get(), nullptr), hb_blob_get_length(packed.get())};
}

}  // namespace warpchalk::gui
