#include "sim/advice/sampled_accesses.hpp"

#include <map>
#include <tuple>

#include "sim/as_written/trial.hpp"

namespace warpchalk::advice {
namespace {

constexpr u64 sampled_instructions = 100'000;

class AccessSampler final : public Observer {
public:
    explicit AccessSampler(const SourceLine& where) : Observer(accesses), where_(where) {}

    bool wants(const Region& region, AccessKind kind) const override {
        return region.space == Space::shared || kind == AccessKind::atomic;
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (!wants(access.region, access.kind)) return;
        Request request{access.kind, access.width, access.lanes};
        for (const u32 lane : Lanes{access.lanes}) request.addresses[lane] = access.address(lane);
        const bool on_line = warp.where().line == where_.line && warp.where().file == where_.file;
        const auto [place, is_new] = places_.try_emplace({warp.pc(), on_line, request.addresses}, sampled.size());
        if (is_new) sampled.push_back({access.region, request, on_line, warp.kernel().info[warp.pc()].is_matrix});
        ++sampled[place->second].times;
    }

    std::vector<SampledAccess> sampled;

private:
    const SourceLine& where_;
    std::map<std::tuple<Pc, bool, std::array<Address, max_lanes>>, std::size_t> places_;
};

}  // namespace

std::vector<SampledAccess> sample_accesses(const Subject& subject) {
    AccessSampler sampler(subject.where);
    Trial trial(subject.launch, subject.memory, {&sampler});
    trial.turn_to(0, 1);
    trial.run(sampled_instructions);
    return std::move(sampler.sampled);
}

}  // namespace warpchalk::advice
