#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <ctime>
#include <map>
#include <optional>

#include "gui/desktop/workbench.hpp"
#include "tests/gui/background_process.hpp"
#include "tests/gui/driver.hpp"
#include "tests/support/shell.hpp"

namespace warpchalk::testing {
namespace {

// Looks every fiftieth of a second, for up to a minute.
template <typename Condition>
bool happens(Condition condition) {
    for (int tries = 0; tries < 3000; ++tries) {
        if (condition()) return true;
        usleep(20'000);
    }
    return false;
}

std::string x_key_name(const std::string& key) {
    static const std::map<std::string, std::string> spellings{
        {"Esc", "Escape"}, {"Enter", "Return"}, {"PageDown", "Next"},       {"PageUp", "Prior"},
        {"+", "equal"},    {"-", "minus"},      {"Backspace", "BackSpace"}, {"Space", "space"}};
    const std::size_t last = key.rfind('+', key.size() - 2) + 1;
    std::string name = key.substr(last);
    if (name.size() == 1 && name[0] >= 'A' && name[0] <= 'Z') name[0] = static_cast<char>(name[0] - 'A' + 'a');
    return key.substr(0, last) + (spellings.contains(name) ? spellings.at(name) : name);
}

}  // namespace

struct RealWindow::Processes {
    std::optional<BackgroundProcess> server;
    std::optional<BackgroundProcess> program;
};

RealWindow::RealWindow(const TemporaryFolder& folder, const std::string& arguments, bool wait) : folder_(folder) {
    start(arguments, wait);
}

RealWindow::RealWindow(const std::string& arguments)
    : own_folder_(std::make_unique<TemporaryFolder>()), folder_(*own_folder_) {
    start(arguments, true);
}

RealWindow::~RealWindow() = default;

void RealWindow::start(const std::string& arguments, bool wait) {
    if (run_shell(folder_, "command -v Xvfb && command -v xdotool").status != 0) SKIP("It needs Xvfb and xdotool.");
    for (const char* name : {".display", ".frame", ".errors"}) folder_.write(name, "");
    processes_ = std::make_unique<Processes>();
    processes_->server.emplace(
        folder_, "exec Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset >.display 2>/dev/null");
    REQUIRE(happens([&] { return folder_.read(".display").ends_with('\n'); }));
    environment_ = fmt::format("unset WAYLAND_DISPLAY; export DISPLAY=:{}; ", std::stoi(folder_.read(".display")));
    processes_->program.emplace(
        folder_,
        fmt::format(R"({}XDG_CONFIG_HOME="$PWD/config" XDG_DATA_HOME="$PWD/data" {}=.frame exec {} {} 2>.errors)",
                    environment_, gui::frame_report_variable, shell_quoted(WARPCHALK_BIN "/warpchalk"), arguments));
    REQUIRE(happens([&] { return !look().empty(); }));
    xdotool("search --onlyvisible --name warpchalk windowmove 0 0 windowfocus");
    if (wait) settle();
}

void RealWindow::xdotool(const std::string& words) const {
    run_shell(folder_, environment_ + "xdotool " + words);
}

void RealWindow::send_keys(const std::vector<std::string>& keys) {
    for (const std::string& key : keys) {
        if (key.size() == 1) {
            send_text(key);
        } else {
            xdotool("key " + x_key_name(key));
        }
    }
}

void RealWindow::send_text(const std::string& text) {
    xdotool("type -- " + shell_quoted(text));
}

void RealWindow::send_pointer(gui::Point pixel, bool click) {
    xdotool(fmt::format("mousemove {:.0f} {:.0f}{}", pixel.x, pixel.y, click ? " click --delay 0 1" : ""));
}

std::string RealWindow::look() {
    usleep(15'000);
    if (processes_->program->has_ended()) {
        const std::string errors = folder_.read(".errors");
        if (errors.find("needs OpenGL") != std::string::npos) SKIP(errors);
        FAIL("The window has closed with status " << processes_->program->status() << ": " << errors);
    }
    return folder_.read(".frame");
}

int RealWindow::quit() {
    send_keys({"Ctrl+Q"});
    REQUIRE(happens([&] { return processes_->program->has_ended(); }));
    return processes_->program->status();
}

double RealWindow::processor_seconds() const {
    clockid_t clock{};
    timespec used{};
    REQUIRE(clock_getcpuclockid(processes_->program->id(), &clock) == 0);
    REQUIRE(clock_gettime(clock, &used) == 0);
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

}  // namespace warpchalk::testing
