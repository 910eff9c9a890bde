#include <fmt/format.h>
#include <imgui.h>

#include <filesystem>

#include "gui/draw/canvas.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::gui {
namespace {

ImFont* load_face(Face face) {
    ImFontConfig config;
    // Without hinting, light text on a dark ground comes out thin.
    config.RasterizerMultiply = 1.15F;
    return ImGui::GetIO().Fonts->AddFontFromFileTTF(font_path(face).c_str(), 20, &config);
}

}  // namespace

// An installed program has its fonts beside `bin`; one in a build folder uses those that CMake found.
std::string font_path(Face face) {
    constexpr std::array files{"IBMPlexSans-Text.ttf", "IBMPlexSans-SemiBold.ttf", "SourceCodePro-Medium.ttf"};
    const char* file = files[static_cast<std::size_t>(face)];
    const std::filesystem::path prefix = install_prefix();
    const auto installed = prefix / "share/warpchalk/fonts";
    for (const auto& folder : {installed, prefix / "fonts", std::filesystem::path(WARPCHALK_FONT_DIR)}) {
        if (is_file(folder / file)) return (folder / file).string();
    }
    throw InputError(fmt::format("The font {} is in neither {} nor {}.", file, installed.string(), WARPCHALK_FONT_DIR));
}

Fonts Fonts::load() {
    return {{load_face(Face::sans), load_face(Face::bold), load_face(Face::mono)}};
}

}  // namespace warpchalk::gui
