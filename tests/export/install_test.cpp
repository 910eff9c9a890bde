#include "tests/cli/user.hpp"

namespace warpchalk::testing {

TEST_CASE("an installed tree works after it is moved", "[install]") {
    const User user;
    user.run(shell_quoted(WARPCHALK_CMAKE) + " --install " + shell_quoted(WARPCHALK_BUILD_DIR) +
                 " --prefix \"$PWD/first\" && mv first 'the second'",
             0);
    const std::string examined = user.run("'the second/bin/warpchalk' doctor", 0).out;
    CHECK_THAT(examined, ContainsSubstring("lessons in ") && ContainsSubstring("/the second/share/warpchalk/lessons"));
    CHECK_THAT(examined, ContainsSubstring("ok      Programs"));

    // A toolkit in the same tree comes before the one that built it.
    user.run(R"(cd 'the second' && mkdir -p targets/x86_64-linux/include/cccl include/cccl &&
                printf '#!/bin/sh\necho "release of its own"' > bin/nvcc && chmod +x bin/nvcc &&
                rm lib/warpchalk/libcudart.so.13)",
             0);
    const std::string broken = user.run("'the second/bin/warpchalk' doctor", 1).out;
    CHECK_THAT(broken, ContainsSubstring("release of its own") && ContainsSubstring("FAILED  Programs"));
    CHECK_THAT(broken, ContainsSubstring("Install warpchalk again"));
}

TEST_CASE("completion offers what the command line takes", "[install]") {
    struct Row {
        std::string words;
        std::string offers;
    };
    const Row row = GENERATE(values<Row>({
        {"doc", "doctor\n"},
        {"check coalesci", "coalescing\n"},
        {"grade add-t", "add-ten\n"},
        {"serve add-t", "add-ten\n"},
        {"export threads --fr", "--from\n"},
        {"check threads --machine ''", "h100\nchalkboard\nwave64\n"},
        {"check threads --schedule r", "round-robin\nreversed\n"},
        {"threads --set bo", "bounds_check=\n"},
        {"check --json rep", "report.txt\n"},
        {"check --seed ''", "\n"},
    }));
    const User user;
    user.write("report.txt", "");
    user.write("press-tab", "source " + shell_quoted(WARPCHALK_SOURCE_DIR "/packaging/completion/warpchalk.bash") +
                                R"(; COMP_WORDS=(warpchalk "$@"); COMP_CWORD=$#; _warpchalk warpchalk
                                printf '%s\n' "${COMPREPLY[@]}")");
    CHECK(user.run("bash press-tab " + row.words, 0).out == row.offers);
}

}  // namespace warpchalk::testing
