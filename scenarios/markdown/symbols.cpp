#include <map>

#include "scenarios/markdown/formula.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::markdown {
namespace {

struct SymbolFamily {
    Formula::Role role;
    Formula::Font font;
    bool limits;
    std::string_view symbols;  // "name=glyph", or a name that is written out.
};

const std::vector<SymbolFamily>& symbol_families() {
    using enum Formula::Role;
    using enum Formula::Font;
    static const std::vector<SymbolFamily> families{
        {ordinary, italic, false,
         "alpha=α beta=β gamma=γ delta=δ epsilon=ε varepsilon=ε zeta=ζ eta=η theta=θ vartheta=ϑ iota=ι kappa=κ "
         "lambda=λ mu=μ nu=ν xi=ξ pi=π rho=ρ sigma=σ tau=τ upsilon=υ phi=ϕ varphi=φ chi=χ psi=ψ omega=ω ell=ℓ"},
        {ordinary, upright, false,
         "Gamma=Γ Delta=Δ Theta=Θ Lambda=Λ Xi=Ξ Pi=Π Sigma=Σ Upsilon=Υ Phi=Φ Psi=Ψ Omega=Ω infty=∞ partial=∂ nabla=∇ "
         "top=⊤ intercal=⊤ bot=⊥ forall=∀ exists=∃ neg=¬ lnot=¬ emptyset=∅ varnothing=∅ prime=′ ldots=… dots=… "
         "cdots=⋯ vdots=⋮ ddots=⋱ vert=| Vert=‖ |=‖ backslash=\\ dagger=† checkmark=✓ %=% #=# &=& _=_ $=$"},
        {binary, upright, false,
         "cdot=· times=× div=÷ pm=± mp=∓ ast=∗ star=⋆ circ=∘ bullet=• oplus=⊕ otimes=⊗ odot=⊙ cup=∪ cap=∩ "
         "setminus=∖ wedge=∧ land=∧ vee=∨ lor=∨ bmod=mod mod"},
        {relation, upright, false,
         "le=≤ leq=≤ leqslant=≤ ge=≥ geq=≥ geqslant=≥ ne=≠ neq=≠ lt=< gt=> ll=≪ gg=≫ approx=≈ sim=∼ simeq=≃ cong=≅ "
         "equiv=≡ propto=∝ coloneqq=≔ in=∈ notin=∉ subset=⊂ subseteq=⊆ supset=⊃ supseteq=⊇ mid=| parallel=∥ perp=⊥ "
         "to=→ rightarrow=→ gets=← leftarrow=← leftrightarrow=↔ Rightarrow=⇒ Leftarrow=⇐ Leftrightarrow=⇔ implies=⇒ "
         "iff=⇔ mapsto=↦ longrightarrow=⟶ longleftarrow=⟵ uparrow=↑ downarrow=↓"},
        {opening, upright, false, "lceil=⌈ lfloor=⌊ langle=⟨ {={ lbrace={ lbrack=[ lvert=| lVert=‖"},
        {closing, upright, false, "rceil=⌉ rfloor=⌋ rangle=⟩ }=} rbrace=} rbrack=] rvert=| rVert=‖"},
        {punctuation, upright, false, "colon=:"},
        {large, upright, true, "sum=∑ prod=∏ bigcup=⋃ bigcap=⋂ bigoplus=⨁"},
        {large, upright, false, "int=∫"},
        {function, upright, true, "max min lim sup inf det gcd argmax argmin"},
        {function, upright, false, "exp log ln lg sin cos tan sinh cosh tanh arcsin arccos arctan arg dim deg Pr"},
    };
    return families;
}

const std::map<std::string, Formula, std::less<>>& symbols_by_name() {
    static const auto all = [] {
        std::map<std::string, Formula, std::less<>> made;
        for (const auto& [role, font, limits, symbols] : symbol_families()) {
            for (const std::string& entry : words_between(symbols, " ")) {
                const std::size_t equals = entry.find('=');
                made[entry.substr(0, equals)] = {.kind = Formula::Kind::symbol,
                                                 .role = role,
                                                 .font = font,
                                                 .text = entry.substr(equals + 1),
                                                 .limits = limits};
            }
        }
        for (const auto& [name, ems] : std::map<std::string, float>{
                 {",", 0.17F}, {":", 0.22F}, {";", 0.28F}, {" ", 0.3F}, {"!", 0.0F}, {"quad", 1.0F}, {"qquad", 2.0F}})
            made[name] = {.kind = Formula::Kind::space, .ems = ems};
        return made;
    }();
    return all;
}

}  // namespace

std::optional<Formula> named_symbol(std::string_view name) {
    const auto found = symbols_by_name().find(name);
    return found == symbols_by_name().end() ? std::nullopt : std::optional(found->second);
}

Formula typed_symbol(std::string_view character) {
    using enum Formula::Role;
    const auto among = [&](std::string_view signs) { return signs.find(character) != std::string_view::npos; };
    if (character == "~") return *named_symbol(" ");
    if (character.size() > 1) {
        for (const auto& [name, known] : symbols_by_name())
            if (known.text == character) return known;
    }
    const char first = character.front();
    const bool is_letter = (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z');
    return {.kind = Formula::Kind::symbol,
            .role = among("+-*−")   ? binary
                    : among("=<>:") ? relation
                    : among("([")   ? opening
                    : among(")]!")  ? closing
                    : among(",;")   ? punctuation
                                    : ordinary,
            .font = is_letter ? Formula::Font::italic : Formula::Font::upright,
            .text = first == '-'    ? "−"
                    : first == '*'  ? "∗"
                    : first == '\'' ? "′"
                                    : std::string(character)};
}

}  // namespace warpchalk::markdown
