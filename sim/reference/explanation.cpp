#include "sim/reference/explanation.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/origin/fold.hpp"
#include "sim/reference/pattern.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::reference {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::size_t> first_differences(const Comparison& comparison) {
    constexpr std::size_t most_listed = 5;
    std::vector<std::size_t> indices;
    for (std::size_t at = 0; at < comparison.differs.size() && indices.size() < most_listed; ++at)
        if (comparison.differs[at]) indices.push_back(at);
    return indices;
}

std::string table_text(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const std::vector<std::string>& row : rows)
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], display_width(printable(row[column])));
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        std::string line = "  ";
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string cell = printable(row[column]);
            line += "  " + cell + std::string(widths[column] - display_width(cell), ' ');
        }
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string differences_text(const Comparison& comparison, const std::vector<std::string>& pattern,
                             const Palette& palette) {
    const Ink ink = comparison.differing == 0 ? Ink::green : Ink::red;
    std::string text = '\n' + palette.paint(ink, printable(verdict_sentence(comparison))) + '\n';
    if (!comparison.is_likely) text += wrapped("  ", "Little but its length suggests that this is the reference.");
    for (const std::string& sentence : pattern) text += wrapped("  ", sentence);
    text += wrapped("  ", tolerance_sentence(comparison));
    std::vector<std::vector<std::string>> rows{{"element", "result", "reference"}};
    for (const std::size_t at : first_differences(comparison))
        rows.push_back({comparison.name_of(at), comparison.found.text(at), comparison.expected.text(at)});
    return comparison.first ? text + table_text(rows) : text;
}

std::string fold_text(const Fold& fold, const Sources& sources, const Palette& palette) {
    constexpr std::size_t code_width = 64;
    std::vector<std::vector<std::string>> rows;
    for (const FoldedNode& node : fold.nodes) {
        const std::string place = node.where.known() ? fmt::format("{}:{}", node.where.file, node.where.line) : "";
        rows.push_back({node.name, node.amount,
                        place.empty()   ? ""
                        : node.is_input ? "read at"
                                        : "made at",
                        place,
                        shortened(printable(inspect::code_of(source_line_text(sources, node.where))), code_width)});
    }
    std::string text = fmt::format("  What went into {}{}:\n{}", printable(fold.nodes.front().name),
                                   fold.cut_short ? ", as far back as the search went" : "", table_text(rows));
    for (const FoldedNode& node : fold.nodes)
        if (!node.clue.empty()) text += palette.paint(Ink::yellow, wrapped("  Look at this: ", node.clue));
    return text;
}

Json fold_json(const Fold& fold) {
    Json nodes = Json::array();
    for (const FoldedNode& node : fold.nodes)
        nodes.push_back({{"name", node.name},
                         {"input", node.is_input},
                         {"values", node.members.size()},
                         {"cells", node.cells},
                         {"file", node.where.file},
                         {"line", node.where.line},
                         {"sources", node.sources},
                         {"clue", node.clue}});
    return {{"whole", !fold.cut_short}, {"nodes", std::move(nodes)}};
}

Json comparison_json(const Comparison& comparison, const std::vector<std::string>& pattern) {
    Json first = Json::array();
    for (const std::size_t at : first_differences(comparison))
        first.push_back({{"element", comparison.name_of(at)},
                         {"index", at},
                         {"result", comparison.found.text(at)},
                         {"reference", comparison.expected.text(at)}});
    return {{"array", comparison.result.title},
            {"reference", comparison.reference_name},
            {"guessed", !comparison.is_likely},
            {"numbers", comparison.found.size()},
            {"differing", comparison.differing},
            {"tolerance", comparison.allowance.share},
            {"pattern", pattern},
            {"first", std::move(first)},
            {"origin", nullptr}};
}

}  // namespace

Explanation explain_comparisons(Replay& replay, std::span<const Comparison> comparisons, const Palette& palette,
                                const OriginLimits& limits) {
    constexpr std::size_t most_traced = 3;
    Explanation explanation;
    Json list = Json::array();
    for (const Comparison& comparison : comparisons) {
        const std::vector<std::string> pattern =
            pattern_sentences(comparison, comparison.first ? known_width(replay, comparison) : 0);
        explanation.text += differences_text(comparison, pattern, palette);
        list.push_back(comparison_json(comparison, pattern));
        if (!comparison.first || list.size() > most_traced) continue;
        const Origin origin = comparison.origin_at(replay, *comparison.first, limits);
        const Fold fold = fold_origin(replay, origin, 0);
        explanation.text += fold_text(fold, replay.report().sources, palette);
        list.back()["origin"] = fold_json(fold);
    }
    explanation.json = list.dump(-1, ' ', false, Json::error_handler_t::replace);
    return explanation;
}

}  // namespace warpchalk::reference
