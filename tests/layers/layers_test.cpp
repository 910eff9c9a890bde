// The build keeps our folders in order. This keeps the system's headers out of those that must run anywhere.
#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;

const fs::path root = WARPCHALK_SOURCE_DIR;

bool lies_in(const std::string& path, const std::string& place) {
    return path == place || path.starts_with(place + "/");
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
