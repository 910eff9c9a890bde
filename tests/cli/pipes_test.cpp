// A reader that leaves early, as `head` does.
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

TEST_CASE("no file is lost when nobody reads what is printed") {
    const auto [command, files, status] = GENERATE(table<std::string, std::vector<std::string>, std::string>({
        {"grade guard a.cu b.cu --csv c --junit j", {"c", "j", "guard-feedback/students/b/feedback.txt"}, "1"},
        {"grade guard a.cu --csv - --json j", {"j"}, "1"},
        {"check threads --json j --record r", {"j", "r"}, "0"},
        {"check threads --json - --record r", {"r"}, "0"},
        {"check guard --json j", {"j"}, "1"},
        {"compare threads --no-device --json j", {"j"}, "0"},
        {"trace threads --limit 0 --json j --record r", {"j", "r"}, "141"},
    }));
    CAPTURE(command);
    const User user;
    for (const char* name : {"a.cu", "b.cu"}) user.write(name, "// Nothing yet.\n");
    // The loop ends once the reader has gone.
    user.run("{ (while echo; do :; done); warpchalk " + command + " 2>&1; printf $? > status; } | true");
    CHECK(user.read("status") == status);
    for (const std::string& file : files) CHECK(!user.read(file).empty());
}
