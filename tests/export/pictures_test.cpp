#if WARPCHALK_GUI

#include <gif_lib.h>
#include <png.h>

#include <cstring>

#include "tests/cli/user.hpp"
#include "tests/export/browser.hpp"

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

}  // namespace warpchalk::testing

#endif
