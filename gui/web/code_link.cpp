#include "gui/web/code_link.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/web/programs.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::string_view file_field = "file.";

void receive_lesson_files(const Platform& platform, const std::string& name, const Sources& files) {
    const std::shared_ptr<const Scenario> scenario = platform.library.load({name}, {}, {}).scenario;
    const auto own_file = [&](const SourceFile& file) -> const SourceFile& {
        if (scenario && file.name == scenario->source.name) return scenario->source;
        if (scenario && file.name == scenario->file.name && !platform.library.is_exercise(scenario->folder))
            return scenario->file;
        throw InputError(fmt::format("The link has code for {}, but {} has no such file to edit.", file.name, name));
    };
    std::ranges::for_each(files, own_file);
    for (const SourceFile& file : files) {
        const SourceFile& own = own_file(file);
        Document(platform.files, platform.files.home_of(own.path), own.text).receive(decode_text(file.text));
    }
}

}  // namespace

LinkFields code_fields(const Session& session, Editor& editor) {
    LinkFields fields;
    const auto add = [&](const std::string& name, const std::string& text) {
        fields.emplace_back(std::string(file_field) + name, text);
    };
    if (const auto& program = session.target.program) {
        for (const SourceFile& file : program_files(session.target)) {
            const Document* document = editor.document_at(program->folder + '/' + file.name);
            add(file.name, document != nullptr ? document->buffer.text() : file.text);
        }
        fields.emplace_back("arguments", program_arguments_in(program->folder));
        return fields;
    }
    for (const EditableFile& file : editable_files(session)) {
        const Document* document = editor.document_at(file.home.path);
        if (document != nullptr && document->modified()) add(file.name, document->buffer.text());
    }
    return fields;
}

LinkFields with_code_received(const Platform& platform, const LinkFields& fields) {
    LinkFields rest;
    Sources files;
    std::string arguments;
    for (const auto& [key, text] : fields) {
        if (key == "code") throw InputError(text);  // The script leaves why it could not unpack it.
        if (key == "arguments") {
            arguments = text;
        } else if (key.starts_with(file_field)) {
            files.push_back({.name = key.substr(file_field.size()), .text = text});
        } else {
            rest.emplace_back(key, text);
        }
    }
    const auto target = std::ranges::find(rest, "target", &LinkFields::value_type::first);
    if (files.empty() || target == rest.end()) return rest;
    if (has_extension(target->second, ".cu")) {
        target->second = store_program(std::move(files), arguments);
    } else {
        receive_lesson_files(platform, target->second, files);
    }
    return rest;
}

}  // namespace warpchalk::gui
