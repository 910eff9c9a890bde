#include "scenarios/bare/kernel_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/base/nearest.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"
#include "sim/guess/parameter_names.hpp"
#include "sim/source/evaluator.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::guessing {
namespace {

using inspect::Declaration;
using inspect::SourceFunction;

bool is_in_capitals(const std::string& name) {
    return std::ranges::none_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

// The name as the compiler is asked for it.
std::string instance_of(const KernelPlan& plan) {
    std::string name = with_slots_filled(plan.kernel, [&](const std::string& key) { return plan.find(key)->value; });
    std::erase_if(name, [](char letter) { return letter == '{' || letter == '}'; });
    return name;
}

class KernelLister {
public:
    KernelLister(CompiledFile& file, const Told& told, const KernelCompiler& compiler)
        : file_(file), told_(told), compiler_(compiler), sources_{file.source}, code_(file.source.text) {
        sources_.front().defines = file.options.defines;
        syntax_ = inspect::parse_sources(sources_);
    }

    void list() {
        std::vector<std::string> scopes;
        for (std::size_t at = 0; at < syntax_.tokens.size(); ++at) {
            if (word(at) == "{") scopes.push_back(namespace_opened_at(at));
            if (word(at) == "}" && !scopes.empty()) scopes.pop_back();
            if (word(at) == "__global__") add_kernel(at, fmt::format("{}", fmt::join(scopes, "")));
            if (word(at) == "__constant__") add_constants(at, fmt::format("{}", fmt::join(scopes, "")));
        }
        if (const auto chosen = told_.find("kernel"); chosen != told_.end() && chosen->second != "all")
            return keep_only(chosen->second);
        std::erase_if(file_.kernels, [&](const WrittenKernel& kernel) { return is_child(kernel); });
    }

    // Each failure either settles one more guess, or is the source's own.
    void compile() {
        while (!file_.compiled) {
            const std::vector<WrittenKernel*> wanted = runnable();
            try {
                file_.compiled = compiler_.compile(request_for(wanted));
            } catch (const UnknownName& error) {
                if (error.index < wanted.size()) {
                    refuse_name(*wanted[error.index], error.what());
                } else {
                    file_.constants.erase(file_.constants.begin() + static_cast<int>(error.index - wanted.size()));
                }
            } catch (const SourceError& error) {
                if (!guess_macros(error) && !refuse_failing_templates(wanted)) explain(error);
            }
        }
        for (WrittenKernel& kernel : file_.kernels)
            for (const Assumption& macro : macros_) kernel.plan.assume(macro);
    }

private:
    std::string_view word(std::size_t at) const { return at < syntax_.tokens.size() ? syntax_.tokens[at].text : ""; }

    std::string namespace_opened_at(std::size_t brace) const {
        std::string name;
        for (std::size_t at = brace - 1; at < brace && (syntax_.tokens[at].is_name() || word(at) == "::"); --at) {
            name.insert(0, word(at));
            if (word(at - 1) == "namespace") return name + "::";
        }
        return "";
    }

    void add_constants(std::size_t at, const std::string& scope) {
        std::size_t end = at;
        while (!word(end).empty() && word(end) != ";") ++end;
        for (const Declaration& variable : syntax_.declarations) {
            if (variable.kind == Declaration::Kind::global && variable.token > at && variable.token < end &&
                variable.initial == nullptr && !variable.external && variable.type.pointers == 0)
                file_.constants.push_back(scope + std::string(variable.name));
        }
    }

    void add_kernel(std::size_t at, const std::string& scope) {
        for (; !word(at).empty() && !inspect::is_among(word(at), " ; { "); ++at) {
            const u32 line = syntax_.tokens[at].begin.line;
            const SourceFunction* function = word(at + 1) == "(" ? function_at(syntax_, word(at), line) : nullptr;
            if (function == nullptr) continue;
            const std::string name = scope + std::string(function->name);
            WrittenKernel kernel{.plan = {.name = name, .kernel = name}, .line = line};
            guess_template(*function, kernel.plan);
            file_.kernels.push_back(std::move(kernel));
            return;
        }
    }

    inspect::Excerpt code_of(const WrittenKernel& kernel) const {
        const SourceFunction& function = *function_at(syntax_, kernel.plan.name, kernel.line);
        return code_.lines(function.first_line, function.last_line);
    }

    bool is_child(const WrittenKernel& kernel) const {
        return std::ranges::any_of(file_.kernels, [&](const WrittenKernel& other) {
            return other.line != kernel.line && code_of(other).has(kernel.plan.name + "<<<");
        });
    }

    void keep_only(const std::string& name) {
        std::vector<std::string> names;
        names.reserve(file_.kernels.size());
        for (const WrittenKernel& kernel : file_.kernels) names.push_back(kernel.plan.name);
        std::erase_if(file_.kernels, [&](const WrittenKernel& kernel) { return kernel.plan.name != name; });
        if (file_.kernels.empty())
            throw InputError(
                fmt::format("{} has no kernel '{}'. {}", file_.source.name, name, suggestion(name, names)));
    }

    static bool is_square(const inspect::Excerpt& code, const std::string& name) {
        return code.has(fmt::format("{0} * {0}", name)) || code.has(fmt::format("[{0}][{0}", name)) ||
               (code.has("threadIdx.x / " + name) && code.has("blockIdx.y")) ||
               (code.has("threadIdx.y") && role_by_name(name) != Role::small);
    }

    // From a launch or an instantiation in the file, or else from the parameter's default. One word, or nothing.
    std::string written_argument(const SourceFunction& function, const Declaration& parameter) const {
        const auto word_at = [&](std::size_t at) {
            const bool is_plain = syntax_.tokens[at].kind == inspect::TokenKind::number ||
                                  inspect::is_among(word(at), " true false float double int ");
            return std::string(is_plain && inspect::is_among(word(at + 1), " , > ") ? word(at) : "");
        };
        for (std::size_t at = 0; at + 2 < syntax_.tokens.size(); ++at) {
            if (word(at) != function.name || word(at + 1) != "<") continue;
            std::size_t argument = at + 2;
            for (u32 passed = 0; passed < parameter.index && word(argument + 1) == ","; ++passed) argument += 2;
            if (argument != at + 2 + 2 * parameter.index || word(argument).empty()) continue;
            if (std::string text = word_at(argument); !text.empty()) return text;
        }
        return word(parameter.token + 1) == "=" ? word_at(parameter.token + 2) : "";
    }

    static Assumption choice_of(const std::string& name, const std::string& value, std::vector<std::string> choices) {
        if (std::ranges::count(choices, value) == 0) choices.insert(choices.begin(), value);
        return {.key = name, .name = name, .value = value, .choices = std::move(choices)};
    }

    // Of an enumeration that has a name; else only "0".
    std::vector<std::string> enumerators_of(const inspect::TypeSpec& type) const {
        std::vector<std::string> names;
        for (const Declaration& declared : syntax_.declarations) {
            if (type.named == nullptr || declared.token <= type.named->token) continue;
            if (declared.kind != Declaration::Kind::enumerator) break;
            names.push_back(fmt::format("{}::{}", type.name, declared.name));
        }
        return names.empty() ? std::vector<std::string>{"0"} : names;
    }

    Assumption guess_argument(const SourceFunction& function, const Declaration& parameter, const std::string& kernel) {
        const std::string name(parameter.name);
        const inspect::Excerpt code = code_.lines(function.first_line, function.last_line);
        const std::string given = told_value(told_, kernel, name).value_or(written_argument(function, parameter));
        if (parameter.is_type()) {
            const bool is_index = has_word(name, " index idx int size offset key ");
            const std::string type = !given.empty() ? given : is_index ? "int" : "float";
            // Its arrays are filled for one kind of number.
            if (type == "float" || type == "double" || type.ends_with("half") || type.ends_with("bfloat16"))
                return choice_of(name, type, {"float", "double"});
            return choice_of(name, type, {"int", "long"});
        }
        if (parameter.type.name == "bool") return choice_of(name, given == "false" ? given : "true", {"true", "false"});
        if (!given.empty() && !number_in<s64>(given)) return choice_of(name, given, enumerators_of(parameter.type));
        if (const std::vector<std::string> names = enumerators_of(parameter.type); given.empty() && names.size() > 1)
            return choice_of(name, names.front(), names);
        // Where each thread has a tile of results, a block needs a larger one.
        const s64 times = code.has("TN") && inspect::is_among(name, " BM BN ") ? 2 : 1;
        const s64 value = number_in<s64>(given).value_or(times * usual_constant(name, is_square(code, name)));
        return {.key = name, .name = name, .value = std::to_string(value)};
    }

    void guess_template(const SourceFunction& function, KernelPlan& plan) {
        std::vector<Formula> arguments;
        for (const Declaration& parameter : syntax_.declarations) {
            const bool is_template = parameter.kind == Declaration::Kind::template_type ||
                                     parameter.kind == Declaration::Kind::template_value;
            if (!is_template || parameter.function != &function) continue;
            // The compiler works out a default that is more than a word.
            if (word(parameter.token + 1) == "=" && written_argument(function, parameter).empty()) break;
            plan.assume(guess_argument(function, parameter, plan.name));
            arguments.push_back('{' + slot(parameter.name) + '}');
        }
        if (!arguments.empty()) plan.kernel += fmt::format("<{}>", fmt::join(arguments, ", "));
    }

    std::vector<WrittenKernel*> runnable() {
        std::vector<WrittenKernel*> kernels;
        for (WrittenKernel& kernel : file_.kernels)
            if (kernel.refusal.empty()) kernels.push_back(&kernel);
        return kernels;
    }

    // As the scenario will make it, so that the compiler has the answer already.
    KernelRequest request_for(const std::vector<WrittenKernel*>& kernels) const {
        const SourceFile& source = file_.source;
        KernelRequest request{.source = {.name = source.name, .text = source.text},
                              .folder = source.path.substr(0, source.path.rfind('/') + 1),
                              .options = file_.options,
                              .device_only = true};
        std::vector<std::string>& defines = request.options.defines;
        for (const Assumption& macro : macros_) defines.insert(defines.begin(), macro.name + '=' + macro.value);
        for (const WrittenKernel* kernel : kernels) request.names.push_back(instance_of(kernel->plan));
        for (const std::string& constant : file_.constants) request.names.push_back('&' + constant);
        return request;
    }

    static std::string undefined_name(const Diagnostic& error) {
        const std::vector<std::string_view> parts = split(error.message, "\"");
        const bool is_undefined =
            parts.size() == 3 && parts[0] == "identifier " && parts[2].starts_with(" is undefined");
        return error.is_error && is_undefined && is_in_capitals(std::string(parts[1])) ? std::string(parts[1]) : "";
    }

    // Only a constant can be the size of an array, so such a name is no variable that was misspelt.
    bool sizes_an_array(const std::string& name) const {
        const auto has_it = [&](const inspect::Expr* extent) {
            return extent != nullptr && std::ranges::count(inspect::nodes_of(*extent), name, &inspect::Expr::text) > 0;
        };
        return std::ranges::any_of(syntax_.declarations, [&](const Declaration& declaration) {
            return std::ranges::any_of(declaration.type.extents, has_it);
        });
    }

    bool guess_macros(const SourceError& error) {
        const std::size_t known = macros_.size();
        for (const Diagnostic& diagnostic : error.diagnostics()) {
            const std::string name = undefined_name(diagnostic);
            if (name.empty() || !sizes_an_array(name) || std::ranges::count(macros_, name, &Assumption::key) > 0)
                continue;
            const s64 value = number_in<s64>(told_value(told_, "", name).value_or(""))
                                  .value_or(usual_constant(name, is_square(code_, name)));
            macros_.push_back({.key = name, .name = name, .value = std::to_string(value), .is_macro = true});
        }
        return macros_.size() > known;
    }

    static void refuse_name(WrittenKernel& kernel, const std::string& reason) {
        std::vector<std::string> knobs;
        knobs.reserve(kernel.plan.assumptions.size());
        for (const Assumption& argument : kernel.plan.assumptions) knobs.push_back("--set " + argument.name + "=VALUE");
        kernel.refusal = knobs.empty() ? fmt::format(
                                             "The compiler cannot find it by its name ({}). If it is overloaded, "
                                             "give each overload a name of its own.",
                                             reason)
                                       : fmt::format(
                                             "It does not compile as {} ({}). Give the template's arguments "
                                             "with {}.",
                                             instance_of(kernel.plan), reason, listed(knobs));
    }

    // A failure that a guessed argument may have caused is not the source's.
    bool refuse_failing_templates(const std::vector<WrittenKernel*>& wanted) {
        bool refused = false;
        for (WrittenKernel* kernel : wanted) {
            const auto is_told = [&](const Assumption& argument) {
                return told_value(told_, kernel->plan.name, argument.name).has_value();
            };
            if (std::ranges::all_of(kernel->plan.assumptions, is_told)) continue;
            try {
                compiler_.compile(request_for({}));
            } catch (const SourceError&) {
                return false;
            }
            try {
                compiler_.compile(request_for({kernel}));
            } catch (const UnknownName& error) {
                refuse_name(*kernel, error.what());
            } catch (const SourceError& error) {
                const auto first = std::ranges::find_if(error.diagnostics(), &Diagnostic::is_error);
                refuse_name(*kernel, first == error.diagnostics().end()
                                         ? error.what()
                                         : fmt::format("line {}: {}", first->where.line, first->message));
            }
            refused = refused || !kernel->refusal.empty();
        }
        return refused;
    }

    [[noreturn]] static void explain(const SourceError& error) {
        std::string text = error.what();
        for (const Diagnostic& diagnostic : error.diagnostics()) {
            const std::string name = undefined_name(diagnostic);
            const std::string hint = fmt::format("If your build defines {0}, give it with -D{0}=VALUE.", name);
            if (!name.empty() && text.find(hint) == std::string::npos) text += '\n' + hint;
        }
        throw SourceError(text, error.diagnostics());
    }

    CompiledFile& file_;
    const Told& told_;
    const KernelCompiler& compiler_;
    Sources sources_;
    inspect::Excerpt code_;
    inspect::Syntax syntax_;
    std::vector<Assumption> macros_;
};

}  // namespace

const SourceFunction* function_at(const inspect::Syntax& syntax, std::string_view name, u32 line) {
    const auto found = std::ranges::find_if(syntax.functions, [&](const SourceFunction& function) {
        return function.file == 0 && function.name == name.substr(name.rfind(':') + 1) && function.first_line <= line &&
               line <= function.last_line;
    });
    return found == syntax.functions.end() ? nullptr : &*found;
}

CompiledFile compile_file(const SourceFile& source, const CompileOptions& options, const Told& told,
                          const KernelCompiler& compiler) {
    CompiledFile file{.source = source, .options = options};
    KernelLister lister(file, told, compiler);
    lister.list();
    lister.compile();
    return file;
}

}  // namespace warpchalk::guessing
