#include "scenarios/course/written_words.hpp"

#include "scenarios/markdown/document.hpp"
#include "scenarios/markdown/picture.hpp"
#include "scenarios/scenario/load/toml_node.hpp"

namespace warpchalk {
namespace {

void check_words_in(const TomlNode& node, markdown::Form form, const markdown::PictureSource& pictures) {
    for (const TomlNode& item : node.items) check_words_in(item, form, pictures);
    const markdown::Document document = markdown::read_markdown(node.text, form, pictures);
    markdown::for_each_line(document, [&](const markdown::Block&, const std::vector<markdown::Inline>& line) {
        for (const markdown::Inline& part : line)
            if (part.kind == markdown::Inline::Kind::problem) node.fail(part.text);
    });
}

void check_words_of(const TomlNode& table, const markdown::PictureSource& pictures) {
    for (const TomlNode& item : table.items) {
        if (item.key == "predict") check_words_of(item, pictures);
        if (item.key == "note") check_words_in(item, markdown::Form::note, pictures);
        if (item.key == "choices") check_words_in(item, markdown::Form::phrase, pictures);
        if (item.key == "text" || item.key == "question" || item.key == "explain" || item.key == "wrong")
            check_words_in(item, markdown::Form::page, pictures);
    }
}

}  // namespace

std::map<std::string, std::string> check_written_words(const SourceFile& file, const std::string& folder) {
    std::map<std::string, std::string> files;
    const markdown::PictureSource collect = [&](const std::string& written) {
        const std::string path = markdown::picture_path(written);
        if (!files.contains(path)) files.emplace(path, markdown::read_picture(folder, written).png);
        return nullptr;
    };
    const TomlNode document = parse_toml(file);
    for (const char* name : {"page", "check", "bookmark"})
        for (const TomlNode& table : document.tables(name)) check_words_of(table, collect);
    return files;
}

}  // namespace warpchalk
