// What instructions say of themselves, and that this is enough for instructions that no analysis has heard of.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/isa/families.hpp"
#include "sim/isa/memory/memory_operand.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/warp_collectives.hpp"
#include "sim/machine/memory_access.hpp"
#include "sim/origin/origin.hpp"
#include "tests/sim/race/kernels.hpp"

using namespace warpchalk;

namespace {

using Words = std::array<u32, max_lanes>;

u32 mean_of(u32 a, u32 b) {
    return (a + b) / 2;
}

// mean.u32 d, a, b
void decode_mean(Decoder& decoder) {
    emit_uniform(decoder, per_lane<mean_of>, take_type_among(decoder, {ptx::Type::u32}), 2);
}

void load_and_add(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    Words words{};
    load_lanes(op, op.data_as<MemoryOperand>().request(sizeof(u32), registers, active), {},
               std::as_writable_bytes(std::span{words}).data(), execution);
    for (const u32 lane : Lanes{active})
        write_lane(registers, op.slots[0], lane, words[lane] + read_lane<u32>(registers, op.slots[1], lane));
}

// ldadd.u32 d, [a], b
void decode_ldadd(Decoder& decoder) {
    const ptx::Type type = decoder.take_type();
    const MemoryOperand address = decode_memory_operand(decoder, 1, AccessKind::load, take_space(decoder));
    decoder
        .emit(load_and_add, {decoder.destination(decoder.operand(0), type), decoder.source(decoder.operand(2), type)})
        .data = decoder.keep(address);
}

void store_sum(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    Words words{};
    for (const u32 lane : Lanes{active})
        words[lane] = read_lane<u32>(registers, op.slots[0], lane) + read_lane<u32>(registers, op.slots[1], lane);
    store_lanes(op, op.data_as<MemoryOperand>().request(sizeof(u32), registers, active), {},
                std::as_bytes(std::span{words}).data(), execution);
}

// stsum.u32 b, c, [a], whose address is not where a store usually has it.
void decode_stsum(Decoder& decoder) {
    const ptx::Type type = decoder.take_type();
    const MemoryOperand address = decode_memory_operand(decoder, 2, AccessKind::store, take_space(decoder));
    decoder.emit(store_sum, {decoder.source(decoder.operand(0), type), decoder.source(decoder.operand(1), type)}).data =
        decoder.keep(address);
}

void add_neighbours(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange, Execution&) {
    for (const u32 lane : Lanes{lanes})
        write_lane(registers, op.slots[0], lane,
                   static_cast<u32>(exchange.values[lane ^ 1]) + read_lane<u32>(registers, op.slots[1], lane));
}

// pair.sync.u32 d, a, b, mask: the neighbour's `a` and its own `b`.
template <bool names_sources>
void decode_pair(Decoder& decoder) {
    const ptx::Type type = decoder.take_type();
    Collective collective{add_neighbours};
    if (names_sources) collective.sources = [](const Op&, Registers, u32 lane) { return lane_bit(lane ^ 1); };
    emit_collective(decoder, collective, type,
                    {decoder.destination(decoder.operand(0), type), decoder.source(decoder.operand(2), type)});
}

// The compiler is shown the new instructions as comments.
Recording record_with_new_instructions(const std::string& body, u32 blocks, u32 threads, Build build) {
    instruction_set().add("mean", decode_mean);
    instruction_set().add("ldadd", decode_ldadd);
    instruction_set().add("stsum", decode_stsum);
    instruction_set().add("pair", decode_pair<true>);
    instruction_set().add("vaguepair", decode_pair<false>);
    Recording recording = testing::record_body(body, blocks, threads, {.build = build});
    constexpr std::string_view disguise = "// new ";
    for (HostEvent& event : recording.events) {
        auto* load = std::get_if<host::LoadProgram>(&event.action);
        if (load == nullptr) continue;
        for (std::string* ptx : {&load->modules.at(0).ptx, &load->modules.at(0).debug_ptx})
            while (ptx->find(disguise) != std::string::npos) ptx->erase(ptx->find(disguise), disguise.size());
    }
    return recording;
}

std::string computed(std::string_view instruction, std::string_view inputs) {
    return fmt::format(R"(int d; asm volatile("// new {};" : "=r"(d) : {} : "memory"); )", instruction, inputs);
}

std::string stored(std::string_view place, std::string_view first = "t", std::string_view second = "t") {
    return fmt::format(R"(asm volatile("// new stsum.u32 %0, %1, [%2];" :: "r"({}), "r"({}), "l"(&{}) : "memory"); )",
                       first, second, place);
}

std::string loaded(std::string_view place, std::string_view addend = "t") {
    return computed("ldadd.u32 %0, [%1], %2", fmt::format(R"("l"(&{}), "r"({}))", place, addend));
}

}  // namespace

TEST_CASE("the race check understands new instructions", "[isa]") {
    struct Row {
        std::string body;
        bool races;
    };
    const Row row = GENERATE(values<Row>({
        {stored("b[i]") + "a[i] = b[i];", false},
        {stored("b[i]") + "a[i] = b[(i + 64) % 128];", true},
        {"b[i] = 1;" + loaded("b[(i + 64) % 128]") + "a[i] = d;", true},
        {"s[t] = 1; __syncthreads();" + stored("s[t]") + "a[i] = s[63 - t];", true},
        {stored("s[t]") + "__syncthreads();" + loaded("s[63 - t]") + "a[i] = d;", false},
    }));
    const Build build = GENERATE(Build::as_written, Build::optimised);
    CAPTURE(row.body, build);
    const Report report = simulate(record_with_new_instructions(row.body, 2, 64, build));
    CHECK(report.unsupported.empty());
    CHECK(testing::races_of(report).empty() != row.races);
}

TEST_CASE("Origin follows values through new instructions", "[isa]") {
    using Cells = std::set<std::string>;
    struct Row {
        std::string body;
        Cells cells;  // That b[0] came from.
    };
    const std::string pair_inputs = R"("r"(a[t]), "r"(a[t + 8]))";
    const Row row = GENERATE_COPY(values<Row>({
        {computed("mean.u32 %0, %1, %2", pair_inputs) + "b[t] = d;", {"a[0]", "a[8]"}},
        {loaded("a[t + 4]", "a[t + 8]") + "b[t] = d;", {"a[4]", "a[8]"}},
        {stored("b[t]", "a[t + 4]", "a[t + 8]"), {"a[4]", "a[8]"}},
        {computed("pair.sync.u32 %0, %1, %2, 15", pair_inputs) + "b[t] = d;", {"a[1]", "a[8]"}},
        {computed("vaguepair.sync.u32 %0, %1, %2, 15", pair_inputs) + "b[t] = d;",
         {"a[0]", "a[1]", "a[2]", "a[3]", "a[8]"}},
    }));
    const Build build = GENERATE(Build::as_written, Build::optimised);
    CAPTURE(row.body, build);
    Replay replay(std::make_shared<const Recording>(record_with_new_instructions(row.body, 1, 4, build)), {}, 50);
    replay.seek(replay.end());
    const Address b = std::ranges::find(replay.allocations(), "b", &Allocation::name)->address;
    const Origin origin = origin_of(replay, replay.end(), CellQuestion{b});
    Cells cells;
    for (const TracedValue& value : origin.values) {
        CHECK(value.obstacle.empty());
        if (value.maker == TracedValue::Maker::host) cells.insert(value.name);
    }
    CHECK(cells == row.cells);
}

TEST_CASE("an instruction is described by its definition", "[isa]") {
    using enum OperandRole;
    struct Row {
        std::string_view ptx;
        Operation operation;
        ExecutionUnit unit;
        std::vector<OperandRole> roles;
    };
    const Row row = GENERATE(values<Row>({
        {"add.s32 r, r, 1", Operation::add, ExecutionUnit::integer, {value, value}},
        {"add.sat.s32 r, r, 1", Operation::other, ExecutionUnit::integer, {value, value}},
        {"@p neg.f64 d, d", Operation::neg, ExecutionUnit::fp64, {value, guard}},
        {"sin.approx.f32 r, r", Operation::other, ExecutionUnit::special_function, {value}},
        {"setp.ge.f32 p, r, r", Operation::less_or_equal, ExecutionUnit::fp32, {value, value}},
        {"selp.f32 r, r, r, p", Operation::select, ExecutionUnit::integer, {value, value, control}},
        {"st.u32 [d], r", Operation::store, ExecutionUnit::load_store, {value, address}},
        {"atom.cas.b32 r, [d], 0, 1",
         Operation::compare_and_swap,
         ExecutionUnit::load_store,
         {address, expected, value}},
        {"vote.sync.any.pred p, p, -1", Operation::other, ExecutionUnit::load_store, {exchanged, control}},
        {"bar.sync 1, 64", Operation::other, ExecutionUnit::control, {thread_count, value}},
        {"add.unheard.s32 r, r, 1", Operation::other, ExecutionUnit::integer, {}},
    }));
    CAPTURE(row.ptx);
    Simulation simulation({});
    simulation.apply(
        {host::LoadProgram{.modules = {{fmt::format(".version 9.0\n.target sm_90\n.address_size 64\n.entry k() {{ .reg "
                                                    ".pred p; .reg .b32 r; .reg .b64 d; {}; }}",
                                                    row.ptx)}}}});
    const InstructionDesc& desc = simulation.program(0).kernel("k").info.at(0);
    std::vector<OperandRole> roles;
    roles.reserve(desc.reads.size());
    for (const OperandUse& read : desc.reads) roles.push_back(read.role);
    CHECK(desc.operation == row.operation);
    CHECK(desc.unit == row.unit);
    CHECK(roles == row.roles);
}
