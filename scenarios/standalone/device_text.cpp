#include "scenarios/standalone/device_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/compile/includes.hpp"
#include "scenarios/record.hpp"

namespace warpchalk::standalone {
namespace {

class HeaderInliner {
public:
    explicit HeaderInliner(TranslationUnit unit)
        : unit_(std::move(unit)), open_(unit_.sources.size()), spent_(unit_.sources.size()) {}

    std::string text_of(std::size_t file) {
        open_[file] = true;
        std::string text;
        for (std::string_view rest = unit_.texts[file]; !rest.empty();) {
            const std::string_view line = rest.substr(0, rest.find('\n') + 1);
            rest.remove_prefix(line.size());
            text += in_place_of(line, file);
        }
        open_[file] = false;
        return text;
    }

private:
    std::string in_place_of(std::string_view line, std::size_t file) {
        std::string directive(line);
        std::erase_if(directive, [](char letter) { return letter == ' ' || letter == '\t'; });
        if (directive.starts_with("#pragmaonce")) {
            spent_[file] = true;
            return {};
        }
        if (!directive.starts_with("#include\"")) return std::string(line);
        for (std::size_t header = 0; header < unit_.sources.size(); ++header) {
            const std::string& name = unit_.sources[header].name;
            if (line.find('"' + name + '"') != line.find('"')) continue;
            if (open_[header] || spent_[header]) return {};
            return fmt::format("// ---- {0} ----\n{1}// ---- end of {0} ----\n", name, text_of(header));
        }
        return std::string(line);
    }

    TranslationUnit unit_;
    std::vector<bool> open_;
    std::vector<bool> spent_;  // It has had its one turn.
};

}  // namespace

std::string source_with_headers(const StandaloneRequest& request) {
    const SourceFile& source = request.scenario.source;
    const SourceFile edited{.name = source.name, .text = edited_source(request.scenario, request.knobs)};
    const std::string folder = source.path.substr(0, source.path.rfind('/') + 1);
    std::string text = HeaderInliner(gather_includes(edited, folder, request.options.include_folders)).text_of(0);
    text.erase(text.find_last_not_of(" \n") + 1);
    return text + '\n';
}

std::string macro_definitions(const std::vector<std::string>& defines) {
    std::string text;
    for (std::string define : defines) {
        const std::size_t equals = define.find('=');
        text += "#define " + (equals == std::string::npos ? define + " 1" : define.replace(equals, 1, " ")) + '\n';
    }
    return text;
}

}  // namespace warpchalk::standalone
