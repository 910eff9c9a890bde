// Accesses that vector code admits and moves, against the rules for one lane at a time.
#include <catch2/catch_test_macros.hpp>

#include "sim/machine/memory_access.hpp"
#include "tests/sim/isa/bench.hpp"
#include "tests/sim/isa/vector_targets.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {
namespace {

class AccessJudge final : public Observer {
public:
    AccessJudge() : Observer(accesses) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        Request request{.kind = access.kind, .width = access.width, .lanes = access.lanes};
        for (const u32 lane : Lanes{access.lanes}) request.addresses[lane] = access.address(lane);
        std::array<s64, max_lanes> offsets{};
        WarpAccess expected;
        describe_addresses(request, access.lanes, offsets, expected);
        const Machine& machine = warp.launch().machine();
        if (access.region.space == Space::global) expected.cost = global_cost(machine, request);
        if (access.region.space == Space::shared) expected.cost = shared_cost(machine, request);
        const auto facts = [](const WarpAccess& one) {
            return std::tie(one.first, one.lowest, one.span, one.dense, one.distinct, one.cost);
        };
        ++(facts(access) == facts(expected) ? right : wrong);
    }

    u64 right = 0;
    u64 wrong = 0;
};

// Each round has other lanes and other addresses: scattered, crowded, strided or in a row.
constexpr std::string_view scattering_kernel = R"(
template <class T> __device__ unsigned sum_of(T value) {
  unsigned sum = 0;
  for (int k = 0; k < sizeof(T); ++k) sum = sum * 31 + ((unsigned char*)&value)[k];
  return sum;
}
template <class T> __device__ __noinline__ unsigned through(const void* in, void* own, void* out, unsigned at, unsigned slot) {
  const T value = ((const T*)in)[at];
  ((T*)out)[slot] = value;
  ((T*)own)[at % 4] = value;
  return sum_of(((T*)own)[at / 4 % 4]);
}
__global__ void scatter(const unsigned* in, unsigned* counts, unsigned* out) {
  __shared__ unsigned bins[256];
  __shared__ short table[1024];
  const unsigned t = threadIdx.x;
  uint4 own[4] = {};
  for (int k = t; k < 1024; k += 64) { table[k] = in[k]; bins[k % 256] = 0; }
  __syncthreads();
  unsigned sum = 0;
  for (unsigned round = 0; round < 96; ++round) {
    const unsigned word = in[round * 64 + t] >> 7, choice = in[round] >> 9;
    const unsigned at = round % 4 == 0 ? word % 1024 : round % 4 == 1 ? word % (choice % 40 + 1) : choice % 99 + t * (round % 4 == 2 ? 1 : choice % 13);
    if (round % 3 == 0 && word % 5 == 0) continue;
    unsigned* to = out + 64 + round * 256;
    const unsigned slot = round % 2 ? t : t * 5 % 64;
    switch (round / 4 % 7) {
      case 0: sum += through<char>(in, own, to, at, slot); break;
      case 1: sum += through<short>(in, own, to, at, slot); break;
      case 2: sum += through<int>(in, own, to, at, slot); break;
      case 3: sum += through<long>(in, own, to, at, slot); break;
      case 4: sum += through<int2>(in, own, to, at, slot); break;
      case 5: sum += through<int4>(in, own, to, at, slot); break;
      default: sum += through<long2>(in, own, to, at, slot);
    }
    sum += table[at] + ((const signed char*)in)[at];
    atomicAdd(&bins[at % 256], word);
    atomicMax(&counts[at], word);
  }
  __syncthreads();
  out[t] = sum + bins[t] + bins[t + 192];
})";

TEST_CASE("scattered accesses are described, costed and moved as they are lane by lane", "[vector]") {
    Recording recording = record_inline(std::string(scattering_kernel), R"toml(
buffer = [{name = "in", size = 8192, fill = "(i * i % 65521) * 40503 + i"}, {name = "counts", size = 1024, fill = 0},
          {name = "out", size = "64 + 96 * 256", fill = 0}]
launch = [{kernel = "scatter", grid = 1, block = 64, args = ["in", "counts", "out"]}])toml",
                                        {.build = Build::optimised, .checks = Checks::bounds});
    // Without machine code, each access is counted at its own width.
    for (HostEvent& event : recording.events)
        if (auto* load = std::get_if<host::LoadProgram>(&event.action)) load->modules[0].machine_code = {};
    recording.settings.schedule = Schedule::thread_by_thread;
    const std::array expected{final_bytes(recording, "out"), final_bytes(recording, "counts")};
    recording.settings.schedule = Schedule::in_order;
    for (const std::string_view machine : {"h100", "chalkboard", "wave64"}) {
        recording.settings.machine = machine;
        on_every_target([&] {
            CAPTURE(machine);
            AccessJudge judge;
            Simulation simulation(recording.settings);
            simulation.watch(judge, nullptr);
            for (const HostEvent& event : recording.events) simulation.apply(event);
            CHECK_FALSE(simulation.report().has_errors());
            CHECK(judge.right > 500);
            CHECK(judge.wrong == 0);
            CHECK((std::array{final_bytes(recording, "out"), final_bytes(recording, "counts")} == expected));
        });
    }
}

}  // namespace
}  // namespace warpchalk::testing
