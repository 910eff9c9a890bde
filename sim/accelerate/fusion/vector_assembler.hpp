// What AVX2 and AVX-512 do in different ways, and the code for one operation on vectors that are in registers.
#pragma once

#include <xbyak/xbyak.h>

#include <array>
#include <map>

#include "sim/accelerate/fusion/fused_run.hpp"

namespace warpchalk {

class VectorAssembler : public Xbyak::CodeGenerator {
public:
    // `word_lanes` is 16 for AVX-512, and 8 for AVX2.
    VectorAssembler(std::size_t bytes, u32 word_lanes);

    // After the last instruction. Throws Xbyak::Error, as any of these may.
    void seal();

protected:
    using Vector = Xbyak::Xmm;
    using Words = std::array<s32, 16>;
    // No value is held in the registers below this.
    static constexpr int first_free_register = 3;

    u32 word_lanes() const { return word_lanes_; }
    int register_count() const { return has_masks_ ? 32 : 16; }
    Vector vector(int number) const { return has_masks_ ? Vector(Xbyak::Zmm(number)) : Vector(Xbyak::Ymm(number)); }
    // Any of these functions may change it.
    Vector spare() const { return vector(0); }

    // `d` may be any of the sources. A result of 64 bits is made a `half` at a time, and one of 32 bits from 64 takes
    // the halves in `a` and `b`. NaNs of f32 are left as they come.
    void operate(Fusable operation, u32 half, const Vector& d, const Vector& a, const Vector& b, const Vector& c);
    void unify_nans(const Vector& d, const Vector& value);
    // Leaves a bit for each lane in eax.
    void compare(Fusable operation, const Vector& a, const Vector& b);
    // By a bit for each lane in eax.
    void select(const Vector& d, const Vector& chosen, const Vector& other, bool wide);

    // Likewise. It holds for the `store_active` that follow.
    void set_active();
    // `half` is empty for cells of 32 bits.
    void store_active(const Xbyak::Address& cells, const Vector& value, std::optional<u32> half);

    // The `wanted` words of `d`, from their `places` in bytes past rax. It reads only between `begin` and `end`.
    void gather(const Vector& d, const Words& places, u32 wanted, s32 begin, s32 end);
    void copy_bytes(const Xbyak::RegExp& to, const Xbyak::RegExp& from, u32 bytes);

private:
    Vector second_spare() const { return vector(1); }
    Vector active() const { return vector(2); }

    Xbyak::Address constant(const Words& words);
    Xbyak::Address everywhere(u64 pair);
    Vector half_sized(const Vector& d) const {
        return has_masks_ ? Vector(Xbyak::Ymm(d.getIdx())) : Vector(d.getIdx());
    }
    // It may take `room` for this.
    Vector half_of(const Vector& a, u32 half, const Vector& room);
    void take_words(const Vector& d, const Vector& a, const Vector& b, bool high);
    void narrow_doubles(Fusable operation, const Vector& d, const Vector& a, const Vector& b);
    void multiply_high(const Vector& d, const Vector& a, const Vector& b, bool is_signed);
    // Into the spare register.
    void multiply_wide(const Vector& a, const Vector& b);
    void shift_wide_signed(const Vector& d, const Vector& a, const Vector& amount);
    void funnel_shift(const Vector& d, const Vector& low, const Vector& high, const Vector& amount, bool left);
    void unsigned_to_float(const Vector& d, const Vector& a);
    void unless_nan(const Vector& d, const Vector& value, const Xbyak::Operand& otherwise);
    void float_extreme(const Vector& d, const Vector& a, const Vector& b, bool least);
    void compare_wide(Fusable operation, const Vector& a, const Vector& b);
    void widen(const Vector& d, const Vector& a, u32 half, bool is_signed);
    void to_integer(const Vector& d, const Vector& a, bool nearest);
    void finish_double(const Vector& d, std::initializer_list<Vector> sources);
    void replace_where_nan(const Vector& probe, const Vector& value);
    void expand_bits(const Vector& d, bool wide = false);
    void load_words(const Vector& d, s32 start, u32 words, bool may_read_all);
    void set_mask(u32 words);
    void gather_quarter(const Vector& d, std::span<const s32, 4> places, u32 wanted);
    void gather_by_quarters(const Vector& d, const Words& places, u32 wanted);

    u32 word_lanes_;
    bool has_masks_;
    std::size_t constants_begin_;  // They fill the buffer from its end.
    std::map<Words, std::size_t> constants_;
};

}  // namespace warpchalk
