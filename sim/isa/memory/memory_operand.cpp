#include "sim/isa/memory/memory_operand.hpp"

#include "sim/decode/function_builder.hpp"

namespace warpchalk {

Space take_space(Decoder& decoder) {
    // With clusters of one block, the cluster's shared memory is the block's.
    static constexpr std::array<std::pair<std::string_view, Space>, 9> spaces{{
        {"global", Space::global},
        {"shared", Space::shared},
        {"shared::cta", Space::shared},
        {"shared::cluster", Space::shared},
        {"local", Space::local},
        {"const", Space::constant},
        {"param", Space::param},
        {"param::entry", Space::param},
        {"param::func", Space::param},
    }};
    for (const std::string& modifier : decoder.instruction().modifiers)
        for (const auto& [name, space] : spaces)
            if (modifier == name && decoder.take(name)) return space;
    return Space::generic;
}

Semantics take_semantics(Decoder& decoder, Ordering otherwise) {
    const std::optional<u32> ordering =
        decoder.take_one_of({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"});
    const std::optional<u32> scope = decoder.take_one_of({"cta", "cluster", "gpu", "sys"});
    decoder.take("mmio");
    decoder.desc().says_relaxed = ordering == static_cast<u32>(Ordering::relaxed);
    return decoder.desc().semantics = {ordering ? static_cast<Ordering>(*ordering) : otherwise,
                                       scope && *scope < 2 ? Scope::block : Scope::device, scope == 3U};
}

bool take_cache_hints(Decoder& decoder) {
    const bool has_policy = decoder.take("L2::cache_hint");
    decoder.take("nc");
    decoder.take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
    for (const std::string& modifier : decoder.instruction().modifiers)
        if (modifier.starts_with("L1::") || modifier.starts_with("L2::")) decoder.take(modifier);
    return has_policy;
}

MemoryOperand decode_memory_operand(Decoder& decoder, std::size_t index, AccessKind kind, Space space) {
    const ptx::Operand& operand = decoder.operand(index);
    if (operand.kind != ptx::Operand::Kind::address || operand.elements.size() != 1)
        decoder.refuse("it needs an address");
    FunctionBuilder& builder = decoder.builder();
    const ptx::Operand& base = operand.elements[0];
    const bool shared = space == Space::shared || builder.space_of(base) == Space::shared;
    const bool in_register = base.kind == ptx::Operand::Kind::reg;
    const SizedSlot slot = decoder.sized_source(base, shared || in_register ? ptx::Type::u32 : ptx::Type::u64);
    OperandUse& use = decoder.desc().reads.back();
    use = {use.slot, &operand, use.type, OperandRole::address, kind, shared ? Space::shared : space};
    decoder.desc().kind = OpKind::access;
    builder.counter();
    return {.slot = slot.slot,
            .wide = slot.wide,
            .kind = kind,
            .offset = static_cast<u64>(operand.offset),
            .mask = shared || !slot.wide ? window_bytes - 1 : ~u64{0},
            .window = shared ? shared_window : 0};
}

}  // namespace warpchalk
