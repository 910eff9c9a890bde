#include "cli/serve/desk.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/serve/call.hpp"
#include "cli/serve/worker/limits.hpp"
#include "cuda/sandbox/warden.hpp"
#include "scenarios/site/orders.hpp"

namespace warpchalk::serve {
namespace {

using namespace std::chrono_literals;
using DeskClock = std::chrono::steady_clock;

constexpr std::size_t most_kernels_waiting = 400;
constexpr std::size_t most_programs_waiting = 40;
constexpr auto kernel_patience = 20s;
constexpr auto program_patience = 60s;
// After these, a job no longer counts as a quick one.
constexpr auto quick_kernel_time = 500ms;
constexpr auto quick_build_time = 10s;
constexpr u64 cache_bytes = u64{64} << 20;

// How many jobs can use all that they may, within a share of the computer's memory.
std::size_t jobs_in_memory(u64 divisor, std::size_t most) {
    const auto installed = static_cast<u64>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    return std::clamp<u64>(installed / divisor / job_memory_bytes, 2, most);
}

Held place_at(Gate& gate, std::chrono::milliseconds patience, const Order& order) {
    Held place = gate.enter(patience, order.is_abandoned);
    if (!place) throw Refusal(Status::busy, "The server is busy with other students' code. Try again in a moment.");
    return place;
}

// A worker at its order. It is ended when this is destroyed.
class Errand {
public:
    Errand(Nursery& nursery, JobKind kind, const Order& order)
        : order_(order), is_kernel_(kind == JobKind::kernel), channel(nursery.start_worker(kind, verdict_)) {
        for (const SourceFile& file : order.files) {
            channel.send(Message::Kind::file_name, file.name);
            channel.send(Message::Kind::file_text, file.text);
        }
        channel.send(Message::Kind::order, order.text);
    }

    // `attend` hears the worker's other messages, and is called with none now and then.
    std::shared_ptr<const std::string> answer(AnswerCache& cache,
                                              const std::function<void(std::optional<Message::Kind>)>& attend) {
        constexpr int milliseconds_between_looks = 100;
        while (!channel.has_ended()) {
            std::optional<Message> message = channel.receive(milliseconds_between_looks);
            if (message && (message->kind == Message::Kind::answer || message->kind == Message::Kind::passing_answer)) {
                auto bytes = std::make_shared<const std::string>(std::move(message->bytes));
                if (message->kind == Message::Kind::answer) cache.add(order_.text, bytes);
                return bytes;
            }
            if (order_.is_abandoned()) throw Refusal(Status::busy, "The order was given up.");
            attend(message ? std::optional(message->kind) : std::nullopt);
        }
        return std::make_shared<const std::string>(site::encode_failure(std::make_exception_ptr(reason_for_silence())));
    }

    DeskClock::duration age() const { return DeskClock::now() - started_; }

private:
    Unsupported reason_for_silence() const {
        const char* worker = is_kernel_ ? "The compiler" : "The work on this program";
        const LimitPassed passed = read_verdict(verdict_.descriptor());
        return Unsupported{passed == LimitPassed::none
                               ? fmt::format("{} ended with no result. Try again, or simplify the code.", worker)
                               : fmt::format("{} was stopped {}.", worker,
                                             limit_phrase(passed, is_kernel_ ? kernel_limits : program_worker_limits))};
    }

    const Order& order_;
    bool is_kernel_;
    DeskClock::time_point started_ = DeskClock::now();
    MemoryFile verdict_;

public:
    Channel channel;
};

}  // namespace

Desk::Desk(u32 cores)
    : quick_kernels_(jobs_in_memory(2, 4 * cores), most_kernels_waiting),
      slow_kernels_(jobs_in_memory(4, 8 * cores), most_programs_waiting),
      second_opinions_(std::max(cores / 2, 1U), 0),
      programs_(jobs_in_memory(2, 8 * cores), most_programs_waiting),
      builds_(cores, 8 * cores),
      kernel_answers_(cache_bytes, 10min),
      // A program may print the time, or draw lots.
      program_answers_(cache_bytes, 30s) {}

std::shared_ptr<const std::string> Desk::compile_kernel(const Order& order) {
    if (auto known = kernel_answers_.find(order.text)) return known;
    Held place = place_at(quick_kernels_, kernel_patience, order);
    // A class opens one link at one time.
    if (auto known = kernel_answers_.find(order.text)) return known;
    last_kernel_ = DeskClock::now();
    Errand errand(nursery_, JobKind::kernel, order);
    Held opinion;
    bool is_slow = false;
    const auto move_aside = [&] {
        if (Held aside = is_slow ? nullptr : slow_kernels_.enter()) {
            place = std::move(aside);
            is_slow = true;
        }
    };
    return errand.answer(kernel_answers_, [&](std::optional<Message::Kind> asked) {
        if (asked == Message::Kind::wants_time) opinion = second_opinions_.enter();
        const bool may_take_time = opinion || asked == Message::Kind::needs_time;
        if (may_take_time || errand.age() > quick_kernel_time) move_aside();
        if (asked == Message::Kind::needs_time && !is_slow) {
            place.reset();
            place = place_at(slow_kernels_, kernel_patience, order);
            is_slow = true;
        }
        if (asked) errand.channel.send(may_take_time && is_slow ? Message::Kind::granted : Message::Kind::denied);
    });
}

std::shared_ptr<const std::string> Desk::run_program(const Order& order) {
    if (auto known = program_answers_.find(order.text)) return known;
    const Held room = place_at(programs_, program_patience, order);
    Held build = place_at(builds_, program_patience, order);
    if (auto known = program_answers_.find(order.text)) return known;
    const bool kernels_are_coming = DeskClock::now() - last_kernel_.load() < 1s;
    Errand errand(nursery_, kernels_are_coming ? JobKind::yielding_program : JobKind::program, order);
    return errand.answer(program_answers_, [&](std::optional<Message::Kind> told) {
        if (told == Message::Kind::built || errand.age() > quick_build_time) build.reset();
    });
}

}  // namespace warpchalk::serve
