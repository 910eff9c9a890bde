// One solution to a whole-program exercise, built in the sandbox with the exercise's own files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/nvcc/compile_object.hpp"
#include "scenarios/grading/exercise/program_rules.hpp"

namespace warpchalk::grading {

// Throws Unsupported, saying what to do, where Linux offers none.
void require_marking_sandbox();

class BuiltSolution {
public:
    // `files` are laid over the starters, and under what is provided. Objects that `earlier` made of provided files
    // alone are used again, so it must outlive the call. Throws InputError, in words for a student, if it does not
    // build; and Unsupported past a limit, or with no sandbox.
    BuiltSolution(const ProgramRules& rules, const FolderContents& files, Build build = Build::optimised,
                  const BuiltSolution* earlier = nullptr);

    std::string executable() const { return products_.path(name_); }
    const std::string& name() const { return name_; }
    bool is_relocatable() const { return is_relocatable_; }
    // Whether it is a line of one of its own files.
    bool has_line(const SourceLine& where) const;
    // Gives a recorded file the text that was built, if it has the name of one of those.
    void restore_text(SourceFile& recorded) const;

private:
    using Objects = std::vector<nvcc::CompiledObject>;

    void build_by_makefile();
    void build_by_flags(const FolderContents& files);
    nvcc::Arguments arguments_of(const std::string& folder, const std::vector<std::string>& words);
    nvcc::CompiledObject compiled(const nvcc::Arguments& arguments, const std::string& source);
    Objects objects_of(const nvcc::Arguments& arguments);
    void link(nvcc::Arguments arguments);

    const ProgramRules& rules_;
    Build build_;
    const BuiltSolution* earlier_;
    ScratchFolder sources_;
    ScratchFolder products_;
    Sandbox sandbox_;
    FolderContents files_;
    std::string name_ = "program";
    bool is_relocatable_ = false;
    std::map<std::string, Objects> made_;                   // By the path that a Makefile gives them.
    std::map<std::string, nvcc::CompiledObject> reusable_;  // By source and flags.
};

}  // namespace warpchalk::grading
