#include "gui/model/threads/threads_model.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "tests/gui/sessions.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

RowPicture row_of(const Session& session) {
    return std::get<RowPicture>(threads_model(session).picture);
}

std::vector<ThreadCard> cards_of(const RowPicture& model) {
    std::vector<ThreadCard> cards;
    for (const BlockBox& block : model.blocks) {
        for (const WarpBox& warp : block.warps) cards.insert(cards.end(), warp.threads.begin(), warp.threads.end());
    }
    return cards;
}

}  // namespace

TEST_CASE("the last access of the threads lesson", "[threads]") {
    const Session session = session_at("threads", 10);
    const RowPicture model = row_of(session);
    CHECK(threads_model(session).caption ==
          "Block 2, warp 0 writes y[16] and y[17]. Two of its four lanes have nothing to do.");
    const std::vector<ThreadCard> cards = cards_of(model);
    REQUIRE(cards.size() == 24);
    for (std::size_t i = 0; i < cards.size(); ++i) {
        CHECK(cards[i].labels.at(0).second == std::to_string(i));
        CHECK(cards[i].why_idle == (i < 18 ? "" : "No calculation: i < n is false"));
        CHECK(cards[i].chosen == (i == 17));
    }
    CHECK(model.arrays.read.at(0).cells.at(17).value == "9");
    CHECK(model.arrays.written.at(0).cells.at(17).value == "18");
    CHECK(model.arrays.written.at(0).links.size() == 2);

    const ThreadDetails details = thread_details(session);
    CHECK(details.side == std::vector<std::string>{"read   x[17] → 9", "write  y[17] ← 18"});
    CHECK(details.explanations.at(0) == "i = blockIdx.x * blockDim.x + threadIdx.x");
    CHECK(details.explanations.at(1) == "  =     2      *     8      +      1      = 17");
}

TEST_CASE("cells are empty until they are written", "[threads]") {
    const RowPicture model = row_of(session_at("one-operation", 2));
    std::string values;
    for (const Cell& cell : model.arrays.written.at(0).cells) values += cell.value + "|";
    CHECK(values == "8|18|4|14||");
}

TEST_CASE("overruns land in cells past the end, and only with the check off", "[threads]") {
    const bool checked = GENERATE(true, false);
    const RowPicture model = row_of(session_at("one-operation", 4, {"bounds_check=" + knob_text(checked)}));
    const ArrayRow& y = model.arrays.written.at(0);
    CHECK(std::ranges::count(y.cells, Cell::Look::outside, &Cell::look) == (checked ? 0 : 3));
    CHECK(std::ranges::count_if(y.links, &CellLink::faulted) == (checked ? 0 : 3));
    CHECK(std::ranges::count(cards_of(model), ThreadCard::Look::idle, &ThreadCard::look) == (checked ? 3 : 0));
}

TEST_CASE("of a million threads, one warp and its cells are on the stage", "[threads]") {
    Session session = session_at("saxpy", 1);
    apply(session, GoToWarp{{3906, 1}});
    const RowPicture model = row_of(session);
    CHECK(model.threads == 32);
    CHECK_THAT(model.strip.extent, ContainsSubstring("3,907 blocks"));
    CHECK(model.arrays.read.at(0).cells.front().index == 999'968);
    CHECK(model.arrays.read.at(0).cells.size() == 32);

    apply(session, GoToWarp{{3906, 2}});
    CHECK(cards_of(row_of(session)).at(0).why_idle == "No calculation: i >= n is true");
}

TEST_CASE("lanes that a condition holds back say which", "[threads]") {
    Session session = session_at("reduction", 0);
    apply(session, ScrubTo{1});
    apply(session, step_back);
    const std::vector<ThreadCard> cards = cards_of(row_of(session));
    CHECK(cards.at(0).look == ThreadCard::Look::active);
    CHECK(cards.at(1).why_idle == "Sitting out: t == 0 is false");
}

TEST_CASE("a struct's cells show the field", "[threads]") {
    const ArrayRow particles = row_of(session_at("particles", 2)).arrays.read.at(1);
    CHECK(cell_tip(particles.shown, particles.cells.at(particles.links.at(1).cell)).starts_with("p[5].vx = 5.5\n"));
}

TEST_CASE("each block has its own shared array, and a thread its own local one", "[threads]") {
    Session session = session_at("memory-spaces", 0);
    apply(session, ScrubTo{1});
    const ArrayRows arrays = row_of(session).arrays;
    CHECK(arrays.read.size() + arrays.written.size() == 6);
    const auto values_of = [&](const std::string& name) {
        const auto row = std::ranges::find(arrays.written, name, [](const ArrayRow& one) { return one.shown.name; });
        REQUIRE(row != arrays.written.end());
        std::string values;
        for (const Cell& cell : row->cells) values += cell.value + " ";
        return values + "in " + row->details;
    };
    CHECK_THAT(values_of("team"), ContainsSubstring("10 20 30 40 50 60 70 80 in shared memory, one for each block"));
    CHECK_THAT(values_of("notes"), ContainsSubstring("80 in local memory of thread 3"));
}

TEST_CASE("the maths library's own tables are not among the arrays", "[threads]") {
    Session session = session_at("floating-point", 0, {"kernel=sines"});
    apply(session, ScrubTo{1});
    const ArrayRows arrays = row_of(session).arrays;
    REQUIRE(arrays.read.size() == 1);
    CHECK(arrays.read[0].shown.name == "angle");
}

TEST_CASE("a number too long for its cell is rounded, but never far", "[threads]") {
    const auto [text, letters, brief] = GENERATE(table<std::string, std::size_t, std::string>({
        {"1234", 4, "1234"},
        {"80.625", 4, "80.6"},
        {"227530", 4, "228k"},
        {"-754048", 4, ""},
        {"4076682878", 4, "4.1G"},
        {"999999", 4, "1M"},
        {"0.25", 2, ""},
        {"0.0150926", 4, ".015"},
        {"-0.0150926", 5, "-.015"},
        {"0.0150926", 5, "0.015"},
        {"0x13001300", 4, ""},
        {"{1, 2, 3}", 4, ""},
    }));
    CHECK(brief_number(text, letters) == brief);
}

TEST_CASE("one struct that holds an array has a cell for each word", "[threads]") {
    const Target target{.scenario = std::make_shared<Scenario>(parse_scenario(
                            R"(launch = [{kernel = "fill", grid = 1, block = 32}])",
                            "struct Box { int word[64]; };\n"
                            "__global__ void fill() {\n __shared__ Box box;\n box.word[threadIdx.x] = 1;\n}"))};
    const RowPicture row = row_of(open_session(target, {.step = 1}));
    CHECK(std::ranges::count(row.arrays.written.at(0).cells, Cell::Look::current, &Cell::look) == 32);
}
