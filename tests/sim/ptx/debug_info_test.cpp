#include "sim/ptx/debug_info.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "sim/ptx/parser.hpp"

namespace warpchalk::ptx {
namespace {

const std::string& described_ptx() {
    static const std::string text = compile_kernel({.source = {.name = "kernel.cu", .text = R"(
struct Base { int id; };
struct Node : Base { float at[2][3]; const Node* next; unsigned flags : 3; };
enum Mode { slow, fast = 5 };
typedef unsigned long long Count;
__constant__ short table[4] = {1, 2, 3, 4};
__device__ __forceinline__ int twice(const int& v) { return v * 2; }
extern "C" __global__ void k(Node* nodes, Mode mode, Count n) {
    const int step = 3;
    int history[4] = {};
    for (int i = 0; i < n; i += step) history[i & 3] = twice(nodes[i].id) + table[mode];
    nodes->id = history[n];
})"}})
                                        ->image.ptx;
    return text;
}

const DebugVariable& variable_named(const DebugFunction& function, std::string_view name) {
    const auto found = std::ranges::find(function.variables, name, &DebugVariable::name);
    REQUIRE(found != function.variables.end());
    return *found;
}

}  // namespace

TEST_CASE("debug information gives types", "[ptx]") {
    const Module module = parse(described_ptx());
    const DebugFunction& kernel = *find_debug_function(module, "k");
    for (const auto& [name, type] : {std::pair{"nodes", "Node*"},
                                     {"mode", "Mode"},
                                     {"n", "Count"},
                                     {"step", "const int"},
                                     {"history", "int[4]"},
                                     {"v", "const int&"}})
        CHECK(variable_named(kernel, name).type->name == type);
    const std::vector<Member>& members = *variable_named(kernel, "nodes").type->target->members;
    REQUIRE(members.size() == 4);
    CHECK((members[0].name.empty() && members[0].type->name == "Base"));
    CHECK((members[1].value == 4 && members[1].type->name == "float[2][3]" && members[1].type->size == 24));
    CHECK(members[2].type->target->members == &members);
    CHECK(members[3].bit_field);
    CHECK(variable_named(kernel, "mode").type->members->at(1).value == 5);
    CHECK(variable_named(kernel, "n").type->kind == SourceType::Kind::unsigned_integer);
    CHECK(module.debug->names().globals.at("table").type->name == "short[4]");
}

TEST_CASE("debug information gives places and scopes", "[ptx]") {
    const Module module = parse(described_ptx());
    const DebugFunction& kernel = *find_debug_function(module, "k");
    CHECK(variable_named(kernel, "nodes").home.name.starts_with("%rd"));
    CHECK(variable_named(kernel, "step").home == Placement{Placement::Kind::constant, "", 3});
    CHECK(variable_named(kernel, "history").home.name.starts_with("__local_depot"));
    const DebugVariable& counter = variable_named(kernel, "i");
    REQUIRE(counter.moves.size() > 1);
    CHECK(counter.moves[0].first.end == counter.moves[1].first.begin);
    CHECK_FALSE(kernel.scopes[counter.scope].holds(0));
    const DebugScope& inlined = kernel.scopes[variable_named(kernel, "v").scope];
    CHECK(inlined.inline_depth == 1);
    CHECK(kernel.owner_at(inlined.ranges[0].begin) == inlined.owner);
    CHECK(kernel.owner_at(0) == 0);
}

TEST_CASE("damaged debug information gives no names, and the code still parses", "[ptx]") {
    std::string text = described_ptx();
    const std::size_t data = text.find(".b8", text.find(".section\t.debug_info"));
    text.replace(data, text.find('\n', data) - data, ".b8 99");
    const Module module = parse(text);
    CHECK_FALSE(module.functions.empty());
    CHECK(find_debug_function(module, "k") == nullptr);
}

TEST_CASE("no small change to real PTX does worse than an error", "[ptx]") {
    std::mt19937 random(7);
    const std::string& original = described_ptx();
    int parsed = 0;
    int refused = 0;
    for (int round = 0; round < 300; ++round) {
        std::string text = original;
        constexpr std::string_view replacements = "0123456789{}[](),;:%.<>-@\"";
        // Digits alone leave the text well formed, and so reach the debug information.
        const std::size_t choices = round % 2 == 0 ? 10 : replacements.size();
        for (int change = 0; change < 3; ++change) {
            const std::size_t at = choices == 10 ? text.find(".b8 ", random() % text.size()) : random() % text.size();
            if (at != std::string::npos) text[choices == 10 ? at + 4 : at] = replacements[random() % choices];
        }
        try {
            find_debug_function(parse(text), "k");
            ++parsed;
        } catch (const InputError&) {
            ++refused;
        } catch (const Unsupported&) {
            ++refused;
        }
    }
    CHECK(parsed > 50);
    CHECK(refused > 50);
}

}  // namespace warpchalk::ptx
