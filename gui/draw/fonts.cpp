#include <fmt/format.h>
#include <imgui.h>

#include <filesystem>

#include "gui/draw/canvas.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

// An installed program has its fonts beside `bin`; one in a build folder uses those that CMake found.
std::string font_path(const char* file) {
    std::error_code ignored;
    const auto prefix = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
    for (const auto& folder : {prefix / "fonts", std::filesystem::path(WARPCHALK_FONT_DIR)}) {
        if (std::filesystem::is_regular_file(folder / file, ignored)) return (folder / file).string();
    }
    throw InputError(
        fmt::format("The font {} is in neither {} nor {}.", file, (prefix / "fonts").string(), WARPCHALK_FONT_DIR));
}

ImFont* load_face(const char* file) {
    ImFontConfig config;
    // Without hinting, light text on a dark ground comes out thin.
    config.RasterizerMultiply = 1.15F;
    return ImGui::GetIO().Fonts->AddFontFromFileTTF(font_path(file).c_str(), 20, &config);
}

}  // namespace

Fonts Fonts::load() {
    return {{load_face("IBMPlexSans-Text.ttf"), load_face("IBMPlexSans-SemiBold.ttf"),
             load_face("SourceCodePro-Medium.ttf")}};
}

}  // namespace warpchalk::gui
