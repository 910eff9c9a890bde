#include "sim/accelerate/fusion/fused_code.hpp"

#if defined(__x86_64__) && !defined(_WIN32)
#include <xbyak/xbyak.h>

#include <algorithm>
#include <array>
#include <utility>

namespace warpchalk {
namespace {

constexpr u32 fused_cells = 32;
constexpr u32 single_nan = 0x7fff'ffff;
// Far more than any instruction takes, in both forms of its run.
constexpr std::size_t code_bytes_per_instruction = 1024;

constexpr bool makes_float(Fusable operation) {
    return operation >= Fusable::float_add && operation <= Fusable::float_fma;
}

// A Handler's frame arrives in rsi, and its active lanes in rdx. The cells are worked on a vector at a time, through
// the whole run. Every result is stored at once, and stays in its register until that is needed for another.
class FusedEmitter : public Xbyak::CodeGenerator {
public:
    FusedEmitter(std::size_t bytes, u32 word_lanes)
        : CodeGenerator(bytes, Xbyak::DontSetProtectRWE), lanes_(word_lanes), wide_(word_lanes == 16) {
        L(lane_bits_);
        for (u32 lane = 0; lane < fused_cells; ++lane) dd(1U << lane);
    }

    Handler emit(const FusedRun& run) {
        align(16);
        const auto handler = getCurr<Handler>();
        Xbyak::Label partial;
        mov(eax, single_nan);
        vmovd(Xbyak::Xmm(nan_register), eax);
        vpbroadcastd(vector(nan_register), Xbyak::Xmm(nan_register));
        cmp(edx, -1);
        jne(partial, T_NEAR);
        emit_form(run, false);
        L(partial);
        emit_form(run, true);
        return handler;
    }

private:
    static constexpr int nan_register = 15;
    static constexpr int mask_register = 14;
    static constexpr int spare_register = 13;
    static constexpr int mended_register = 12;
    static constexpr Slot nothing = ~Slot{0};

    struct Held {
        Slot slot = nothing;
        u32 used_at = 0;
        bool raw = false;  // Its NaNs are as the processor made them, which is all the same to float arithmetic.
    };

    Xbyak::Xmm vector(int number) const {
        return wide_ ? Xbyak::Xmm(Xbyak::Zmm(number)) : Xbyak::Xmm(Xbyak::Ymm(number));
    }
    Xbyak::Address cells(Slot slot) const { return ptr[rsi + slot + cell_ * sizeof(u32)]; }
    static Xbyak::Reg64 outcome(u32 comparison) {
        return Xbyak::Reg64(Xbyak::Operand::R8 + static_cast<int>(comparison));
    }

    void emit_form(const FusedRun& run, bool partial) {
        for (cell_ = 0; cell_ < fused_cells; cell_ += lanes_) {
            held_ = {};
            if (partial) load_mask();
            u32 comparisons = 0;
            for (const FusedInstruction& instruction : run) {
                if (is_comparison(instruction.operation)) compare(instruction, comparisons++);
                if (instruction.operation < Fusable::equal) compute(instruction, partial);
            }
        }
        // No vector instruction reads a predicate, so these can come last.
        u32 comparisons = 0;
        for (const auto& [operation, op] : run) {
            if (operation < Fusable::equal) continue;
            is_comparison(operation) ? take_outcome(*op, comparisons++) : combine(operation, *op);
            mov(rcx, qword[rsi + op->slots[0]]);
            xor_(rax, rcx);
            and_(rax, rdx);
            xor_(rax, rcx);
            mov(qword[rsi + op->slots[0]], rax);
        }
        vzeroupper();
        ret();
    }

    void load_mask() {
        if (wide_) {
            rorx(eax, edx, static_cast<u8>(cell_));
            kmovw(k1, eax);
            return;
        }
        const Xbyak::Xmm mask = vector(mask_register);
        const Xbyak::Address bits = ptr[rip + lane_bits_ + static_cast<int>(cell_ * sizeof(u32))];
        vmovd(Xbyak::Xmm(mask_register), edx);
        vpbroadcastd(mask, Xbyak::Xmm(mask_register));
        vpand(mask, mask, bits);
        vpcmpeqd(mask, mask, bits);
    }

    // The register that has gone unused for longest.
    Xbyak::Xmm take_register(Slot slot) {
        const auto oldest = std::ranges::min_element(held_, {}, &Held::used_at);
        *oldest = {slot, ++clock_};
        return vector(static_cast<int>(oldest - held_.begin()));
    }

    Xbyak::Xmm source(const FusedInstruction& instruction, std::size_t index) {
        const Slot slot = instruction.op->slots[index];
        if (const auto held = std::ranges::find(held_, slot, &Held::slot); held != held_.end()) {
            held->used_at = ++clock_;
            const Xbyak::Xmm value = vector(static_cast<int>(held - held_.begin()));
            if (!makes_float(instruction.operation) && std::exchange(held->raw, false)) unify_nans(value, value);
            return value;
        }
        const Xbyak::Xmm loaded = take_register(slot);
        vmovaps(loaded, cells(slot));
        return loaded;
    }

    void compute(const FusedInstruction& instruction, bool partial) {
        const auto& [operation, op] = instruction;
        const bool unary = operation == Fusable::move || operation == Fusable::to_float;
        const bool ternary = operation == Fusable::mad || operation == Fusable::float_fma;
        const Xbyak::Xmm a = source(instruction, 1);
        const Xbyak::Xmm b = unary ? a : source(instruction, 2);
        const Xbyak::Xmm c = ternary ? source(instruction, 3) : a;
        for (Held& held : held_)
            if (held.slot == op->slots[0]) held.slot = nothing;
        const Xbyak::Xmm result = take_register(op->slots[0]);
        operate(operation, result, a, b, c);
        const Xbyak::Xmm mended = makes_float(operation) ? vector(mended_register) : result;
        if (makes_float(operation)) unify_nans(mended, result);
        held_[static_cast<std::size_t>(result.getIdx())].raw = makes_float(operation);
        const Xbyak::Xmm spare = vector(spare_register);
        if (partial) {
            vmovaps(spare, cells(op->slots[0]));
            wide_ ? vmovaps(spare | k1, mended) : vblendvps(spare, spare, mended, vector(mask_register));
        }
        vmovaps(cells(op->slots[0]), partial ? spare : mended);
    }

    void operate(Fusable operation, const Xbyak::Xmm& d, const Xbyak::Xmm& a, const Xbyak::Xmm& b,
                 const Xbyak::Xmm& c) {
        // clang-format off
        switch (operation) {
            case Fusable::add: return vpaddd(d, a, b);
            case Fusable::sub: return vpsubd(d, a, b);
            case Fusable::mul: return vpmulld(d, a, b);
            case Fusable::mad: vpmulld(d, a, b); return vpaddd(d, d, c);
            case Fusable::bit_and: return vandps(d, a, b);
            case Fusable::bit_or: return vorps(d, a, b);
            case Fusable::bit_xor: return vxorps(d, a, b);
            case Fusable::shl: return vpsllvd(d, a, b);
            case Fusable::min_signed: return vpminsd(d, a, b);
            case Fusable::max_signed: return vpmaxsd(d, a, b);
            case Fusable::min_unsigned: return vpminud(d, a, b);
            case Fusable::max_unsigned: return vpmaxud(d, a, b);
            case Fusable::to_float: return vcvtdq2ps(d, a);
            case Fusable::float_add: return vaddps(d, a, b);
            case Fusable::float_sub: return vsubps(d, a, b);
            case Fusable::float_mul: return vmulps(d, a, b);
            case Fusable::float_fma: vmovaps(d, c); return vfmadd231ps(d, a, b);
            default: return vmovaps(d, a);
        }
        // clang-format on
    }

    void unify_nans(const Xbyak::Xmm& mended, const Xbyak::Xmm& value) {
        if (wide_) {
            vcmpunordps(k2, value, value);
            vblendmps(mended | k2, value, vector(nan_register));
        } else {
            vcmpunordps(vector(spare_register), value, value);
            vblendvps(mended, value, vector(nan_register), vector(spare_register));
        }
    }

    // Adds a bit for each of this vector's cells to the comparison's outcome.
    void compare(const FusedInstruction& instruction, u32 comparison) {
        const Xbyak::Xmm a = source(instruction, 1);
        const Xbyak::Xmm b = source(instruction, 2);
        wide_ ? compare_to_mask(instruction.operation, a, b) : compare_to_vector(instruction.operation, a, b);
        if (cell_ == 0) return mov(outcome(comparison), rax);
        shl(rax, static_cast<int>(cell_));
        or_(outcome(comparison), rax);
    }

    // As `vcmpps` numbers them.
    static u8 float_relation(Fusable operation) {
        return static_cast<u8>(static_cast<u32>(operation) - static_cast<u32>(Fusable::float_equal));
    }

    void compare_to_mask(Fusable operation, const Xbyak::Xmm& a, const Xbyak::Xmm& b) {
        constexpr u8 less = 1;
        if (operation == Fusable::equal) vpcmpeqd(k2, a, b);
        if (operation == Fusable::less_signed) vpcmpd(k2, a, b, less);
        if (operation == Fusable::less_unsigned) vpcmpud(k2, a, b, less);
        if (operation >= Fusable::float_equal) vcmpps(k2, a, b, float_relation(operation));
        kmovw(eax, k2);
    }

    void compare_to_vector(Fusable operation, const Xbyak::Xmm& a, const Xbyak::Xmm& b) {
        const Xbyak::Xmm spare = vector(spare_register);
        if (operation == Fusable::equal) vpcmpeqd(spare, a, b);
        if (operation == Fusable::less_signed) vpcmpgtd(spare, b, a);
        if (operation == Fusable::less_unsigned) {
            vpmaxud(spare, a, b);
            vpcmpeqd(spare, spare, a);
        }
        if (operation >= Fusable::float_equal) vcmpps(spare, a, b, float_relation(operation));
        vmovmskps(eax, spare);
        if (operation == Fusable::less_unsigned) xor_(eax, 0xff);
    }

    // These two leave a predicate's new value in rax.
    void take_outcome(const Op& op, u32 comparison) {
        mov(rax, outcome(comparison));
        if (op.mode != 0) not_(rax);
    }

    void combine(Fusable operation, const Op& op) {
        mov(rax, qword[rsi + op.slots[1]]);
        mov(rcx, qword[rsi + op.slots[2]]);
        if ((op.mode & 1) != 0) not_(rax);
        if ((op.mode & 2) != 0) not_(rcx);
        if (operation == Fusable::both) and_(rax, rcx);
        if (operation == Fusable::either) or_(rax, rcx);
        if (operation == Fusable::just_one) xor_(rax, rcx);
    }

    u32 lanes_;
    bool wide_;
    Xbyak::Label lane_bits_;
    u32 cell_ = 0;  // The first of the vector being worked on.
    std::array<Held, mended_register> held_{};
    u32 clock_ = 0;
};

}  // namespace

FusedCode generate_fused_code(std::span<const FusedRun> runs, u32 word_lanes) {
    std::size_t instructions = 1;
    for (const FusedRun& run : runs) instructions += run.size() + 1;
    try {
        const auto emitter = std::make_shared<FusedEmitter>(instructions * code_bytes_per_instruction, word_lanes);
        FusedCode code{.owner = emitter};
        for (const FusedRun& run : runs) code.handlers.push_back(emitter->emit(run));
        // It is never writable and executable at once.
        emitter->setProtectModeRE();
        return code;
    } catch (const Xbyak::Error&) {
        return {};
    }
}

}  // namespace warpchalk
#else
warpchalk::FusedCode warpchalk::generate_fused_code(std::span<const FusedRun> /*runs*/, u32 /*word_lanes*/) {
    return {};
}
#endif
