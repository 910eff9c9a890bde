// Gathers a site's course, and all that it needs of a compiler. Everything throws InputError and Unsupported.
#pragma once

#include "scenarios/course/lecture/lecture.hpp"
#include "scenarios/scenario/whole_program.hpp"
#include "scenarios/site/pack/compile_ahead.hpp"
#include "scenarios/site/site_files.hpp"
#include "scenarios/targets/named_target.hpp"

namespace warpchalk::site {

using TargetListener = std::function<void(const std::string& name)>;

// What is added is only read. Compiling and running wait for `compile`.
class Packer {
public:
    void add(const NamedTarget& target);
    // With all that its bookmarks open.
    void add_lecture(const std::string& path);

    std::string course_json() const;
    const std::vector<Scenario>& scenarios() const { return scenarios_; }
    // Gives the site's files of compiled code. `on_target` hears of each target before the work on it begins.
    grading::FolderContents compile(const TargetListener& on_target) const;

private:
    struct Job {
        std::string name;
        std::function<void(CompiledFiles&)> run;
    };

    void refuse_references(const std::set<std::string>& sources) const;
    // False if `path` has that name already.
    bool claim(const std::string& name, const std::string& path);
    // Gives it as the page will run it.
    Scenario add_scenario(const std::string& path);
    void add_lesson(const Scenario& scenario);
    void add_files(const std::string& folder, const grading::FolderContents& files);
    // `folder` is that of their lesson or lecture, within the course.
    void add_pictures(const std::string& folder, const grading::FolderContents& pictures);
    // These give its name in the site.
    std::string add_recording(const std::string& path);
    std::string add_program(const WholeProgram& program, Build build, const CompileOptions& options);
    // And makes it name what it opens as the site does.
    void add_bookmark(Bookmark& bookmark);

    std::vector<Job> jobs_;
    std::vector<Scenario> scenarios_;
    grading::FolderContents course_;
    grading::FolderContents pictures_;
    std::vector<Extra> extras_;
    std::map<std::string, std::string> paths_;       // By name.
    std::map<std::string, std::string> programs_;    // Names, by all that decides a run.
    std::map<std::string, std::string> references_;  // Exercises' names, by their solutions' text.
    bool has_own_lesson_ = false;
};

}  // namespace warpchalk::site
