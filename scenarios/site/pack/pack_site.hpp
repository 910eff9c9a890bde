// A static site: the built page, a course, and all that the course needs of a compiler.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scenarios/grading/starting_points.hpp"

namespace warpchalk::site {

// It has the whole course, unless `targets` name some of it. An exercise goes in only as its handout.
// `on_target` hears of each before the work on it begins. Throws InputError and Unsupported.
grading::FolderContents site_contents(const std::vector<std::string>& targets,
                                      const std::function<void(const std::string&)>& on_target);

// Throws InputError unless the folder is absent, empty or a site.
void require_site_folder(const std::string& folder);
// What only an earlier site had is removed. Other files, such as a host's own, stay.
void write_site(const std::string& folder, const grading::FolderContents& contents);

}  // namespace warpchalk::site
