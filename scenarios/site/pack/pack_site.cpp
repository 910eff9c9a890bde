#include "scenarios/site/pack/pack_site.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::site {
namespace {

namespace fs = std::filesystem;
using grading::FolderContents;

// Every other file of a site is listed here, for the service worker and for the next `write_site`.
constexpr const char* list_name = "warpchalk-site.json";
constexpr const char* offline_name = "offline.js";

FolderContents page_files() {
    const std::string folder = install_prefix() + "/share/warpchalk/page";
    if (!is_file(folder + "/index.html"))
        throw Unsupported(fmt::format("the built page is not in {}. In a checkout, `./run site` builds it.", folder));
    return grading::copied_files(folder);
}

// What is added of the shipped course: all of it, unless some of it is named.
std::vector<Lesson> course_beside(const std::vector<NamedTarget>& named) {
    std::vector<Lesson> course = lessons(lessons_folder());
    for (const Lesson& exercise : grading::exercises())
        if (exercise.shipped) course.push_back(exercise);
    const auto is_named = [&](const Lesson& one) {
        return std::ranges::any_of(named, [&](const NamedTarget& target) {
            std::error_code unreadable;
            return fs::equivalent(target.path, one.folder, unreadable);
        });
    };
    // A window is never without a lesson.
    const bool has_lesson =
        std::ranges::any_of(course, [&](const Lesson& one) { return one.pages > 0 && is_named(one); });
    if (std::ranges::any_of(course, is_named)) course.resize(has_lesson ? 0 : 1);
    return course;
}

void add_release(FolderContents& site) {
    Digest release;
    nlohmann::json paths;
    for (const auto& [path, bytes] : site) {
        release.add(std::as_bytes(std::span(path))).add(std::as_bytes(std::span(bytes)));
        paths.push_back(path);
    }
    site[list_name] = paths.dump();
    // A browser replaces what it has cached once this script changes.
    site[offline_name].insert(0, fmt::format("const release = \"{:016x}\";\n", release.value()));
}

std::vector<std::string> listed_files(const fs::path& folder) {
    if (!is_file(folder / list_name)) return {};
    try {
        return nlohmann::json::parse(read_text_file(folder / list_name));
    } catch (const nlohmann::json::exception&) {
        throw InputError(
            fmt::format("{} is damaged. Write the site to an empty folder.", (folder / list_name).string()));
    }
}

}  // namespace

Site::Site(const std::vector<std::string>& targets, const Offer& offer) : first_(page_files()) {
    std::vector<NamedTarget> named;
    for (const std::string& word : targets)
        if (!is_lecture(word)) named.push_back(target_meant_by(word));
    for (const Lesson& lesson : course_beside(named)) named.push_back({NamedTarget::Kind::scenario, lesson.folder});
    for (const NamedTarget& target : named) packer_.add(target);
    for (const std::string& word : targets)
        if (is_lecture(word)) packer_.add_lecture(word);
    first_["course.json"] = packer_.course_json();
    first_[offer_path] = encode_offer(offer);
    offline_script_ = std::move(first_[offline_name]);
    first_.erase(offline_name);
}

FolderContents Site::finish(const TargetListener& on_target) const {
    FolderContents site = packer_.compile(on_target);
    site.insert(first_.begin(), first_.end());
    site[offline_name] = offline_script_;
    add_release(site);
    return site;
}

void require_site_folder(const std::string& folder) {
    std::error_code unreadable;
    if (!path_exists(folder) || !listed_files(folder).empty()) return;
    if (!fs::is_directory(folder, unreadable) || !fs::is_empty(folder, unreadable))
        throw InputError(fmt::format("{} is neither an empty folder nor a site, and was left as it is", folder));
}

void write_site(const std::string& folder, const FolderContents& contents) {
    const fs::path root = folder;
    for (const std::string& path : listed_files(root)) {
        const fs::path within = fs::path(path).lexically_normal();
        if (contents.contains(path) || within.empty() || within.is_absolute() || *within.begin() == "..") continue;
        std::error_code refused;
        fs::remove(root / within, refused);
        if (refused) throw InputError(fmt::format("cannot remove {}: {}", (root / within).string(), refused.message()));
        if (within.has_parent_path()) fs::remove(root / within.parent_path(), refused);  // If that is now empty.
    }
    // The list comes first, so that a site that was cut short can be written again.
    save_with_folders(root / list_name, contents.at(list_name));
    for (const auto& [path, bytes] : contents) save_with_folders(root / path, bytes);
}

}  // namespace warpchalk::site
