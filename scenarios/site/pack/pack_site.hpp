// A static site: the built page, a course, and all that the course needs of a compiler.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scenarios/site/orders.hpp"
#include "scenarios/site/pack/packer.hpp"

namespace warpchalk::site {

// It has the whole course, unless `targets` name some of it. An exercise goes in only as its handout. Throws InputError
// and Unsupported.
class Site {
public:
    explicit Site(const std::vector<std::string>& targets, const Offer& offer = {});

    // The page and the course, with nothing compiled ahead.
    const grading::FolderContents& first() const { return first_; }
    const std::vector<Scenario>& scenarios() const { return packer_.scenarios(); }
    // Compiles, and gives every file.
    grading::FolderContents finish(const TargetListener& on_target) const;

private:
    Packer packer_;
    grading::FolderContents first_;
    std::string offline_script_;  // It would keep a site that is not yet whole.
};

// Throws InputError unless the folder is absent, empty or a site.
void require_site_folder(const std::string& folder);
// What only an earlier site had is removed. Other files, such as a host's own, stay.
void write_site(const std::string& folder, const grading::FolderContents& contents);

}  // namespace warpchalk::site
