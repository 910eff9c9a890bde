#include "gui/model/threads/sm_picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/phrases.hpp"
#include "gui/model/threads/cells.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/machine/residency.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_in_pile = 32;
constexpr std::size_t most_sms_drawn = 8;
// Schedules shuffle blocks only among near neighbours, or among as many as a GPU can hold.
constexpr u64 dealing_reach = 5000;

DispatchedBlock dealt_block(const Launch& launch, u64 block) {
    return {block, index_text(block, launch.grid), block_hue(launch.grid, block)};
}

void add_limits(const Launch& launch, bool hidden, SmPicture& picture) {
    constexpr u64 most_registers = 255;
    constexpr u64 register_granule = 8;
    constexpr u64 schedulers = 4;
    const Machine& machine = launch.machine();
    const Limits& limits = machine.limits;
    const u64 threads = round_up(launch.block.count(), machine.warp_size);
    const u64 asked = u64{launch.kernel->static_shared_bytes} + launch.dynamic_shared_bytes;
    const u32 registers = registers_of(*launch.kernel);
    const Residency room = residency_of(machine, launch.block.count(), asked, registers);
    const float kilobytes = real(limits.shared_bytes_per_multiprocessor) / 1024;
    picture.limits = {
        {"threads", fmt::format("{} ÷ {}", with_commas(limits.threads_per_multiprocessor), with_commas(threads)),
         room.by_threads, real(threads) / real(limits.threads_per_multiprocessor)},
        {"shared memory", fmt::format("{} KB ÷ ({:.3g} + 1 reserved)", kilobytes, real(asked) / 1024),
         room.by_shared_memory, (real(asked) / 1024 + 1) / kilobytes},
        {"block slots", fmt::format("{} ÷ 1", room.by_block_places), room.by_block_places,
         1 / real(room.by_block_places)},
    };
    picture.warp_places = limits.threads_per_multiprocessor / machine.warp_size;
    picture.warps_in_block = static_cast<u32>(threads / machine.warp_size);
    if ((picture.close_up && registers != 0) ||
        room.by_registers < std::min({room.by_threads, room.by_shared_memory, room.by_block_places})) {
        const u64 seats = threads_with_registers(limits, registers);
        picture.limits.push_back(
            {"registers", fmt::format("{} threads of {} ÷ {}", with_commas(seats), registers, with_commas(threads)),
             room.by_registers, real(threads) / real(seats)});
    }
    if (hidden) {
        for (ResidencyLimit& limit : picture.limits) limit.blocks.reset();
        picture.resident = 1;
        picture.verdict = "Each bar is all that one SM of an H100 has. Each piece is what one of these blocks takes.";
        return;
    }

    picture.resident = room.blocks();
    std::vector<std::string> binding;
    for (ResidencyLimit& limit : picture.limits) {
        limit.binding = limit.blocks == picture.resident;
        if (limit.binding) binding.push_back(limit.resource);
    }
    picture.verdict = fmt::format("One SM of an H100 holds {} of these, limited by {}: {} occupancy.",
                                  counted(picture.resident, "block"), listed(binding),
                                  percent_text(picture.resident * threads, limits.threads_per_multiprocessor));
    const u64 seats = round_up(std::max<u64>(1, picture.resident) * threads, schedulers * machine.warp_size);
    const u64 allowed = limits.registers_per_multiprocessor / seats / register_granule * register_granule;
    const std::string known =
        registers == 0 ? "Registers are not known from PTX" : fmt::format("A thread has {} registers", registers);
    picture.registers = allowed >= most_registers
                            ? known + ", but here they could not be the limit."
                            : fmt::format("{}: above {} a thread, fewer blocks would fit.", known, allowed);
}

class BlockDispatcher {
public:
    explicit BlockDispatcher(const Session& session)
        : run_(*session.run),
          moment_(session.moment),
          launch_(*moment_.launch),
          now_(moment_.position),
          last_(std::min(launch_.grid.count() - 1, moment_.warp.block + dealing_reach)),
          first_(moment_.warp.block - std::min(moment_.warp.block, dealing_reach)) {}

    void deal(SmPicture& picture) {
        run_.replay.seek(now_);
        const Residents residents = run_.replay.residents();
        picture.finished = residents.done;
        picture.waiting.count = launch_.grid.count() - residents.started;
        const Trace& trace = moment_.trace(run_);
        u64 places = std::max<u64>(1, residents.places);
        for (const auto& [id, warp] : trace.warps) places = std::max<u64>(places, warp.place + 1);
        picture.sms.resize(std::min<u64>(places, most_sms_drawn));
        for (const ResidentBlock& block : residents.blocks) {
            if (block.place < picture.sms.size()) seat(block, picture.sms[block.place]);
        }
        queue(trace, residents, picture);
        picture.honesty =
            fmt::format("The picture is not timed: this run keeps {} going at once, {}. An H100 has {} SMs.",
                        counted(places, "block"),
                        places > picture.sms.size() ? fmt::format("of which {} are drawn", picture.sms.size())
                        : places == 1               ? "drawn on one SM"
                                                    : "drawn one to an SM",
                        launch_.machine().limits.multiprocessors);
    }

private:
    void seat(const ResidentBlock& block, SmSlot& sm) const {
        sm.running = dealt_block(launch_, block.block);
        for (std::size_t warp = 0; warp < block.live.size(); ++warp) {
            sm.warps.push_back(block.live[warp] == 0 ? BlockStage::finished
                               : block.ready[warp]   ? BlockStage::running
                                                     : BlockStage::waiting);
        }
        if (moment_.step && moment_.warp.block == block.block) sm.moving_warp = moment_.warp.warp;
    }

    void queue(const Trace& trace, const Residents& residents, SmPicture& picture) const {
        std::vector<std::tuple<Position, u32, u64>> order;
        for (u64 block = first_; block <= last_; ++block) {
            if (std::ranges::count(residents.blocks, block, &ResidentBlock::block) > 0) continue;
            order.emplace_back(run_.replay.span_of_blocks(launch_.index, block, block).begin,
                               trace.of({block, 0}).place, block);
        }
        std::ranges::sort(order);
        for (const auto& [begin, place, block] : order) {
            if (begin >= now_) {
                if (picture.waiting.blocks.size() < most_in_pile)
                    picture.waiting.blocks.push_back(dealt_block(launch_, block));
            } else if (trace.extent.whole_launch && place < picture.sms.size()) {
                BlockPile& pile = picture.sms[place].finished;
                if (pile.count++ >= most_in_pile) pile.blocks.erase(pile.blocks.begin());
                pile.blocks.push_back(dealt_block(launch_, block));
            }
        }
    }

    Run& run_;
    const Moment& moment_;
    const Launch& launch_;
    Position now_;
    u64 last_;
    u64 first_;
};

}  // namespace

SmPicture sm_picture(const Session& session) {
    const auto option = session.show.find("sms");
    SmPicture picture{.close_up = option != session.show.end() && option->second == "one"};
    BlockDispatcher(session).deal(picture);
    add_limits(*session.moment.launch, session.question_open(), picture);
    return picture;
}

}  // namespace warpchalk::gui
