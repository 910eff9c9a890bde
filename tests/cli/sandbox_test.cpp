// Programs that come in a scenario or a lecture, and what they can reach.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <unistd.h>

#include "tests/cli/user.hpp"
#include "tests/support/lesser_linux.hpp"

namespace warpchalk::testing {
namespace {

class LoopbackServer {
public:
    LoopbackServer() {
        auto* address = reinterpret_cast<sockaddr*>(&address_);
        socklen_t size = sizeof address_;
        REQUIRE(bind(socket_, address, size) == 0);
        REQUIRE(listen(socket_, 8) == 0);
        getsockname(socket_, address, &size);
    }
    ~LoopbackServer() { close(socket_); }
    LoopbackServer(const LoopbackServer&) = delete;
    LoopbackServer& operator=(const LoopbackServer&) = delete;

    int port() const { return ntohs(address_.sin_port); }

private:
    int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

ShellResult run_on(Linux kind, const User& user, const std::string& command) {
    return on_linux(kind, [&] { return user.run(command); });
}

// Has been sent the folder `post`, and keeps `private` to themselves.
struct Recipient : User {
    Recipient() {
        write("private/secret.h", "#error swordfish\n");
        write("post/data/input.txt", "1 2 3");
        run("cp " WARPCHALK_SOURCE_DIR "/tests/cli/prying.cu post && ln -s ../private/secret.h post/link.h", 0);
    }

    void receive_scenario(const std::string& attempt) const {
        write("post/scenario.toml", fmt::format("source = 'prying.cu'\n[program]\nargs = [\"'{}'\", \"'{}'\", '{}']\n",
                                                attempt, private_folder, server.port()));
    }

    LoopbackServer server;
    std::string private_folder = run("printf %s \"$PWD/private\"").out;
};

TEST_CASE("a scenario's program has its own files, and nothing else", "[sandbox]") {
    const Linux kind = GENERATE(Linux::whole, Linux::without_landlock);
    const Recipient user;
    if (kind == Linux::without_landlock && user.run("unshare --user true").status != 0) SKIP("no user namespaces");
    user.receive_scenario("look");
    const ShellResult result = run_on(kind, user, "TOKEN=1 warpchalk check ./post");
    CHECK_THAT(result.out + result.err, ContainsSubstring("reads its data: yes\n"
                                                          "writes its data: yes\n"
                                                          "writes a new file: yes\n"
                                                          "reads outside: no\n"
                                                          "reads through a link: no\n"
                                                          "lists outside: no\n"
                                                          "writes outside: no\n"
                                                          "removes outside: no\n"
                                                          "changes a mode outside: no\n"
                                                          "sees a variable: no\n"
                                                          "reaches the server: no\n"));
    CHECK(result.status == 0);
    CHECK(user.read("post/data/input.txt") == "1 2 3");
    user.run("test -r private/secret.h && test ! -e private/planted && test ! -e post/result.txt", 0);
}

TEST_CASE("the same program has the user's rights when they name it", "[sandbox]") {
    const Recipient user;
    const std::string command =
        fmt::format("cd post && warpchalk check prying.cu -- look ../private {}", user.server.port());
    const std::string out = user.run(command, 0).out;
    CHECK_THAT(out, ContainsSubstring("reads outside: yes") && ContainsSubstring("writes outside: yes") &&
                        ContainsSubstring("reaches the server: yes"));
}

TEST_CASE("a scenario's program does not outlive its limits", "[sandbox]") {
    const auto [attempt, reason] = GENERATE(table<std::string, std::string>({
        {"linger", "stopped after 5 s"},
        {"multiply", "stopped for having more than 64 processes"},
    }));
    const Recipient user;
    user.receive_scenario(attempt);
    CHECK_THAT(user.run("warpchalk check ./post --timeout 0.4", 3).err, ContainsSubstring(reason));
    // Its arguments hold that folder's path. The brackets keep grep from finding itself.
    user.run("grep -qs \"$PWD/privat[e]\" /proc/[0-9]*/cmdline && exit 1; exit 0", 0);
}

TEST_CASE("the compiler of a scenario's program reads nothing private", "[sandbox]") {
    const Recipient user;
    const std::string line = GENERATE(R"(#include "@/secret.h")", R"(asm(".incbin \"@/secret.h\"");)");
    const std::size_t at = line.find('@');
    user.write("post/prying.cu", std::string(line).replace(at, 1, user.private_folder) + "\nint main() {}\n");
    user.receive_scenario("");
    const ShellResult result = user.run("warpchalk check ./post", 2);
    CHECK_THAT(result.err, ContainsSubstring("secret.h") && !ContainsSubstring("swordfish"));
}

TEST_CASE("with no sandbox, only the shipped programs run", "[sandbox]") {
    const Recipient user;
    user.receive_scenario("look");
    const ShellResult refused = run_on(Linux::without_either, user, "warpchalk check ./post");
    CHECK(refused.status == 3);
    CHECK_THAT(refused.err, ContainsSubstring("prying.cu was not run") && ContainsSubstring("Landlock"));
    user.run("test ! -e private/planted", 0);
    CHECK(run_on(Linux::without_either, user, "warpchalk check host-and-device").status == 0);
}

TEST_CASE("with no sandbox, kernels are marked and nvcc is not run on them", "[sandbox]") {
    const User user;
    user.run("warpchalk new hw --exercise", 0);
    user.write("host.cu", "#include <string>\nusing namespace std::literals;\n" + user.read("hw/reference.cu"));
    CHECK(run_on(Linux::without_either, user, "warpchalk check ./hw hw/reference.cu").status == 0);
    CHECK(run_on(Linux::without_either, user, "warpchalk check ./hw host.cu").status == 2);
    user.run("warpchalk check ./hw host.cu", 0);
}

#if WARPCHALK_GUI

TEST_CASE("a lecture's program runs in the sandbox, with the headers that it names", "[sandbox]") {
    const Recipient user;
    user.write("common/near.h", "#define NEAR 1\n");
    user.write("headers/far.h", "#define FAR 1\n");
    user.write("post/prying.cu", "#include \"../common/near.h\"\n#include <far.h>\n" + user.read("post/prying.cu"));
    user.write(
        "post/week.lecture",
        fmt::format("[[bookmark]]\ntarget = 'prying.cu'\ninclude = ['../headers']\narguments = ['look', '{}', '1']\n",
                    user.private_folder));
    user.run("warpchalk export post/week.lecture -o week.html", 0);
    user.run("test -r private/secret.h && test ! -e private/planted", 0);
    CHECK_THAT(user.read("week.html"),
               !ContainsSubstring(user.private_folder.substr(0, user.private_folder.rfind('/'))));
}

TEST_CASE("a lecture cannot make a kernel's compiler write a file", "[sandbox]") {
    const User user;
    user.write("week.lecture", "[[bookmark]]\ntarget = 'threads'\nnvcc = ['--use_fast_math', '--time=planted']\n");
    CHECK_THAT(user.run("warpchalk export week.lecture -o week.png", 2).err, ContainsSubstring("--time=planted"));
    user.run("test ! -e planted", 0);
}

#endif

}  // namespace
}  // namespace warpchalk::testing
