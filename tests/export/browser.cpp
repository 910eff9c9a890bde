#include "tests/export/browser.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <catch2/catch_test_macros.hpp>

#include "tests/support/shell.hpp"

namespace warpchalk::testing {

Browser::Browser(const std::string& path, int width, int height) {
    if (run_shell(profile_, "command -v chromium").status != 0) SKIP("there is no chromium on the PATH");
    std::array<int, 2> ends{};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
    socket_ = ends[0];
    // It reads its orders from descriptor 3, and answers on 4.
    const std::string command =
        "HOME=$PWD XDG_CONFIG_HOME=$PWD XDG_CACHE_HOME=$PWD exec chromium --headless --disable-gpu --disable-quic "
        "--no-first-run --disable-background-networking --disable-component-update --disable-sync "
        "--host-resolver-rules='MAP * ~NOTFOUND' --remote-debugging-pipe --user-data-dir=\"$PWD/profile\" " +
        std::string(geteuid() == 0 ? "--no-sandbox " : "") + "about:blank 3<&0 4<&0 </dev/null >log 2>&1";
    process_ = std::make_unique<Process>(
        Command{.arguments = {"/bin/sh", "-c", command}, .folder = profile_.path(), .input = ends[1]});
    close(ends[1]);
    const nlohmann::json page = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ = call("Target.attachToTarget", {{"targetId", page}, {"flatten", true}})["sessionId"];
    call("Emulation.setDeviceMetricsOverride",
         {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
    call("Page.navigate", {{"url", "file://" + path}});
    evaluate(
        R"(new Promise((done) => document.readyState === 'complete' ? done() : addEventListener('load', () => done()))
                    .then(() => document.fonts.ready).then(() => true))");
}

Browser::~Browser() {
    // It leaves when its pipe closes.
    close(socket_);
    process_->wait_for(20'000);
}

nlohmann::json Browser::next_message() {
    while (unread_.find('\0') == std::string::npos) {
        pollfd waiting{.fd = socket_, .events = POLLIN};
        std::array<char, 65536> bytes{};
        const ssize_t count = poll(&waiting, 1, 120'000) == 1 ? read(socket_, bytes.data(), bytes.size()) : 0;
        if (count <= 0) FAIL("Chromium does not answer: " << profile_.read("log"));
        unread_.append(bytes.data(), static_cast<std::size_t>(count));
    }
    const std::string message = unread_.substr(0, unread_.find('\0'));
    unread_.erase(0, message.size() + 1);
    return nlohmann::json::parse(message);
}

nlohmann::json Browser::call(const std::string& method, const nlohmann::json& parameters) {
    nlohmann::json order{{"id", ++calls_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) order["sessionId"] = session_;
    const std::string text = order.dump() + '\0';
    REQUIRE(send(socket_, text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text));
    nlohmann::json answer = next_message();
    while (answer["id"] != calls_) answer = next_message();
    if (!answer.contains("result") || answer["result"].contains("exceptionDetails")) FAIL(method << ": " << answer);
    return answer["result"];
}

void Browser::press(const std::string& key) {
    for (const char* type : {"keyDown", "keyUp"}) call("Input.dispatchKeyEvent", {{"type", type}, {"key", key}});
}

nlohmann::json Browser::evaluate(const std::string& script) {
    return call("Runtime.evaluate",
                {{"expression", script}, {"returnByValue", true}, {"awaitPromise", true}})["result"]["value"];
}

std::string Browser::text_of(const std::string& selector) {
    return evaluate("document.querySelector('" + selector + "').textContent");
}

std::string Browser::screenshot() {
    return call("Page.captureScreenshot", nlohmann::json::object())["data"];
}

}  // namespace warpchalk::testing
