#include "sim/ptx/names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "sim/base/text.hpp"

namespace warpchalk::ptx {
namespace {

constexpr std::size_t not_in_name = std::string_view::npos;

void erase_from_name(std::string& name, std::string_view part) {
    for (std::size_t at = 0; (at = name.find(part, at)) != not_in_name;) name.erase(at, part.size());
}

// LLVM's demangler, which the browser has, writes `a<b<'lambda0'(int)>>` for GCC's `a<b<{lambda(int)#2}> >`.
[[maybe_unused]] void respell_as_gcc(std::string& name) {
    for (std::size_t at = 0; (at = name.find(">>", at)) != not_in_name; ++at)
        if (!std::string_view(name).substr(0, at).ends_with("operator")) name.insert(at + 1, " ");
    constexpr std::string_view opening = "'lambda";
    for (std::size_t at = 0; (at = name.rfind(opening)) != not_in_name;) {
        const std::size_t open = name.find("'(", at + opening.size());
        if (open == not_in_name) return;
        std::size_t end = open + 2;
        for (int depth = 1; depth > 0 && end < name.size(); ++end)
            depth += name[end] == '(' ? 1 : name[end] == ')' ? -1 : 0;
        const auto index = number_in<u32>(name.substr(at + opening.size(), open - at - opening.size()));
        name.insert(end, "#" + std::to_string(index ? *index + 2 : 1) + "}");
        name.replace(at, open + 1 - at, "{lambda");
    }
}

std::string demangled_symbol(std::string_view symbol) {
    // With separate compilation, a static name gets a prefix that is unique to its file.
    if (symbol.starts_with("__nv_static_") && symbol.find("_Z") != not_in_name) symbol.remove_prefix(symbol.find("_Z"));
    // The compiler numbers its copies of a symbol.
    std::string name(symbol.starts_with("_Z") ? symbol.substr(0, symbol.find('$')) : symbol);
    if (!name.starts_with("_Z")) return name;
    const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                      std::free);
    if (!text) return std::string(symbol);
    name = text.get();
#ifdef _LIBCPPABI_VERSION
    respell_as_gcc(name);
#endif
    erase_from_name(name, "(anonymous namespace)::");
    // Device code puts what has internal linkage in a namespace of the compiler's own.
    for (std::size_t at = 0; (at = name.find("_INTERNAL_")) != not_in_name && name.find("::", at) != not_in_name;)
        name.erase(at, name.find("::", at) + 2 - at);
    return name;
}

// The last place before `end` where `wanted` stands outside all brackets.
std::size_t last_unbracketed(std::string_view name, std::size_t end, std::string_view wanted) {
    int depth = 0;
    for (std::size_t at = end; at-- > 0;) {
        const char c = name[at];
        if (c == ')' || c == '>' || c == '}') ++depth;
        if (c == '(' || c == '<' || c == '{') --depth;
        if (depth == 0 && name.substr(at).starts_with(wanted)) return at;
    }
    return not_in_name;
}

}  // namespace

std::string function_name(std::string_view symbol) {
    std::string name = demangled_symbol(symbol);
    const std::size_t close = name.rfind(')');
    if (close == not_in_name) return name;
    name = name.substr(0, last_unbracketed(name, close + 1, "("));
    // Only a template's name has the result type before it.
    const std::size_t end = std::min(name.rfind("operator"), name.size());
    std::size_t space = name.ends_with('>') ? last_unbracketed(name, end, " ") : not_in_name;
    if (space == not_in_name && name.ends_with('>')) space = last_unbracketed(name, name.size(), " ");
    return space == not_in_name ? name : name.substr(space + 1);
}

std::string variable_name(std::string_view symbol) {
    std::string name = demangled_symbol(symbol);
    if (symbol.find("_ZZ") == not_in_name) return name;
    const std::size_t scope = last_unbracketed(name, name.size(), "::");
    return scope == not_in_name ? name : name.substr(scope + 2);
}

std::string unescaped(std::string_view rest) {
    std::string text;
    for (std::size_t i = 0; i < rest.size();) {
        if (rest[i] == '\\' && i + 1 < rest.size()) {
            // Bytes outside ASCII are written in octal.
            u32 code = 0;
            const std::size_t digits = ++i;
            while (i < rest.size() && i < digits + 3 && rest[i] >= '0' && rest[i] <= '7')
                code = code * 8 + static_cast<u32>(rest[i++] - '0');
            text += i > digits ? static_cast<char>(code) : rest[i++];
        } else {
            text += rest[i++];
        }
    }
    return text;
}

}  // namespace warpchalk::ptx
