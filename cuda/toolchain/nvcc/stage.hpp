// nvcc hands every path and flag to a shell. So it works in a scratch folder, on a copy of the source under a plain
// name, with the user's folders as symbolic links and the host compiler's flags in a response file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/nvcc/arguments.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::nvcc {

// One of the user's files, as the compiler met it on the stage.
struct StagedFile {
    std::string path;  // Where it really is.
    std::string name;  // As it is shown: without its folder if that was given as an absolute path.
    bool is_library = false;
};

// The plan for compiling one source file. Nothing in it but `folders` depends on where the user's folders are.
class Stage {
public:
    // `arguments` must outlive it.
    Stage(const Arguments& arguments, const std::string& source);

    FileKind kind() const { return kind_; }
    const std::string& source_name() const { return source_name_; }
    const std::string& source_text() const { return source_text_; }
    // All that decides the object, but for the headers and the compilers.
    std::vector<std::string> recipe() const;

    void set_up(const ScratchFolder& scratch) const;
    // An nvcc command for the source, without its goal.
    std::vector<std::string> command(Build build, bool assembled = false) const;
    // Whether a flag names a file that we know nothing of, such as a plugin.
    bool has_opaque_flags() const { return opaque_flags_; }

    // The file behind a path that the compiler gave. Its `path` is empty for the toolkit's and the system's, and
    // for one that may not be read.
    StagedFile resolve(std::string_view staged_path) const;
    // The user's folders in which headers are looked for, where they really are.
    std::vector<std::string> folders() const;
    // With the names that the user knows.
    std::string translate(std::string log) const;

private:
    struct Folder {
        std::string path;
        std::string link;   // On the stage, ending in a slash.
        std::string shown;  // Empty, or ending in a slash.
        bool system = false;
        bool searched = false;  // For the user's own headers.
    };

    const Folder& add_folder(const std::string& path, bool system, bool searched = true);
    std::string staged_header(const std::string& header);
    void add_include_folder(const std::string& option, const std::string& path);
    void add_users_host_flags(const std::vector<std::string>& flags);
    void choose_host_flags(const Arguments& arguments);
    bool mirror_foreign_headers(const ScratchFolder& scratch) const;

    const Arguments& arguments_;
    FileKind kind_;
    StagedFile source_;
    std::string source_name_;
    std::string source_text_;
    std::vector<Folder> folders_;  // The source's own comes first.
    std::vector<std::string> nvcc_flags_;
    std::vector<std::string> host_flags_;
    bool opaque_flags_ = false;
};

// Whether it came with the toolkit, the host compiler or the system.
bool is_installed_header(const std::string& path);

// Leaves only the files' own names where a tool has quoted paths from an object's debug information.
std::string without_stage_paths(std::string log);

// What an input is to nvcc, which -x may overrule.
FileKind kind_of_input(const Arguments& arguments, const std::string& path);

}  // namespace warpchalk::nvcc
