#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "gui/model/session/breakpoints.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/threads/map_layout.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/model/threads/threads_model.hpp"
#include "gui/model/threads/tile_source.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/base/error.hpp"
#include "tests/gui/driver.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

namespace {

Session finished_run(const std::string& name, const std::vector<std::string>& knobs, ViewOptions show = {}) {
    Session session = session_at(name, 0, knobs);
    session.show = std::move(show);
    session.reveal.emplace();
    apply(session, ScrubTo{1});
    return session;
}

MapPicture map_of(const Session& session) {
    return std::get<MapPicture>(threads_model(session).picture);
}

ArrayMap array_called(const MapPicture& map, const std::string& name) {
    const auto found = std::ranges::find(map.arrays.maps, name, [](const ArrayMap& one) { return one.shown.name; });
    REQUIRE(found != map.arrays.maps.end());
    return *found;
}

// A letter for each cell, and a bar after each row.
template <typename Letter>
std::string sketch(const ArrayMap& map, const Letter& letter) {
    std::string text;
    for (std::size_t i = 0; i < map.cells.size(); ++i) {
        text += letter(map.cells[i]);
        if ((i + 1) % map.window.columns == 0) text += '|';
    }
    return text;
}

}  // namespace

TEST_CASE("a 2D launch has its shape, and its spare threads are counted", "[threads]") {
    const MapPicture map = map_of(finished_run("grids-2d", {"rows=5", "cols=7", "side=4"}, {{"colour", "writer"}}));
    CHECK(map.grid.title == "2 × 2 blocks of 4 × 4 threads");
    CHECK(map.grid.idle_note == "29 of 64 threads are idle: row < rows && col < cols is false");
    CHECK(map.grid.look({1, 0}).spare == 0b1000);
    CHECK(sketch(array_called(map, "m"), [](const Cell& cell) { return cell.tag.at(1); }) ==
          "0000111|0000111|0000111|0000111|2222333|");
}

TEST_CASE("a thread of a matrix product leaves a trail along a row and down a column", "[threads]") {
    Session session = finished_run("matmul", {"M=3", "K=4", "N=2"});
    apply(session, Follow{ThreadId{0, 3}});
    const MapPicture map = map_of(session);
    const auto own = [](const Cell& cell) {
        return (cell.tally.trail & (CellTally::thread_read | CellTally::thread_wrote)) != 0 ? '#' : '.';
    };
    CHECK(sketch(array_called(map, "A"), own) == "....|####|....|");
    CHECK(sketch(array_called(map, "B"), own) == ".#|.#|.#|.#|");
    CHECK(sketch(array_called(map, "C"), own) == "..|.#|..|");
    CHECK(array_called(map, "C").role == ArrayMap::Role::output);
}

TEST_CASE("tiles cut the reads of each input by their width", "[threads]") {
    const bool tiles = GENERATE(false, true);
    const MapPicture map =
        map_of(finished_run("tiled-matmul", {tiles ? "version=tiled" : "version=plain"}, {{"colour", "reads"}}));
    CHECK(map.arrays.maps.size() == (tiles ? 5 : 3));
    for (const Cell& cell : array_called(map, "A").cells) CHECK(cell.tag == (tiles ? "×2" : "×8"));
}

TEST_CASE("cells that are written twice or never stand out", "[threads]") {
    const Session session =
        finished_run("thread-index", {"blocks=2", "index=typed-4"}, {{"colour", "writes"}, {"zoom", "grid"}});
    const auto tone = [](const Cell& cell) {
        return cell.tint.tone == Tint::Tone::twice ? '2' : cell.tint.tone == Tint::Tone::never ? '0' : '.';
    };
    CHECK(sketch(array_called(map_of(session), "out"), tone) == "....2222....0000|");
}

TEST_CASE("folding hides no single element that is written twice or never", "[threads]") {
    constexpr u64 side = 300;
    ArrayAccesses touches;
    for (u64 element = 0; element < side * side; element += 30) {
        const bool short_run = element == 45'000;
        touches.runs.push_back(
            {1, element * 4, element, 4, 4, static_cast<u8>(short_run ? 29 : 30), AccessKind::store});
    }
    touches.runs.push_back({2, u64{77'777} * 4, 5, 0, 4, 1, AccessKind::store});
    const CellWindow window{
        .count = side * side, .width = side, .rows = 38, .columns = 38, .fold_rows = 8, .fold_columns = 8};
    const Position now = GENERATE(Position{1}, Position{2});
    std::vector<u64> odd;
    u64 elements = 0;
    for (const CellTally& tally : tally_window(&touches, {.now = now, .size = 4}, window)) {
        elements += tally.elements;
        if (tally.unwritten + tally.rewritten > 0) odd.push_back(tally.odd);
    }
    CHECK(elements == side * side);
    CHECK(odd == (now == 1 ? std::vector<u64>{45'029} : std::vector<u64>{45'029, 77'777}));
}

TEST_CASE("a long launch is counted whole, to the very step", "[threads]") {
    Session session = session_at("saxpy", 3 * 4000, {"n=200000"});
    apply(session, ChangeSettings{{.schedule = Schedule::in_order}});
    apply(session, [](Session& at) { move_to(at, at.run->replay.position_of(Unit::access, 3 * 4000)); });
    session.show = {{"colour", "writes"}, {"zoom", "grid"}};
    const auto written = [&] {
        const ArrayMap y = array_called(map_of(session), "y");
        CHECK(y.cells.size() <= 2048);
        u64 count = 0;
        for (const Cell& cell : y.cells) count += cell.tally.elements - cell.tally.unwritten;
        return count;
    };
    CHECK(written() == 4000 * 32);
    apply(session, [](Session& at) { move_to(at, at.moment.position - 1); });
    CHECK(written() == 3999 * 32);
    apply(session, ScrubTo{1});
    CHECK(map_of(session).grid.idle_note.starts_with("192 of 200,192 threads are idle"));

    apply(session, SetForArray{"around", "y", 150'000});
    const ArrayMap part = array_called(map_of(session), "y");
    CHECK(part.cells.at(part.window.cell(150'000).value()).value == "1");
}

TEST_CASE("a width comes from the user, a declaration or the accesses", "[threads]") {
    Session session = open_session(
        {.scenario = std::make_shared<Scenario>(load_scenario(WARPCHALK_SOURCE_DIR "/tests/gui/kernels/matmul"))});
    const auto shape = [&](const std::string& name) {
        const ArrayShape found = array_called(map_of(session), name).shape;
        return std::pair(found.width, found.source);
    };
    using Source = ArrayShape::Source;
    for (const char* name : {"A", "B", "C"}) CHECK(shape(name) == std::pair(u64{32}, Source::accesses));
    CHECK(shape("tile_a") == std::pair(u64{16}, Source::declared));
    apply(session, SetShown{"width", "64, B=8"});
    CHECK(shape("A") == std::pair(u64{64}, Source::chosen));
    CHECK(shape("B") == std::pair(u64{8}, Source::chosen));
    CHECK(shape("tile_a").first == 16);

    apply(session, SetShown{"width", "A=0"});
    CHECK_THAT(session.notice, Catch::Matchers::ContainsSubstring("whole number from 1"));
    CHECK(shape("A").first == 64);
    CHECK_THROWS_WITH(check_show({{"color", "value"}}), Catch::Matchers::ContainsSubstring("'colour'"));
    CHECK_THROWS_AS(check_show({{"zoom", "nan"}}), InputError);
}

TEST_CASE("carved tiles have their own names, shapes, sources and breakpoints", "[threads]") {
    const TemporaryFolder folder;
    folder.write("kernel.cu", R"(__global__ void k(const float* in, float* out) {
        extern __shared__ float pool[];
        float* left = pool;
        float* right = left + 32;
        int r = threadIdx.y, c = threadIdx.x;
        left[r * 8 + c] = in[r * 16 + c];
        right[r * 9 + c] = in[r * 16 + 8 + c];
        out[r * 8 + c] = left[r * 8 + c] + right[r * 9 + c];
    })");
    folder.write("scenario.toml", R"(buffer = [{name = "in", size = 64, fill = "i"}, {name = "out", size = 32}]
        launch = [{kernel = "k", grid = 1, block = [8, 4], shared = 272, args = ["in", "out"]}])");
    Session session = open_session(
        {.scenario = std::make_shared<Scenario>(load_scenario(folder.path())), .settings = {.machine = "h100"}},
        {.step = 4});
    const LaneAccess store = session.moment.access->lanes.at(9);
    CHECK(inspect::element_name(*store.array, store.address, 4) == "right[10]");
    const ArrayShape shape = shape_of(session, *store.array);
    CHECK(std::pair(shape.width, shape.padding) == std::pair(u64{9}, u64{1}));
    const std::vector<TileSource> sources = tile_sources(session, 0);
    REQUIRE(sources.size() == 2);
    CHECK(sources[1].loaded.boxes(16) == std::vector<CellBox>{{0, 8, 4, 8}});

    const Position stored = session.moment.position;
    apply(session, ToggleBreakpoint{cell_of(*store.array, store.address, 4, 0)});
    apply(session, ScrubTo{0});
    apply(session, RunToBreakpoint{});
    CHECK(session.moment.position == stored);
}

TEST_CASE("every thread has a place of its own, and each zoom lies within the last", "[threads]") {
    const auto [grid, block] =
        GENERATE(table<Dim3, Dim3>({{{3}, {8}}, {{2, 3}, {5, 3}}, {{2, 1, 5}, {2, 2, 4}}, {{65'536}, {256}}}));
    const GridShape shape(grid, block, 32, 2);
    for (u64 index = 0; index < grid.count(); index += 1 + grid.count() / 7) {
        for (u32 thread = 0; thread < block.count(); ++thread) {
            const ThreadId id{index, thread};
            REQUIRE(shape.thread_at(shape.thread(id).centre()) == id);
        }
        const ThreadId last{index, static_cast<u32>(block.count() - 1)};
        for (u32 level = 0; level < 3; ++level) {
            const Rect halfway = between_sights(with_aspect(shape.sight(level, last), 2),
                                                with_aspect(shape.sight(level + 1, last), 2), 0.5F);
            CHECK(halfway.contains(shape.thread(last).centre()));
        }
    }
}

TEST_CASE("panels stay in their area and apart", "[threads]") {
    const Rect area = GENERATE(Rect{0, 0, 1100, 480}, Rect{0, 0, 770, 300}, Rect{0, 0, 540, 500});
    std::vector<SizeHint> wishes;
    for (const u32 group : {0U, 0U, 1U, 1U, 2U, 3U})
        wishes.push_back({group, {8, group == 1 ? 4.0F : 8.0F}, 1, 60, {20, 34}, 90});
    const std::vector<PanelPlace> places = arrange_panels(area, wishes, false);
    for (auto place = places.begin(); place != places.end(); ++place) {
        CHECK(place->cells.w > 80);
        CHECK(area.inset(-1).contains({place->cells.right(), place->cells.bottom()}));
        for (auto other = places.begin(); other != place; ++other) {
            CHECK_FALSE(overlap(place->cells, other->cells));
            CHECK_FALSE(overlap(place->heading, other->heading));
        }
    }
}

TEST_CASE("zooming in on a thread of a long row brings the step to it", "[threads]") {
    Session session = session_at("saxpy", 1, {"n=5000"});
    apply(session, ZoomBy{-1});
    CHECK(threads_zoom(session).level == ZoomLevel::block);
    apply(session, ZoomTo{1, ThreadId{17, 70}});
    CHECK(session.moment.warp == WarpId{0, 0});
    apply(session, ZoomBy{1});
    CHECK(threads_zoom(session).row);
    CHECK(session.moment.warp == WarpId{17, 2});
}

TEST_CASE("blocks are dealt to SMs in the order of the schedule", "[threads]") {
    Session session = session_at("blocks-and-sms", 0, {"blocks=12"});
    apply(session, ChangeSettings{{.schedule = Schedule::shuffled}});
    std::vector<u64> promised;
    for (const DispatchedBlock& block : sm_picture(session).waiting.blocks) promised.push_back(block.index);
    REQUIRE(promised.size() == 12);
    CHECK_FALSE(std::ranges::is_sorted(promised));

    std::vector<u64> seated;
    for (Position position = 1; position <= session.run->replay.end(); position += 5) {
        move_to(session, position);
        const SmPicture picture = sm_picture(session);
        u64 blocks = picture.waiting.count;
        for (const SmSlot& sm : picture.sms) {
            blocks += sm.finished.count + (sm.running ? 1 : 0);
            if (sm.running && std::ranges::count(seated, sm.running->index) == 0) seated.push_back(sm.running->index);
        }
        REQUIRE(blocks == 12);
    }
    CHECK(seated == promised);
}

TEST_CASE("the resource that limits an SM is named, unless a question is open", "[threads]") {
    const auto [knob, verdict] = GENERATE(table<std::string, std::string>({
        {"threads=1024", "2 blocks of these, limited by threads: 100%"},
        {"shared_kb=50", "4 blocks of these, limited by shared memory"},
        {"threads=32", "32 blocks of these, limited by block slots: 50%"},
    }));
    Session session = session_at("blocks-and-sms", 0, {"blocks=1", knob});
    session.page = 2;
    REQUIRE(session.question_open());
    CHECK_FALSE(sm_picture(session).limits.at(0).blocks);
    session.reveal.emplace();
    CHECK_THAT(sm_picture(session).verdict, Catch::Matchers::ContainsSubstring(verdict));
}

TEST_CASE("child launches are listed under their parent", "[threads]") {
    Session session = session_at("dynamic-parallelism", 1);
    apply(session, GoToNeighbourLaunch{1});
    apply(session, GoToNeighbourLaunch{1});
    CHECK(launch_label(session) == "launch 3 of 4, a child of 1");
    std::string tree;
    for (const LaunchRow& row : launch_tree(session).rows)
        tree += std::string(row.depth, '-') + row.call + (row.begun ? " " : "? ");
    CHECK(tree == "parent<<<1, 4>>> -child<<<1, 2>>> -child<<<1, 7>>> -child<<<1, 4>>>? ");
}

TEST_CASE("the rounds of a reduction make its tree", "[threads]") {
    const auto [version, tree] = GENERATE(table<std::string, std::string>({
        {"1", "filled: | round 1: 0>0 1>0 2>2 3>2 4>4 5>4 6>6 7>6 | round 2: 0>0 2>0 4>4 6>4 | round 3: 0>0 4>0 | "},
        {"3", "filled: | round 1: 0>0 4>0 1>1 5>1 2>2 6>2 3>3 7>3 | round 2: 0>0 2>0 1>1 3>1 | round 3: 0>0 1>0 | "},
    }));
    const Session session = finished_run("reduction", {"N=8", "version=" + version}, {{"picture", "rounds"}});
    const RoundsPicture picture = std::get<RoundsPicture>(threads_model(session).picture);
    std::string drawn;
    for (const Round& round : picture.rounds) {
        drawn += round.title + ": ";
        for (const RoundLink& link : round.links)
            drawn += std::to_string(link.from) + ">" + std::to_string(link.to) + " ";
        drawn += "| ";
    }
    CHECK(drawn == tree);
    CHECK(picture.rounds.front().cells.at(0).value == "3");
    CHECK(picture.rounds.back().cells.at(0).value == "25");
}

TEST_CASE("rounds count their writes, and mark a value that is taken from the same round", "[threads]") {
    const auto rounds_of = [](Session session) {
        session.show = {{"picture", "rounds"}};
        session.reveal.emplace();
        apply(session, ScrubTo{1});
        return std::get<RoundsPicture>(threads_model(session).picture);
    };
    const auto early_links = [](const Round& round) {
        std::string text;
        for (const RoundLink& link : round.links)
            if (link.same_round) text += std::to_string(link.from) + ">" + std::to_string(link.to) + " ";
        return text;
    };
    const RoundsPicture tree = rounds_of(session_at("scan", 0, {"n=16", "job=brent-kung"}));
    CHECK_THAT(tree.details, Catch::Matchers::EndsWith("26 writes in 7 rounds"));
    const RoundsPicture ladder = rounds_of(session_at("scan", 0, {"n=16"}));
    CHECK_THAT(ladder.details, Catch::Matchers::EndsWith("49 writes in 4 rounds"));
    for (const Round& round : ladder.rounds) CHECK(early_links(round).empty());

    Session racy = session_at("scan", 0, {"barrier=off"});
    apply(racy, ChangeSettings{{.schedule = Schedule::in_order}});
    const RoundsPicture hasty = rounds_of(std::move(racy));
    CHECK(early_links(hasty.rounds.at(1)) == "3>4 ");
}

TEST_CASE("colours by thread show each one's share of the inputs", "[threads]") {
    const MapPicture map =
        map_of(finished_run("merge", {"a=1 2 3 7", "b=4 5 6 8"}, {{"colour", "thread"}, {"width", "C=8"}}));
    const auto owner = [](const Cell& cell) {
        CHECK(cell.tag == "t" + std::to_string(cell.tint.hue));
        return cell.tag.at(1);
    };
    CHECK(sketch(array_called(map, "A"), owner) == "0001|");
    CHECK(sketch(array_called(map, "B"), owner) == "0111|");
    CHECK(sketch(array_called(map, "C"), owner) == "00001111|");
}

TEST_CASE("a child sees what its siblings wrote, and no buffer of arguments", "[threads]") {
    CHECK(map_of(session_at("dynamic-parallelism", 1)).arrays.maps.size() == 2);
    const auto look = [](const Cell& cell) { return cell.blank ? '.' : cell.inherited ? 'e' : 'w'; };
    CHECK(sketch(array_called(map_of(finished_run("dynamic-parallelism", {})), "out"), look) ==
          "ee......|eeeeeee.|........|wwww....|");
}

TEST_CASE("what threads print appears as they print it", "[threads]") {
    Session session = session_at("vector-add", 0, {"print=true", "n=10"});
    CHECK(threads_model(session).printout.lines.empty());
    apply(session, ScrubTo{1});
    const Printout printout = threads_model(session).printout;
    std::string joined;
    for (const std::string& line : printout.lines) joined += line + "\n";
    CHECK(printout.count >= 10);
    CHECK(joined == session.run->replay.output());
}

TEST_CASE("the map answers to clicks, the wheel and keys", "[threads]") {
    SimulatedWindow window(target_named("matmul", {"M=3", "K=4", "N=2"}), {.view = "threads", .step = 18});
    window.click_text("90");
    const auto lit = [](const Cell& cell) { return cell.flow == gui::Light::none ? '.' : '#'; };
    CHECK(sketch(array_called(map_of(window.session()), "A"), lit) == "####|....|....|");
    CHECK(sketch(array_called(map_of(window.session()), "B"), lit) == "#.|#.|#.|#.|");

    window.turn_wheel(window.place_of("grid 0"), 1);
    CHECK(threads_zoom(window.session()).zoom > 0);
    window.press("z z z o");
    CHECK(window.session().show == ViewOptions{{"colour", "value"}, {"costs", "off"}, {"zoom", "thread"}});
    window.press("g g");
    CHECK(window.shows("The picture is not timed"));
}

TEST_CASE("a huge grid that stops at once is drawn from the blocks that ran", "[threads]") {
    const Recording recording = record_inline(
        R"(__global__ void k(int* x) { x[threadIdx.x] = 1; asm volatile("mov.u32 %0, %%pm0;" : "=r"(*x)); })",
        "buffer = [{name = 'x', size = 32}]\nlaunch = [{kernel = 'k', grid = [600, 600], block = 32, args = ['x']}]");
    const Session session = open_session({.recording = std::make_shared<Recording>(recording)}, {.step = 1});
    CHECK(session.moment.trace(*session.run).extent.blocks.last == 0);
}
