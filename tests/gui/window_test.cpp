// Drives the real window, on an X server of its own, and watches its title.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>

#include "tests/support/shell.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

// Looks every twentieth of a second, for up to a minute.
template <typename Condition>
bool comes_true(Condition condition) {
    for (int tries = 0; tries < 1200; ++tries) {
        if (condition()) return true;
        usleep(50'000);
    }
    return false;
}

class BackgroundProcess {
public:
    BackgroundProcess(const TemporaryFolder& folder, const std::string& command) : id_(fork()) {
        if (id_ != 0) return;
        if (chdir(folder.path().c_str()) == 0) execlp("sh", "sh", "-c", command.c_str(), nullptr);
        _exit(127);
    }
    ~BackgroundProcess() {
        if (id_ <= 0 || has_ended()) return;
        kill(id_, SIGTERM);
        waitpid(id_, nullptr, 0);
    }
    BackgroundProcess(const BackgroundProcess&) = delete;
    BackgroundProcess& operator=(const BackgroundProcess&) = delete;

    bool has_ended() { return ended_ = ended_ || waitpid(id_, &status_, WNOHANG) == id_; }
    int status() const { return status_; }

private:
    pid_t id_;
    int status_ = -1;
    bool ended_ = false;
};

}  // namespace

TEST_CASE("the window answers to clicks and keys", "[window]") {
    const TemporaryFolder folder;
    if (run_shell(folder, "command -v Xvfb && command -v xdotool").status != 0) SKIP("It needs Xvfb and xdotool.");
    folder.write("display", "");
    const BackgroundProcess server(
        folder, "exec Xvfb -displayfd 1 -screen 0 1600x900x24 -nolisten tcp -noreset >display 2>/dev/null");
    REQUIRE(comes_true([&] { return folder.read("display").ends_with('\n'); }));
    const std::string display =
        fmt::format("unset WAYLAND_DISPLAY; export DISPLAY=:{}; ", std::stoi(folder.read("display")));
    REQUIRE(symlink(WARPCHALK_BIN "/warpchalk", (folder.path() + "/warpchalk").c_str()) == 0);
    BackgroundProcess program(folder, display + "exec ./warpchalk view threads 2>errors");

    const auto xdotool = [&](const std::string& words) { return run_shell(folder, display + "xdotool " + words).out; };
    const auto expect = [&](const std::string& input, const std::string& words) {
        CAPTURE(input);
        if (!input.empty()) xdotool(input);
        std::string title;
        comes_true([&] {
            title = xdotool("search --onlyvisible --name warpchalk getwindowname");
            return title.find(words) != std::string::npos || program.has_ended();
        });
        if (program.has_ended() && folder.read("errors").find("needs OpenGL") != std::string::npos)
            SKIP(folder.read("errors"));
        REQUIRE_THAT(title, ContainsSubstring(words));
    };
    const auto click = [](int x, int y) { return fmt::format("mousemove {} {} click 1 ", x, y); };

    expect("", "threads · Threads · start · 10 accesses");
    expect("search --name warpchalk windowmove 0 0 windowfocus mousemove 800 70 key Right Right Right Left",
           "access 2 of 10");
    expect(click(247, 858), "access 3 of 10");  // Step
    expect("key End Left", "access 10 of 10 · block 2 · thread 1");
    expect(click(588, 380), "access 10 of 10 · block 0 · thread 2");  // A thread
    expect("key Down", "block 0 · thread 3");
    expect(click(630, 28), "· Memory ·");
    expect("key 1 l Right", "Threads · line");
    expect("key a " + click(963, 858), "access 5 of 10");  // The timeline
    expect("key Home plus plus plus space", "end · 10 accesses");
    expect("key Next Next Next", "access 10 of 10 · block 2 · thread 1");
    expect(click(188, 502), "of 12");  // The bounds check
    expect("key n", "block 2 · thread 2");
    expect(click(280, 28) + "sleep 1 " + click(280, 98), "one-operation · ");  // The first lesson in the picker

    xdotool("key e");
    CHECK(comes_true([&] { return access((folder.path() + "/one-operation-1.png").c_str(), F_OK) == 0; }));
    xdotool("key ctrl+q");
    REQUIRE(comes_true([&] { return program.has_ended(); }));
    CHECK(program.status() == 0);
}
