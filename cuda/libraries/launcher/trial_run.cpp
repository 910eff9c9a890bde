#include "cuda/libraries/launcher/trial_run.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "cuda/runtime/context/context.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::runtime {
namespace {

// Only the pages that are touched cost memory.
constexpr u64 trial_array_bytes = u64{64} << 20;
constexpr u64 trial_filled_elements = u64{1} << 17;

// In memory that the two processes share.
struct TrialResult {
    bool began = false;
    std::array<u64, 32> reach{};
};

class ReachObserver final : public Observer {
public:
    ReachObserver(const LauncherCall& call, std::span<u64> reach) : Observer(accesses), call_(call), reach_(reach) {}

    void on_access(const WarpView& /*warp*/, const WarpAccess& access) override {
        if (access.region.space == Space::global) note(access.lowest_address(), access.span);
    }
    void on_uncounted(const WarpView& /*warp*/, const UncountedAccess& access) override {
        note(access.address, access.bytes);
    }

    void on_event(const host::Action& action) {
        if (const auto* in = std::get_if<host::CopyIn>(&action)) note_copy(in->to, in->from, in->bytes.view.size());
        if (const auto* out = std::get_if<host::CopyOut>(&action)) note_copy(out->to, out->from, out->size);
        if (const auto* copy = std::get_if<host::CopyWithin>(&action)) note_copy(copy->to, copy->from, copy->size);
        if (const auto* fill = std::get_if<host::Fill>(&action)) note(fill->to, fill->size);
        if (const auto* library = std::get_if<host::LibraryCall>(&action)) {
            for (const host::Operand& input : library->inputs) note(input.address, input.span());
            for (const auto& [place, bytes] : library->results) note(place.address, place.span());
        }
    }

private:
    void note_copy(Address to, Address from, u64 size) {
        note(to, size);
        note(from, size);
    }

    void note(Address address, u64 size) {
        for (std::size_t index = 0; index < reach_.size(); ++index) {
            const Region array{.begin = call_.address(index), .size = trial_array_bytes};
            if (array.begin != 0 && array.holds(address, size))
                reach_[index] = std::max(reach_[index], address - array.begin + size);
        }
    }

    const LauncherCall& call_;
    std::span<u64> reach_;
};

[[noreturn]] void be_trial(const guessing::LauncherPlan& plan, std::size_t trial, void (*function)(),
                           TrialResult& result) {
    const int nowhere = open("/dev/null", O_RDWR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
    session().become_trial();
    LauncherCall call(plan, trial, {});
    std::vector<u64> lengths;
    lengths.reserve(plan.arguments.size());
    for (const guessing::LauncherArgument& argument : plan.arguments)
        lengths.push_back(argument.is_data() ? trial_array_bytes / argument.type.size : 0);
    if (call.make_arrays(lengths, trial_filled_elements)) {
        ReachObserver observer(call, std::span(result.reach).first(plan.arguments.size()));
        session().simulation().watch(observer, [&](const HostEvent& event) { observer.on_event(event.action); });
        result.began = true;
        call.run(function);
    }
    leave_process(0);
}

}  // namespace

std::optional<std::vector<u64>> reach_in_trial(const guessing::LauncherPlan& plan, std::size_t trial,
                                               void (*function)()) {
    void* shared = mmap(nullptr, sizeof(TrialResult), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return std::nullopt;
    TrialResult& result = *new (shared) TrialResult;
    const pid_t child = fork();
    if (child == 0) be_trial(plan, trial, function, result);
    while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    const TrialResult ended = result;
    munmap(shared, sizeof result);
    if (!ended.began) return std::nullopt;
    return std::vector(ended.reach.begin(), ended.reach.end());
}

}  // namespace warpchalk::runtime
