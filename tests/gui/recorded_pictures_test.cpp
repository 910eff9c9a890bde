// Every view of any programs: `WARPCHALK_RECORDINGS=FOLDER test_gui "[recordings]"`. With WARPCHALK_PICTURES=FOLDER it
// saves each picture that has a fault, and with WARPCHALK_SAMPLE=N about one in N of the others.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "gui/desktop/platform.hpp"
#include "gui/model/session/navigation.hpp"
#include "tests/gui/legibility.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;

namespace {

void check_recorded_picture(const Session& session, PictureSize size, const std::string& name) {
    const std::string faults = faults_of_picture(*prepare_scene(session), size);
    if (!faults.empty()) FAIL_CHECK(name << "\n" << faults);
    const char* folder = std::getenv("WARPCHALK_PICTURES");
    const char* sample = std::getenv("WARPCHALK_SAMPLE");
    const bool is_sampled =
        sample != nullptr && std::hash<std::string>{}(name) % std::max(std::stoul(sample), 1UL) == 0;
    if (folder != nullptr && (!faults.empty() || is_sampled))
        export_session(session, {.path = fmt::format("{}/{}.png", folder, name), .size = size});
}

}  // namespace

TEST_CASE("every view of a folder of recordings is legible", "[.recordings]") {
    const char* folder = std::getenv("WARPCHALK_RECORDINGS");
    REQUIRE(folder != nullptr);
    std::set<std::filesystem::path> paths;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() == ".chalk") paths.insert(entry.path());
    }
    REQUIRE_FALSE(paths.empty());
    for (const std::filesystem::path& path : paths) {
        Session session = open_session(load_target({path.string()}));
        for (const int percent : {30, 95}) {
            for (const View& view : views()) {
                apply(session, ShowView{std::string(view.name)});
                apply(session, ScrubTo{percent / 100.0});
                CHECK(session.failure.empty());
                const std::string name = fmt::format("{}-{}-{}", path.stem().string(), view.name, percent);
                check_recorded_picture(session, {1600, 900}, name);
                Session presented = session;
                presented.look.present = true;
                check_recorded_picture(presented, {1280, 720}, name + "-presented");
            }
        }
    }
}
