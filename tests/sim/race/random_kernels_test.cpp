// Seeded kernels of a few statements, one to a line, judged by the detector and by the oracle.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstring>
#include <random>

#include "sim/device/runner.hpp"
#include "tests/sim/race/kernels.hpp"
#include "tests/sim/race/oracle.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// What a kernel may hold besides plain accesses and barriers of the block and the warp. In an `orderly` one most
// threads keep to bytes of their own, so that the filters before the exact detector pass it, or only just fail to.
enum class Mix : u8 { orderly, exits, counted_barriers, flags, tickets };

constexpr u32 random_blocks = 3;
constexpr u32 random_threads = 72;
constexpr u32 random_bytes = 2048;

class RandomKernel {
public:
    RandomKernel(u32 seed, Mix mix)
        : random_(seed), mix_(mix), space_(pick({"global", "shared"})), width_(pick({1U, 2U, 4U, 4U, 4U, 8U})) {
        if (mix == Mix::orderly) {
            add_orderly_statements();
            return;
        }
        const u32 statements = 4 + below(mix >= Mix::flags ? 14 : 8);
        for (u32 line = 1; line <= statements; ++line) {
            body_ += fmt::format(".loc 1 {} 0\n", line);
            add_statement();
        }
    }

    std::string ptx() const {
        return fmt::format(R"(.version 8.0
.target sm_90
.address_size 64
.file 1 "random.cu"
.visible .entry k(.param .u64 memory) {{
.reg .pred %p<2>; .reg .b32 %t, %b, %l, %w, %r<3>; .reg .b64 %global, %shared, %a, %v;
.shared .align 16 .b8 s[{}];
.loc 1 99 0
ld.param.u64 %global, [memory]; mov.u64 %shared, s; mov.u64 %v, 0;
mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; and.b32 %l, %t, 31; shr.u32 %w, %t, 5;
{}ret;
}}
)",
                           random_bytes, body_);
    }

private:
    u32 below(u32 end) { return static_cast<u32>(random_() % end); }
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(static_cast<u32>(choices.size()))];
    }
    u32 some_lanes() { return pick({~0U, ~0U, 0xffffU, 0x5555'5555U, 1U, 3U, 6U, static_cast<u32>(random_())}); }

    // Sets %p0 in these lanes of these warps of these blocks.
    void choose(u32 lanes, u32 warps, u32 blocks) {
        body_ += fmt::format(
            "shr.u32 %r0, {}, %l; shr.u32 %r1, {}, %w; and.b32 %r0, %r0, %r1; shr.u32 %r1, {}, %b;\n"
            "and.b32 %r0, %r0, %r1; and.b32 %r0, %r0, 1; setp.eq.u32 %p0, %r0, 1;\n",
            lanes, warps, blocks);
    }
    void choose_few() {
        const u32 lanes = pick({1U, 1U, 1U, 2U, 6U});
        const u32 warps = pick({1U, 1U, 2U, 3U});
        choose(lanes, warps, pick({1U, 2U, 4U, 7U}));
    }

    void add_plain_access() {
        const u32 width = below(5) == 0 ? pick({1U, 4U, 8U}) : width_;
        const bool stores = below(2) == 0;
        if (mix_ >= Mix::flags) {
            choose_few();
        } else {
            const u32 lanes = some_lanes();
            const u32 warps = pick({7U, 7U, 1U, 2U, 6U});
            choose(lanes, warps, pick({7U, 7U, 1U, 4U}));
        }
        const u32 stride = mix_ >= Mix::flags ? below(2) : pick({1U, 1U, 1U, 1U, 2U, 3U, 33U, stores ? 1U : 0U});
        const u32 flip = pick({0U, 0U, 0U, 1U, 16U, 32U});
        const u32 per_block = mix_ >= Mix::flags ? 0 : pick({80U, 80U, 80U, 80U, 0U});
        const u32 shift = pick({0U, 0U, 0U, 0U, 1U, 5U});
        body_ += fmt::format(
            "xor.b32 %r0, %t, {}; mad.lo.u32 %r0, %r0, {}, {}; mad.lo.u32 %r0, %b, {}, %r0; rem.u32 %r0, %r0, {};\n"
            "mul.wide.u32 %a, %r0, {}; add.u64 %a, %a, %{};\n",
            flip, stride, shift, per_block, (random_bytes - 8) / width, width, space_);
        add_transfer(stores, width);
    }

    void add_transfer(bool stores, u32 width) {
        body_ += stores ? fmt::format("@%p0 st.{}.u{} [%a], %v;\n", space_, 8 * width)
                        : fmt::format("@%p0 ld.{}.u{} %v, [%a];\n", space_, 8 * width);
    }

    void add_warp_sync(u32 lanes) {
        choose(lanes, 7, 7);
        body_ += fmt::format("@%p0 bar.warp.sync {};\n", lanes);
    }

    // To the element whose index is in %r0, or to a part of it.
    void add_element_access(bool stores) {
        const u32 width = below(4) == 0 ? std::min(width_, pick({1U, 2U, 4U})) : width_;
        body_ += fmt::format("mad.wide.u32 %a, %r0, {}, %{}; add.u64 %a, %a, {};\n", width_, space_,
                             below(width_ / width) * width);
        if (stores && width == 4 && below(4) == 0) {
            body_ += fmt::format("@%p0 red.{}.add.u32 [%a], 1;\n", space_);
        } else {
            add_transfer(stores, width);
        }
    }

    void add_orderly_statements() {
        const u32 flip = pick({0U, 0U, 5U});
        const u32 stride = width_ < 8 ? pick({1U, 2U}) : 1;
        const auto add_access_of = [&](std::string_view thread) {
            const u32 lanes = some_lanes();
            choose(lanes, pick({7U, 7U, 1U, 6U}), 7);
            body_ += fmt::format("{} xor.b32 %r0, %r0, {}; mad.lo.u32 %r0, %b, {}, %r0; mul.lo.u32 %r0, %r0, {};\n",
                                 thread, flip, random_threads, stride);
            add_element_access(below(2) == 0);
        };
        for (u32 left = 4 + below(10); left != 0; --left) {
            body_ += fmt::format(".loc 1 {} 0\n", 1 + below(6));
            const u32 choice = below(12);
            if (choice < 6) {
                add_access_of("mov.b32 %r0, %t;");
            } else if (choice < 9) {
                const auto add_sync = [&] {
                    const u32 kind = below(8);
                    if (kind < 4) add_warp_sync(kind == 0 ? some_lanes() : ~0U);
                    if (kind > 4) body_ += "bar.sync 0;\n";
                };
                add_sync();
                add_access_of(below(3) != 0 ? "xor.b32 %r0, %t, 1;" : "add.u32 %r0, %t, 32; rem.u32 %r0, %r0, 72;");
                add_sync();
            } else {
                // A table past the threads' elements, which is seldom written.
                const bool stores = below(10) == 0;
                stores ? choose_few() : choose(some_lanes(), 7, 7);
                body_ += fmt::format("and.b32 %r0, %t, {}; add.u32 %r0, %r0, {};\n", pick({0U, 3U, 31U}),
                                     random_bytes / width_ - 32);
                add_element_access(stores);
            }
        }
    }

    void add_atomic() {
        choose_few();
        const std::string_view scope = mix_ == Mix::tickets ? "gpu" : pick({"gpu", "gpu", "gpu", "gpu", "cta"});
        const std::string address = fmt::format("[%{}+{}]", space_, below(8) == 0 ? 0 : random_bytes - 4);
        const std::string_view release = pick({"relaxed", "release"});
        switch (below(mix_ == Mix::tickets ? 6 : 4)) {
            case 0:
                body_ += fmt::format("@%p0 red.{}.{}.{}.add.u32 {}, 1;\n", release, scope, space_, address);
                break;
            case 1:
                body_ += fmt::format("@%p0 st.{}.{}.{}.u32 {}, 1;\n", release, scope, space_, address);
                break;
            case 2:
            case 3:
                body_ += fmt::format("@%p0 ld.acquire.{}.{}.u32 %r2, {};\n", scope, space_, address);
                break;
            default:
                body_ += fmt::format("@%p0 atom.{}.{}.{}.add.u32 %r2, {}, 1; setp.eq.u32 %p1, %r2, 0;\n", release,
                                     scope, space_, address);
        }
    }

    void add_special() {
        if (mix_ == Mix::exits) {
            const u32 lanes = some_lanes();
            choose(lanes, 1U << below(3), 7);
            body_ += "@%p0 ret;\n";
        } else if (mix_ == Mix::counted_barriers) {
            const u32 first = below(3);
            ++barriers_;
            choose(~0U, 1U << first, 7);
            body_ += fmt::format("@%p0 bar.{} {}, 64;\n", pick({"sync", "arrive"}), barriers_);
            choose(~0U, 1U << (first + 1) % 3, 7);
            body_ += fmt::format("@%p0 bar.sync {}, 64;\n", barriers_);
        } else if (below(3) == 0) {
            choose(some_lanes(), 7, 7);
            body_ += fmt::format("@%p0 membar.{};\n", pick({"gl", "gl", "cta"}));
        } else {
            add_atomic();
        }
    }

    void add_statement() {
        const u32 choice = below(mix_ >= Mix::flags ? 14 : 9);
        if (choice < 5) return add_plain_access();
        if (choice == 5) {
            body_ += "bar.sync 0;\n";
        } else if (choice == 6) {
            add_warp_sync(some_lanes());
        } else {
            add_special();
        }
    }

    std::mt19937 random_;
    Mix mix_;
    std::string_view space_;
    u32 width_;
    u32 barriers_ = 0;
    std::string body_;
};

std::set<u32> lines_by_detector(const std::string& ptx, Schedule schedule, RaceOracle& oracle) {
    const Address memory = AddressPlan().take(random_bytes);
    std::vector<std::byte> arguments(sizeof memory);
    std::memcpy(arguments.data(), &memory, sizeof memory);
    Runner runner({.build = Build::optimised, .schedule = schedule}, {});
    runner.set_hooks({.observer = &oracle});
    runner.apply({host::AddSource{{"random.cu", "random.cu", std::string(100, '\n')}}});
    runner.apply({host::LoadProgram{{{ptx}}}});
    runner.apply({host::Allocate{memory, random_bytes}});
    const Outcome outcome = runner.apply({host::LaunchKernel{0, "k", {random_blocks}, {random_threads}, 0, arguments}});
    INFO(runner.report().unsupported);
    REQUIRE(outcome == Outcome::done);
    return lines_of(races_of(runner.report()));
}

}  // namespace

TEST_CASE("random kernels race on the lines on which the oracle says that they do", "[race]") {
    constexpr u32 kernels = 120;
    const Mix mix = GENERATE(Mix::orderly, Mix::exits, Mix::counted_barriers, Mix::flags, Mix::tickets);
    u32 clean = 0;
    for (u32 seed = 0; seed < kernels; ++seed) {
        const std::string ptx = RandomKernel(seed, mix).ptx();
        std::set<std::set<u32>> verdicts;
        for (const Schedule schedule : every_schedule) {
            CAPTURE(mix, seed, name_of(schedule), ptx);
            RaceOracle oracle(random_blocks, random_threads);
            const std::set<u32> found = lines_by_detector(ptx, schedule, oracle);
            verdicts.insert(found);
            // A ticket stands in for the atomic writes before it, whose lines then go unnamed.
            if (mix != Mix::tickets) REQUIRE(found == oracle.racing_lines());
            REQUIRE(std::ranges::includes(oracle.racing_lines(), found));
            REQUIRE(found.empty() == oracle.racing_lines().empty());
        }
        // Only what an atomic read sees depends on the schedule.
        if (mix < Mix::flags) CHECK(verdicts.size() == 1);
        clean += static_cast<u32>(verdicts.count({}));
    }
    CHECK(clean > kernels / 10);
    CHECK(clean < kernels - kernels / 10);
}
