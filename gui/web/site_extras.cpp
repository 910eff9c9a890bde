#include "gui/web/site_extras.hpp"

#include <fmt/ranges.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "gui/shell/address.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/site/site_files.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::gui {
namespace {

std::filesystem::path in_course(const char* path) {
    return std::filesystem::path(lessons_folder()).replace_filename(path);
}

}  // namespace

std::vector<Extra> site_extras() {
    std::vector<Extra> extras;
    for (const site::Extra& extra : site::decode_extras(read_text_file(in_course(site::extras_path))))
        extras.push_back({extra.title, extra.summary,
                          [name = extra.name](Session& session) { show_link(session, {{"target", name}}); }});
    return extras;
}

void use_site_glossaries() {
    std::set<std::string> folders;
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(in_course(site::glossaries_path), none))
        folders.insert(entry.path());
    setenv("WARPCHALK_PATH", fmt::to_string(fmt::join(folders, ":")).c_str(), 1);
}

}  // namespace warpchalk::gui
