// Drives the real window, on an X server of its own.
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/gui/driver.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("the window answers to clicks and keys", "[window]") {
    RealWindow window("view threads");
    CHECK_THAT(window.title(), ContainsSubstring("threads · Threads · start · 10 accesses"));
    window.press_and_go_on("Right Right Right Left");
    window.settle();
    CHECK_THAT(window.title(), ContainsSubstring("access 2 of 10"));
    window.click("step");
    CHECK_THAT(window.title(), ContainsSubstring("access 3 of 10"));
    window.press("End Left");
    CHECK_THAT(window.title(), ContainsSubstring("access 10 of 10 · block 2 · thread 1"));
    window.click_text("t2");
    window.press("Down");
    CHECK_THAT(window.title(), ContainsSubstring("block 0 · thread 3"));
    window.click("memory");
    CHECK_THAT(window.title(), ContainsSubstring("· Memory ·"));
    window.press("1 l Right");
    CHECK_THAT(window.title(), ContainsSubstring("Threads · "));
    CHECK_THAT(window.title(), ContainsSubstring("step 36 of 36"));
    window.press("a");
    window.click("timeline 0");
    CHECK_THAT(window.title(), ContainsSubstring("access 5 of 10"));
    window.press("Home + + + Space");
    CHECK(window.title_comes_to("end · 10 accesses"));
    window.click("bounds_check");
    window.press("n");
    CHECK_THAT(window.title(), ContainsSubstring("of 12 · block 2 · thread 2"));
    window.click("lesson");
    window.click("item One");
    CHECK_THAT(window.title(), ContainsSubstring("one-operation · "));
    CHECK(window.quit() == 0);
}

TEST_CASE("the window opens while a program is still running, presents it, and remembers it", "[window]") {
    const TemporaryFolder folder;
    folder.write("homework.cu", R"(#include <unistd.h>
__global__ void fill(int* x) { x[threadIdx.x] = threadIdx.x; }
int main() {
  while (access("go", F_OK) != 0) usleep(10000);
  int* x;
  cudaMalloc(&x, 128);
  fill<<<1, 32>>>(x);
  cudaFree(x);
})");
    RealWindow window(folder, "view homework.cu", false);
    CHECK(window.comes_to_show("Running homework.cu"));
    folder.write("go", "");
    window.settle();
    CHECK_THAT(window.title(), ContainsSubstring("homework.cu · Threads · start"));
    window.press("t p PageDown");
    CHECK_THAT(window.title(), ContainsSubstring("access 1 of 1"));
    CHECK(!window.has_control("export"));
    window.press("Esc");
    CHECK(window.has_control("export"));
    CHECK(window.quit() == 0);
    CHECK_THAT(folder.read("config/warpchalk/settings.toml"),
               ContainsSubstring("theme = \"light\"") && ContainsSubstring("/homework.cu"));
}

TEST_CASE("benchmark: the share of a core that an idle window uses", "[.idle]") {
    constexpr unsigned seconds = 10;
    const RealWindow window("view threads");
    sleep(1);
    const double before = window.processor_seconds();
    sleep(seconds);
    WARN((window.processor_seconds() - before) / seconds * 100 << "% of a core");
}
