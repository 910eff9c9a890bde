// PTX ISA, video instructions: vadd, vsub, vavrg, vabsdiff, vmin, vmax and vset on 2 or 4 packed elements, and their
// scalar forms with vshl and vshr. Not modelled: vmad, and selectors such as `.b3210` or `.h1` on an operand.
#include "sim/isa/families.hpp"
#include "sim/isa/formats/integer_format.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"

namespace warpchalk {
namespace {

struct VideoForm {
    enum class Kind : u8 { add, sub, average, difference, min, max, shl, shr, eq, ne, lt, le, gt, ge };
    // What is done with the results and the third source.
    enum class Second : u8 { add, min, max, none };

    Kind kind = Kind::add;
    Second second = Second::none;
    IntegerFormat d;
    IntegerFormat a;
    IntegerFormat b;
    bool saturate = false;
    bool wraps_amount = false;

    s64 apply(s64 x, s64 y) const {
        const s64 amount = wraps_amount ? y & 31 : std::clamp<s64>(y, 0, 32);
        switch (kind) {
            case Kind::add:
                return x + y;
            case Kind::sub:
                return x - y;
            case Kind::average:
                return (x + y + (x + y >= 0 ? 1 : 0)) >> 1;
            case Kind::difference:
                return x < y ? y - x : x - y;
            case Kind::min:
                return std::min(x, y);
            case Kind::max:
                return std::max(x, y);
            // The hardware keeps 34 bits.
            case Kind::shl:
                return IntegerFormat{34, true}.element(static_cast<u64>(x) << amount, 0);
            case Kind::shr:
                return x >> amount;
            case Kind::eq:
                return x == y ? 1 : 0;
            case Kind::ne:
                return x != y ? 1 : 0;
            case Kind::lt:
                return x < y ? 1 : 0;
            case Kind::le:
                return x <= y ? 1 : 0;
            case Kind::gt:
                return x > y ? 1 : 0;
            default:
                return x >= y ? 1 : 0;
        }
    }
};

u32 evaluate_video(u32 a, u32 b, u32 c, const VideoForm& form) {
    using Second = VideoForm::Second;
    s128 total = form.second == Second::none ? 0 : IntegerFormat{32, form.d.is_signed}.value(c);
    for (u32 index = 0; index < 32 / form.d.bits; ++index) {
        s128 result = form.apply(form.a.element(a, index), form.b.element(b, index));
        if (form.saturate) result = form.d.clamp(result);
        switch (form.second) {
            case Second::add:
                total += result;
                break;
            case Second::min:
                total = std::min(total, result);
                break;
            case Second::max:
                total = std::max(total, result);
                break;
            case Second::none:
                total |= form.d.place(result, index);
                break;
        }
    }
    return static_cast<u32>(total);
}

// vadd{2,4}.dtype.atype.btype{.sat}{.add} d, a, b, c;  vadd.dtype.atype.btype{.sat}{.add,.min,.max} d, a, b{, c};
// vset{2,4}.atype.btype.cmp{.add} d, a, b, c
void decode_video(Decoder& decoder) {
    using Kind = VideoForm::Kind;
    std::string_view name = decoder.instruction().opcode;
    const u32 bits = name.back() == '4' ? 8 : name.back() == '2' ? 16 : 32;
    if (bits != 32) name.remove_suffix(1);
    const auto take_format = [&] {
        return IntegerFormat{bits, take_type_among(decoder, {ptx::Type::u32, ptx::Type::s32}) == ptx::Type::s32};
    };

    VideoForm form{.d = {bits, false}};
    constexpr std::array<std::string_view, 8> names{"vadd", "vsub", "vavrg", "vabsdiff",
                                                    "vmin", "vmax", "vshl",  "vshr"};
    auto kind = static_cast<u32>(std::ranges::find(names, name) - names.begin());
    if (kind == names.size()) {
        const auto relation = decoder.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"});
        if (!relation) decoder.refuse("it names no comparison");
        kind += *relation;
    } else {
        form.d = take_format();
    }
    form.kind = static_cast<Kind>(kind);
    form.a = take_format();
    form.b = take_format();
    form.saturate = decoder.take("sat");
    if (form.saturate && bits == 32 && !form.d.is_signed)
        decoder.refuse("an H100 does not saturate it as the manual says");
    form.wraps_amount = decoder.take_one_of({"clamp", "wrap"}) == 1U;
    form.second = static_cast<VideoForm::Second>(decoder.take_one_of({"add", "min", "max"}).value_or(3));

    const bool has_third = bits != 32 || form.second != VideoForm::Second::none;
    Op& op = emit_uniform(decoder, per_lane<evaluate_video>, ptx::Type::b32, has_third ? 3 : 2);
    if (!has_third) op.slots[3] = op.slots[2];
    op.data = decoder.keep(form);
}

}  // namespace

void define_video(InstructionSet& isa) {
    for (const char* name : {"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vset"})
        for (const char* elements : {"", "2", "4"}) isa.add(std::string{name} + elements, decode_video);
    isa.add("vshl", decode_video);
    isa.add("vshr", decode_video);
}

}  // namespace warpchalk
