#if WARPCHALK_GUI

#include <gif_lib.h>
#include <png.h>

#include <cstring>

#include "tests/cli/user.hpp"
#include "tests/export/browser.hpp"
#include "tests/support/magenta_png.hpp"

namespace warpchalk::testing {
namespace {

using Pixels = std::vector<u8>;  // Red, green and blue.

Pixels png_pixels(const std::string& bytes) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    REQUIRE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) != 0);
    image.format = PNG_FORMAT_RGB;
    Pixels pixels(PNG_IMAGE_SIZE(image));
    REQUIRE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) != 0);
    return pixels;
}

struct PlayedGif {
    Pixels first;
    Pixels last;
    int frames = 0;
    int hundredths = 0;
};

PlayedGif play_gif(const std::string& path) {
    const std::shared_ptr<GifFileType> gif(DGifOpenFileName(path.c_str(), nullptr),
                                           [](GifFileType* file) { DGifCloseFile(file, nullptr); });
    REQUIRE((gif && DGifSlurp(gif.get()) == GIF_OK));
    PlayedGif played{.last = Pixels(std::size_t{3} * gif->SWidth * gif->SHeight), .frames = gif->ImageCount};
    for (int frame = 0; frame < gif->ImageCount; ++frame) {
        GraphicsControlBlock control{};
        DGifSavedExtensionToGCB(gif.get(), frame, &control);
        played.hundredths += control.DelayTime;
        const GifImageDesc& patch = gif->SavedImages[frame].ImageDesc;
        for (int i = 0; i < patch.Width * patch.Height; ++i) {
            const int entry = gif->SavedImages[frame].RasterBits[i];
            const int pixel = (patch.Top + i / patch.Width) * gif->SWidth + patch.Left + i % patch.Width;
            if (entry != control.TransparentColor)
                std::memcpy(&played.last[3 * pixel], &patch.ColorMap->Colors[entry], 3);
        }
        if (frame == 0) played.first = played.last;
    }
    return played;
}

// The share of channels that are further apart than this.
double share_apart(const Pixels& one, const Pixels& other, int most) {
    REQUIRE(one.size() == other.size());
    double apart = 0;
    for (std::size_t i = 0; i < one.size(); ++i) apart += std::abs(one[i] - other[i]) > most ? 1 : 0;
    return apart / static_cast<double>(one.size());
}

std::string path_in(const User& user, const std::string& name) {
    return user.run("printf %s \"$PWD\"").out + "/" + name;
}

void require_poppler(const User& user) {
    if (user.run("command -v pdftoppm pdftotext").status != 0) SKIP("poppler-utils is not installed");
}

// A page for each form feed, with no line breaks.
std::string text_of_pdf(const User& user, const std::string& name) {
    return user.run("pdftotext -raw " + name + " - | tr '\\n' ' '", 0).out;
}

}  // namespace

TEST_CASE("a GIF moves from the picture of its first step to that of its last", "[gif]") {
    const User user;
    const std::string picture = "warpchalk export threads --page 4 --size 800x450 ";
    user.run(picture + "--from 1 --to 3 --speed 2 -o x.gif", 0);
    user.run(picture + "--step 1 -o first.png && " + picture + "--step 3 -o last.png", 0);
    const PlayedGif gif = play_gif(path_in(user, "x.gif"));
    const Pixels first = png_pixels(user.read("first.png"));
    CHECK(share_apart(gif.first, first, 40) == 0);
    CHECK(share_apart(gif.first, first, 8) < 0.01);
    CHECK(share_apart(gif.last, png_pixels(user.read("last.png")), 40) == 0);
    CHECK(share_apart(gif.last, first, 40) > 0.002);
    CHECK(gif.frames > 6);
    CHECK(gif.hundredths == 3 * 50 + 150);
    CHECK(user.read("x.gif").size() < 2 * user.read("first.png").size());
}

TEST_CASE("a range that the run does not have is refused, and an older file stays", "[gif]") {
    const auto [options, reason] = GENERATE(table<std::string, std::string>({
        {"--to 11 -o x.gif", "There is no step 11: the run makes 10 accesses"},
        {"--from 5 --to 2 -o x.html", "before its start"},
        {"--from 1 -o x.png", "cannot be used for a .png file"},
        {"--handout -o x.html", "cannot be used for a .html file"},
        {"--to 2 -o x.svg", "cannot be used for a .svg file"},
        {"--figure --worksheet -o x.pdf", "choose one of"},
        {"--speed 0 -o x.gif", "above 0"},
        {"--theme lihgt -o x.gif", "'light'"},
    }));
    const User user;
    user.write("x.gif", "older");
    CHECK_THAT(user.run("warpchalk export threads --step 0 " + options, 2).err, ContainsSubstring(reason));
    CHECK(user.read("x.gif") == "older");
}

TEST_CASE("a page of a lesson's pages has each question before its answer", "[html]") {
    const User user;
    user.run("warpchalk export threads --pages --from 3 --to 4 -o x.html", 0);
    const std::string page = user.read("x.html");
    CHECK(page.find("<p>page 2 of") == std::string::npos);
    CHECK(page.find("<p>page 3 of") < page.find("<p>page 4 of"));
    CHECK(page.find("the answer</p>", page.find("<p>page 4 of")) != std::string::npos);
}

TEST_CASE("a web page steps by key in Chromium, and the user's text stays text", "[html]") {
    const std::string markup = R"(</text></code></script><script>window.ran = 1</script><b id="made"> &lt;)";
    const User user;
    user.write_scenario("marked", "__global__ void twice(int* x) {\n  x[threadIdx.x] *= 2;\n}\n// " + markup + "\n",
                        "buffer = [{name = 'x', size = 4, fill = 'i'}]\n"
                        "launch = [{kernel = 'twice', grid = 1, block = 4, args = ['x']}]");
    user.write("talk.lecture", "title = '</title>" + markup + "'\n[[bookmark]]\ntarget = './marked'\nnote = '" +
                                   markup +
                                   "'\nstep = 2\n[[bookmark]]\ntarget = 'coalescing'\nview = 'memory'\nstep = 1\n"
                                   "[[bookmark]]\ntarget = 'threads'\nnote = 'The last'\n");
    user.run("warpchalk export talk.lecture -o talk.html && warpchalk export marked -o steps.html", 0);
    CHECK(user.read("talk.html").size() < 500'000);

    Browser browser(path_in(user, "talk.html"), 1280, 720);
    CHECK(browser.evaluate("document.title") == "</title>" + markup);
    CHECK(browser.text_of("#note") == markup);
    CHECK_THAT(browser.text_of("#source"), ContainsSubstring("// " + markup));
    CHECK(browser.text_of("mark") == "  x[threadIdx.x] *= 2;");
    CHECK_THAT(browser.text_of("#picture"), ContainsSubstring("<script>window.ran"));
    CHECK(browser.evaluate("[window.ran, document.getElementById('made'), document.scripts.length]").dump() ==
          "[null,null,1]");
    CHECK(browser.evaluate("[...document.fonts].map((font) => font.status).join()") == "loaded,loaded,loaded");
    CHECK(browser.evaluate("performance.getEntriesByType('resource').length") == 0);

    const std::string first = browser.screenshot();
    browser.press("PageDown");
    CHECK_THAT(browser.text_of("#picture"), ContainsSubstring("sector") && !ContainsSubstring("twice"));
    CHECK((browser.screenshot() != first));
    for (const auto& [key, label] : std::vector<std::pair<std::string, std::string>>{{"ArrowRight", "3 of 3"},
                                                                                     {"ArrowRight", "3 of 3"},
                                                                                     {"PageUp", "2 of 3"},
                                                                                     {"ArrowLeft", "1 of 3"},
                                                                                     {"End", "3 of 3"}}) {
        browser.press(key);
        CHECK(browser.text_of("#label") == label);
    }
    browser.press("t");
    CHECK_THAT(
        browser.evaluate("document.querySelector('aside').checkVisibility() + note.innerText").get<std::string>(),
        ContainsSubstring("trueThe last"));
    CHECK_THAT(user.read("steps.html"), ContainsSubstring("access 2 of 2") && !ContainsSubstring("<script>window"));
}

TEST_CASE("--step takes start and end", "[svg]") {
    const User user;
    const auto picture = [&](const std::string& options) {
        user.run("warpchalk export " + options + " -o x.svg", 0);
        return user.read("x.svg");
    };
    CHECK((picture("threads --step start") == picture("threads --step 0")));
    CHECK_THAT(picture("threads --step end"), ContainsSubstring(">access 10 of 10</text>"));
    CHECK_THAT(user.run("warpchalk export threads --step last -o x.svg", 2).err, ContainsSubstring("start or end"));
    user.write("talk.lecture", "bookmark = [{target = 'threads'}, {target = 'threads', note = 'The last'}]");
    CHECK_THAT(picture("talk.lecture --step end"), ContainsSubstring(">The last</text>"));
}

TEST_CASE("a PDF of a lecture has its answers, and its pages match the window", "[pdf]") {
    const User user;
    require_poppler(user);
    user.write("dot.png", magenta_png);
    user.write(
        "talk.lecture",
        R"(bookmark = [{target = 'coalescing', view = 'memory', step = 1, note = '![](dot.png) $\lceil n/8 \rceil$ **blocks**'},
                                              {target = 'coalescing', page = 2}])");
    user.run(
        "warpchalk export talk.lecture -o talk.pdf && warpchalk export talk.lecture -o first.png && "
        "warpchalk export talk.lecture --step 2 -o second.png && pdftoppm -r 120 -l 1 -png talk.pdf page",
        0);
    const Pixels page = png_pixels(user.read("page-1.png"));
    // The two smooth the edges of letters in their own ways.
    CHECK(share_apart(page, png_pixels(user.read("first.png")), 96) < 0.005);
    CHECK(share_apart(page, png_pixels(user.read("second.png")), 96) > 0.01);
    const std::string text = text_of_pdf(user, "talk.pdf");
    CHECK(std::ranges::count(text, '\f') == 3);
    CHECK_THAT(text, ContainsSubstring("⌈") && ContainsSubstring("The answer: 32."));
}

TEST_CASE("a handout has each answer in its place, and a worksheet only in its key", "[pdf]") {
    const User user;
    require_poppler(user);
    const std::string pages = "warpchalk export coalescing --from 2 --to 3 ";
    user.run(pages + "--handout -o handout.pdf && " + pages + "--worksheet -o worksheet.pdf", 0);
    const std::string question = "How many sectors move at offset 1?";
    const std::string answer = "32. Eight floats fill a sector";
    const std::string handout = text_of_pdf(user, "handout.pdf");
    CHECK_THAT(handout, ContainsSubstring("Memory arrives in sectors") && ContainsSubstring("__global__") &&
                            ContainsSubstring(question));
    CHECK(handout.find(answer) < handout.find(question));
    const std::string worksheet = text_of_pdf(user, "worksheet.pdf");
    const std::size_t key = worksheet.find("\fAnswer key");
    CHECK(worksheet.find(question) < key);
    CHECK(worksheet.find(answer) > key);
    CHECK_THAT(worksheet, ContainsSubstring(answer));

    user.write("talk.lecture", "[[bookmark]]\ntarget = 'threads'\n");
    CHECK_THAT(user.run("warpchalk export talk.lecture --worksheet -o x.pdf", 2).err,
               ContainsSubstring("there is none"));
    user.write("talk.lecture", "[[bookmark]]\ntarget = 'threads'\nnote = '$\\oops$'");
    CHECK_THAT(user.run("warpchalk export talk.lecture -o x.pdf", 2).err,
               ContainsSubstring("talk.lecture:3") && ContainsSubstring("\\oops is not supported"));
}

TEST_CASE("nothing in a page's or a note's Markdown runs in an exported page or an SVG", "[html][svg]") {
    const std::string hostile = R"x(<script>window.ran = 1</script> <img src=x onerror="window.ran = 1">
[a](javascript:window.ran=1) [b](https://example.org/"onmouseover="window.ran=1) ![" onload="window.ran=1](dot.png)
`</text><script>window.ran=1</script>` $\text{</text><script>window.ran=1</script>}$ &lt;script&gt; &#1;)x";
    const User user;
    user.write_scenario("marked", "__global__ void twice(int* x) { x[threadIdx.x] *= 2; }",
                        "buffer = [{name = 'x', size = 4, fill = 'i'}]\n"
                        "launch = [{kernel = 'twice', grid = 1, block = 4, args = ['x']}]\n"
                        "[[page]]\ntitle = 'A'\ntext = '''" +
                            hostile + "'''");
    for (const char* picture : {"dot.png", "marked/dot.png"}) user.write(picture, magenta_png);
    user.write("talk.lecture", "[[bookmark]]\ntarget = './marked'\npage = 1\nnote = '''" + hostile + "'''");
    const auto [name, scripts] = GENERATE(table<std::string, int>({{"talk.html", 1}, {"talk.svg", 0}}));
    user.run("warpchalk export talk.lecture -o " + name, 0);
    Browser browser(path_in(user, name), 1280, 720);
    const auto all = [&](const std::string& selector, const std::string& what) {
        return browser.evaluate("[...new Set([...document.querySelectorAll('" + selector + "')].map((one) => " + what +
                                "))].join()");
    };
    CHECK_THAT(browser.text_of("svg"), ContainsSubstring("<script>window.ran = 1</script>"));
    CHECK(browser.evaluate("document.querySelectorAll('script').length") == scripts);
    CHECK(browser.evaluate("window.ran === undefined") == true);
    CHECK(all("img, parsererror, [onerror], [onload], [onmouseover]", "one.tagName").get<std::string>().empty());
    CHECK(all("a", "one.href.baseVal") == "https://example.org/%22onmouseover=%22window.ran=1");
    CHECK(all("image", "one.href.baseVal.slice(0, 22)") == "data:image/png;base64,");
}

}  // namespace warpchalk::testing

#endif
