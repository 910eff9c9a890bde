#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "gui/draw/diagram.hpp"
#include "gui/export/exporter.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/views/view.hpp"
#include "sim/base/error.hpp"
#include "tests/gui/legibility.hpp"
#include "tests/gui/sessions.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("the check of legibility sees overlap and clipping", "[picture]") {
    CHECK(illegible_text({{"a", {0, 0, 10, 10}}, {"b", {10, 0, 10, 10}}}).empty());
    CHECK(illegible_text({{"a", {0, 0, 10, 10}}, {"b", {5, 5, 10, 10}, true}}) == "cut short: b\noverlap: b | a\n");
}

TEST_CASE("the check of legibility sees a wire across text, and an empty stage", "[picture]") {
    const Rect all{0, 0, 120, 60};
    const gui::Shape label{.kind = gui::Shape::Kind::text,
                           .points = {{{11, 19}, {11, 19}, {29, 19}}},
                           .size = 10,
                           .text = "x",
                           .clip = all};
    const gui::Shape wire{.kind = gui::Shape::Kind::curve, .points = {{{25, 0}, {25, 30}, {25, 59}}}, .clip = all};
    const gui::Shape cover{.points = {{{11, 11}, {11, 11}, {29, 19.5F}}}, .clip = all};
    CHECK(wires_across_text({wire, label}) == "a wire crosses: x\n");
    CHECK(wires_across_text({cover, wire, label}) == "a wire crosses: x\n");
    CHECK(wires_across_text({wire, cover, label}).empty());
    CHECK(share_used({label}, all) == 2.0F / 72);
    CHECK(share_used({label, wire}, all) == 7.0F / 72);
}

TEST_CASE("a stage of few words is spared only if they say why it has no picture", "[picture]") {
    Scene scene = *prepare_scene(session_at("threads", 1));
    scene.stage.draw = [](Canvas& canvas, Rect area, const Playback&, Commands&) {
        canvas.text(area.centre(), "x[3] = 7", canvas.theme.body(), Align::centre);
    };
    CHECK(faults_of_picture(scene, {1280, 720}).ends_with("of the stage is used\n"));
    scene.stage.draw = [](Canvas& canvas, Rect area, const Playback&, Commands&) {
        draw_reason(canvas, area, "Nothing has run yet.");
    };
    CHECK(faults_of_picture(scene, {1280, 720}).empty());
}

TEST_CASE("a sweep's footnote is written out whole", "[picture]") {
    const FrameLog& log = laid_out(*prepare_scene(open_session(target_named("coalescing"), {.page = 5})));
    std::string words;
    for (const DrawnText& text : log.text) words += text.text + ' ';
    REQUIRE(words.find("Timed with") != std::string::npos);
    CHECK(words.find("recorded on", words.find("Timed with")) != std::string::npos);
}

TEST_CASE("no text is cut short or overlaps in a finding's picture", "[picture]") {
    const std::string knob = GENERATE("barrier=false", "n=40");
    const std::string machine = GENERATE("h100", "chalkboard", "wave64");
    check_legible(open_session(target_named("reverse", {knob}, machine), {.finding = 1}));
}

TEST_CASE("no text is cut short or overlaps on other kernels", "[picture]") {
    const auto [name, knob, machine] = GENERATE(table<std::string, std::string, std::string>({
        {"./matmul", "", "h100"},
        {"./matmul", "", "chalkboard"},
        {"particles", "", "h100"},
        {"./reduction", "", "wave64"},
        {"spaces", "", "h100"},
        {"saxpy", "n=20000", "h100"},
        {"coalescing", "stride=1000", "wave64"},
        {"bank-conflicts", "stride=32", "h100"},
        {"threads", "threads=1", "h100"},
        {"threads", "blocks=0", "h100"},
    }));
    Session session = session_at(name, 0, knob.empty() ? std::vector<std::string>{} : std::vector{knob}, machine);
    for (const double share : {0.3, 0.95}) {
        apply(session, ScrubTo{share});
        for (const View& view : views()) {
            apply(session, ShowView{std::string(view.name)});
            check_legible(session);
        }
    }
}

TEST_CASE("a kernel of one line with long names fills the stage, even with one thread", "[picture]") {
    const int threads = GENERATE(1, 64);
    const Target target{.scenario = std::make_shared<Scenario>(parse_scenario(
                            R"(buffer = [{name = "attention_weights_of_head", size = 64, fill = 1}]
           launch = [{kernel = "triple", grid = 1, args = ["attention_weights_of_head"], block = )" +
                                std::to_string(threads) + "}]",
                            "__global__ void triple(float* attention_weights_of_head) { "
                            "attention_weights_of_head[threadIdx.x] *= 3; }"))};
    Session session = open_session(target, {.step = 2});
    for (const char* view : {"threads", "divergence", "origin", "speed"}) {
        apply(session, ShowView{view});
        check_legible(session);
        check_presentable(session);
    }
}

TEST_CASE("every view has its tab at 1600 x 900", "[picture]") {
    const FrameLog& log = laid_out(*prepare_scene(session_at("coalescing", 1)), {1600, 900});
    for (const View& view : views()) CHECK(std::ranges::count(log.controls, view.name, &DrawnControl::id) != 0);
}

TEST_CASE("a picture has the colours of what it shows", "[picture]") {
    const auto pixels_of = [](const Image& image, Colour colour) {
        std::size_t count = 0;
        for (std::size_t i = 0; i < image.rgb.size(); i += 3) {
            count += image.rgb[i] == colour.red && image.rgb[i + 1] == colour.green && image.rgb[i + 2] == colour.blue;
        }
        return count;
    };
    const Theme theme;
    const Image reading = Painter({800, 450}).render(*prepare_scene(session_at("coalescing", 1)));
    const Image writing = Painter({800, 450}).render(*prepare_scene(session_at("coalescing", 2)));
    CHECK(pixels_of(reading, theme.panel) > 800 * 450 / 2);
    CHECK(pixels_of(reading, theme.read) > pixels_of(writing, theme.read) + 2000);
    CHECK(pixels_of(writing, theme.write) > pixels_of(reading, theme.write) + 2000);
}

TEST_CASE("export writes a PNG, and refuses what it cannot draw", "[picture]") {
    const TemporaryFolder folder;
    const Target target = target_named("coalescing");
    const Session session = open_session(target, {.view = "memory", .step = 1});
    const std::string path = folder.path() + "/x.png";
    const PictureSize small{640, 360};
    export_session(session, {.path = path, .size = small});
    const std::string png = folder.read("x.png");
    CHECK(png.starts_with("\x89PNG"));
    CHECK(png.substr(16, 8) == std::string("\0\0\x02\x80\0\0\x01\x68", 8));

    CHECK_THROWS_AS(open_session(target, {.view = "memroy"}), InputError);
    CHECK_THROWS_AS(export_session(session, {.path = path, .size = PictureSize{1, 1}}), InputError);
    CHECK_THROWS_AS(export_session(session, {.path = folder.path() + "/missing/x.png", .size = small}), InputError);
    CHECK(folder.read("x.png") == png);
}
