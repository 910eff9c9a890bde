#include "sim/source/explanation.hpp"

namespace warpchalk::inspect {

std::string Explanation::source_text() const {
    std::string text;
    for (const Piece& piece : pieces) text += piece.source;
    return text;
}

std::string Explanation::value_text() const {
    std::string text;
    for (const Piece& piece : pieces) text += piece.value;
    return text;
}

std::string Explanation::text() const {
    std::vector<std::string> stages;
    for (const std::string& stage : {written, source_text(), value_text(), kind == Kind::condition ? "" : result})
        if (!stage.empty() && (stages.empty() || stages.back() != stage)) stages.push_back(stage);
    std::string text = kind == Kind::definition ? target : "";
    for (const std::string& stage : stages)
        text.append(text.empty() ? "" : kind == Kind::condition ? " is " : " = ").append(stage);
    if (kind != Kind::condition || result.empty() || (!stages.empty() && stages.back() == result)) return text;
    return text + (stages.size() > 1 ? ": " : " is ") + result;
}

}  // namespace warpchalk::inspect
