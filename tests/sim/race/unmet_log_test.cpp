// The log of accesses that have met no other must give the exact detector all of them, as they came.
#include "sim/analysis/race/unmet_log.hpp"

#include <catch2/catch_test_macros.hpp>
#include <map>
#include <random>

#include "sim/machine/memory_access.hpp"

namespace warpchalk::race {
namespace {

TEST_CASE("the log of unmet accesses holds back only what cannot race, and loses nothing", "[unmet]") {
    using Told = std::tuple<u64, u8, u64, Time, Pc, u32, std::vector<Address>>;
    const auto told_of = [](const Access& access) {
        std::vector<Address> addresses;
        for (const u32 lane : Lanes{access.lanes})
            addresses.push_back(access.first + static_cast<u64>(access.offset_of(lane)));
        const Event& event = access.event;
        return Told{event.block, event.warp, event.instruction, event.time, event.pc, event.role.bits(), addresses};
    };
    std::mt19937 random(22);
    UnmetLog log;
    u64 held_back = 0;
    for (int launch = 0; launch < 40; ++launch, log.clear()) {
        std::vector<Told> made;
        std::vector<Told> told;
        std::map<Address, std::tuple<u64, u32, u32>> owners;
        const auto flush = [&] {
            log.flush([&](const Access& access) { told.push_back(told_of(access)); }, [](BlockFootprint&, u64) {});
        };
        const u32 width = 1U << random() % 4;
        const u32 stride = width * (1 + random() % 2);
        const u32 sites = 1 + random() % 3;
        const u32 trips = 1 + random() % 6;
        for (u32 turn = 0; turn < 240; ++turn) {
            // Now and then an access leaves its steady course, or has lanes of its own.
            const u32 trip = turn / sites;
            const u32 stray = random() % 50 == 0 ? random() % 4096 * width : 0;
            Request request{.width = width, .lanes = random() % 40 == 0 ? random() | 1 : first_lanes(32)};
            for (const u32 lane : Lanes{request.lanes})
                request.addresses[lane] =
                    device_addresses_begin + 65000 + (trip * 32 + lane) * stride + stray + (turn % sites / 2 << 20);
            if (random() % 100 == 0) request.addresses[1] = request.addresses[0];
            std::array<s64, max_lanes> offsets{};
            WarpAccess access;
            describe_addresses(request, request.lanes, offsets, access);
            const Event event{trip / trips / 4,      turn % (trips * sites), trip % trips,
                              turn % sites,          {.writes = turn % 2},   static_cast<u8>(trip / trips % 4),
                              static_cast<u8>(width)};
            made.push_back(told_of({event, access.lanes, access.first, access.offsets}));

            bool meets = false;
            for (const u32 lane : Lanes{access.lanes}) {
                const std::tuple thread{event.block, u32{event.warp}, lane};
                for (u32 byte = 0; byte < width; ++byte)
                    meets |= owners.try_emplace(access.address(lane) + byte, thread).first->second != thread;
            }
            if (log.take(event, access, 32)) {
                REQUIRE_FALSE(meets);
                ++held_back;
                continue;
            }
            flush();
            told.push_back(made.back());
        }
        flush();
        REQUIRE((told == made));
    }
    CHECK(held_back > 40 * 240 / 2);
}

}  // namespace
}  // namespace warpchalk::race
