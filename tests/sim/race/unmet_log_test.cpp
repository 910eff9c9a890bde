// The log of accesses that cannot race yet must give the exact detector all of them, as they came.
#include "sim/analysis/race/unmet_log.hpp"

#include <catch2/catch_test_macros.hpp>
#include <map>
#include <random>

#include "sim/machine/memory_access.hpp"

namespace warpchalk::race {
namespace {

// Tells of each byte whether two threads have touched it, and one has written it.
class ByteHistory {
public:
    bool may_race(Address address, u32 size, u64 thread, bool writes) {
        bool meets = false;
        for (u32 byte = 0; byte < size; ++byte) {
            Use& use = uses_.try_emplace(address + byte, Use{thread, nobody}).first->second;
            meets = meets || (writes ? use.toucher != thread : use.writer != nobody && use.writer != thread);
            if (use.toucher != thread) use.toucher = several;
            if (writes) use.writer = use.writer == nobody || use.writer == thread ? thread : several;
        }
        return meets;
    }

private:
    static constexpr u64 nobody = ~u64{0};
    static constexpr u64 several = nobody - 1;
    struct Use {
        u64 toucher;
        u64 writer;
    };

    std::map<Address, Use> uses_;
};

TEST_CASE("the log of unmet accesses holds back only what cannot race, and loses nothing", "[unmet]") {
    using Told = std::tuple<u64, u8, u64, Time, Pc, u32, Time, Time, std::vector<Address>>;
    const auto told_of = [](const Access& access, Standing standing) {
        std::vector<Address> addresses;
        for (const u32 lane : Lanes{access.lanes})
            addresses.push_back(access.first + static_cast<u64>(access.offset_of(lane)));
        const Event& event = access.event;
        return Told{event.block,       event.warp,         event.instruction,  event.time, event.pc,
                    event.role.bits(), standing.passed_at, standing.synced_at, addresses};
    };
    std::mt19937 random(22);
    UnmetLog log;
    u64 held_back = 0;
    for (int launch = 0; launch < 60; ++launch, log.clear()) {
        std::vector<Told> made;
        std::vector<Told> told;
        ByteHistory history;
        const auto flush = [&] {
            log.flush([&](const Access& access, Standing standing) { told.push_back(told_of(access, standing)); },
                      [](BlockFootprint&, u64) {});
        };
        const u32 warp_size = std::array{32U, 32U, 4U, 64U}[random() % 4];
        const u32 element = 1U << random() % 4;
        const u32 stride = element * (1 + random() % 2);
        const u32 sites = 1 + random() % 4;
        const u32 trips = 1 + random() % 6;
        log.prepare(warp_size, random() % 6 == 0 ? 4 : element);
        for (u32 turn = 0; turn < 160; ++turn) {
            // Now and then an access leaves its steady course, reads a neighbour's, or has lanes of its own.
            const u32 trip = turn / sites;
            const u32 stray = random() % 50 == 0 ? random() % 4096 * element : random() % 30 == 0 ? stride : 0;
            const u32 width = random() % 20 == 0 ? 1 : element;
            const u32 inner = random() % (element / width);
            const LaneMask lanes = first_lanes(warp_size) & (random() % 10 == 0 ? random() | 2 : ~LaneMask{0});
            Request request{.width = width, .lanes = lanes};
            for (const u32 lane : Lanes{request.lanes})
                request.addresses[lane] = device_addresses_begin + 65000 + (trip * warp_size + lane) * stride + stray +
                                          inner + (turn % sites / 3 << 20);
            if (random() % 100 == 0) request.addresses[0] = request.addresses[1];
            std::array<s64, max_lanes> offsets{};
            WarpAccess access;
            describe_addresses(request, request.lanes, offsets, access);
            const Event event{trip / trips / 4,      turn % (trips * sites), trip % trips,
                              turn % sites,          {.writes = turn % 2},   static_cast<u8>(trip / trips % 4),
                              static_cast<u8>(width)};
            const Standing standing{trip % trips / 2, trip % 3};
            made.push_back(told_of({event, access.lanes, access.first, access.offsets}, standing));

            bool meets = false;
            for (const u32 lane : Lanes{access.lanes})
                meets |= history.may_race(access.address(lane), width, trip / trips * max_lanes + lane, turn % 2 != 0);
            if (log.take(event, access, standing, false)) {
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
    CHECK(held_back > 60 * 160 * 2 / 3);
}

// Each part is a tile of one array.
class Tiles final : public BlockFootprint {
public:
    void add(const Region& region, u64 rows, u64 columns, u64 pitch, bool loads, bool stores) {
        parts_.push_back({region, loads, stores ? rows * columns : 0});
        ByteSet& set = sets_.emplace_back();
        for (u64 row = 0; row < rows; ++row) set.stretches.push_back({row * pitch, columns});
    }
    std::span<const Part> parts() const override { return parts_; }
    const ByteSet& bytes(std::size_t part, Use /*use*/) override { return sets_[part]; }
    void send(u64 /*block*/, u32 /*place*/, Observer& /*observer*/) override {}

private:
    std::vector<Part> parts_;
    std::vector<ByteSet> sets_;
};

TEST_CASE("traced blocks are held back just if they cannot race, however they sweep an array", "[unmet]") {
    const Region region{Space::global, device_addresses_begin, 1 << 20};
    std::mt19937 random(5);
    UnmetLog log;
    log.prepare(32, 1);
    u32 refused = 0;
    for (int launch = 0; launch < 400; ++launch, log.clear()) {
        const u64 rows = 1 + random() % 3;
        const u64 columns = 1 + random() % 6;
        const u64 across = 2 + random() % 4;
        const u64 pitch = across * columns + random() % 3 - 1;
        const u32 order = random() % 3;
        const auto tiles = std::make_shared<Tiles>();
        const u32 use = random() % 4;
        tiles->add(region, rows, columns, pitch, use < 2, use != 0);
        if (random() % 3 == 0) tiles->add(region, 1, columns, pitch, true, false);
        const std::shared_ptr<BlockFootprint> footprint = tiles;
        const u64 parts = first_lanes(static_cast<u32>(tiles->parts().size()));
        ByteHistory history;
        bool meets = false;
        for (u64 block = 0; block < across * across && !meets; ++block) {
            const u64 place = order == 2 ? across * across - 1 - block : block;
            const auto [x, y] =
                order == 1 ? std::pair{place / across, place % across} : std::pair{place % across, place / across};
            const u64 all_bytes = across * rows * pitch;
            const std::array<u64, 2> shifts{random() % 25 == 0 ? random() % all_bytes : y * rows * pitch + x * columns,
                                            random() % 12 == 0 ? random() % all_bytes : all_bytes + 8 + x};
            const auto touch = [&](u64 offset, u64 size, u64 party, bool writes) {
                meets |= history.may_race(offset, static_cast<u32>(size), party, writes);
            };
            CAPTURE(launch, block);
            if (random() % 8 == 0) {
                const WarpAccess access{.width = 1,
                                        .lanes = 1,
                                        .region = region,
                                        .first = region.begin + shifts[0],
                                        .span = 1,
                                        .dense = true};
                const Event event{.block = block, .role = {.writes = use % 2}, .width = 1};
                touch(shifts[0], 1, 2 * block, event.role.writes);
                REQUIRE(log.take(event, access, {}, false) == !meets);
                continue;
            }
            for (const u32 part : Lanes{parts})
                for (const auto& [offset, size] : tiles->bytes(part, {}).stretches)
                    touch(shifts[part] + offset, size, 2 * block + part, part == 0 && use != 0);
            const TracedBlock traced{footprint, block, shifts};
            REQUIRE(log.can_take(traced, parts) == !meets);
            if (!meets) log.take(traced, parts);
        }
        refused += meets ? 1 : 0;
    }
    CHECK(refused > 100);
    CHECK(refused < 300);
}

}  // namespace
}  // namespace warpchalk::race
