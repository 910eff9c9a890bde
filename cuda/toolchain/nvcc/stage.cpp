#include "cuda/toolchain/nvcc/stage.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <span>

#include "cuda/toolchain/includes.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::nvcc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view mirror_name = "user-mirror";
constexpr std::string_view link_prefix = "user-folder-";
constexpr std::string_view working_link = "working-folder";

std::string plain_source_name(const std::string& path, FileKind kind) {
    std::string name = fs::path{path}.stem().string().substr(0, 64);
    for (char& letter : name) {
        if (!is_plain_word({&letter, 1}) || std::strchr(",=+", letter) != nullptr) letter = '_';
    }
    if (name.empty() || name.front() == '-') name.insert(0, "_");
    return name + (kind == FileKind::cuda ? ".cu" : kind == FileKind::c ? ".c" : ".cpp");
}

std::string folder_of(const std::string& path) {
    const fs::path folder = fs::path{path}.parent_path();
    return folder.empty() ? "." : folder.string();
}

// A Makefile names the headers of the toolkit that it was written for, and ours take their place.
bool is_toolkit_folder(const std::string& path) {
    return path_exists(path + "/cuda_runtime_api.h") || path_exists(path + "/../cuda_runtime_api.h");
}

std::string response_file(const std::vector<std::string>& flags) {
    std::string text;
    for (const std::string& flag : flags) {
        for (const char letter : flag) {
            if (!is_plain_word({&letter, 1})) text += '\\';
            text += letter;
        }
        text += '\n';
    }
    return text;
}

// ptxas refuses to optimise a build with -G, and that may be our choice and not the user's.
std::vector<std::string> without_optimisation_level(const std::vector<std::string>& ptxas_flags) {
    std::vector<std::string> rest;
    for (std::size_t at = 0; at < ptxas_flags.size(); ++at) {
        const std::string& flag = ptxas_flags[at];
        if (flag == "-O" || flag == "--opt-level") ++at;
        if (!flag.starts_with("-O") && !flag.starts_with("--opt-level")) rest.push_back(flag);
    }
    return rest;
}

// Otherwise the compiler warns of a macro that goes on to the last line.
std::string with_last_line_ended(const std::string& text) {
    return text.ends_with('\n') ? text : text + '\n';
}

// Links to whatever else the folder holds, such as a header that is included by a macro or through a link.
void complete_mirror(const std::string& mirror, const fs::path& folder, const Arguments& arguments) {
    std::error_code passed_over;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, passed_over)) {
        const fs::path twin = mirror + entry.path().string();
        if (fs::is_directory(fs::symlink_status(twin, passed_over))) complete_mirror(mirror, entry.path(), arguments);
        if (!arguments.may_read(entry.path())) continue;
        const std::string real = fs::weakly_canonical(entry.path(), passed_over);
        fs::create_symlink(path_exists(mirror + real) ? mirror + real : real, twin, passed_over);
    }
}

}  // namespace

bool is_installed_header(const std::string& path) {
    const auto under_prefix_of = [&](const std::string& tool) {
        const std::string prefix = fs::path{tool}.parent_path().parent_path().string();
        return path.starts_with(prefix + '/');
    };
    return under_prefix_of(toolkit().nvcc) || under_prefix_of(toolkit().host_compiler) || path.starts_with("/usr/") ||
           path.starts_with(library_headers_folder() + '/');
}

std::string without_stage_paths(std::string log) {
    for (std::size_t at = log.find(stage_depths); at != std::string::npos; at = log.find(stage_depths)) {
        const std::size_t begin = log.find_last_of(" \n", at) + 1;
        std::size_t end = at + stage_depths.size() + 1;
        if (end < log.size() && log.compare(end, link_prefix.size(), link_prefix) == 0) {
            end = std::max(end, log.find('/', end) + 1);
        }
        log.erase(begin, end - begin);
    }
    return log;
}

FileKind kind_of_input(const Arguments& arguments, const std::string& path) {
    if (arguments.language.empty() || has_extension(path, ".o") || has_extension(path, ".a") ||
        has_extension(path, ".so"))
        return kind_of_file(path);
    if (arguments.language == "cu") return FileKind::cuda;
    if (arguments.language == "c++") return FileKind::cpp;
    if (arguments.language == "c") return FileKind::c;
    throw InputError(fmt::format("nvcc's -x takes c, c++ or cu, not '{}'.", arguments.language));
}

Stage::Stage(const Arguments& arguments, const std::string& source)
    : arguments_(arguments),
      kind_(kind_of_input(arguments, source)),
      source_name_(plain_source_name(source, kind_)),
      source_text_(arguments.unsaved.contains(source) ? arguments.unsaved.at(source) : read_text_file(source)),
      nvcc_flags_(arguments.nvcc_flags) {
    source_ = {source, add_folder(folder_of(source), false).shown + fs::path{source}.filename().string()};
    if (arguments.relocatable) nvcc_flags_.emplace_back("-rdc=true");
    if (arguments.device_syntax_only) nvcc_flags_.emplace_back("-fdevice-syntax-only");
    choose_host_flags(arguments);
}

const Stage::Folder& Stage::add_folder(const std::string& path, bool system, bool searched) {
    // The normal form of "../" has no slash.
    const std::string normal = (fs::path{path}.lexically_normal() / "").string();
    const bool hidden = normal.starts_with('/') || normal == "./";
    return folders_.emplace_back(path, fmt::format("{}{}/", link_prefix, folders_.size()), hidden ? "" : normal, system,
                                 searched && !system);
}

std::string Stage::staged_header(const std::string& header) {
    if (!path_exists(header)) return header;
    return add_folder(folder_of(header), false, false).link + fs::path{header}.filename().string();
}

void Stage::add_include_folder(const std::string& option, const std::string& path) {
    if (is_toolkit_folder(path)) return;
    host_flags_.insert(host_flags_.end(), {option, add_folder(path, option == "-isystem").link});
}

void Stage::add_users_host_flags(const std::vector<std::string>& flags) {
    static const std::array<std::string, 6> with_paths{"-I",         "-iquote",  "-isystem",
                                                       "-idirafter", "-include", "-imacros"};
    for (std::size_t at = 0; at < flags.size(); ++at) {
        const std::string& flag = flags[at];
        const auto option =
            std::ranges::find_if(with_paths, [&](const std::string& name) { return flag.starts_with(name); });
        if (option == with_paths.end() || (flag == *option && at + 1 == flags.size())) {
            const bool harmless = flag.starts_with("-D") || flag.starts_with("-L") || flag.starts_with("-Wl,");
            opaque_flags_ = opaque_flags_ || (!harmless && flag.find('/') != std::string::npos);
            host_flags_.push_back(flag);
            continue;
        }
        const std::string path = flag == *option ? flags[++at] : flag.substr(option->size());
        if (*option == "-include" || *option == "-imacros") {
            host_flags_.insert(host_flags_.end(), {*option, staged_header(path)});
        } else {
            add_include_folder(*option, path);
        }
    }
}

void Stage::choose_host_flags(const Arguments& arguments) {
    // The second is where the assembler finds the file of an .incbin.
    host_flags_ = {"-iquote", folders_.front().link, fmt::format("-Wa,-I,{}", working_link)};
    for (const IncludeFolder& folder : arguments.include_folders)
        add_include_folder(folder.system ? "-isystem" : "-I", folder.path);
    for (const std::string& header : arguments.pre_includes)
        host_flags_.insert(host_flags_.end(), {"-include", staged_header(header)});
    host_flags_.insert(host_flags_.end(), arguments.macro_flags.begin(), arguments.macro_flags.end());
    add_users_host_flags(arguments.host_flags);
    host_flags_.insert(host_flags_.end(), {"-isystem", library_headers_folder()});
    if (source_name_ != source_.name) {
        host_flags_.push_back(fmt::format("-fmacro-prefix-map={}={}", source_name_, source_.name));
    }
    for (const Folder& folder : folders_) {
        host_flags_.push_back(fmt::format("-fmacro-prefix-map={}={}", folder.link, folder.shown));
    }
    // Each call keeps a return address, and so a line, of its own at any -O. Copies are held to variables' sizes.
    host_flags_.insert(host_flags_.end(), {"-g", "-fno-optimize-sibling-calls", "-fno-crossjumping",
                                           "-fno-tree-tail-merge", "-fno-ipa-icf", "-fno-lto"});
}

std::vector<std::string> Stage::recipe() const {
    std::vector<std::string> parts{source_.name, source_name_, source_text_};
    std::ranges::move(command(arguments_.build), std::back_inserter(parts));
    parts.insert(parts.end(), host_flags_.begin(), host_flags_.end());
    return parts;
}

void Stage::set_up(const ScratchFolder& scratch) const {
    const bool mirrored = mirror_foreign_headers(scratch);
    for (const Folder& folder : folders_) {
        fs::path target = fs::absolute(folder.path);
        if (mirrored && folder.searched) {
            target = scratch.path(mirror_name) + fs::weakly_canonical(target).string();
            fs::create_directories(target);
        }
        fs::create_directory_symlink(target, scratch.path(folder.link.substr(0, folder.link.size() - 1)));
    }
    for (const Folder& folder : folders_)
        if (mirrored && folder.searched)
            complete_mirror(scratch.path(mirror_name), fs::weakly_canonical(folder.path), arguments_);
    std::error_code gone;
    fs::create_directory_symlink(fs::current_path(gone), scratch.path(working_link), gone);
    scratch.write(source_name_, with_last_line_ended(source_text_));
    scratch.write("host-flags", response_file(host_flags_));
}

// The compiler reads only UTF-8. If any of the user's headers is not that, all are copied as UTF-8 into a tree that is
// laid out as theirs is.
bool Stage::mirror_foreign_headers(const ScratchFolder& scratch) const {
    std::vector<std::string> searched;
    for (const Folder& folder : std::span(folders_).subspan(1))
        if (folder.searched) searched.push_back(folder.path);
    TranslationUnit unit;
    try {
        unit = gather_includes({.name = fs::path{source_.path}.filename(), .text = source_text_},
                               fs::absolute(folders_.front().path), searched,
                               [&](const std::string& path) { return arguments_.may_read(path); });
    } catch (const std::runtime_error&) {
        return false;  // Too many, or no text: the compiler is left to make of them what it can.
    }
    const auto is_foreign = [](const std::string& path) { return !is_utf8_text(read_file(path, max_text_file_bytes)); };
    if (std::ranges::none_of(std::span(unit.files).subspan(1), is_foreign)) return false;
    for (std::size_t i = 0; i < unit.files.size(); ++i)
        scratch.write(std::string{mirror_name} + unit.files[i], with_last_line_ended(unit.sources[i].text));
    return true;
}

std::vector<std::string> Stage::command(Build build, bool assembled) const {
    std::vector<std::string> words{toolkit().nvcc, "-ccbin", toolkit().host_compiler, "-Xcompiler", "@host-flags"};
    if (kind_ == FileKind::cuda) {
        const bool translates = arguments_.goal == Goal::translation;
        const std::string_view gpu = arguments_.hopper_only ? "90a" : "90";
        if (translates && arguments_.translation.for_users_gpu) {
            words.insert(words.end(), arguments_.gpu_flags.begin(), arguments_.gpu_flags.end());
            if (arguments_.gpu_flags.empty()) words.emplace_back("-arch=sm_90");
        } else {
            words.insert(words.end(),
                         {"-gencode", fmt::format("arch=compute_{0},code=compute_{0}", gpu), "--no-compress"});
        }
        // Only the PTX is run. Machine code is made so that ptxas refuses what no GPU could be given.
        if (assembled) words.insert(words.end(), {"-gencode", fmt::format("arch=compute_{0},code=sm_{0}", gpu)});
        words.emplace_back(build == Build::as_written ? "-G" : "-lineinfo");
        const std::vector<std::string>& given = arguments_.ptxas_flags;
        for (const std::string& flag : build == Build::as_written ? without_optimisation_level(given) : given)
            words.insert(words.end(), {"-Xptxas", flag});
    }
    words.insert(words.end(), nvcc_flags_.begin(), nvcc_flags_.end());
    words.push_back(source_name_);
    return words;
}

StagedFile Stage::resolve(std::string_view staged_path) const {
    if (staged_path == source_name_) return source_;
    if (staged_path.starts_with('/')) {
        const std::string path{staged_path};
        return is_installed_header(path) || !arguments_.may_read(path) ? StagedFile{} : StagedFile{path, path};
    }
    const auto linked =
        std::ranges::find_if(folders_, [&](const Folder& f) { return staged_path.starts_with(f.link); });
    const Folder& folder = linked != folders_.end() ? *linked : folders_.front();
    const std::string rest{staged_path.substr(linked != folders_.end() ? folder.link.size() : 0)};
    if (!arguments_.may_read(folder.path + '/' + rest)) return {};
    return {folder.path + '/' + rest, fs::path{folder.shown + rest}.lexically_normal().string(), folder.system};
}

std::vector<std::string> Stage::folders() const {
    std::vector<std::string> paths(folders_.size());
    std::ranges::transform(folders_, paths.begin(), &Folder::path);
    return paths;
}

std::string Stage::translate(std::string log) const {
    if (source_name_ != source_.name) {
        for (const char* after : {"(", ":", "\""}) replace_each(log, source_name_ + after, source_.name + after);
    }
    for (const Folder& folder : folders_) replace_each(log, folder.link, folder.shown);
    return log;
}

}  // namespace warpchalk::nvcc
