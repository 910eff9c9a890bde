#include "scenarios/standalone/device_text.hpp"

#include <fmt/format.h>

#include "cuda/toolchain/includes.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/source/directives.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::standalone {
namespace {

class HeaderInliner {
public:
    explicit HeaderInliner(TranslationUnit unit)
        : unit_(std::move(unit)), open_(unit_.sources.size()), spent_(unit_.sources.size()) {}

    std::string text_of(std::size_t file) {
        open_[file] = true;
        std::string text = inspect::with_directives_rewritten(
            unit_.texts[file], [&](std::string_view directive) { return in_place_of(directive, file); });
        open_[file] = false;
        return text;
    }

private:
    std::string in_place_of(std::string_view directive, std::size_t file) {
        const inspect::Excerpt code(directive);
        if (inspect::directive_word(code[0].text) == "pragma" && code[1].text == "once") {
            spent_[file] = true;
            return {};
        }
        for (std::size_t header = 0; header < unit_.sources.size(); ++header) {
            const std::string& name = unit_.sources[header].name;
            if (inspect::included_header(directive) != '"' + name + '"') continue;
            if (open_[header] || spent_[header]) return {};
            return fmt::format("// ---- {0} ----\n{1}// ---- end of {0} ----\n", name, text_of(header));
        }
        return std::string(directive);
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

}  // namespace warpchalk::standalone
