#include "sim/accelerate/fusion/fused_code.hpp"

#if defined(__x86_64__) && !defined(_WIN32)
#include <algorithm>
#include <array>
#include <utility>

#include "sim/accelerate/fusion/vector_assembler.hpp"
#include "sim/isa/memory/transfer.hpp"

namespace warpchalk {
namespace {

// Far more than any instruction takes, in both forms of its run. Only what is used is touched.
constexpr std::size_t code_bytes_per_instruction = 4096;

constexpr bool makes_float(Fusable operation) {
    return operation >= Fusable::float_add && operation <= Fusable::float_abs;
}
// It is done in two halves.
constexpr bool is_wide(Fusable operation) {
    return (operation >= Fusable::widen_signed && operation < Fusable::add_term) ||
           operation == Fusable::wide_add_term || operation == Fusable::wide_load ||
           (operation >= Fusable::wide_equal && operation < Fusable::both);
}

// One vector's worth of a register. Cells of 64 bits take two.
struct Piece {
    Slot slot = ~Slot{0};
    u32 part = 0;  // Of cells of 64 bits: 1 or 2.

    std::optional<u32> half() const { return part != 0 ? std::optional(part - 1) : std::nullopt; }
    auto operator<=>(const Piece&) const = default;
};

constexpr u32 never_read = ~u32{0};

// What an instruction does to one vector.
struct PieceStep {
    const FusedInstruction* instruction = nullptr;
    u32 half = 0;
    Piece result;
    std::array<Piece, 3> sources;
    std::size_t source_count = 0;
    // The steps that next read these values.
    u32 result_read_at = never_read;
    std::array<u32, 3> sources_read_at{};
};

std::vector<PieceStep> piece_steps_of(const FusedRun& run) {
    std::vector<PieceStep> steps;
    for (const FusedInstruction& instruction : run.instructions) {
        const Fusable operation = instruction.operation;
        if (!makes_cells(operation) && !is_comparison(operation)) continue;
        const bool wide = is_wide(operation);
        for (u32 half = 0; half < (wide ? 2U : 1U); ++half) {
            PieceStep& step = steps.emplace_back(&instruction, half);
            if (makes_cells(operation)) step.result = {instruction.slots[0], wide ? half + 1 : 0};
            for (std::size_t i = 1; const char width : source_widths(operation)) {
                const Slot slot = instruction.slots[i++];
                step.sources[step.source_count++] = {slot, width == 'w' ? half + 1 : 0};
                if (width == 'w' && !wide) step.sources[step.source_count++] = {slot, 2};
            }
        }
    }
    std::map<Piece, u32> next_reads;
    const auto next_read = [&](const Piece& piece) -> u32& {
        return next_reads.try_emplace(piece, never_read).first->second;
    };
    for (auto number = static_cast<u32>(steps.size()); number-- > 0;) {
        PieceStep& step = steps[number];
        step.result_read_at = std::exchange(next_read(step.result), never_read);
        const std::size_t sources = step.source_count;
        for (std::size_t i = 0; i < sources; ++i) step.sources_read_at[i] = next_read(step.sources[i]);
        for (std::size_t i = 0; i < sources; ++i) next_read(step.sources[i]) = number;
    }
    return steps;
}

// A FusedFunction's arguments arrive in rdi, rsi, rdx and rcx. The cells are worked on a vector at a time, through the
// whole run. A result that is kept is stored at once, and any other only if its register is needed before it is read.
class FusedEmitter : public VectorAssembler {
public:
    using VectorAssembler::VectorAssembler;

    void* emit(const FusedRun& run) {
        align(16);
        void* const entry = getCurr<void*>();
        run_ = &run;
        steps_ = piece_steps_of(run);
        if (!run.lanes) {
            Xbyak::Label partial;
            cmp(edx, -1);
            jne(partial, T_NEAR);
            emit_form(first_lanes(fused_cells));
            L(partial);
        }
        emit_form(run.lanes);
        return entry;
    }

private:
    struct Held {
        Piece piece;
        u32 read_at = never_read;
        bool raw = false;  // Its NaNs are as the processor made them, which is all the same to float arithmetic.
        bool unsaved = false;
    };

    static Xbyak::Reg64 outcome(int comparison) { return Xbyak::Reg64(Xbyak::Operand::R8 + comparison); }
    Xbyak::Address term(u32 number) const { return ptr[rcx + number * sizeof(u64)]; }
    Xbyak::Address cells(const Piece& piece) const {
        const u32 words = piece.half() ? 2 * cell_ + *piece.half() * word_lanes() : cell_;
        return ptr[rsi + piece.slot + words * sizeof(u32)];
    }
    Vector register_of(const Held& held) const {
        return vector(first_free_register + static_cast<int>(&held - held_.data()));
    }

    void emit_form(std::optional<LaneMask> lanes) {
        const LaneMask all = first_lanes(word_lanes());
        has_outcomes_ = false;
        for (cell_ = 0; cell_ < fused_cells; cell_ += word_lanes()) {
            if (lanes && (*lanes >> cell_ & all) == 0) continue;
            is_partial_ = !lanes || (*lanes >> cell_ & all) != all;
            if (is_partial_) {
                rorx(eax, edx, static_cast<u8>(cell_));
                set_active();
            }
            held_.assign(static_cast<std::size_t>(register_count() - first_free_register), {});
            comparisons_.clear();
            for (step_ = 0; step_ < steps_.size(); ++step_) emit_step(steps_[step_]);
            has_outcomes_ = true;
        }
        // Other lanes than a vector's own may read these, or have read what they replace.
        for (const FusedInstruction& instruction : run_->instructions)
            if (is_store(instruction.operation)) store(instruction);
        finish_predicates();
        vzeroupper();
        ret();
    }

    void save(const Held& held) {
        const Vector value = held.raw ? spare() : register_of(held);
        if (held.raw) unify_nans(value, register_of(held));
        is_partial_ ? store_active(cells(held.piece), value, held.piece.half()) : vmovaps(cells(held.piece), value);
    }

    // The one whose value is needed last.
    Held& take_register(Held taker) {
        Held& held = *std::ranges::max_element(held_, {}, &Held::read_at);
        if (held.unsaved && held.read_at != never_read) save(held);
        return held = taker;
    }

    Held& source(const Piece& piece, Fusable reader) {
        const auto found = std::ranges::find(held_, piece, &Held::piece);
        Held& held = found != held_.end() ? *found : take_register({piece, step_});
        if (found == held_.end()) vmovaps(register_of(held), cells(piece));
        if (!makes_float(reader) && std::exchange(held.raw, false)) unify_nans(register_of(held), register_of(held));
        return held;
    }

    void emit_step(const PieceStep& step) {
        const FusedInstruction& instruction = *step.instruction;
        const Fusable operation = instruction.operation;
        const std::size_t count = step.source_count;
        std::array<Held*, 3> sources{};
        std::array<Vector, 3> values{spare(), spare(), spare()};
        for (std::size_t i = 0; i < count; ++i)
            values[i] = register_of(*(sources[i] = &source(step.sources[i], operation)));
        for (std::size_t i = 0; i < count; ++i) sources[i]->read_at = step.sources_read_at[i];
        const auto& [a, b, c] = values;
        if (is_comparison(operation)) return add_outcome(instruction, step.half, a, b);

        for (Held& held : held_)
            if (held.piece == step.result) held = {};
        Held& result = take_register({step.result, step.result_read_at, makes_float(operation), !instruction.kept});
        const Vector d = register_of(result);
        if (is_select(operation)) {
            read_choice(instruction.slots[3], step.half);
            select(d, a, b, operation == Fusable::wide_select);
        } else if (operation == Fusable::add_term) {
            vpbroadcastd(spare(), term(instruction.mode));
            vpaddd(d, a, spare());
        } else if (operation == Fusable::wide_add_term) {
            vpbroadcastq(spare(), term(instruction.mode));
            vpaddq(d, a, spare());
        } else if (instruction.pattern != nullptr) {
            load(instruction, step.result, d);
        } else {
            operate(operation, step.half, d, a, b, c);
        }
        if (instruction.kept) save(result);
    }

    void find_first_lane(const FusedInstruction& access) {
        mov(rax, term(access.mode));
        add(rax, ptr[rdi + access.offset * sizeof(u64)]);
    }

    void load(const FusedInstruction& instruction, const Piece& piece, const Vector& d) {
        const WarpAccess& access = instruction.pattern->access;
        Words places{};
        u32 wanted = 0;
        for (u32 item = 0; item < word_lanes(); ++item) {
            const u32 lane = cell_ + (piece.half() ? (*piece.half() * word_lanes() + item) / 2 : item);
            if (!has_lane(access.lanes, lane)) continue;
            const u32 within = instruction.skip + (piece.half() ? item % 2 * u32{sizeof(u32)} : 0);
            places[item] = instruction.pattern->narrow_offsets[lane] + static_cast<s32>(within);
            wanted |= 1U << item;
        }
        find_first_lane(instruction);
        const auto lowest = static_cast<s32>(access.lowest);
        gather(d, places, wanted, lowest, lowest + static_cast<s32>(access.span));
    }

    // Lanes whose addresses follow one another move together.
    void store(const FusedInstruction& instruction) {
        const auto& offsets = instruction.pattern->narrow_offsets;
        const u32 size = instruction.operation == Fusable::wide_store ? sizeof(u64) : sizeof(u32);
        find_first_lane(instruction);
        for (LaneMask left = instruction.pattern->access.lanes; left != 0;) {
            const u32 first = lowest_lane(left);
            u32 end = first + 1;
            while (has_lane(left, end) && offsets[end] == offsets[end - 1] + static_cast<s32>(size)) ++end;
            copy_bytes(rax + (offsets[first] + static_cast<s32>(instruction.skip)),
                       rsi + instruction.slots[1] + first * size, (end - first) * size);
            left &= ~first_lanes(end);
        }
    }

    int first_cell_of(u32 half) const { return static_cast<int>(cell_ + half * word_lanes() / 2); }

    // Adds a bit for each of this vector's cells.
    void add_outcome(const FusedInstruction& instruction, u32 half, const Vector& a, const Vector& b) {
        if (half == 0) comparisons_.push_back(&instruction);
        const Xbyak::Reg64 bits = outcome(static_cast<int>(comparisons_.size()) - 1);
        compare(instruction.operation, a, b);
        if (first_cell_of(half) != 0) shl(rax, first_cell_of(half));
        has_outcomes_ || half != 0 ? or_(bits, rax) : mov(bits, rax);
    }

    // Leaves this vector's bits of a predicate in eax.
    void read_choice(Slot predicate, u32 half) {
        int latest = static_cast<int>(comparisons_.size()) - 1;
        while (latest >= 0 && comparisons_[static_cast<std::size_t>(latest)]->slots[0] != predicate) --latest;
        latest >= 0 ? take_outcome(*comparisons_[static_cast<std::size_t>(latest)], latest)
                    : mov(rax, qword[rsi + predicate]);
        if (first_cell_of(half) != 0) shr(rax, first_cell_of(half));
    }

    // A failed check leaves bits in edi.
    void finish_predicates() {
        xor_(edi, edi);
        int comparisons = 0;
        for (const FusedInstruction& instruction : run_->instructions) {
            if (instruction.operation < Fusable::short_equal) continue;
            if (instruction.operation == Fusable::check) {
                mov(eax, instruction.mode);
                xor_(eax, dword[rsi + instruction.slots[1]]);
                and_(eax, edx);
                or_(edi, eax);
                continue;
            }
            is_comparison(instruction.operation) ? take_outcome(instruction, comparisons++) : combine(instruction);
            mov(rcx, qword[rsi + instruction.slots[0]]);
            xor_(rax, rcx);
            and_(rax, rdx);
            xor_(rax, rcx);
            mov(qword[rsi + instruction.slots[0]], rax);
        }
        mov(eax, edi);
    }

    // These two leave a predicate's new value in rax.
    void take_outcome(const FusedInstruction& instruction, int comparison) {
        mov(rax, outcome(comparison));
        if (instruction.mode != 0) not_(rax);
    }

    void combine(const FusedInstruction& instruction) {
        mov(rax, qword[rsi + instruction.slots[1]]);
        mov(rcx, qword[rsi + instruction.slots[2]]);
        if ((instruction.mode & 1) != 0) not_(rax);
        if ((instruction.mode & 2) != 0) not_(rcx);
        if (instruction.operation == Fusable::both) and_(rax, rcx);
        if (instruction.operation == Fusable::either) or_(rax, rcx);
        if (instruction.operation == Fusable::just_one) xor_(rax, rcx);
    }

    const FusedRun* run_ = nullptr;
    std::vector<PieceStep> steps_;
    bool has_outcomes_ = false;  // Of an earlier vector.
    // These are of the vector being worked on.
    u32 cell_ = 0;  // Its first.
    bool is_partial_ = false;
    u32 step_ = 0;
    std::vector<Held> held_;
    std::vector<const FusedInstruction*> comparisons_;
};

}  // namespace

FusedCode generate_fused_code(std::span<const FusedRun* const> runs) {
    if (runs.empty()) return {};
    std::size_t instructions = 1;
    for (const FusedRun* run : runs) instructions += run->instructions.size();
    try {
        const auto emitter =
            std::make_shared<FusedEmitter>(instructions * code_bytes_per_instruction, vectorized::word_lanes());
        FusedCode code{.owner = emitter};
        for (const FusedRun* run : runs) code.entries.push_back(emitter->emit(*run));
        emitter->seal();
        return code;
    } catch (const Xbyak::Error&) {
        return {};
    }
}

}  // namespace warpchalk
#else
warpchalk::FusedCode warpchalk::generate_fused_code(std::span<const FusedRun* const> /*runs*/) {
    return {};
}
#endif
