#include "gui/web/programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gui/shell/platform_parts.hpp"
#include "gui/web/remote.hpp"
#include "scenarios/site/orders.hpp"
#include "sim/base/files.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/user_folders.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk::gui {
namespace {

// No file of a program starts with a dot.
constexpr const char* arguments_file = "/.arguments";

std::vector<std::string> visible_names(const std::string& folder) {
    std::error_code missing;
    std::vector<std::string> names = own_files().list(folder, missing);
    std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });
    std::ranges::sort(names);
    return names;
}

Sources stored_files(const std::string& folder) {
    Sources files;
    for (const std::string& name : visible_names(folder))
        files.push_back({name, name, read_file(fmt::format("{}/{}", folder, name), max_text_file_bytes)});
    return files;
}

bool is_cuda_file(const std::string& name) {
    return kind_of_file(name) == FileKind::cuda;
}

// Data reaches the program byte for byte, and a home holds only text.
void make_storable(SourceFile& file) {
    if (kind_of_file(file.name) != FileKind::other) file.text = decode_text(file.text);
    if (!is_utf8_text(file.text) || file.text.find('\0') != std::string::npos)
        throw InputError(fmt::format("{} is not a text file. A page takes sources, headers and text data.", file.name));
    if (file.name.find('/') != std::string::npos)
        throw InputError(fmt::format("Rename the file '{}': in a page, a program has no folders.", file.name));
    file.path = file.name;
}

}  // namespace

std::string program_folder(const std::string& name) {
    return fmt::format("{}/programs/{}", user_data_folder(), name);
}

std::vector<std::string> program_names() {
    return visible_names(program_folder(""));
}

bool is_program_folder(const std::string& path) {
    return path.starts_with(program_folder("")) && is_file(path + arguments_file);
}

bool is_program_code(const std::string& path) {
    return kind_of_file(path) != FileKind::header && kind_of_file(path) != FileKind::other;
}

std::string store_program(Sources files, const std::string& arguments) {
    site::encode_order(site::ProgramOrder{.files = files, .arguments = split_words(arguments)});
    std::ranges::for_each(files, make_storable);
    std::ranges::sort(files, {}, &SourceFile::name);
    const auto first = std::ranges::find_if(files, is_cuda_file, &SourceFile::name);
    if (first == files.end()) throw InputError("A program needs a .cu file. Choose all of its files together.");
    const std::filesystem::path wanted = first->name;
    std::string name = wanted;
    for (int number = 2; is_program_folder(program_folder(name)) && stored_files(program_folder(name)) != files;
         ++number)
        name = fmt::format("{}-{}.cu", wanted.stem().string(), number);
    for (const SourceFile& file : files) save_with_folders(program_folder(name) + '/' + file.name, file.text);
    set_program_arguments(program_folder(name), arguments);
    return name;
}

void remove_program(const std::string& name) {
    if (is_program_folder(program_folder(name))) std::filesystem::remove_all(program_folder(name));
}

std::string program_arguments_in(const std::string& folder) {
    return read_file(folder + arguments_file, max_text_file_bytes);
}

void set_program_arguments(const std::string& folder, const std::string& arguments) {
    save_file(folder + arguments_file, arguments);
}

Target program_target(const std::string& folder, const CompileOptions& compile) {
    WholeProgram program{.arguments = split_words(program_arguments_in(folder)), .folder = folder};
    for (const std::string& name : visible_names(folder))
        if (is_program_code(name)) program.files.push_back(fmt::format("{}/{}", folder, name));
    std::ranges::stable_partition(program.files, is_cuda_file);
    Target target{.compile = compile, .program = std::move(program), .words = {folder}};
    try {
        target.scenario = guess_in_page(target);
    } catch (const std::runtime_error&) {
        // It opens unbuilt, so that it can be mended.
        target.scenario = nullptr;
    }
    return target;
}

Sources program_files(const Target& target) {
    Sources files = stored_files(target.program->folder);
    for (SourceFile& file : files) {
        const auto edited = target.compile.unsaved.find(target.program->folder + '/' + file.name);
        if (edited != target.compile.unsaved.end()) file.text = edited->second;
    }
    return files;
}

}  // namespace warpchalk::gui
