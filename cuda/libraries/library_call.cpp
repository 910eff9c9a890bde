#include "cuda/libraries/library_call.hpp"

#include <algorithm>

#include "cuda/runtime/host/neutral_environment.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"
#include "sim/timeline/pacing.hpp"

namespace warpchalk::runtime {
namespace {

struct UnusableOperand {};

host::Operand with_runs_joined(host::Operand operand) {
    if (operand.pitch == operand.run_bytes) operand.run_bytes *= std::exchange(operand.runs, 1);
    return operand;
}

}  // namespace

void Computation::require_usable(const host::Operand& operand, bool written) const {
    if (!operand.empty() && !is_usable_operand(operand, written, advice_on_size)) throw UnusableOperand{};
}

std::vector<std::byte> Computation::read(host::Operand input) {
    if (input.empty()) return {};
    require_usable(input, false);
    const host::Operand& place = call_.inputs.emplace_back(with_runs_joined(std::move(input)));
    std::vector<std::byte> bytes(place.bytes());
    for (u64 index = 0; index < place.runs; ++index)
        session().simulation().read(place.address_of_run(index),
                                    std::span(bytes).subspan(index * place.run_bytes, place.run_bytes));
    return bytes;
}

void Computation::write(host::Operand result, std::vector<std::byte> bytes) {
    if (result.empty()) return;
    check(result);
    call_.results.push_back({with_runs_joined(std::move(result)), Bytes::owning(std::move(bytes))});
}

void Computation::run(const std::function<void(Computation&)>& compute) {
    Computation computation;
    try {
        const NeutralEnvironment neutral;
        compute(computation);
    } catch (const UnusableOperand&) {
        return;
    }
    host::LibraryCall& call = computation.call_;
    const LibrarySpeed& speed = computation.speed;
    const double moving =
        speed.bytes_per_second != 0 ? static_cast<double>(timeline::operand_bytes(call)) / speed.bytes_per_second : 0;
    call.seconds = speed.fixed_seconds + std::max(moving, speed.arithmetic_seconds);
    call.host_seconds = speed.host_seconds;
    if (!call.inputs.empty() || !call.results.empty()) session().apply(std::move(call), current_site());
}

void submit_computation(cudaStream_t stream, std::function<void(Computation&)> compute) {
    submit(LibraryWork{[compute = std::move(compute)] { Computation::run(compute); }}, stream);
}

}  // namespace warpchalk::runtime
