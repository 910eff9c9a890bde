// The build keeps our folders in order. This shows that it can refuse, keeps the system's headers out of those that
// must run anywhere, and the text of instructions within those that decode it.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

#include "tests/support/shell.hpp"

namespace {

namespace fs = std::filesystem;

const fs::path root = WARPCHALK_SOURCE_DIR;

bool lies_in(const std::string& path, const std::string& place) {
    return path == place || path.starts_with(place + "/");
}

struct Line {
    std::string file;
    std::string text;
};

std::vector<Line> all_lines() {
    std::vector<Line> lines;
    for (const char* folder : {"sim", "cuda", "scenarios", "gui", "cli"}) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
            if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
            const std::string file = entry.path().lexically_relative(root);
            std::ifstream source(entry.path());
            for (std::string text; std::getline(source, text);) lines.push_back({file, text});
        }
    }
    return lines;
}

// It takes an opcode or a modifier from an instruction, or has one in quotes to compare some text with.
bool knows_instruction_text(const std::string& line) {
    static const std::regex pattern(
        R"re((\.|->|::)(opcode|modifiers|has_modifier)\b|)re"
        R"re("(\\t)?((ld|mov|cvt|bra|setp|selp|atom|shfl|redux|cas|exch)"|(ld|st|mul|atom|red|bar)\.))re");
    // The pattern is slow, and few lines can match it.
    const auto has = [&](const char* word) { return line.find(word) != std::string::npos; };
    return (has("\"") || has("opcode") || has("modifier")) &&
           std::regex_search(line.substr(0, line.find("//")), pattern);
}

}  // namespace

TEST_CASE("the simulator and all of the window but its shell include no window, toolkit, process or signal header") {
    for (const auto& [file, text] : all_lines()) {
        const bool portable = lies_in(file, "sim") || (lies_in(file, "gui") && !lies_in(file, "gui/desktop"));
        if (!portable || !text.starts_with("#include <")) continue;
        const std::string header = text.substr(text.find('<') + 1);
        CAPTURE(file, header);
        for (const char* barred :
             {"imgui", "GLFW", "glad", "cuda", "nvrtc", "spawn", "sys/wait", "signal", "csignal", "dlfcn"})
            CHECK_FALSE(header.starts_with(barred));
    }
}

TEST_CASE("only the folders that parse and decode instructions know their text") {
    CHECK(knows_instruction_text(R"(return info.instruction->opcode == "st";)"));
    CHECK(knows_instruction_text(R"(if (store.has_modifier({"f32"})) ++floats;)"));
    CHECK(knows_instruction_text(R"(const bool shuffles = info.name == "shfl";)"));
    CHECK(knows_instruction_text(R"(at = ptx.find("mul.", at);)"));
    CHECK_FALSE(knows_instruction_text("return info.operation == Operation::store;"));
    for (const auto& [file, text] : all_lines()) {
        if (lies_in(file, "sim/ptx") || lies_in(file, "sim/decode") || lies_in(file, "sim/isa")) continue;
        // Their opcodes are the machine code's, and the command's "ld" is the linker.
        if (lies_in(file, "sim/assembled") || lies_in(file, "sim/timing") || lies_in(file, "gui/model/timing") ||
            file == "cli/main.cpp")
            continue;
        if (knows_instruction_text(text)) FAIL_CHECK(file << " should ask InstructionDesc: " << text);
    }
}

TEST_CASE("the build refuses an include against the layers, and a folder that is not declared") {
    using namespace warpchalk::testing;
    const TemporaryFolder project;
    project.write("CMakeLists.txt", R"(
        cmake_minimum_required(VERSION 3.25)
        project(layers LANGUAGES CXX)
        include(${ours}/cmake/targets.cmake)
        include(${ours}/cmake/layers.cmake)
        warpchalk_folder(low)
        warpchalk_folder(high/part USES low)
        warpchalk_folder(high USES high/part)
        warpchalk_require_declared(low high))");
    project.write("low/a.hpp", "");
    project.write("high/part/b.hpp", "");
    project.write("high/c.hpp", "#include \"low/a.hpp\"\n");
    const auto build = [&] {
        return run_shell(project, WARPCHALK_CONFIGURE " -B build && '" WARPCHALK_CMAKE "' --build build 2>&1");
    };
    REQUIRE(build().status == 0);

    struct Row {
        const char *file, *text, *complaint;
    };
    for (const Row& row : {Row{"low/d.hpp", "#include \"high/c.hpp\"\n", "high/c.hpp,"},
                           Row{"high/part/d.hpp", "#include \"high/c.hpp\"\n", "high/c.hpp,"},
                           Row{"high/new/d.hpp", "", "declares high/new"}}) {
        CAPTURE(row.file);
        const std::string path = project.write(row.file, row.text);
        const ShellResult result = build();
        CHECK(result.status != 0);
        CHECK_THAT(result.out + result.err, Catch::Matchers::ContainsSubstring(row.complaint));
        fs::remove(path);
    }
}
