#include "cuda/runtime/host/memory_guard.hpp"

#include <sys/resource.h>

#include <chrono>
#include <fstream>
#include <map>
#include <string>
#include <thread>

#include "cuda/runtime/host/quiet_thread.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::runtime {
namespace {

constexpr std::chrono::milliseconds time_between_looks{40};
constexpr u64 kibibytes_too_few_to_blame = 512 << 10;
constexpr u64 kibibytes_left_for_others = 384 << 10;

bool is_exhausting_memory() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    if (static_cast<u64>(usage.ru_maxrss) < kibibytes_too_few_to_blame) return false;
    std::map<std::string, u64> kibibytes;
    std::ifstream figures("/proc/meminfo");
    figures.imbue(std::locale::classic());
    for (std::string name, unit; figures >> name >> kibibytes[name]; std::getline(figures, unit)) {
    }
    return kibibytes.contains("MemAvailable:") &&
           kibibytes["MemAvailable:"] + kibibytes["SwapFree:"] < kibibytes_left_for_others;
}

}  // namespace

void guard_memory(std::function<void()> give_up) {
    start_quiet_thread([give_up = std::move(give_up)] {
        while (!is_exhausting_memory()) std::this_thread::sleep_for(time_between_looks);
        give_up();
    });
}

}  // namespace warpchalk::runtime
