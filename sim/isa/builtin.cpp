#include "sim/isa/builtin.hpp"

#include <cstring>

#include "sim/isa/call_site.hpp"
#include "sim/isa/unseen_access.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk {
namespace {

struct BuiltinSite {
    Builtin builtin;
    CallSite call;
    BuiltinKind kind;
};

u32 argument_word(const BuiltinCall& call, u32 index, u32 word) {
    const ParamSlots slots = call.op.data_as<BuiltinSite>().call.arguments[index];
    return word < slots.words ? ParamCells(call.registers, slots, call.op.cell_count).word(word, call.lane) : 0;
}

void run_builtin(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& site = op.data_as<BuiltinSite>();
    execution.notify(Observer::faults, [&](Observer& observer) {
        site.kind == BuiltinKind::printing ? observer.on_print() : observer.on_service();
    });
    for (const u32 lane : Lanes{active}) {
        const u64 result = site.builtin({op, registers, lane, execution});
        for (const ParamSlots& slots : site.call.results)
            for (u32 word = 0; word < std::min(slots.words, 2U); ++word)
                ParamCells(registers, slots, op.cell_count).word(word, lane) = static_cast<u32>(result >> (32 * word));
    }
}

}  // namespace

u64 BuiltinCall::argument(u32 index) const {
    return argument_word(*this, index, 0) | u64{argument_word(*this, index, 1)} << 32;
}

Dim3 BuiltinCall::extent_argument(u32 index) const {
    return {argument_word(*this, index, 0), argument_word(*this, index, 1), argument_word(*this, index, 2)};
}

u64 BuiltinCall::load(Address address, u32 bytes) const {
    u64 value = 0;
    execution.note_unseen_read(address, bytes);
    read_unseen(op, lane, address, std::as_writable_bytes(std::span{&value, 1}).first(bytes), execution);
    return value;
}

void BuiltinCall::store(Address address, u32 bytes, u64 value) const {
    const Uncounted uncounted(op, execution);
    LaneValues values;
    std::memcpy(&values[lane * bytes], &value, bytes);
    store_lanes(op, lone_request(AccessKind::store, bytes, lane, address), {}, values.data(), execution);
}

std::string BuiltinCall::string_at(Address address, std::size_t most) const {
    std::string text;
    while (text.size() < most) {
        const auto character = static_cast<char>(load(address + text.size(), 1));
        if (character == '\0') break;
        text += character;
    }
    return text;
}

void BuiltinCall::report(FindingKind kind, std::string action) const {
    const WarpView view = execution.view(op);
    const Misuse misuse{kind, lane, std::move(action)};
    execution.notify(Observer::faults, [&](Observer& observer) { observer.on_misuse(view, misuse); });
}

Op& emit_builtin(Decoder& decoder, Builtin builtin, std::size_t arguments, BuiltinKind kind) {
    BuiltinSite site{builtin, decode_call_site(decoder), kind};
    if (site.call.arguments.size() != arguments)
        decoder.refuse("the function is declared with other parameters than CUDA's");
    Op& op = decoder.emit(run_builtin);
    op.data = decoder.keep(std::move(site));
    return op;
}

}  // namespace warpchalk
