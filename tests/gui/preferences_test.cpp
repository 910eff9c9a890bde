#include "gui/model/files/preferences.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "gui/desktop/platform.hpp"
#include "sim/base/error.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

TEST_CASE("settings of the first format still open", "[settings]") {
    const PreferenceFile file(desktop_platform().files, WARPCHALK_SOURCE_DIR "/tests/gui/settings/version-1.toml");
    CHECK(file.complaint().empty());
    CHECK(file.loaded() ==
          Preferences{true, 1.25F, {{{"/course/week 3/saxpy.cu"}, {"/course/main.cu", "/course/kernels.cu"}}}});
}

TEST_CASE("two windows keep each other's settings, and any name survives", "[settings]") {
    const TemporaryFolder folder;
    const std::string path = folder.path() + "/new/settings.toml";
    const PreferenceFile one(desktop_platform().files, path);
    const PreferenceFile other(desktop_platform().files, path);
    const RecentFile awkward{"/a \"b\"\\\n é.cu"};
    one.save_changes({}, {.light = true, .recent = {{awkward}}});
    other.save_changes({}, {.zoom = 0.8F, .recent = {{RecentFile{"/b.cu"}}}});
    other.save_changes({}, {.recent = {{RecentFile{"/not\xff UTF-8.cu"}}}});
    CHECK(PreferenceFile(desktop_platform().files, path).loaded() ==
          Preferences{true, 0.8F, {{RecentFile{"/b.cu"}, awkward}}});
}

TEST_CASE("damaged settings are set aside, and not lost", "[settings]") {
    const std::string damage = GENERATE(as<std::string>{}, "format = 1\ntheme = \"li", "format = 1\nzoom = \"big\"", "",
                                        std::string("\0\1\2", 3), "format = 1\nrecent = [1]");
    const TemporaryFolder folder;
    folder.write("settings.toml.damaged", "from an earlier day");
    const std::string path = folder.write("settings.toml", damage);
    const PreferenceFile file(desktop_platform().files, path);
    CHECK(file.loaded() == Preferences{});
    CHECK(file.complaint().find("damaged") != std::string::npos);
    CHECK(folder.read("settings.toml") == damage);

    file.save_changes({}, {.light = true});
    CHECK(PreferenceFile(desktop_platform().files, path).loaded().light);
    CHECK(folder.read("settings.toml.damaged") == "from an earlier day");
    CHECK(folder.read("settings.toml.damaged-2") == damage);
}

TEST_CASE("a newer release's settings are left alone", "[settings]") {
    const TemporaryFolder folder;
    const PreferenceFile file(desktop_platform().files,
                              folder.write("settings.toml", "format = 2\ntheme = \"sepia\"\n"));
    CHECK(file.complaint().find("newer") != std::string::npos);
    file.save_changes({}, {.light = true});
    CHECK(folder.read("settings.toml") == "format = 2\ntheme = \"sepia\"\n");
}

TEST_CASE("a zoom is brought within bounds, and a failure to save is told", "[settings]") {
    const TemporaryFolder folder;
    const std::string path = folder.write("settings.toml", "format = 1\nzoom = 40\n");
    CHECK(PreferenceFile(desktop_platform().files, path).loaded().zoom == 1.4F);
    CHECK_THROWS_AS(PreferenceFile(desktop_platform().files, path + "/settings.toml").save_changes({}, {.light = true}),
                    InputError);
}
