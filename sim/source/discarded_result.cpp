#include "sim/source/discarded_result.hpp"

#include <algorithm>

#include "sim/base/function_ref.hpp"
#include "sim/source/c_syntax.hpp"

namespace warpchalk::inspect {
namespace {

class ResultFollower {
public:
    explicit ResultFollower(const Sources& sources) : sources_(sources), syntax_(parse_sources(sources)) {}

    std::string discarded(const WrittenCall& call) const {
        const SourceLine& where = call.callers.front();
        std::vector<Place> calls = calls_on(where, [&](std::string_view name) { return name == call.function; });
        if (calls.empty() && call.function == "cudaLaunchKernel" && launches_on(where)) return "<<<";
        // The toolkit's headers have overloads that call a function of another name.
        const auto is_akin = [&](std::string_view name) { return name.starts_with(call.function.substr(0, 4)); };
        if (calls.empty()) calls = calls_on(where, is_akin);
        return are_discarded(calls, call.callers.subspan(1)) ? std::string(text(calls.front())) : "";
    }

private:
    using Place = std::size_t;

    std::string_view text(Place at) const { return at < syntax_.tokens.size() ? syntax_.tokens[at].text : ";"; }

    // `step` is 1 from an opening bracket, and -1 from a closing one.
    Place partner(Place at, int step) const {
        for (int depth = 0; at < syntax_.tokens.size(); at += static_cast<Place>(step)) {
            depth += is_among(text(at), " ( { [ ") ? step : is_among(text(at), " ) } ] ") ? -step : 0;
            if (depth == 0) break;
        }
        return at;
    }

    bool lies_on(Place first, Place last, const SourceLine& where) const {
        const std::vector<CodeToken>& tokens = syntax_.tokens;
        return last < tokens.size() && sources_[tokens[first].file].name == where.file &&
               tokens[first].begin.line <= where.line && where.line <= tokens[last].end.line;
    }

    bool launches_on(const SourceLine& where) const {
        for (Place at = 0; at < syntax_.tokens.size(); ++at)
            if (text(at) == "<<" && text(at + 1) == "<" && lies_on(at - 1, at, where)) return true;
        return false;
    }

    std::vector<Place> calls_on(const SourceLine& where, FunctionRef<bool(std::string_view)> is_wanted) const {
        std::vector<Place> calls;
        for (Place at = 0; at < syntax_.tokens.size(); ++at)
            if (text(at + 1) == "(" && is_wanted(text(at)) && lies_on(at, partner(at + 1, 1), where))
                calls.push_back(at);
        return calls;
    }

    bool ends_label(Place colon) const {
        Place at = colon;
        while (!is_among(text(at), " ; { } ? ")) --at;
        return text(at) != "?";
    }

    bool begins_statement(Place at) const {
        if (text(at - 1) == ":") return ends_label(at - 1);
        if (text(at - 1) == ")") return is_among(text(partner(at - 1, -1) - 1), " if while for ");
        return is_among(text(at - 1), " ; { } else do ");
    }

    // Empty for a lambda.
    std::string_view function_around(Place at) const {
        for (; at < syntax_.tokens.size(); --at) {
            if (text(at) == "}") {
                at = partner(at, -1);
            } else if (const Place close = text(at - 1) == "const" ? at - 2 : at - 1;
                       text(at) == "{" && text(close) == ")") {
                const std::string_view name = text(partner(close, -1) - 1);
                if (!is_among(name, " if while for switch catch ")) return is_identifier(name) ? name : "";
            }
        }
        return {};
    }

    bool is_discarded(Place name, std::span<const SourceLine> callers) const {
        Place first = name;
        Place last = partner(name + 1, 1);
        while (is_among(text(first - 1), " :: . -> ")) first -= is_identifier(text(first - 2)) ? 2 : 1;
        for (; text(first - 1) == "(" && text(last + 1) == ")"; ++last) --first;
        if (text(first - 1) == ")" && text(first - 2) == "void") first -= 3;
        if (text(last + 1) != ";") return false;
        if (text(first - 1) != "return") return begins_statement(first);
        const std::string_view function = function_around(first);
        return !callers.empty() &&
               are_discarded(calls_on(callers.front(), [&](std::string_view called) { return called == function; }),
                             callers.subspan(1));
    }

    // Calls that share a line cannot be told apart.
    bool are_discarded(const std::vector<Place>& calls, std::span<const SourceLine> callers) const {
        return !calls.empty() && std::ranges::all_of(calls, [&](Place name) { return is_discarded(name, callers); });
    }

    const Sources& sources_;
    Syntax syntax_;
};

}  // namespace

std::string discarded_call(const Sources& sources, const WrittenCall& call) {
    return call.callers.empty() ? "" : ResultFollower(sources).discarded(call);
}

}  // namespace warpchalk::inspect
