#include "cli/serve/worker/hidden_paths.hpp"

#include <cstdlib>
#include <filesystem>

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/compiled/kernel_request.hpp"

namespace warpchalk::serve {
namespace {

// Each lies within the worker's TMPDIR.
void hide_scratch_folders(std::string& text) {
    const char* variable = std::getenv("TMPDIR");
    const std::string_view root = variable != nullptr ? variable : "/tmp";
    constexpr std::string_view inner = "/warpchalk-XXXXXX";
    std::string kept;
    for (std::string_view part : split(text, root)) {
        if (part.data() != text.data()) {
            if (part.size() >= inner.size() && part.substr(inner.size()).starts_with(stage_depths))
                part.remove_prefix(inner.size() + stage_depths.size());
            part.starts_with('/') ? part.remove_prefix(1) : kept.push_back('.');
        }
        kept += part;
    }
    text = std::move(kept);
}

}  // namespace

std::string without_server_paths(std::string text) {
    namespace fs = std::filesystem;
    hide_scratch_folders(text);
    replace_each(text, toolkit().include_folders.front() + '/', "");
    for (const fs::path& prefix :
         {fs::path(toolkit().nvcc).parent_path().parent_path(),
          fs::path(toolkit().host_compiler).parent_path().parent_path(), fs::path(install_prefix())}) {
        std::error_code absent;
        // Every Linux has /usr.
        for (const fs::path& spelling : {prefix, fs::canonical(prefix, absent)})
            if (spelling.has_relative_path() && spelling != "/usr") replace_each(text, spelling.native() + '/', ".../");
    }
    return text;
}

std::exception_ptr without_server_paths(const std::exception_ptr& failure) {
    try {
        std::rethrow_exception(failure);
    } catch (const SourceError& error) {
        std::vector<Diagnostic> diagnostics = error.diagnostics();
        for (Diagnostic& one : diagnostics)
            for (std::string* text : {&one.where.file, &one.message}) *text = without_server_paths(*text);
        return std::make_exception_ptr(SourceError(without_server_paths(error.what()), std::move(diagnostics)));
    } catch (const UnknownName& error) {
        return std::make_exception_ptr(UnknownName(error.index, without_server_paths(error.what())));
    } catch (const InputError& error) {
        return std::make_exception_ptr(InputError(without_server_paths(error.what())));
    } catch (const Unsupported& error) {
        return std::make_exception_ptr(Unsupported(without_server_paths(error.what())));
    } catch (...) {
        return failure;  // Its words are never sent.
    }
}

}  // namespace warpchalk::serve
