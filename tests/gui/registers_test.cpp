// The Registers view, and the Memory view's pictures of copies in flight and of queues.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "gui/model/registers/registers_model.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/model/waiting/copies_picture.hpp"
#include "gui/model/waiting/queue_picture.hpp"
#include "gui/views/view.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"

namespace warpchalk::gui {
namespace {

Session opened_in(const std::string& view, const std::string& kernel, Build build,
                  const std::vector<std::string>& knobs = {}) {
    Target target = testing::target_named("./" + kernel, knobs);
    target.settings.build = build;
    return open_session(target, {.view = view});
}

void step_times(Session& session, u32 steps) {
    while (steps-- > 0) apply(session, step_forward);
}

void go_to_exchange(Session& session, u32 launch, u32 number) {
    apply(session, GoToLaunch{launch});
    while (number-- > 0) apply(session, GoToExchange{});
}

template <class Picture>
Picture registers_picture(const Session& session) {
    RegistersModel model = registers_model(session);
    REQUIRE(std::holds_alternative<Picture>(model.picture));
    return std::get<Picture>(std::move(model.picture));
}

const VariableRow& row_named(const VariablesPicture& picture, const std::string& name) {
    const auto row = std::ranges::find(picture.rows, name, &VariableRow::name);
    REQUIRE(row != picture.rows.end());
    return *row;
}

void check_readable(const Session& session) {
    testing::check_legible(session);
    testing::check_presentable(session);
}

std::vector<CopyState> states_of(const CopyPanel& panel) {
    std::vector<CopyState> states;
    states.reserve(panel.patches.size());
    for (const CopyPatch& patch : panel.patches) states.push_back(patch.state);
    return states;
}

}  // namespace

TEST_CASE("a shuffle shows what each lane brings and gets, beneath the earlier rounds of its loop", "[registers]") {
    Session session = opened_in("registers", "exchanges", GENERATE(Build::as_written, Build::optimised));
    step_times(session, 1);
    CHECK(registers_model(session).caption ==
          "Warp 0 shuffles: lane i gets the value of lane i + 16, but 16 lanes keep their own.");
    step_times(session, 4);
    const auto sums = registers_picture<ShufflePicture>(session);
    REQUIRE(sums.rounds.size() == 5);
    CHECK(sums.rounds[0].brought[31].exact == "31");
    CHECK(sums.rounds[1].sources[3] == 11U);
    CHECK(sums.rounds[1].sources[30] == 30U);
    CHECK(sums.rounds[4].brought[0].exact == "240");
    CHECK(sums.results[0].exact == "256");
    check_readable(session);
    apply(session, step_back);
    CHECK(registers_picture<ShufflePicture>(session).rounds.size() == 4);

    go_to_exchange(session, 1, 2);
    CHECK(registers_model(session).caption == "Warp 0 shuffles: lane i swaps values with lane i ^ 2.");
    CHECK(registers_picture<ShufflePicture>(session).results[0].exact == "5.5");
    check_readable(session);

    go_to_exchange(session, 2, 1);
    CHECK(registers_model(session).caption.starts_with("Warp 0 shuffles half of a 64-bit value"));
    go_to_exchange(session, 2, 4);
    const auto doubles = registers_picture<ShufflePicture>(session);
    REQUIRE(doubles.rounds.size() == 2);
    CHECK(doubles.rounds[0].brought[3].exact == "3.25");
    CHECK(doubles.results[0].exact == "32.5");

    go_to_exchange(session, 4, 1);
    CHECK(registers_model(session).caption ==
          "Warp 0 shuffles: lanes 12 to 15 read a lane that takes no part, which is undefined.");
    const auto partial = registers_picture<ShufflePicture>(session);
    CHECK(partial.results[11].exact == "150");
    CHECK(partial.results[12].exact == "undefined");
    CHECK(partial.results[16].exact.empty());
}

TEST_CASE("stepping by line shows a shuffle with the variable that its line changed", "[registers]") {
    Session session = opened_in("registers", "exchanges", Build::as_written);
    go_to_exchange(session, 0, 5);
    apply(session, SetUnit{Unit::line});
    apply(session, step_forward);
    const auto picture = registers_picture<ShufflePicture>(session);
    REQUIRE(picture.changed.size() == 1);
    CHECK(picture.changed[0].name == "v");
    CHECK(picture.changed[0].lanes[0].exact == "496");
    check_readable(session);

    apply(session, step_forward);
    CHECK_FALSE(row_named(registers_picture<VariablesPicture>(session), "v").changed);
    apply(session, next_registers_picture);
    apply(session, next_registers_picture);
    CHECK(registers_model(session).caption.starts_with("Earlier: Warp 0 shuffles"));
}

TEST_CASE("votes and their kin show the lanes that make each result", "[registers]") {
    Session session = opened_in("registers", "exchanges", GENERATE(Build::as_written, Build::optimised));
    go_to_exchange(session, 3, 0);
    struct Row {
        std::size_t pools;
        const char* last;
        LaneMask ayes;
    };
    for (const Row& row :
         {Row{1, "0x55555555", 0x55555555}, Row{1, "true", 0x80}, Row{4, "0xff000000", 0}, Row{1, "496", 0}}) {
        apply(session, step_forward);
        const auto picture = registers_picture<VotePicture>(session);
        REQUIRE(picture.pools.size() == row.pools);
        CHECK(picture.pools.back().labels.front() == row.last);
        CHECK(picture.ayes == row.ayes);
        check_readable(session);
    }
}

TEST_CASE("fragments are laid out as the PTX manual has them, with the values that were loaded and summed",
          "[registers]") {
    Session session = opened_in("registers", "fragments", GENERATE(Build::as_written, Build::optimised));
    const auto element = [](u32 row, u32 column) { return (row * 16 + column) % 7; };
    const auto check_matrix = [](const FragmentMatrix& matrix, const auto& lane_of, const auto& value_of) {
        for (u32 i = 0; i < matrix.cells.size(); ++i) {
            const u32 row = i / matrix.columns;
            const u32 column = i % matrix.columns;
            CAPTURE(matrix.name, row, column);
            REQUIRE(matrix.cells[i].lane == lane_of(row, column));
            REQUIRE(matrix.cells[i].value.exact == std::to_string(value_of(row, column)));
        }
    };
    const auto along_rows = [](u32 row, u32 column) { return row % 8 * 4 + column % 8 / 2; };
    const auto down_columns = [&](u32 row, u32 column) { return along_rows(column, row); };
    const auto product = [&](u32 row, u32 column) {
        u32 sum = 0;
        for (u32 k = 0; k < 16; ++k) sum += element(row, k) * element(k, column);
        return sum;
    };

    go_to_exchange(session, 0, 1);
    const auto tiles = registers_picture<FragmentPicture>(session).matrices;
    REQUIRE(tiles.size() == 4);
    CHECK(tiles[2].details == std::vector<std::string>{"tile[0][8]"});
    CHECK(tiles[2].first_addressing_lane == 16U);
    check_matrix(tiles[2], along_rows, [&](u32 row, u32 column) { return element(row, column + 8); });
    check_readable(session);
    apply(session, step_forward);
    check_matrix(registers_picture<FragmentPicture>(session).matrices.at(0), down_columns, element);

    for (const u32 launch : {0U, 1U}) {
        go_to_exchange(session, launch, 3);
        const auto matrices = registers_picture<FragmentPicture>(session).matrices;
        REQUIRE(matrices.size() == 3);
        CHECK(matrices[2].columns == (launch == 0 ? 8U : 16U));
        check_matrix(matrices[0], along_rows, element);
        check_matrix(matrices[1], down_columns, element);
        check_matrix(matrices[2], along_rows, product);
        check_readable(session);
    }
    CHECK(registers_model(session).caption ==
          "Warp 0 multiplies 16 × 16 by 16 × 16 on a tensor core: 8,192 operations in one instruction.");
    apply(session, toggle_fragment_values);
    check_readable(session);
    apply(session, step_forward);
    check_matrix(registers_picture<FragmentPicture>(session).matrices.at(0), along_rows, product);
}

TEST_CASE("variables and arrays go by their names, with what the step changed", "[registers]") {
    Session session = opened_in("registers", "accumulators", Build::as_written);
    apply(session, Follow{ThreadId{0, 3}});
    step_times(session, 2);
    const auto loading = registers_picture<VariablesPicture>(session);
    CHECK(row_named(loading, "t").lanes[5].exact == "5");
    CHECK(row_named(loading, "k").alike);
    REQUIRE(loading.arrays.size() == 2);
    CHECK(loading.arrays[1].cells[0].exact == "3");
    CHECK(loading.arrays[1].cells[1].exact.empty());

    apply(session, SetUnit{Unit::line});
    for (u32 sums = 0; sums < 7; sums += session.moment.step->where->line == 10 ? 1 : 0) apply(session, step_forward);
    const auto summing = registers_picture<VariablesPicture>(session);
    const OwnArray& acc = summing.arrays.at(0);
    CHECK(acc.name == "acc");
    CHECK(acc.columns == 4);
    CHECK(acc.cells[6].exact == "20");
    CHECK(acc.cells[7].exact == "0");
    CHECK(acc.cells[6].changed);
    CHECK(std::ranges::count_if(acc.cells, &LaneValue::changed) == 1);
    CHECK(row_named(summing, "acc[1][2]").lanes[9].exact == "110");
    CHECK(std::ranges::count_if(summing.rows, &VariableRow::changed) == 1);
    check_readable(session);
}

TEST_CASE("the optimised build shows its PTX registers", "[registers]") {
    Session session = opened_in("registers", "accumulators", Build::optimised);
    step_times(session, 2);
    const VariableRow loaded = registers_picture<VariablesPicture>(session).rows.back();
    CHECK(loaded.name.starts_with('%'));
    CHECK(loaded.note == "ld, line 7");
    CHECK(loaded.changed);
    CHECK(loaded.lanes[4].exact == "5");
    check_readable(session);
}

TEST_CASE("a copy is in flight from its start until a wait covers its group", "[registers]") {
    using enum CopyState;
    Session session = opened_in("memory", "staged", GENERATE(Build::as_written, Build::optimised));
    const auto step_to = [&](const std::string& caption, const std::vector<CopyState>& first,
                             const std::vector<CopyState>& second) {
        apply(session, step_forward);
        const CopiesPicture picture = copies_picture(session).value();
        CHECK(view_of(session).prepare(session).caption == "Warp 0 " + caption);
        REQUIRE(picture.targets.size() == 2);
        CHECK(states_of(picture.targets[0]) == first);
        CHECK(states_of(picture.targets[1]) == second);
    };
    step_to("starts copying 128 bytes into tile, and goes on without waiting.", {starting}, {});
    CHECK_FALSE(copies_picture(session)->groups.at(0).committed);
    const std::vector<TracedAccess>& accesses = session.moment.trace(*session.run).of({}).accesses;
    REQUIRE(accesses.at(1).position == session.moment.position);
    CHECK(accesses[1].kind == AccessKind::store);
    CHECK(accesses[1].lanes.at(31).address - accesses[1].lanes[31].array->begin == 124);

    step_to("commits its copies as a group. One group is in flight.", {in_flight}, {});
    step_to("starts copying 128 bytes into tile, and goes on without waiting.", {in_flight}, {starting});
    step_to("commits its copies as a group. Two groups are in flight.", {in_flight}, {in_flight});
    CHECK(copies_picture(session)->targets[0].values.at(5).empty());
    step_to("waits for all but its newest group: group 1 lands. One group is in flight.", {landing}, {in_flight});
    CHECK(copies_picture(session)->targets[0].values.at(5) == "5");
    check_readable(session);
    apply(session, step_forward);
    CHECK_FALSE(copies_picture(session)->of_step);
    step_to("starts copying 128 bytes into tile, and goes on without waiting.", {starting}, {in_flight});

    apply(session, GoToLaunch{1});
    step_times(session, 3);
    CHECK(copies_picture(session)->groups.at(0).size == "384 bytes");
    CHECK(states_of(copies_picture(session)->targets.at(0)) == std::vector{starting});
    apply(session, step_forward);
    CHECK(copies_picture(session)->caption ==
          "Warp 0 waits at the copies' barrier: group 1 lands. No group is in flight.");
    check_readable(session);
}

TEST_CASE("a fragment's load or store touches all of its tile", "[registers]") {
    Target target = testing::target_named("tensor-cores", {"n=32"});
    target.settings.build = GENERATE(Build::as_written, Build::optimised);
    const Session session = open_session(target, {.step = 1});
    CHECK(step_caption(session) == "Block (0, 0), warp 0 reads a tile of 16 × 16 that starts at A[0].");
    Run& run = *session.run;
    const Trace trace = make_trace(run.replay, run.inspector, trace_extent(run.replay, 0, {}, 0));
    REQUIRE(trace.of({0, 0}).accesses.size() == 5);
    for (const TracedAccess& access : trace.of({0, 0}).accesses) {
        const u32 size = access.kind == AccessKind::load ? 2 : 4;
        std::set<u64> touched;
        for (const LaneAccess& lane : access.lanes)
            for (u32 byte = 0; byte < access.width; byte += size)
                touched.insert((lane.address + byte - access.lanes.front().address) / size);
        CHECK(touched.size() == 256);
        CHECK(std::ranges::all_of(touched, [](u64 index) { return index / 32 < 16 && index % 32 < 16; }));
    }
}

TEST_CASE("part of a warp is shown the whole fragment, and none of its values", "[registers]") {
    Session session = open_session(testing::target_named("tensor-cores", {"threads=16"}), {.view = "registers"});
    go_to_exchange(session, 0, 1);
    CHECK(registers_model(session).caption ==
          "Warp 0 comes to a fragment with only 16 of the 32 lanes that it is spread over.");
    const FragmentMatrix matrix = registers_picture<FragmentPicture>(session).matrices.at(0);
    CHECK(std::ranges::count_if(matrix.cells, [](const FragmentCell& cell) { return cell.lane >= 16; }) == 128);
    CHECK(std::ranges::all_of(matrix.cells, [](const FragmentCell& cell) { return cell.value.exact == "undefined"; }));
    check_readable(session);
}

TEST_CASE("a read of bytes that are still in flight stands out", "[registers]") {
    Session session = opened_in("memory", "staged", Build::as_written, {"LEFT=2"});
    step_times(session, 6);
    CHECK(view_of(session).prepare(session).caption ==
          "Warp 0 reads tile[0][31] while its copy is still in flight: no wait has covered it.");
    CHECK(states_of(copies_picture(session)->targets.at(0)) == std::vector{CopyState::read_too_soon});
    check_readable(session);
    apply(session, SetShown{"memory", "layout"});
    CHECK(view_of(session).prepare(session).caption.find("flight") == std::string::npos);
}

TEST_CASE("lanes queue at the elements that atomics want more than once", "[registers]") {
    Session session = opened_in("memory", "tally", GENERATE(Build::as_written, Build::optimised));
    const auto step_to_atomic = [&](Space space) {
        do {
            CHECK((!session.moment.accessed() || session.moment.access->request().kind == AccessKind::atomic ||
                   !queue_picture(session)));
            apply(session, step_forward);
        } while (session.moment.access->request().kind != AccessKind::atomic ||
                 session.moment.access->space() != space);
        return queue_picture(session).value();
    };
    step_to_atomic(Space::shared);
    const QueuePicture own = step_to_atomic(Space::shared);
    REQUIRE(own.queues.size() == 3);
    CHECK(own.queues[1].element == "own[1]");
    CHECK(own.queues[1].lanes == 0xaaaa'aaaa);
    CHECK(own.queues[1].before == "16");
    CHECK(own.queues[1].after == "32");
    CHECK(own.queues[1].total == 32);
    CHECK(own.scope == "this block");
    check_readable(session);

    const QueuePicture bins = step_to_atomic(Space::global);
    REQUIRE(bins.queues.size() == 8);
    CHECK(bins.queues[1].total == 3);
    CHECK(bins.scope == "the launch");
    check_readable(session);
}

TEST_CASE("queues can be read however the lanes share the elements", "[registers]") {
    Session session = opened_in("memory", "tally", Build::as_written, {GENERATE("n=1", "n=31", "n=32")});
    for (u32 step = 0; step < 4; ++step) {
        apply(session, step_forward);
        if (step >= 2) check_readable(session);
    }
    CHECK(queue_picture(session));
}

}  // namespace warpchalk::gui
