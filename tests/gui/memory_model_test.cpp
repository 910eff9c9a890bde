#include "gui/model/views/memory_model.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/editing/source_model.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("the first access of the coalescing lesson", "[memory]") {
    const Session session = session_at("coalescing", 1);
    const MemoryModel model = memory_model(session);
    CHECK(model.caption == "Warp 0 asks for 128 bytes. They lie in 8 sectors, so 256 bytes move: half is wasted.");
    CHECK(std::get<SectorPicture>(model.picture).lines.at(1).labels.at(0) == "128-byte line 1 · in[32] to in[63]");
    CHECK(memory_details(session, model).explanations ==
          std::vector<std::string>{"in[i * stride + offset] = in[9 * 2 + 0] = in[18]", "byte 18 * 4 = 72",
                                   "sector 72 / 32 = 2, with lanes 8 to 11"});
    CHECK(model.totals.at(1) == "sectors   64");
    CHECK(source_model(session).marks.at(5).text == "50% used");
    CHECK(session.page == 1);
}

TEST_CASE("the sectors that are drawn are those that move", "[memory]") {
    struct Row {
        std::string machine, stride, offset;
        long moved, folds;
    };
    const Row row = GENERATE(values<Row>({{"h100", "0", "0", 1, 0},
                                          {"h100", "1", "1", 5, 0},
                                          {"h100", "8", "0", 32, 0},
                                          {"h100", "1000", "0", 32, 31},
                                          {"chalkboard", "8", "0", 4, 0},
                                          {"wave64", "1000", "3", 64, 63}}));
    CAPTURE(row.machine, row.stride, row.offset);
    const Session session = session_at("coalescing", 1, {"stride=" + row.stride, "offset=" + row.offset}, row.machine);
    const auto picture = std::get<SectorPicture>(memory_model(session).picture);
    CHECK(std::ranges::count_if(picture.sectors, [](const Sector& sector) { return !sector.wanted.empty(); }) ==
          row.moved);
    CHECK(std::ranges::count_if(picture.sectors, &Sector::after_gap) == row.folds);
    CHECK(picture.folded.empty() == (row.folds == 0));
}

TEST_CASE("banks are shown pass by pass", "[memory]") {
    const auto [stride, passes, words] = GENERATE(table<std::string, std::size_t, std::string>(
        {{"0", 1, "a broadcast"},
         {"1", 1, "each in a bank of its own"},
         {"4", 4, "wants four different words from each of 8 banks: 4 passes where 1 would do."},
         {"32", 32, "from one bank"},
         {"33", 1, "each in a bank of its own"}}));
    Session session = session_at("bank-conflicts", 33, {"stride=" + stride});
    const MemoryModel model = memory_model(session);
    CHECK_THAT(model.caption, ContainsSubstring(words));
    const auto& picture = std::get<BankPicture>(model.picture);
    REQUIRE(picture.passes.size() == passes);
    CHECK(has_lane(picture.passes[picture.pass].lanes, 9));
    apply(session, TurnPass{1});
    CHECK(session.pass == (picture.pass + 1) % passes);
}

TEST_CASE("a wide access has a cell for each lane, and conflicts only within a part of the warp", "[memory]") {
    const auto [rows, caption, banks, working] = GENERATE(table<std::string, std::string, long, std::string>(
        {{"64", "Warp 0 is served in four parts, and lanes of one part meet in a bank: 32 passes where 4 would do.", 8,
          "bank 288 % 32 = 0, with lanes 8 and 10 to 15"},
         {"swizzled", "Warp 0 wants 128 words: 4 passes, and no fewer would do.", 0, "bank 292 % 32 = 4"}}));
    const MemoryModel model = memory_model(session_at("tensor-cores", 9, {"kernel=staged", "rows=" + rows}));
    CHECK(model.caption == caption);
    CHECK(model.working_out.at(0) == working);
    const auto& picture = std::get<BankPicture>(model.picture);
    CHECK(std::ranges::count(picture.conflicted, true) == banks);
    for (const BankRow& row : picture.rows) {
        CHECK(std::ranges::count(row.words, 4U, &BankWord::span) == 2);
        CHECK(std::ranges::count(row.words, 0U, &BankWord::span) == 6);
    }
}

TEST_CASE("the margin does not blame a fragment's sectors on the user", "[memory]") {
    for (const Build build : {Build::as_written, Build::optimised}) {
        Target target = target_named("tensor-cores");
        target.settings.build = build;
        const Session session = open_session(target, {.step = 1});
        CHECK(session.run->report().launches.at(0).counts.global_store.excess() != 0);
        CHECK(session.run->report().findings.empty());
        CHECK(source_model(session).marks.empty());
    }
}

TEST_CASE("every step of every space has a picture or a reason", "[memory]") {
    Session session = session_at("spaces", 0);
    apply(session, SetUnit{Unit::instruction});
    std::string said;
    for (u64 step = 0; step <= session.run->replay.end(); ++step, apply(session, step_forward)) {
        const MemoryModel model = memory_model(session);
        if (const auto* none = std::get_if<NoPicture>(&model.picture)) REQUIRE_FALSE(none->reason.empty());
        said += model.caption + "\n";
    }
    for (const char* words : {"asks for 512 bytes", "four different addresses of constant memory", "it is broadcast",
                              "writes local memory", "atomically updates 4 bytes", "Every thread has finished."}) {
        CHECK_THAT(said, ContainsSubstring(words));
    }
}

TEST_CASE("an access to two kinds of memory at once says so", "[memory]") {
    const Recording recording = record_inline(
        "__global__ void k(int* y) { __shared__ int s[4]; int* p = threadIdx.x % 2 ? y : s; p[threadIdx.x] = 1; }",
        R"(buffer = [{name = "y", size = 4}]
           launch = [{kernel = "k", grid = 1, block = 4, args = ["y"]}])");
    const MemoryModel model =
        memory_model(open_session({.recording = std::make_shared<Recording>(recording)}, {.step = 1}));
    CHECK_THAT(std::get<NoPicture>(model.picture).reason, ContainsSubstring("different kinds of memory"));
    CHECK_FALSE(model.caption.empty());
}

TEST_CASE("lanes that are refused for different reasons are counted apart", "[memory]") {
    const Recording recording = record_inline(
        "__global__ void k(int* x) { x[2 * (int)threadIdx.x - 1] = 1; }",
        "buffer = [{name = 'x', size = 32}]\nlaunch = [{kernel = 'k', grid = 1, block = 32, args = ['x']}]");
    const Session session = open_session({.recording = std::make_shared<Recording>(recording)}, {.step = 1});
    CHECK_THAT(step_caption(session), ContainsSubstring("One lane is before the start of x and 15 are past the end"));
    CHECK(memory_model(session).refusal == "x[-1] and x[33] to x[61]");
}

TEST_CASE("an open question is not given away at the start", "[memory]") {
    Session session = open_session(target_named("coalescing", {"stride=4"}), {.page = 1});
    CHECK(source_model(session).marks.empty());
    apply(session, step_forward);
    CHECK(source_model(session).marks.at(5).text == "25% used");
}

TEST_CASE("a struct's sector is shown close up, field by field", "[memory]") {
    Session session = session_at("particles", 2);
    apply(session, Follow{ThreadId{0, 1}});
    const auto picture = std::get<SectorPicture>(memory_model(session).picture);
    std::string fields;
    for (const SectorPiece& piece : picture.pieces)
        fields += (piece.lanes != 0 ? "*" : "") + piece.labels.front() + " ";
    CHECK(fields == "p[4].vy p[4].vz p[4].mass p[5].x p[5].y p[5].z *p[5].vx p[5].vy ");
}

TEST_CASE("each count tells how it arises", "[memory]") {
    Session session = session_at("coalescing", 1, {"stride=1000"});
    std::vector<std::string> told;
    for (apply(session, ExplainFigure{}); memory_model(session).explained; apply(session, ExplainFigure{})) {
        const MemoryModel model = memory_model(session);
        told.push_back(model.figures.at(model.explained.value()).how);
        CHECK(std::get<SectorPicture>(model.picture).folded == "124 sectors in each fold");
    }
    REQUIRE(told.size() == 3);
    CHECK_THAT(told[0], ContainsSubstring("4,000 bytes apart") && ContainsSubstring("sectors 0, 125, 250, 375"));
    CHECK_THAT(told[1], ContainsSubstring("128 / 32, rounded up: 4 sectors"));
    CHECK_THAT(told[2], ContainsSubstring("128 / 1,024 = 12.5%"));
    CHECK_THAT(memory_model(session_at("bank-conflicts", 33, {"stride=4"})).figures.at(0).how,
               ContainsSubstring("bank 0, is asked for words 0, 32, 64 and 96: 4 passes"));
}

TEST_CASE("a line's label names only the elements that are drawn", "[memory]") {
    const MemoryModel model = memory_model(session_at("coalescing", 2, {}, "chalkboard"));
    CHECK(std::get<SectorPicture>(model.picture).lines.at(0).labels.at(0) ==
          "part of 128-byte line 0 · out[0] to out[3]");
}
