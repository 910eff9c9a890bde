// Folders depend on each other only as the table in docs/architecture.md says.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;

const fs::path root = WARPCHALK_SOURCE_DIR;

// What each folder may use.
using Layers = std::map<std::string, std::vector<std::string>>;

std::vector<std::string> words_in_backticks(const std::string& text) {
    std::vector<std::string> words;
    for (std::size_t open = text.find('`'); open != std::string::npos;) {
        const std::size_t close = text.find('`', open + 1);
        REQUIRE(close != std::string::npos);
        words.push_back(text.substr(open + 1, close - open - 1));
        open = text.find('`', close + 1);
    }
    return words;
}

Layers documented_layers() {
    std::ifstream page(root / "docs/architecture.md");
    std::string line;
    while (std::getline(page, line) && line != "| Folder | Holds | May use |") {
    }
    std::getline(page, line);
    Layers layers;
    while (std::getline(page, line) && line.starts_with('|')) {
        layers[words_in_backticks(line).at(0)] = words_in_backticks(line.substr(line.rfind('|', line.size() - 2)));
    }
    return layers;
}

bool lies_in(const std::string& path, const std::string& place) {
    return path == place || path.starts_with(place + "/");
}

// The innermost folder that has a row; empty if there is none.
std::string layer_of(const std::string& file, const Layers& layers) {
    std::string innermost;
    for (const auto& [folder, allowed] : layers)
        if (lies_in(file, folder) && folder.size() > innermost.size()) innermost = folder;
    return innermost;
}

struct Include {
    std::string file;
    std::string header;
    bool ours = false;
};

std::vector<Include> all_includes() {
    std::vector<Include> includes;
    for (const char* folder : {"sim", "cuda", "scenarios", "gui", "cli"}) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
            if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
            std::ifstream source(entry.path());
            for (std::string line; std::getline(source, line);) {
                if (!line.starts_with("#include ")) continue;
                const std::size_t open = line.find_first_of("\"<");
                const std::size_t close = line.find_first_of("\">", open + 1);
                includes.push_back({entry.path().lexically_relative(root), line.substr(open + 1, close - open - 1),
                                    line.at(open) == '"'});
            }
        }
    }
    return includes;
}

}  // namespace

TEST_CASE("every include is one that the architecture page allows, and it allows no more than is used") {
    const Layers layers = documented_layers();
    std::set<std::string> unused;
    for (const auto& [folder, allowed] : layers)
        for (const std::string& place : allowed) unused.insert(std::string(folder).append(" -> ").append(place));
    REQUIRE_FALSE(unused.empty());

    for (const Include& include : all_includes()) {
        if (!include.ours) continue;
        const std::string layer = layer_of(include.file, layers);
        CAPTURE(include.file, include.header);
        REQUIRE_FALSE(layer.empty());
        if (lies_in(include.header, layer) || lies_in(include.header, "sim/base")) continue;
        const std::vector<std::string>& allowed = layers.at(layer);
        const auto place = std::ranges::find_if(allowed, [&](const auto& one) { return lies_in(include.header, one); });
        CHECK(place != allowed.end());
        if (place != allowed.end()) unused.erase(layer + " -> " + *place);
    }
    CAPTURE(unused);
    CHECK(unused.empty());
}

TEST_CASE("the simulator and all of the window but its shell include no window, toolkit, process or signal header") {
    for (const Include& include : all_includes()) {
        if (include.ours ||
            !(lies_in(include.file, "sim") || (lies_in(include.file, "gui") && !lies_in(include.file, "gui/desktop"))))
            continue;
        CAPTURE(include.file, include.header);
        for (const char* barred :
             {"imgui", "GLFW", "glad", "cuda", "nvrtc", "spawn", "sys/wait", "signal", "csignal", "dlfcn"})
            CHECK_FALSE(include.header.starts_with(barred));
    }
}
