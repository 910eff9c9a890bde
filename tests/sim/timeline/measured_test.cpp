// The benchmarks of tests/bench/calibrate, done again by the model and held to what an H100 took.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "tests/sim/timeline/program.hpp"
#include "tests/support/measured.hpp"

using namespace warpchalk;
using testing::TimedProgram;

namespace {

constexpr u64 mebibyte = 1 << 20;

void check_measured(const std::string& name, double microseconds, double tolerance = 0.12) {
    INFO(name);
    CHECK_THAT(microseconds, Catch::Matchers::WithinRel(testing::measured(name, "host_timing.txt"), tolerance));
}

}  // namespace

TEST_CASE("launches and events take as long as on an H100") {
    TimedProgram p;
    for (const auto& [name, length] : {std::pair{"launch", 0.0}, {"launch_of_5_us", 5.0}, {"launch_of_20_us", 20.0}}) {
        const auto work = [&] { p.launch(length); };
        check_measured(std::string("timed.idle.") + name, p.between_events(work), 0.15);
        check_measured(std::string("timed.queued.") + name, p.queued(work));
        check_measured(std::string("waited.") + name, p.on_host([&] {
            work();
            p.synchronize();
        }));
    }
    check_measured("timed.idle.nothing", p.between_events([] {}));
    const auto many = [&](u32 count) {
        for (u32 each = 0; each < count; ++each) p.launch(0);
    };
    check_measured("timed.each_of_launches.5000", p.between_events([&] { many(5000); }) / 5000);
    check_measured("gap.launch", p.queued([&] { many(100); }) / 100);
    for (const u32 count : {1U, 4U, 16U, 64U}) {
        std::vector<StreamId> streams;
        while (streams.size() < count) streams.push_back(p.new_stream());
        check_measured("timed.kernels_of_us.1000.streams." + std::to_string(count), p.between_events([&] {
            for (const StreamId stream : streams) p.launch(1000, stream);
        }));
    }
    for (const u32 nodes : {1U, 10U, 1000U})
        check_measured("graph.empty." + std::to_string(nodes) + ".timed",
                       p.between_events([&] { p.launch_graph(nodes); }));
}

TEST_CASE("copies take as long as on an H100") {
    TimedProgram p;
    for (const u64 bytes : {4 * mebibyte, 32 * mebibyte, 256 * mebibyte}) {
        const auto check = [&](const std::string& name, const std::function<void()>& work, double tolerance = 0.12) {
            check_measured("copy." + name + '.' + std::to_string(bytes) + ".timed", p.between_events(work), tolerance);
        };
        check("pageable_in", [&] { p.copy_in(bytes, p.pageable); });
        check("pageable_out", [&] { p.copy_out(bytes, p.pageable); });
        check("pinned_in", [&] { p.copy_in(bytes, p.pinned); });
        check("pinned_out", [&] { p.copy_out(bytes, p.pinned); });
        check("within", [&] { p.note(host::CopyWithin{.size = bytes}, legacy_stream_id); }, 0.2);
        check("fill", [&] { p.note(host::Fill{.size = bytes}, legacy_stream_id); });
    }
    for (const u32 count : {2U, 4U, 8U}) {
        std::vector<StreamId> streams;
        while (streams.size() < count) streams.push_back(p.new_stream());
        check_measured("copy.in_then_out_in_" + std::to_string(count) + "_streams.8388608.timed", p.between_events([&] {
            for (const StreamId stream : streams) {
                p.copy_in(8 * mebibyte, p.pinned, stream);
                p.copy_out(8 * mebibyte, p.pinned, stream);
            }
        }));
    }
}

TEST_CASE("managed pages move as fast as on an H100") {
    TimedProgram p;
    for (const u64 bytes : {mebibyte, 16 * mebibyte, 64 * mebibyte}) {
        const auto check = [&](const std::string& name, double microseconds) {
            check_measured("managed." + name + '.' + std::to_string(bytes), microseconds, 0.2);
        };
        const auto kernel = [&](timeline::MovedBytes moved) {
            return p.between_events([&] { p.launch(0, legacy_stream_id, 1, {moved}); });
        };
        check("fault_in", kernel({.copied = bytes}));
        check("kernel_first_touch", kernel({.fresh = bytes}));
        check("prefetch_in",
              p.between_events([&] { p.note(host::Migrate{0, bytes, true}, legacy_stream_id, "", {bytes}); }));
        check("fault_back_out", p.on_host([&] {
            for (u64 at = 0; at < bytes; at += managed_page_bytes)
                p.note(host::Migrate{bytes * 8 + at, managed_page_bytes}, no_stream, "", {managed_page_bytes});
        }));
    }
}

TEST_CASE("child launches take as long as on an H100") {
    TimedProgram p;
    const double alone = p.queued([&] { p.launch(0); });
    const auto hundred = [&](bool in_one_stream) {
        return p.queued([&] {
            const u32 parent = p.launch(0);
            for (u64 child = 0; child < 100; ++child) p.launch_child(parent, 0, {.stream = in_one_stream ? 0 : child});
        });
    };
    check_measured("children.of_one_thread.100", hundred(true) - alone);
    check_measured("children.of_blocks.100", hundred(false) - alone, 0.2);
    check_measured("children.deep.20", p.queued([&] {
        u32 parent = p.launch(0);
        for (u32 depth = 0; depth < 20; ++depth) parent = p.launch_child(parent, 0);
    }) - alone);
}
