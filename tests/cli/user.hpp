// Someone at a shell, in an empty folder, with warpchalk on the PATH and no display.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/shell.hpp"

namespace warpchalk::testing {

using Catch::Matchers::ContainsSubstring;

class User {
public:
    ShellResult run(const std::string& command) const {
        static const TemporaryFolder cache;
        return run_shell(
            folder_, "unset DISPLAY WAYLAND_DISPLAY XDG_RUNTIME_DIR NO_COLOR WARPCHALK_PATH; export TERM=xterm PATH=" +
                         shell_quoted(WARPCHALK_BIN) + ":\"$PATH\" XDG_CACHE_HOME=" + shell_quoted(cache.path()) +
                         " XDG_DATA_HOME=" + shell_quoted(cache.path() + "/data") + "; " + command);
    }
    // Fails the test unless the command ends with this status.
    ShellResult run(const std::string& command, int status) const {
        ShellResult result = run(command);
        INFO(command << '\n' << result.out << result.err);
        REQUIRE(result.status == status);
        return result;
    }

    void write(std::string_view name, std::string_view text) const { folder_.write(name, text); }
    std::string read(std::string_view name) const { return folder_.read(name); }
    nlohmann::json read_json(std::string_view name) const { return nlohmann::json::parse(read(name)); }

    void write_scenario(const std::string& name, std::string_view kernel, std::string_view toml) const {
        write(name + "/kernel.cu", kernel);
        write(name + "/scenario.toml", toml);
    }

private:
    TemporaryFolder folder_;
};

}  // namespace warpchalk::testing
