// Lengths are in ems of the type at hand. Brackets, roots and accents are strokes, so they fit whatever they hold.
#include "gui/draw/formula_layout.hpp"

#include <array>
#include <map>
#include <ranges>

#include "scenarios/markdown/formula.hpp"

namespace warpchalk::gui {
namespace {

using markdown::Formula;
using Stroke = std::vector<Point>;

// From the baseline up to a minus sign or a fraction's bar.
constexpr float math_axis = 0.3F;

// Of an opening bracket, within a unit square.
std::vector<Stroke> bracket_strokes(std::string_view sign) {
    static const std::map<std::string_view, std::vector<Stroke>> strokes{
        {"()",
         {{{0.85F, 0},
           {0.55F, 0.1F},
           {0.35F, 0.23F},
           {0.26F, 0.37F},
           {0.24F, 0.5F},
           {0.26F, 0.63F},
           {0.35F, 0.77F},
           {0.55F, 0.9F},
           {0.85F, 1}}}},
        {"[]", {{{0.85F, 0}, {0.3F, 0}, {0.3F, 1}, {0.85F, 1}}}},
        {"⌈⌉", {{{0.85F, 0}, {0.3F, 0}, {0.3F, 1}}}},
        {"⌊⌋", {{{0.3F, 0}, {0.3F, 1}, {0.85F, 1}}}},
        {"{}",
         {{{0.9F, 0},
           {0.6F, 0.02F},
           {0.5F, 0.08F},
           {0.5F, 0.42F},
           {0.4F, 0.48F},
           {0.1F, 0.5F},
           {0.4F, 0.52F},
           {0.5F, 0.58F},
           {0.5F, 0.92F},
           {0.6F, 0.98F},
           {0.9F, 1}}}},
        {"⟨⟩", {{{0.8F, 0}, {0.2F, 0.5F}, {0.8F, 1}}}},
        {"|", {{{0.5F, 0}, {0.5F, 1}}}},
        {"‖", {{{0.3F, 0}, {0.3F, 1}}, {{0.7F, 0}, {0.7F, 1}}}},
    };
    for (const auto& [pair, opening] : strokes) {
        if (pair.starts_with(sign)) return opening;
        if (!pair.ends_with(sign)) continue;
        std::vector<Stroke> closing = opening;
        for (Point& point : closing | std::views::join) point.x = 1 - point.x;
        return closing;
    }
    return {};
}

// A sign with nothing to its left, as in "-1", is no operator.
std::vector<Formula::Role> roles_in(const std::vector<Formula>& parts) {
    using enum Formula::Role;
    std::vector<Formula::Role> roles;
    for (const Formula& part : parts) {
        const bool follows_value = !roles.empty() && (roles.back() == ordinary || roles.back() == closing);
        roles.push_back(part.role == binary && !follows_value ? ordinary : part.role);
    }
    return roles;
}

class FormulaSetter {
public:
    enum class Level : u8 { display, text, script };

    FormulaSetter(const Canvas& canvas, const TextStyle& style, Level level)
        : canvas_(canvas), style_(style.sized(std::max(style.size, canvas.theme.smallest))), level_(level) {}

    std::vector<Typeset> pieces(const std::vector<Formula>& parts) const {
        const std::vector<Formula::Role> roles = roles_in(parts);
        std::vector<Typeset> made(1);
        int open = 0;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            Typeset& piece = made.back();
            piece.place(set(parts[i]), {piece.width, 0});
            if (i + 1 == parts.size()) break;
            piece.width += em(space_between(roles[i], roles[i + 1], parts[i + 1]));
            open += roles[i] == Formula::Role::opening ? 1 : roles[i] == Formula::Role::closing ? -1 : 0;
            const bool may_break =
                roles[i] == Formula::Role::relation || (roles[i] == Formula::Role::binary && open <= 0);
            if (may_break || parts[i].ems >= 1) made.emplace_back();
        }
        return made;
    }

    Typeset set(const Formula& formula) const {
        switch (formula.kind) {
            case Formula::Kind::symbol:
                return symbol(formula);
            case Formula::Kind::space:
                return {.width = em(formula.ems)};
            case Formula::Kind::fraction:
                return fraction(formula);
            case Formula::Kind::root:
                return root(formula);
            case Formula::Kind::scripts:
                return formula.limits && level_ == Level::display ? limits(formula) : scripts(formula);
            case Formula::Kind::fenced:
                return fenced(formula);
            case Formula::Kind::accent:
                return accent(formula);
            case Formula::Kind::grid:
                return grid(formula);
            case Formula::Kind::row:
                break;
        }
        Typeset row;
        for (const Typeset& piece : pieces(formula.parts)) row.place(piece, {row.width, 0});
        return row;
    }

private:
    float em(float ems) const { return ems * style_.size; }
    float pen() const { return std::max(1 / canvas_.scale(), em(0.065F)); }
    FormulaSetter smaller(float share, Level level) const { return {canvas_, style_.sized(em(share)), level}; }
    FormulaSetter for_scripts() const { return smaller(level_ == Level::script ? 0.85F : 0.72F, Level::script); }

    float space_between(Formula::Role left, Formula::Role right, const Formula& next) const {
        using enum Formula::Role;
        const bool named = left == large ||
                           (left == function && right == ordinary && next.kind != Formula::Kind::fenced) ||
                           ((right == function || right == large) && left != opening);
        if (level_ == Level::script) return named ? 0.17F : 0;
        if (left == relation || right == relation) return left == right ? 0 : 0.28F;
        if (left == binary || right == binary) return 0.22F;
        return named || left == punctuation ? 0.17F : 0;
    }

    void stroke(Typeset& into, const Stroke& points, Rect frame) const {
        const auto within = [frame](Point at) { return Point{frame.x + at.x * frame.w, frame.y + at.y * frame.h}; };
        for (std::size_t i = 1; i < points.size(); ++i)
            into.add_line(within(points[i - 1]), within(points[i]), style_.colour, pen());
    }

    Typeset symbol(const Formula& formula) const {
        constexpr std::array faces{Face::sans, Face::italic, Face::bold, Face::mono};
        TextStyle style{faces[static_cast<std::size_t>(formula.font)], style_.size, style_.colour};
        if (formula.role != Formula::Role::large || level_ != Level::display)
            return set_words(canvas_, formula.text, style);
        Typeset large;
        large.place(set_words(canvas_, formula.text, style.sized(em(1.6F))), {0, em(0.15F)});
        return large;
    }

    Typeset fraction(const Formula& formula) const {
        const FormulaSetter inner = level_ == Level::display ? smaller(1, Level::text) : smaller(0.82F, Level::script);
        const Typeset over = inner.set(formula.parts[0]);
        const Typeset under = inner.set(formula.parts[1]);
        const float gap = em(level_ == Level::display ? 0.14F : 0.08F);
        Typeset made{.width = std::max(over.width, under.width) + em(0.4F)};
        made.place(over, {(made.width - over.width) / 2, -em(math_axis) - gap - over.below});
        made.place(under, {(made.width - under.width) / 2, -em(math_axis) + gap + under.above});
        made.add_fill({em(0.08F), -em(math_axis) - pen() / 2, made.width - em(0.16F), pen()}, style_.colour);
        return made;
    }

    Typeset root(const Formula& formula) const {
        const Typeset inside = set(formula.parts[0]);
        const Typeset degree = for_scripts().for_scripts().set(formula.parts[1]);
        const Rect sign{std::max(0.0F, degree.width - em(0.28F)), -inside.above - em(0.14F), em(0.62F),
                        inside.height() + em(0.1F)};
        Typeset made{.above = -sign.y + pen()};
        made.place(degree, {0, sign.y + sign.h * 0.5F - degree.below});
        made.place(inside, {sign.right() + em(0.06F), 0});
        made.width += em(0.12F);
        stroke(made, {{0.05F, 0.64F}, {0.24F, 0.56F}, {0.55F, 1}, {1, 0}}, sign);
        made.add_line({sign.right(), sign.y}, {made.width - em(0.04F), sign.y}, style_.colour, pen());
        return made;
    }

    Typeset scripts(const Formula& formula) const {
        Typeset made = set(formula.parts[0]);
        const Typeset low = for_scripts().set(formula.parts[1]);
        const Typeset high = for_scripts().set(formula.parts[2]);
        float down = std::max(em(0.22F), made.below - em(0.08F));
        float up = std::max(em(0.42F), made.above - em(0.4F));
        if (!formula.parts[1].empty() && !formula.parts[2].empty()) {
            const float clash = std::max(0.0F, low.above + high.below - down - up);
            down += clash / 2;
            up += clash / 2;
        }
        const float x = made.width;
        if (!formula.parts[1].empty()) made.place(low, {x, down});
        if (!formula.parts[2].empty()) made.place(high, {x + em(0.06F), -up});
        made.width += em(0.04F);
        return made;
    }

    Typeset limits(const Formula& formula) const {
        const Typeset base = set(formula.parts[0]);
        const Typeset low = for_scripts().set(formula.parts[1]);
        const Typeset high = for_scripts().set(formula.parts[2]);
        Typeset made{.width = std::max({base.width, low.width, high.width})};
        made.place(base, {(made.width - base.width) / 2, 0});
        made.place(low, {(made.width - low.width) / 2, base.below + low.above});
        made.place(high, {(made.width - high.width) / 2, -base.above - high.below});
        return made;
    }

    void add_bracket(Typeset& made, const std::string& sign, float reach) const {
        if (sign.empty()) return;
        if (reach <= em(0.7F))
            return made.place(set_words(canvas_, sign, {Face::sans, style_.size, style_.colour}), {made.width, 0});
        const Rect frame{made.width, -em(math_axis) - reach, em(0.5F), 2 * reach};
        for (const Stroke& points : bracket_strokes(sign)) stroke(made, points, frame);
        made.place({frame.w, -frame.y, frame.bottom()}, {made.width, 0});
    }

    Typeset fenced(const Formula& formula) const {
        const Typeset inside = set(formula.parts[0]);
        const float reach = std::max(inside.above - em(math_axis), inside.below + em(math_axis));
        Typeset made;
        add_bracket(made, formula.text, reach);
        made.place(inside, {made.width, 0});
        add_bracket(made, formula.closer, reach);
        return made;
    }

    Typeset accent(const Formula& formula) const {
        Typeset made = set(formula.parts[0]);
        const std::string& name = formula.text;
        if (name == "underline") {
            made.add_fill({0, made.below, made.width, pen()}, style_.colour);
            return made;
        }
        const bool is_short =
            made.words.size() == 1 && made.words[0].text.find_first_not_of("acemnopqrsuvwxyzg") == std::string::npos;
        const float top = is_short ? -em(0.62F) : -made.above - em(0.04F);
        const Rect frame{em(0.12F), top - em(0.18F), std::max(made.width - em(0.1F), em(0.3F)), em(0.18F)};
        made.above = std::max(made.above, -frame.y);
        if (name == "dot") {
            made.add_fill({frame.centre().x - pen(), frame.centre().y - pen(), 2 * pen(), 2 * pen()}, style_.colour,
                          pen());
        } else if (name.ends_with("hat")) {
            stroke(made, {{0, 1}, {0.5F, 0}, {1, 1}}, frame);
        } else if (name.ends_with("tilde")) {
            stroke(made, {{0, 0.8F}, {0.3F, 0.2F}, {0.7F, 0.8F}, {1, 0.2F}}, frame);
        } else {
            stroke(made, {{0, 0.5F}, {1, 0.5F}}, frame);
        }
        if (name == "vec")
            stroke(made, {{0, -0.2F}, {1, 0.5F}, {0, 1.2F}}, {frame.right() - frame.h, frame.y, frame.h, frame.h});
        return made;
    }

    Typeset grid(const Formula& formula) const {
        const bool aligned = formula.text == "rl";
        const FormulaSetter inner = smaller(1, aligned ? level_ : std::max(level_, Level::text));
        std::vector<std::vector<Typeset>> rows;
        std::vector<float> widths;
        for (const Formula& row : formula.parts) {
            rows.emplace_back();
            widths.resize(std::max(widths.size(), row.parts.size()));
            for (std::size_t column = 0; column < row.parts.size(); ++column) {
                rows.back().push_back(inner.set(row.parts[column]));
                widths[column] = std::max(widths[column], rows.back().back().width);
            }
        }
        Typeset stack;
        for (const std::vector<Typeset>& cells : rows) {
            Typeset line{.above = em(0.76F), .below = em(0.22F)};
            float x = em(0.1F);
            for (std::size_t column = 0; column < cells.size(); ++column) {
                const char side = formula.text[column % formula.text.size()];
                const float spare = widths[column] - cells[column].width;
                line.place(cells[column], {x + (side == 'r' ? spare : side == 'c' ? spare / 2 : 0), 0});
                line.width = x + widths[column] + em(0.1F);
                x += widths[column] + em(aligned && side == 'r' ? 0.28F : 0.9F);
            }
            stack.place(line, {0, stack.below + (stack.below > 0 ? em(0.3F) : 0) + line.above});
        }
        Typeset made;
        made.place(stack, {0, -stack.below / 2 - em(math_axis)});
        return made;
    }

    const Canvas& canvas_;
    TextStyle style_;
    Level level_;
};

}  // namespace

std::vector<Typeset> set_formula(const Canvas& canvas, const Formula& formula, const TextStyle& style, bool display) {
    return FormulaSetter(canvas, style, display ? FormulaSetter::Level::display : FormulaSetter::Level::text)
        .pieces(formula.parts);
}

}  // namespace warpchalk::gui
