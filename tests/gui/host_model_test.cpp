#include "gui/model/views/host_model.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/model/run/launch_output.hpp"
#include "gui/model/session/host_stepping.hpp"
#include "gui/model/session/marked_run.hpp"
#include "gui/model/session/navigation.hpp"
#include "sim/base/error.hpp"
#include "sim/format/chalk_file.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

Session two_memories(std::vector<std::string> arguments = {}, bool no_device = false) {
    Target target;
    target.program = WholeProgram{.files = {WARPCHALK_SOURCE_DIR "/tests/gui/programs/two_memories.cu"},
                                  .arguments = std::move(arguments),
                                  .no_device = no_device};
    return open_session(target, {.view = "host"});
}

HostModel host_at(Session& session, std::string_view text, s64 later = 0) {
    move_to_host_step(session, static_cast<s64>(host_step_with(session, text)) + later);
    return host_model(session);
}

const ArrayCard& card_named(const MemorySide& side, const std::string& name) {
    const auto card = std::ranges::find(side.cards, name, &ArrayCard::name);
    REQUIRE(card != side.cards.end());
    return *card;
}

std::string pages_on(const MemorySide& side, const std::string& name, PageHome home) {
    std::string pages;
    for (const CardPage& page : card_named(side, name).pages) pages += page.home == home ? '#' : '.';
    return pages;
}

void check_copies(Session& session) {
    HostModel model = host_at(session, "cudaMalloc(&d_y");
    CHECK(model.caption == "cudaMalloc reserves 80 bytes on the device for d_y. Nothing is in it yet.");
    CHECK(card_named(model.device, "d_y").cells.at(1).value == "?");
    CHECK(host_line(session).where.line == 15);

    model = host_at(session, "cudaMemcpy(d_y");
    CHECK(model.caption == "cudaMemcpy copies 80 bytes from h_y to d_y, over the bus to the device.");
    CHECK(card_named(model.host, "h_y").extent == "20 floats");
    CHECK(model.bytes_to_device == 160);

    model = host_at(session, "add<<<3");
    CHECK(model.caption == "add runs as 3 blocks of 8 threads. It reads d_x and d_y, and writes d_y.");
    CHECK(card_named(model.device, "d_y").cells.at(17).value == "117");
    CHECK_FALSE(card_named(model.device, "d_y").cells.at(18).changed);
    CHECK(card_named(model.host, "h_y").cells.at(17).value == "100");
    CHECK(model.output == std::vector<std::string>{"start", "from the kernel"});

    model = host_at(session, "cudaMemcpy(h_y");
    CHECK(card_named(model.host, "h_y").cells.at(17).value == "117");
    CHECK(host_at(session, "cudaMemcpy(h_y", 1).output.back() == "y[1] = 101");
    CHECK(host_line(session).where.line == 21);
}

}  // namespace

TEST_CASE("a program's arrays cross the bus call by call", "[host]") {
    Session session = two_memories();
    check_copies(session);
    CHECK_THROWS_AS(host_step_with(session, "no such line"), InputError);

    const HostModel twice = host_at(session, "cudaFree(d_y", 1);
    CHECK(twice.caption == "cudaFree returns cudaErrorInvalidValue (1).");
    CHECK(twice.trouble == session.run->report().findings.at(0).message);
    const u64 mistake = host_step(session);
    apply(session, ScrubTo{0});
    apply(session, GoToFinding{0});
    CHECK(host_step(session) == mistake);

    apply(session, ScrubTo{0});
    for (u64 step = 1; step <= host_step_count(session); ++step) {
        apply(session, step_forward);
        REQUIRE(host_step(session) == step);
        check_presentable(session);
    }
    CHECK(host_model(session).caption == "The program ends with status 0, after 1 failed call.");
}

TEST_CASE("the calls are saved, and a recording without them still has a story", "[host]") {
    const TemporaryFolder folder;
    const std::string path = folder.path() + "/saved.chalk";
    save_chalk(path, two_memories().run->replay.recording());
    Recording recording = load_chalk(path).recording;
    CHECK(std::ranges::count(recording.calls, "cudaErrorInvalidValue", &HostCall::error_name) == 1);

    recording.calls.clear();
    Session session = open_session({.recording = std::make_shared<const Recording>(recording)}, {.view = "host"});
    check_copies(session);
}

TEST_CASE("a step shows the NVTX ranges that it lies in", "[host]") {
    Recording recording = two_memories().run->replay.recording();
    recording.calls.clear();
    std::vector<HostEvent>& events = recording.events;
    const auto launch = std::ranges::find_if(
        events, [](const HostEvent& event) { return std::holds_alternative<host::LaunchKernel>(event.action); });
    const HostEvent launched = std::move(*launch);
    events.insert(events.erase(launch), {HostEvent{host::BeginRange{"solve"}, "nvtxRangePush"},
                                         HostEvent{host::BeginRange{"add", 0U}, "nvtxRangePush"}, launched,
                                         HostEvent{host::EndRange{1}, "nvtxRangePop"}});
    Session session = open_session({.recording = std::make_shared<const Recording>(recording)}, {.view = "host"});
    CHECK(host_at(session, "cudaMalloc(&d_y").range.empty());
    CHECK(host_at(session, "add<<<3", -2).caption == "The range \"solve\" begins.");
    CHECK(host_at(session, "add<<<3").range == "solve / add");
    check_legible(session);
    CHECK(host_at(session, "add<<<3", 1).caption == "The range \"add\" ends, after 1 launch and 0 bytes of copies.");
    CHECK(host_at(session, "cudaMemcpy(h_y").range == "solve");
}

TEST_CASE("with no device every call fails, and the host's arrays are untouched", "[host]") {
    Session session = two_memories({}, true);
    CHECK(host_at(session, "cudaMalloc(&d_x").caption ==
          "cudaMalloc returns cudaErrorNoDevice (100), so nothing is allocated.");
    CHECK(host_at(session, "add<<<3").caption ==
          "The launch fails with cudaErrorNoDevice (100), so the kernel never runs.");
    CHECK_THAT(host_at(session, "cudaGetLastError").caption, ContainsSubstring("cudaErrorNoDevice"));
    const HostModel model = host_at(session, "cudaMemcpy(h_y");
    CHECK(model.crossings.at(0).failed);
    CHECK(model.device.cards.empty());
    CHECK(card_named(model.host, "h_y").cells.at(1).value == "100");
    CHECK(model.bytes_to_device + model.bytes_to_host == 0);
    CHECK(model.output == std::vector<std::string>{"start"});
    check_legible(session);
}

TEST_CASE("a lost mark in host code opens at its call, and a wrong output at the end", "[host]") {
    Session session = two_memories({}, true);
    session.view = "threads";
    go_to_fault(session, {.view = "host"});
    CHECK(session.view == "host");
    CHECK(host_step(session) == host_step_count(session));
    go_to_fault(session, {.finding = 0, .view = "host"});
    CHECK_THAT(host_model(session).trouble, ContainsSubstring("cudaMalloc failed with cudaErrorNoDevice"));
}

TEST_CASE("managed pages move to whichever side touches them", "[host]") {
    Session session = two_memories({"managed"});
    HostModel model = host_at(session, "x[i] = i, y[i] = 100");
    CHECK(pages_on(model.host, "y", PageHome::host) == "###.");
    CHECK(model.crossings.empty());

    model = host_at(session, "add<<<65");
    CHECK(model.caption == "add runs as 65 blocks of 256 threads. That moves 4 pages to the device.");
    CHECK(pages_on(model.device, "x", PageHome::device) == "##..");
    check_presentable(session);

    model = host_at(session, "cudaDeviceSynchronize", 1);
    CHECK(model.caption == "The host's own code uses y. That moves 1 page to the host.");
    CHECK(pages_on(model.host, "y", PageHome::host) == "#.#.");
    CHECK(card_named(model.host, "y").cells.at(1).value == "101");

    CHECK(pages_on(host_at(session, "cudaMemPrefetchAsync").host, "x", PageHome::host) == "####");
}

TEST_CASE("a kernel cannot reach a host array, which has the name that a helper's caller gave it", "[host]") {
    Session session = two_memories({"host", "pointer"});
    const HostModel model = host_at(session, "add<<<1");
    CHECK(card_named(model.host, "right").cells.at(0).value == "0");
    CHECK(card_named(model.host, "left").tag == "out of the GPU's reach");
    CHECK(model.crossings.back().failed);
    CHECK_THAT(model.trouble, ContainsSubstring("outside the GPU's memory"));
}

TEST_CASE("a scenario has a host too, and the view keeps in step with the kernel", "[host]") {
    Session session = session_at("particles", 2);
    apply(session, ShowView{"host"});
    const HostModel model = host_model(session);
    CHECK(model.code == "speeds<<<1, 32>>>(p, order, out);");
    CHECK(card_named(model.device, "out").cells.at(1).value == "5.5");
    CHECK(card_named(model.host, "order").cells.at(2).value == "10");
    check_legible(session);

    apply(session, ScrubTo{0});
    apply(session, enter_launch);
    CHECK(session.view == "threads");
    CHECK(session.run->replay.number_at(Unit::access, session.moment.position) == 1);
}

TEST_CASE("a variable has its initialiser's values before the host writes to it", "[host]") {
    Session session = session_at("spaces", 1);
    apply(session, ShowView{"host"});
    CHECK(card_named(host_model(session).device, "weights").cells.at(2).value == "3");
}

TEST_CASE("a kernel's output is told from the host's", "[host]") {
    const Session session = two_memories();
    const Replay& replay = session.run->replay;
    CHECK(replay.output().substr(0, end_of_launch_output(replay, 0)) == "start\nfrom the kernel\n");
}

TEST_CASE("a missing wait is drawn with both operations in their streams", "[host]") {
    Target target;
    target.program = WholeProgram{.files = {WARPCHALK_SOURCE_DIR "/tests/gui/programs/missing_wait.cu"}};
    Session session = open_session(target, {.view = "host"});
    CHECK_FALSE(host_at(session, "cudaMemsetAsync").missing_wait);
    const HostModel model = host_at(session, "increment<<<");
    REQUIRE(model.missing_wait);
    CHECK(model.missing_wait->earlier.stream == "stream clearing");
    CHECK(model.missing_wait->earlier.what == "cudaMemsetAsync");
    CHECK(model.missing_wait->later.what == "kernel increment");
    CHECK(model.missing_wait->element == "counts[0]");
    CHECK(model.missing_wait->call == "cudaStreamWaitEvent");
    check_legible(session);
}
