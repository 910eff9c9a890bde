// Single warp accesses, against what Nsight Compute counted on an H100.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "sim/device/simulation.hpp"
#include "sim/model/access_cost.hpp"

using namespace warpchalk;

namespace {

constexpr u64 probed_bytes = 48 * 1024;

// Each lane takes its offset from the kernel's argument, and makes no access if that is negative.
std::string probe_kernel(std::string_view space, std::string_view op, u32 bytes) {
    const std::string type = bytes == 16 ? "v4.u32" : bytes == 8 ? "v2.u32" : fmt::format("u{}", 8 * bytes);
    const std::string_view value = bytes == 16 ? "{%r4, %r5, %r6, %r7}" : bytes == 8 ? "{%r4, %r5}" : "%r4";
    const std::string access = op == "load" ? fmt::format("ld.{}.{} {}, [%rd5];", space, type, value)
                                            : fmt::format("st.{}.{} [%rd5], {};", space, type, value);
    return fmt::format(R"(
.visible .entry {}_{}_{}(.param .u64 buffer, .param .align 4 .b8 offsets[128]) {{
    .reg .pred %p; .reg .b32 %r<8>; .reg .b64 %rd<6>;
    .shared .align 128 .b8 tile[{}];
    mov.u32 %r1, %tid.x;
    mov.u64 %rd1, offsets;
    mad.wide.u32 %rd2, %r1, 4, %rd1;
    ld.param.s32 %rd3, [%rd2];
    {}
    add.s64 %rd5, %rd4, %rd3;
    setp.ge.s64 %p, %rd3, 0;
    @%p {}
    ret;
}})",
                       space, op, bytes, probed_bytes,
                       space == "global" ? "ld.param.u64 %rd4, [buffer];" : "mov.u64 %rd4, tile;", access);
}

std::string probe_module() {
    std::string ptx = ".version 9.0\n.target sm_90\n.address_size 64\n";
    for (const char* space : {"global", "shared"})
        for (const char* op : {"load", "store"})
            for (const u32 bytes : {1, 2, 4, 8, 16}) ptx += probe_kernel(space, op, bytes);
    return ptx;
}

std::vector<nlohmann::json> measured_accesses() {
    std::ifstream file(WARPCHALK_SOURCE_DIR "/tests/data/hardware/accesses.jsonl");
    std::vector<nlohmann::json> rows;
    for (std::string line; std::getline(file, line);) rows.push_back(nlohmann::json::parse(line));
    return rows;
}

}  // namespace

TEST_CASE("the interpreter counts every measured access as the H100 did", "[cost]") {
    const std::vector<nlohmann::json> rows = measured_accesses();
    REQUIRE(rows.size() == 1459);
    Simulation simulation({.checks = Checks::bounds});
    const Address buffer = AddressPlan().take(1 << 20);
    simulation.apply({host::LoadProgram{{{probe_module()}}}});
    simulation.apply({host::Allocate{buffer, 1 << 20}});
    for (const nlohmann::json& row : rows) {
        std::vector<std::byte> arguments(sizeof buffer + 32 * sizeof(s32));
        std::memcpy(arguments.data(), &buffer, sizeof buffer);
        for (std::size_t lane = 0; lane < 32; ++lane) {
            const s32 offset = row["offsets"][lane].is_null() ? -1 : row["offsets"][lane].get<s32>();
            std::memcpy(arguments.data() + sizeof buffer + lane * sizeof offset, &offset, sizeof offset);
        }
        const std::string kernel = fmt::format("{}_{}_{}", row["space"].get<std::string>(),
                                               row["op"].get<std::string>(), row["bytes"].get<u32>());
        REQUIRE(simulation.apply({host::LaunchKernel{.kernel = kernel, .block = {32}, .arguments = arguments}}) ==
                Outcome::done);
    }

    const Report report = simulation.report();
    CHECK_FALSE(report.has_errors());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const nlohmann::json& row = rows[i];
        const Counts& counts = report.launches.at(i).counts;
        const bool loads = row["op"] == "load";
        CAPTURE(row.dump());
        if (row["space"] == "global") {
            const Traffic& traffic = loads ? counts.global_load : counts.global_store;
            CHECK(traffic.requests == row["requests"].get<u64>());
            CHECK(traffic.transactions == row["sectors"].get<u64>());
        } else {
            const Traffic& traffic = loads ? counts.shared_load : counts.shared_store;
            CHECK(traffic.transactions == row["wavefronts"].get<u64>());
            CHECK(traffic.excess() == row["bank_conflicts"].get<u64>());
        }
    }
}

TEST_CASE("the passes of a shared access serve each lane once, and no bank twice", "[cost]") {
    const Machine& machine = machine_named("h100");
    for (const nlohmann::json& row : measured_accesses()) {
        if (row["space"] != "shared") continue;
        CAPTURE(row.dump());
        Request request{.kind = row["op"] == "load" ? AccessKind::load : AccessKind::store,
                        .width = row["bytes"].get<u32>()};
        for (u32 lane = 0; lane < 32; ++lane) {
            if (row["offsets"][lane].is_null()) continue;
            request.lanes |= lane_bit(lane);
            request.addresses[lane] = row["offsets"][lane].get<u64>();
        }
        const std::vector<LaneMask> passes = shared_passes(machine, request);
        CHECK(passes.size() == row["wavefronts"].get<u64>());
        LaneMask served = 0;
        bool clash = false;
        for (const LaneMask pass : passes) {
            clash = clash || (served & pass) != 0;
            served |= pass;
            for (const u32 a : Lanes{pass}) {
                for (const u32 b : Lanes{pass}) {
                    const u64 apart = request.addresses[a] / 4 - request.addresses[b] / 4;
                    clash = clash || (apart != 0 && apart % 32 == 0);
                }
            }
        }
        CHECK(served == request.lanes);
        CHECK_FALSE(clash);
    }
}
