#include "scenarios/standalone/host_writer.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <limits>

#include "scenarios/scenario/launch/record.hpp"

namespace warpchalk::standalone {
namespace {

constexpr std::string_view reserved_words =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl "
    "concept const const_cast consteval constexpr constinit continue co_await co_return co_yield decltype default "
    "delete "
    "do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable "
    "namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast "
    "requires return short signed sizeof static static_assert static_cast struct switch template this thread_local "
    "throw "
    "true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor xor_eq "
    "call_status dim3 exit fprintf printf size_t std stdin stdout stderr errno linux unix i row col layer";

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::vector<std::string> words_in(std::string_view text) {
    std::vector<std::string> words(1);
    for (const char letter : text) {
        if (is_word_letter(letter)) {
            words.back() += letter;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    return words;
}

std::string demangled(const std::string& symbol) {
    const std::unique_ptr<char, decltype(&std::free)> text(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
    return text ? text.get() : "";
}

std::string knob_declaration(const std::string& name, const KnobValue& knob) {
    if (const auto* on = std::get_if<bool>(&knob)) return fmt::format("const bool {} = {};", name, *on);
    if (const auto* number = std::get_if<f64>(&knob))
        return fmt::format("const double {} = {};", name, double_literal(*number));
    const auto is_small = [](s64 number) { return std::abs(number) <= std::numeric_limits<s32>::max(); };
    const Value value = value_of(knob);
    const auto* list = std::get_if<std::vector<s64>>(&knob);
    const bool small = list != nullptr ? std::ranges::all_of(*list, is_small) : is_small(as_integer(value));
    return fmt::format("const {} {}{} = {};", small ? "int" : "long", name, list != nullptr ? "[]" : "",
                       expression_value_text(value));
}

std::string without_const(std::string type) {
    for (const std::string_view word : {"const ", " const"}) {
        for (std::size_t at = 0; (at = type.find(word)) != std::string::npos;) type.erase(at, word.size());
    }
    return type;
}

}  // namespace

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
    return text;
}

std::string element_name(std::string array, const std::vector<u64>& extents, u64 element) {
    u64 stride = element_count(extents);
    for (const u64 extent : extents) {
        stride /= extent;
        array += fmt::format("[{}]", element / stride % extent);
    }
    return array;
}

HostWriter::HostWriter(const StandaloneRequest& request, std::string source)
    : scenario(request.scenario),
      scope(scenario, request.knobs),
      device(scenario, scope, request.settings, request.options, LocalCompiler(scenario)),
      source_(std::move(source)),
      defines_(std::get<host::AddSource>(device.loading().front().action).file.defines) {
    place_buffers(record(scenario, request.knobs, request.settings, request.options));
    // `main` may hide any name of the source but those that it needs itself, and macros.
    std::string needed(reserved_words);
    for (const DeclaredKernel& kernel : device.kernels()) {
        needed += ' ' + kernel.name;
        for (const DeclaredParameter& parameter : kernel.parameters) needed += ' ' + parameter.type.name;
    }
    for (const VariablePlan& variable : scenario.variables) needed += ' ' + variable.name;
    for (const auto& [name, buffer] : buffers_) needed += ' ' + buffer.type.name;
    for (const std::string& define : defines_) needed += ' ' + define.substr(0, define.find('='));
    for (const std::string& word : words_in(needed)) taken_.insert(word);
    const std::vector<std::string> words = words_in(source_);
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (words[i - 1] == "define" || words[i] == "RandomNumbers") taken_.insert(words[i]);
    }

    check_macro = fresh_name("CUDA_CHECK");
    random_type = fresh_name("RandomNumbers");
    for (const Knob& knob : scenario.knobs) knob_names_[knob.name] = fresh_name(knob.name);
    for (const BufferPlan& buffer : scenario.buffers) device_pointers_[buffer.name] = fresh_name("d_" + buffer.name);
}

void HostWriter::place_buffers(const Recording& recording) {
    for (const HostEvent& event : recording.events) {
        const auto* allocation = std::get_if<host::Allocate>(&event.action);
        if (allocation == nullptr) continue;
        const BufferPlan& plan = *std::ranges::find(scenario.buffers, allocation->name, &BufferPlan::name);
        PlacedBuffer& buffer = buffers_[plan.name];
        buffer.address = allocation->address;
        if (!plan.type.empty()) buffer.type = device.type_named(plan.type, plan.type_where);
        for (const DeclaredKernel& kernel : device.kernels()) {
            for (const DeclaredParameter& parameter : kernel.parameters) {
                if (buffer.type.size == 0 && parameter.pointee.name == allocation->element_type)
                    buffer.type = parameter.pointee;
            }
        }
    }
}

void HostWriter::line(std::string_view text) {
    if (!text.empty()) lines_.append(2 * depth_, ' ').append(text);
    lines_ += '\n';
}

void HostWriter::section(std::string_view title) {
    if (!lines_.empty()) line();
    line(fmt::format("// {}", title));
}

void HostWriter::open(std::string_view head) {
    line(fmt::format("{}{}{{", head, head.empty() ? "" : " "));
    ++depth_;
}

void HostWriter::close() {
    --depth_;
    line("}");
}

std::string HostWriter::body() {
    std::string text;
    for (const Knob& knob : scenario.knobs) {
        if (used_knobs_.contains(knob.name))
            text += "  " + knob_declaration(knob_names_.at(knob.name), scope.knobs().at(knob.name)) + '\n';
    }
    return text + (text.empty() ? "" : "\n") + lines_;
}

std::string HostWriter::fresh_name(std::string wanted) {
    std::ranges::replace_if(wanted, std::not_fn(is_word_letter), '_');
    std::string name = wanted;
    for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", wanted, number);
    return name;
}

std::string HostWriter::type_name(const inspect::ElementType& type) const {
    std::string name = type.name.starts_with("const ") && type.name.ends_with('*') ? type.name.substr(6) : type.name;
    const std::string_view qualifier = name.size() < type.name.size() ? "const " : "";
    name = without_const(name);
    // Debug information spells a pointer to rows as float[4]*.
    if (const std::size_t rows = name.find('['); rows != std::string::npos && name.ends_with("]*"))
        name = name.substr(0, rows) + " (*)" + name.substr(rows, name.size() - rows - 1);
    const std::string bare = "::" + words_in(name).front();
    for (const DeclaredKernel& kernel : device.kernels()) {
        const std::string signature = demangled(kernel.symbol);
        for (std::size_t at = 0; (at = signature.find(bare, at + 1)) != std::string::npos;) {
            const std::size_t begin = signature.find_last_of(" (<,)", at) + 1;
            if (begin < at && !is_word_letter(signature[at + bare.size()]))
                return fmt::format("{}{}::{}", qualifier, signature.substr(begin, at - begin), name);
        }
    }
    return std::string(qualifier) + name;
}

std::string HostWriter::converted(const Code& value, const inspect::ElementType& type) const {
    using Kind = inspect::ElementType::Kind;
    if (type.kind == Kind::pointer) {
        if (value.buffer.empty()) return "nullptr";
        const std::string wanted = without_const(type.name);
        if (wanted == "void*" || wanted == without_const(buffers_.at(value.buffer).type.name) + "*") return value.text;
        return fmt::format("reinterpret_cast<{}>({})", type_name(type), value.text);
    }
    const bool may_be_enumeration = type.kind != Kind::floating && !inspect::builtin_type(without_const(type.name));
    return may_be_enumeration ? fmt::format("static_cast<{}>({})", type_name(type), value.text) : value.text;
}

void HostWriter::assign(const std::string& target, const Initialiser& value, const inspect::ElementType& type,
                        const FillNames& fill) {
    if (type.kind != inspect::ElementType::Kind::record) {
        line(fmt::format("{} = {};", target, converted(code(value.expression, fill), type)));
    } else if (value.kind == Initialiser::Kind::fields) {
        for (const Initialiser& item : value.items)
            assign_field(target, item, *std::ranges::find(type.fields, item.field, &inspect::Field::name), fill);
    } else {
        for (std::size_t i = 0; i < type.fields.size(); ++i)
            assign_field(target, value.kind == Initialiser::Kind::list ? value.items[i] : value, type.fields[i], fill);
    }
}

void HostWriter::assign_field(const std::string& record, const Initialiser& value, const inspect::Field& field,
                              const FillNames& fill) {
    const std::string target = field.name.empty() ? record : record + "." + field.name;
    const bool by_element = !field.extents.empty() && value.kind == Initialiser::Kind::list;
    if (by_element || field.extents.empty()) {
        for (u64 i = 0; i < element_count(field.extents); ++i)
            assign(element_name(target, field.extents, i), by_element ? value.items[i] : value, field.type, fill);
        return;
    }
    std::string items = target;
    for (std::size_t axis = 0; axis < field.extents.size(); ++axis) {
        const std::string item = fresh_name("item");
        open(fmt::format("for (auto& {} : {})", item, items));
        items = item;
    }
    assign(items, value, field.type, fill);
    for (std::size_t axis = 0; axis < field.extents.size(); ++axis) close();
}

}  // namespace warpchalk::standalone
