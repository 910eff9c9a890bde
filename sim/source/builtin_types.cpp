#include "sim/source/builtin_types.hpp"

#include <array>
#include <map>

namespace warpchalk::inspect {
namespace {

class BuiltinTable {
public:
    BuiltinTable() {
        u64 size = 1;
        for (const std::string name : {"char", "short", "int", "long"}) {
            const std::string fixed = "int" + std::to_string(8 * size) + "_t";
            add_integers(name, size);
            add(fixed, TypeKind::signed_integer, size);
            add("u" + fixed, TypeKind::unsigned_integer, size);
            add("u" + name, TypeKind::unsigned_integer, size);
            add_vectors(name, name);
            add_vectors("u" + name, "unsigned " + name);
            size *= 2;
        }
        // Not a type of CUDA's, and a common name for the user's own.
        types_.erase("uchar");
        add_integers("long long", 8);
        for (const char* name : {"size_t", "uintptr_t"}) add(name, TypeKind::unsigned_integer, 8);
        for (const char* name : {"ptrdiff_t", "intptr_t"}) add(name, TypeKind::signed_integer, 8);
        for (const char* name : {"__half", "half", "__nv_bfloat16", "nv_bfloat16"}) add(name, TypeKind::floating, 2);
        add("bool", TypeKind::boolean, 1);
        add("float", TypeKind::floating, 4);
        add("double", TypeKind::floating, 8);
        add_vectors("float", "float");
        add_vectors("double", "double");
        add_vectors("longlong", "long long");
        add_vectors("ulonglong", "unsigned long long");
        add_vector("dim3", "unsigned int", 3);
    }

    const SourceType* find(std::string_view name) const {
        const auto found = types_.find(name);
        return found != types_.end() ? &found->second : nullptr;
    }

private:
    void add(const std::string& name, TypeKind kind, u64 size) { types_[name] = {kind, name, size}; }

    void add_integers(const std::string& name, u64 size) {
        add(name, TypeKind::signed_integer, size);
        add("unsigned " + name, TypeKind::unsigned_integer, size);
    }

    void add_vector(const std::string& name, const std::string& element, u64 count) {
        const SourceType& type = types_.at(element);
        std::vector<ptx::Member>& members = members_[name];
        for (u64 i = 0; i < count; ++i) members.push_back({std::string(1, "xyzw"[i]), &type, i * type.size});
        types_[name] = {.kind = TypeKind::record, .name = name, .size = count * type.size, .members = &members};
    }

    void add_vectors(const std::string& prefix, const std::string& element) {
        for (u64 count = 1; count <= 4; ++count) add_vector(prefix + std::to_string(count), element, count);
    }

    std::map<std::string, SourceType, std::less<>> types_;
    std::map<std::string, std::vector<ptx::Member>> members_;
};

// C lets the words of an integer type come in any order, and leaves some out.
std::string usual_integer_spelling(std::string_view name) {
    bool is_unsigned = false;
    std::string base;
    while (!name.empty()) {
        const std::string_view word = name.substr(0, name.find(' '));
        name.remove_prefix(std::min(word.size() + 1, name.size()));
        if (word == "unsigned") {
            is_unsigned = true;
        } else if (word == "long" || word == "short" || word == "char") {
            base.append(base.empty() ? "" : " ").append(word);
        } else if (word != "int" && word != "signed") {
            return {};
        }
    }
    return (is_unsigned ? "unsigned " : "") + (base.empty() ? "int" : base);
}

ElementType flattened_type(const SourceType& type, u32 depth, u32& fields_left) {
    ElementType result{.name = type.name, .size = static_cast<u32>(type.size)};
    if (result.name.starts_with("const ") && !result.name.ends_with('*')) result.name.erase(0, 6);
    if (type.size == 0) return {};
    result.kind = type.kind <= TypeKind::record      ? static_cast<ElementType::Kind>(type.kind)
                  : type.kind == TypeKind::reference ? ElementType::Kind::pointer
                                                     : ElementType::Kind::unknown;
    if (type.kind != TypeKind::record || type.members == nullptr || depth == 8) return result;
    // The toolkit's 16-bit floats are records that wrap their bits.
    if (const SourceType* half = type.size == 2 ? find_builtin(result.name) : nullptr; half && half->is_number())
        return flattened_type(*half, depth, fields_left);
    for (const ptx::Member& member : *type.members) {
        if (fields_left == 0) break;
        --fields_left;
        if (member.bit_field || member.value >= type.size) continue;
        Field field{.name = member.name, .offset = static_cast<u32>(member.value)};
        field.type = flattened_type(innermost(*member.type, field.extents), depth + 1, fields_left);
        if (!field.name.empty()) {
            result.fields.push_back(std::move(field));
            continue;
        }
        for (Field& inherited : field.type.fields) {
            inherited.offset += field.offset;
            result.fields.push_back(std::move(inherited));
        }
    }
    return result;
}

}  // namespace

const SourceType* find_builtin(std::string_view name) {
    static const BuiltinTable table;
    if (name.starts_with("std::")) name.remove_prefix(5);
    const SourceType* found = table.find(name);
    if (found != nullptr || name.empty()) return found;
    const std::string usual = usual_integer_spelling(name);
    return usual.empty() ? nullptr : table.find(usual);
}

const SourceType& integer_type(u64 size, bool is_signed) {
    static const std::array<const SourceType*, 8> types{
        find_builtin("unsigned char"), find_builtin("char"), find_builtin("unsigned short"), find_builtin("short"),
        find_builtin("unsigned int"),  find_builtin("int"),  find_builtin("unsigned long"),  find_builtin("long")};
    return *types[2 * static_cast<std::size_t>(std::countr_zero(size | 8U)) + (is_signed ? 1 : 0)];
}

const SourceType& innermost(const SourceType& type, std::vector<u64>& extents) {
    const SourceType* element = &type;
    for (; element->kind == TypeKind::array; element = element->target) extents.push_back(element->count);
    return *element;
}

ElementType element_type(const SourceType& type) {
    u32 fields_left = 1024;
    return flattened_type(type, 0, fields_left);
}

std::optional<ElementType> builtin_type(std::string_view name) {
    const SourceType* type = find_builtin(name);
    return type != nullptr ? std::optional(element_type(*type)) : std::nullopt;
}

}  // namespace warpchalk::inspect
