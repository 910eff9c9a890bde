#include "tests/fuzz/targets/running.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "sim/base/digest.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/inspect/variables.hpp"
#include "sim/origin/origin.hpp"
#include "sim/ptx/parser.hpp"
#include "sim/report/json_report.hpp"

namespace warpchalk::fuzz {
namespace {

constexpr u64 most_bytes_tried = 1 << 20;
constexpr u64 most_instructions_tried = 3000;
constexpr u64 buffer_bytes = 1024;

bool asks_for_much(const HostEvent& event) {
    if (const auto* allocate = std::get_if<host::Allocate>(&event.action)) return allocate->size > most_bytes_tried;
    const auto* load = std::get_if<host::LoadProgram>(&event.action);
    return load != nullptr && std::ranges::any_of(load->modules, [](const ModuleImage& image) {
               return std::ranges::any_of(ptx::parse(image.ptx).variables, [](const ptx::Variable& variable) {
                   return variable.size > most_bytes_tried;
               });
           });
}

void look_at_a_step(Replay& replay, Position position) {
    replay.seek(position);
    const Step* step = replay.step();
    if (step == nullptr) return;
    const u64 digest = replay.digest();
    const u64 block = step->name.block;
    const std::shared_ptr<const StepAccess> access = step->access;
    inspect::variables(replay.warp(), lowest_lane(step->active));
    if (access && access->request.lanes != 0 && (access->space == Space::global || access->space == Space::shared)) {
        const Address address = access->request.addresses[lowest_lane(access->request.lanes)];
        origin_of(replay, position, CellQuestion{address, access->request.width, block});
    }
    replay.seek(replay.end());
    replay.seek(position);
    if (replay.digest() != digest) throw std::logic_error("a step has another state when it is reached again");
}

}  // namespace

std::string seed_source() {
    return read_file(WARPCHALK_SOURCE_DIR "/tests/fuzz/seed.cu", most_bytes_tried);
}

Recording recording_of_ptx(std::string_view ptx, Address host_address) {
    const ptx::Module module = ptx::parse(ptx);
    const auto kernel = std::ranges::find_if(module.functions, &ptx::Function::is_kernel);
    if (kernel == module.functions.end()) throw InputError("there is no kernel");

    static const std::string source = seed_source();
    constexpr u64 schedules = static_cast<u64>(Schedule::reversed) + 1;
    const u64 choice = Digest().add(std::as_bytes(std::span(ptx))).value();
    Recording recording{.settings = {.schedule = static_cast<Schedule>(choice % schedules)}};
    const auto add = [&](host::Action action) { recording.events.push_back({std::move(action)}); };
    add(host::AddSource{{.name = "kernel.cu", .path = "kernel.cu", .text = source}});
    add(host::LoadProgram{{{std::string(ptx)}}});
    AddressPlan plan;
    const std::array<u64, 8> arguments{plan.take(buffer_bytes), plan.take(buffer_bytes), host_address, 5};
    add(host::Allocate{.address = arguments[0], .size = buffer_bytes, .name = "in"});
    add(host::Allocate{.address = arguments[1], .size = buffer_bytes, .name = "out"});
    std::vector<std::byte> bytes(buffer_bytes);
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i % 4 == 0 ? i / 4 : 0);
    add(host::CopyIn{arguments[0], Bytes::owning(std::move(bytes))});
    const auto packed = std::as_bytes(std::span(arguments));
    add(host::LaunchKernel{.kernel = kernel->name,
                           .grid = {2},
                           .block = {40},
                           .dynamic_shared_bytes = 64,
                           .arguments = {packed.begin(), packed.end()},
                           .heap_bytes = most_bytes_tried});
    return recording;
}

std::string run_briefly(Recording recording) {
    if (std::ranges::any_of(recording.events, asks_for_much)) return {};
    Replay replay(std::make_shared<const Recording>(std::move(recording)),
                  {.instruction_limit = most_instructions_tried}, most_instructions_tried / 8);
    std::string seen = replay.output() + json_report(replay.report());
    look_at_a_step(replay, replay.position_of(Unit::access, replay.count(Unit::access) * 3 / 4));
    replay.seek(replay.end());
    for (const Allocation& allocation : replay.allocations()) {
        std::string bytes(std::min(allocation.size, most_bytes_tried), '\0');
        if (replay.read(allocation.address, std::as_writable_bytes(std::span(bytes)))) seen += bytes;
    }
    return seen;
}

void run_beside_a_secret(std::string_view ptx) {
    static constexpr std::string_view word = "\xf1\x9c\xe7\x8d";
    std::string original;
    for (int i = 0; i < 64; ++i) original += word;
    alignas(16) static std::array<char, 64 * word.size() + 1> secret{};
    std::ranges::copy(original, secret.begin());
    const std::string seen = run_briefly(recording_of_ptx(ptx, reinterpret_cast<Address>(secret.data())));
    if (secret.data() != original) throw std::logic_error("a kernel wrote the simulator's memory");
    if (seen.find(word) != std::string::npos) throw std::logic_error("a kernel read the simulator's memory");
}

}  // namespace warpchalk::fuzz
