// Device printf and assert. Not modelled: the limit on printf's buffer, which on a GPU drops the oldest lines.
#include "sim/isa/builtin.hpp"
#include "sim/isa/call_site.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/format_text.hpp"

namespace warpchalk {
namespace {

// The compiler lays the arguments out like the members of a struct.
class PackedArguments final : public FormatArguments {
public:
    explicit PackedArguments(const BuiltinCall& call) : call_(call), start_(call.argument(1)) {}

    u64 next(u32 bytes) override {
        ++count_;
        offset_ = round_up(offset_, bytes) + bytes;
        return call_.load(start_ + offset_ - bytes, bytes);
    }
    std::string string_at(Address address, std::size_t most) override { return call_.string_at(address, most); }
    u32 count() const { return count_; }

private:
    const BuiltinCall& call_;
    Address start_;
    u64 offset_ = 0;
    u32 count_ = 0;
};

// int vprintf(const char* format, void* arguments) gives the number of arguments.
u64 device_printf(const BuiltinCall& call) {
    if (call.argument(0) == 0) return ~u64{0};
    PackedArguments arguments(call);
    // Output is passed on between slices of a run, but a loop can fill the computer's memory within one.
    constexpr std::size_t most_pending_bytes = std::size_t{256} << 20;
    if (call.execution.effects().output.size() > most_pending_bytes)
        call.execution.unsupported(call.op, "it prints more than the limit of 256 MiB in one burst");
    call.execution.effects().output += format_text(call.string_at(call.argument(0)), arguments);
    return arguments.count();
}

// void __assertfail(const char* condition, const char* file, unsigned line, const char* function, size_t)
void fail_assertion(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const u32 lane = lowest_lane(active);
    const Address text = ParamCells(registers, op.data_as<CallSite>().arguments[0], op.cell_count).get64(lane);
    const std::string condition = BuiltinCall{op, registers, lane, execution}.string_at(text);
    abort_lanes(op, active, condition.empty() ? "false" : condition, execution);
}

void decode_assertfail(Decoder& decoder) {
    CallSite site = decode_call_site(decoder);
    if (site.arguments.empty() || site.arguments[0].words != 2) decoder.refuse("it is not given the condition's text");
    decoder.emit(fail_assertion).data = decoder.keep(std::move(site));
    decoder.desc().kind = OpKind::exit;
}

}  // namespace

void define_printing(InstructionSet& isa) {
    isa.add_builtin("vprintf", decode_builtin<device_printf, 2, BuiltinKind::printing>);
    isa.add_builtin("__assertfail", decode_assertfail);
}

}  // namespace warpchalk
