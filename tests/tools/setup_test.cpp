// ./run, in a small checkout whose conda client, CMake and Ninja are scripts that log their calls.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <map>
#include <thread>

#include "tests/support/shell.hpp"

using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

// Serves files on the loopback address.
class ReleaseServer {
public:
    explicit ReleaseServer(std::map<std::string, std::string> files) : files_(std::move(files)) {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        REQUIRE(bind(socket_, reinterpret_cast<sockaddr*>(&address), size) == 0);
        REQUIRE(listen(socket_, 4) == 0);
        REQUIRE(getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size) == 0);
        url_ = fmt::format("http://127.0.0.1:{}/release", ntohs(address.sin_port));
        thread_ = std::thread([this] {
            for (int client = 0; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client)) answer(client);
        });
    }
    ~ReleaseServer() {
        shutdown(socket_, SHUT_RDWR);
        thread_.join();
        close(socket_);
    }
    const std::string& url() const { return url_; }

private:
    void answer(int client) const {
        std::array<char, 4096> request{};
        if (recv(client, request.data(), request.size() - 1, 0) <= 0) return;
        std::string reply = "HTTP/1.0 404 Not Found\r\n\r\n";
        for (const auto& [name, bytes] : files_) {
            if (std::string_view(request.data()).starts_with("GET /release/" + name + " ")) {
                reply = fmt::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}", bytes.size(), bytes);
            }
        }
        send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
    }

    std::map<std::string, std::string> files_;
    int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    std::string url_;
    std::thread thread_;
};

constexpr const char* mock_client = R"(#!/bin/sh
echo "${0##*/} $1 $2" >> "$HOME/log"
echo "chatter from the client"
[ ! -e "$HOME/offline" ] || exit 1
mkdir -p "$4/bin" && cp "$HOME/mocks/cmake" "$HOME/mocks/ninja" "$4/bin"
)";
constexpr const char* mock_cmake = R"(#!/bin/sh
echo "cmake${CUDA_HOME}${LIBRARY_PATH}" >> "$HOME/log"
)";
constexpr const char* mock_ninja = R"(#!/bin/sh
echo ninja >> "$HOME/log"
echo "chatter from ninja"
cat > /dev/null
sleep 0.1
[ ! -e "$HOME/broken" ] || exit 1
mkdir -p "$2/bin" && cp "$HOME/mocks/warpchalk" "$2/bin"
)";
constexpr const char* mock_warpchalk = R"sh(#!/bin/sh
printf '%s|' "${PWD##*/}" "$@" "$(cat)"
exit 7
)sh";

class MockCheckout {
public:
    explicit MockCheckout(const std::string& name = "checkout") : root_(shell_quoted(name)) {
        home_.write("mocks/client", mock_client);
        home_.write("mocks/cmake", mock_cmake);
        home_.write("mocks/ninja", mock_ninja);
        home_.write("mocks/warpchalk", mock_warpchalk);
        // The PATH has the basic tools, and so none of this computer's conda clients.
        must(fmt::format(R"sh(set -e; chmod +x mocks/*; mkdir bin work {0}; touch log
            for tool in bash cat chmod cp curl find flock head ln mkdir mv nproc readlink rm sha256sum sleep uname; do
                if command -v $tool; then ln -s "$(command -v $tool)" bin/; fi; done
            cd {0}; mkdir cli cuda gui scenarios sim cmake; touch CMakeLists.txt sim/a.cpp
            cp -r {1}/run {1}/tools {1}/environment.yml .)sh",
                         root_, shell_quoted(WARPCHALK_SOURCE_DIR)));
    }

    std::string must(const std::string& command) const {
        const ShellResult result = run_shell(home_, command);
        INFO(command << result.err);
        REQUIRE(result.status == 0);
        return result.out;
    }
    void install(const std::string& client) const { must("cp mocks/client bin/" + client); }
    void serve_from(const ReleaseServer& server) { url_ = server.url(); }

    std::string command() const {
        return fmt::format(R"(env -i HOME={0} PATH={0}/bin CUDA_HOME=/other LIBRARY_PATH=/other )"
                           R"(WARPCHALK_MICROMAMBA_URL={1} {0}/{2}/run)",
                           shell_quoted(home_.path()), url_, root_);
    }
    ShellResult shell(const std::string& line) const { return run_shell(home_, line); }
    ShellResult run() const { return shell(command()); }
    // Since this was last asked.
    std::string calls() const { return must("cat log; : > log"); }

private:
    TemporaryFolder home_;
    std::string root_;
    std::string url_ = "file:///nothing-is-here";
};

}  // namespace

TEST_CASE("./run builds with any conda client, and then is warpchalk in the caller's directory") {
    const std::string client = GENERATE("micromamba", "mamba", "conda");
    const std::string folder = GENERATE("checkout", "it's my \"$copy\" é");
    CAPTURE(client, folder);
    const MockCheckout checkout(folder);
    checkout.install(client);
    const ShellResult result = checkout.shell("cd work; echo input | " + checkout.command() + " check 'a b.cu' '*'");
    CHECK(result.out == "work|check|a b.cu|*|input|");
    CHECK(result.status == 7);
    CHECK_THAT(result.err, ContainsSubstring("chatter from ninja"));
    CHECK(checkout.calls() == client + " env create\ncmake\nninja\n");

    CHECK(checkout.run().err.empty());
    CHECK(checkout.calls().empty());
}

TEST_CASE("./run redoes only what a change calls for") {
    const auto [change, calls] = GENERATE(table<std::string, std::string>({
        {"touch checkout/README.md", ""},
        {"touch checkout/sim/a.cpp", "ninja\n"},
        {"rm checkout/sim/a.cpp", "ninja\n"},
        {"touch checkout/environment.yml", "ninja\n"},
        {"rm -r checkout/build", "cmake\nninja\n"},
        {"rm -r checkout/.env", "conda env create\nninja\n"},
        {"echo '  - zlib' >> checkout/environment.yml", "conda env create\ncmake\nninja\n"},
    }));
    CAPTURE(change);
    const MockCheckout checkout;
    checkout.install("conda");
    REQUIRE(checkout.run().status == 7);
    checkout.calls();
    checkout.must(change);
    CHECK(checkout.run().status == 7);
    CHECK(checkout.calls() == calls);
}

TEST_CASE("./run stops with status 2 when a step fails, and tries again the next time") {
    const auto [fault, message] = GENERATE(table<std::string, std::string>({
        {"offline", "could not create the environment"},
        {"broken", "the build failed"},
    }));
    const MockCheckout checkout;
    checkout.install("mamba");
    checkout.must("touch " + fault);
    const ShellResult result = checkout.run();
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    CHECK_THAT(result.err, ContainsSubstring(message));
    checkout.must("rm " + fault);
    CHECK(checkout.run().status == 7);
}

TEST_CASE("parallel ./runs build once") {
    const MockCheckout checkout;
    checkout.install("micromamba");
    const ShellResult result = checkout.shell("for n in 1 2 3 4; do " + checkout.command() + " x & done; wait");
    CHECK(std::ranges::count(result.out, '|') == 4 * 3);
    CHECK(checkout.calls() == "micromamba env create\ncmake\nninja\n");
}

TEST_CASE("with no conda client, ./run downloads micromamba, and runs it only if its checksum holds") {
    MockCheckout checkout;
    if (checkout.shell("command -v curl").status != 0) SKIP("curl is not installed");
    const std::string checksum = checkout.must("sha256sum < mocks/client").substr(0, 64);

    SECTION("the published checksum") {
        const ReleaseServer server(
            {{"micromamba-linux-64", mock_client}, {"micromamba-linux-64.sha256", checksum + "\n"}});
        checkout.serve_from(server);
        CHECK(checkout.run().status == 7);
        CHECK(checkout.calls() == "micromamba env create\ncmake\nninja\n");
    }
    SECTION("a wrong, empty or missing checksum") {
        const auto [name, text, message] = GENERATE(table<std::string, std::string, std::string>({
            {"micromamba-linux-64.sha256", std::string(64, '0'), "does not match its published checksum"},
            {"micromamba-linux-64.sha256", "", "does not match its published checksum"},
            {"something-else", "", "cannot download micromamba"},
        }));
        const ReleaseServer server({{"micromamba-linux-64", mock_client}, {name, text}});
        checkout.serve_from(server);
        const ShellResult result = checkout.run();
        CHECK(result.status == 2);
        CHECK_THAT(result.err, ContainsSubstring(message));
        CHECK(checkout.calls().empty());
        CHECK(checkout.must("ls checkout/.micromamba/bin").empty());
    }
}
