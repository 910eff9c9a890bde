#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "scenarios/markdown/formula.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::markdown {
namespace {

constexpr int deepest_formula = 24;

struct Environment {
    std::string_view name;
    const char* columns;
    const char* opener;
    const char* closer;
};

constexpr auto environments = std::to_array<Environment>({
    {"matrix", "c", "", ""},
    {"pmatrix", "c", "(", ")"},
    {"bmatrix", "c", "[", "]"},
    {"vmatrix", "c", "|", "|"},
    {"cases", "l", "{", ""},
    {"aligned", "rl", "", ""},
    {"align", "rl", "", ""},
    {"align*", "rl", "", ""},
    {"gathered", "c", "", ""},
});

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

Formula fenced(std::string opener, Formula inside, std::string closer) {
    return {.kind = Formula::Kind::fenced,
            .text = std::move(opener),
            .closer = std::move(closer),
            .parts = {std::move(inside)}};
}

void set_font(Formula& formula, Formula::Font font) {
    formula.font = font;
    for (Formula& part : formula.parts) set_font(part, font);
}

class FormulaReader {
public:
    explicit FormulaReader(std::string_view tex) : rest_(tex) {}

    Formula whole() {
        Formula lines = grid("c");
        if (!peek().empty()) throw InputError(fmt::format("{} has no partner", peek()));
        if (lines.parts.size() == 1 && lines.parts[0].parts.size() == 1) return lines.parts[0].parts[0];
        if (lines.parts[0].parts.size() > 1) lines.text = "rl";
        return {.parts = {lines}};
    }

private:
    // A character, or a command with its backslash. Empty at the end.
    std::string_view peek() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
        std::size_t length = std::min<std::size_t>(rest_.size(), 1);
        if (rest_.starts_with('\\')) {
            const std::size_t word = rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 1);
            length = std::min(std::max<std::size_t>(word, 2), rest_.size());
        }
        while (length < rest_.size() && is_continuation(rest_[length])) ++length;
        return rest_.substr(0, length);
    }

    std::string_view take() {
        const std::string_view token = peek();
        rest_.remove_prefix(token.size());
        return token;
    }

    bool took(std::string_view token) { return peek() == token && !take().empty(); }

    void require(std::string_view token) {
        if (!took(token)) throw InputError(fmt::format("a {} is missing", token));
    }

    Formula row(std::string_view ender = "}") {
        Formula made;
        while (!is_among(peek(), {"", "}", "&", "\\\\", "\\right", "\\end", ender})) made.parts.push_back(scripted());
        return made;
    }

    Formula scripted() {
        Formula base = is_among(peek(), {"^", "_"}) ? Formula{} : atom();
        if (took("\\limits")) base.limits = true;
        if (took("\\nolimits")) base.limits = false;
        if (!is_among(peek(), {"^", "_"})) return base;
        Formula made{.kind = Formula::Kind::scripts, .role = base.role, .limits = base.limits, .parts = {base, {}, {}}};
        while (is_among(peek(), {"^", "_"})) {
            const std::string_view sign = take();
            Formula& script = made.parts[sign == "_" ? 1 : 2];
            if (!script.empty()) throw InputError(fmt::format("a second {} needs braces", sign));
            script = atom();
        }
        return made;
    }

    Formula atom() {
        const std::string_view token = take();
        if (is_among(token, {"", "}", "&", "^", "_"})) throw InputError("an argument is missing");
        if (++depth_ > deepest_formula)
            throw InputError(fmt::format("more than {} levels are not supported", deepest_formula));
        Formula made = token == "{" ? row() : token.starts_with('\\') ? command(token.substr(1)) : typed_symbol(token);
        if (token == "{") require("}");
        --depth_;
        return made;
    }

    // Words in braces, with their spaces.
    std::string words() {
        require("{");
        std::string text;
        for (int open = 1; !rest_.empty(); rest_.remove_prefix(1)) {
            const char letter = rest_.front();
            if (letter == '}' && --open == 0) break;
            if (letter == '{') ++open;
            if (letter == '\\') {
                const std::string_view sign = peek().substr(1);
                if (!is_among(sign, {"_", "%", "#", "&", "$", "{", "}", " ", ","}))
                    throw InputError(fmt::format("\\{} is not supported within words", sign));
                text += sign == "," ? " " : sign;
                rest_.remove_prefix(1);
            } else if (letter != '{' && letter != '}') {
                text += letter;
            }
        }
        require("}");
        return text;
    }

    Formula delimiter() {
        const std::string_view token = take();
        if (token == ".") return {.kind = Formula::Kind::symbol};
        const std::optional<Formula> sign = token.starts_with('\\') || token.empty()
                                                ? named_symbol(token.substr(token.empty() ? 0 : 1))
                                                : typed_symbol(token);
        if (sign && is_among(sign->text, {"(", ")", "[", "]", "{", "}", "|", "‖", "⌈", "⌉", "⌊", "⌋", "⟨", "⟩"}))
            return *sign;
        throw InputError(fmt::format("'{}' is not supported as a bracket", token));
    }

    Formula grid(const char* columns) {
        Formula made{.kind = Formula::Kind::grid, .text = columns};
        do {
            Formula& line = made.parts.emplace_back();
            do {
                line.parts.push_back(row());
            } while (took("&"));
        } while (took("\\\\") && !is_among(peek(), {"", "\\end"}));
        return made;
    }

    Formula environment() {
        const std::string name = words();
        const auto* const known =
            std::ranges::find(environments.data(), environments.data() + environments.size(), name, &Environment::name);
        if (known == environments.data() + environments.size())
            throw InputError(fmt::format("\\begin{{{}}} is not supported", name));
        Formula cells = grid(known->columns);
        if (!took("\\end") || words() != name) throw InputError(fmt::format("\\end{{{}}} is missing", name));
        return *known->opener == 0 ? cells : fenced(known->opener, cells, known->closer);
    }

    Formula root() {
        Formula degree;
        if (took("[")) {
            degree = row("]");
            require("]");
        }
        return {.kind = Formula::Kind::root, .parts = {atom(), degree}};
    }

    Formula number_set() {
        static const std::map<std::string, std::string> sets{
            {"R", "ℝ"}, {"N", "ℕ"}, {"Z", "ℤ"}, {"Q", "ℚ"}, {"C", "ℂ"}};
        const std::string letter = peek() == "{" ? words() : std::string(take());
        if (!sets.contains(letter)) throw InputError(fmt::format("\\mathbb{{{}}} is not supported", letter));
        return typed_symbol(sets.at(letter));
    }

    std::optional<Formula> lettering(std::string_view name) {
        using enum Formula::Font;
        static const std::map<std::string_view, Formula::Font> of_words{{"text", upright}, {"textrm", upright},
                                                                        {"mbox", upright}, {"textit", italic},
                                                                        {"textbf", bold},  {"texttt", mono}};
        static const std::map<std::string_view, Formula::Font> of_symbols{
            {"mathrm", upright}, {"mathsf", upright},  {"mathit", italic}, {"mathcal", italic},
            {"mathbf", bold},    {"boldsymbol", bold}, {"bm", bold},       {"mathtt", mono}};
        if (of_words.contains(name))
            return Formula{.kind = Formula::Kind::symbol, .font = of_words.at(name), .text = words()};
        if (name == "operatorname") {
            const bool limits = took("*");
            return Formula{
                .kind = Formula::Kind::symbol, .role = Formula::Role::function, .text = words(), .limits = limits};
        }
        if (name == "mathbb") return number_set();
        if (!of_symbols.contains(name)) return std::nullopt;
        Formula inside = atom();
        set_font(inside, of_symbols.at(name));
        return inside;
    }

    Formula command(std::string_view name) {
        if (std::optional<Formula> symbol = named_symbol(name)) return *symbol;
        if (std::optional<Formula> letters = lettering(name)) return *letters;
        if (is_among(name, {"frac", "dfrac", "tfrac"}))
            return {.kind = Formula::Kind::fraction, .parts = {atom(), atom()}};
        if (is_among(name, {"hat", "widehat", "bar", "overline", "vec", "tilde", "widetilde", "dot", "underline"}))
            return {.kind = Formula::Kind::accent, .text = std::string(name), .parts = {atom()}};
        // Brackets take their size from \left and \right alone, and a formula its style from its dollars.
        if (is_among(name, {"big", "Big", "bigg", "Bigg", "bigl", "bigr", "Bigl", "Bigr", "biggl", "biggr"}))
            return delimiter();
        if (is_among(name, {"displaystyle", "textstyle"})) return {.kind = Formula::Kind::space};
        if (name == "sqrt") return root();
        if (name == "begin") return environment();
        if (name == "binom") {
            const Formula over{.parts = {atom()}};
            const Formula under{.parts = {atom()}};
            return fenced("(", {.kind = Formula::Kind::grid, .text = "c", .parts = {over, under}}, ")");
        }
        if (name == "pmod")
            return {.parts = {*named_symbol("quad"), typed_symbol("("), *named_symbol("mod"), *named_symbol(" "),
                              atom(), typed_symbol(")")}};
        if (name != "left") throw InputError(fmt::format("\\{} is not supported", name));
        const std::string opener = delimiter().text;
        const Formula inside = row();
        require("\\right");
        return fenced(opener, inside, delimiter().text);
    }

    std::string_view rest_;
    int depth_ = 0;
};

}  // namespace

Formula read_formula(std::string_view tex) {
    return FormulaReader(tex).whole();
}

}  // namespace warpchalk::markdown
