// Our reading of machine code, against NVIDIA's disassembler.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <filesystem>
#include <regex>
#include <set>

#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/assembled/machine_instruction.hpp"
#include "sim/base/text.hpp"
#include "tests/support/shell.hpp"

namespace warpchalk::assembled {
namespace {

constexpr std::string_view many_kinds = R"cuda(
__constant__ float table[64];
__device__ __noinline__ int twice(int x) { return x < 2 ? x : twice(x - 1) + twice(x - 2); }
extern "C" __global__ void kinds(int* i, float* f, double* d, long long* l, char* c, short* h, float4* v, int** p,
                                 unsigned long long texture) {
  __shared__ __align__(16) float s[256];
  __shared__ int bins[64];
  const int t = threadIdx.x;
  int own[40];
  for (int k = 0; k < i[1]; ++k) own[i[k] % 40] = k;
  s[t] = f[t - 3] / f[t + 9] + sqrtf(f[5]) + __expf(f[6]) + table[t] + own[i[2]] + floorf(f[7]) + fminf(f[8], f[9]);
  __syncthreads();
  v[t] = reinterpret_cast<float4*>(s)[t];
  d[t] = d[t + 1] / d[t + 2] + sqrt(d[3]) + l[t] + s[3] + floor(d[4]) + (d[5] < d[6]);
  l[t] = l[1] % l[2] + static_cast<long long>(d[7]) + __umulhi(i[3], i[4]);
  c[t] = h[t] + c[t + 1] + __popc(i[5]) + __clz(i[6]) + __brev(i[7]) + abs(i[8]) + max(i[9], i[10]);
  i[t] = __shfl_xor_sync(~0u, i[11], 1) + __ballot_sync(~0u, i[12]) + __match_any_sync(~0u, i[13]) +
         __reduce_add_sync(~0u, i[14]) + twice(i[15]) + __dp4a(i[16], i[17], 1) + __syncthreads_count(i[18]);
  atomicAdd(bins + i[19], 1);
  atomicMax(bins + i[20], i[21]);
  atomicAdd(s + i[22], 2.0f);
  atomicAdd(f + t, atomicAdd(d + t, 1.0));
  atomicCAS(reinterpret_cast<unsigned long long*>(l) + t, 1, atomicExch(p[t], *p[1]));
  __threadfence();
  *p[2] = bins[t];
  unsigned a[4];
  float x[4] = {};
  const unsigned at = __cvta_generic_to_shared(s + 4 * t);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8; cp.async.wait_all;" ::"r"(at), "l"(f + 2 * t));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "r"(at));
  asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(a[0]) : "r"(a[1]), "r"(a[2]));
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%4,%5}, {%0,%1,%2,%3};"
      : "+f"(x[0]), "+f"(x[1]), "+f"(x[2]), "+f"(x[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]));
  f[t] = x[0] + x[1] + x[2] + x[3] + tex2D<float>(texture, x[0], x[1]);
})cuda";

ListedSection section_of_many_kinds() {
    const auto compiled =
        compile_kernel({.source = {.name = "kernel.cu", .text = std::string(many_kinds)}, .build = Build::optimised});
    return find_in_listing(compiled->image.machine_code.listing, "kinds").value();
}

// An instruction on each line.
std::vector<std::string> disassembled(const ListedSection& section) {
    std::string bytes;
    for (const ListedInstruction& listed : section.instructions)
        bytes.append(reinterpret_cast<const char*>(listed.bits.data()), sizeof listed.bits);
    const testing::TemporaryFolder folder;
    folder.write("code", bytes);
    const std::string tool = std::filesystem::path(toolkit().nvcc).replace_filename("nvdisasm");
    const testing::ShellResult result = testing::run_shell(folder, testing::shell_quoted(tool) + " -b SM90 -ndf code");
    INFO(result.err);
    REQUIRE(result.status == 0);
    std::vector<std::string> lines;
    for (const std::string_view line : split_lines(result.out)) {
        const std::size_t begin = line.find("*/") + 2;
        if (line.ends_with(';')) lines.emplace_back(without_outer_blanks(line.substr(begin, line.size() - begin - 1)));
    }
    return lines;
}

u32 width_named(const std::string& opcode) {
    const std::vector<std::string> words = words_between(opcode, ".");
    const auto has = [&](std::initializer_list<std::string> any) {
        return std::ranges::find_first_of(words, any) != words.end();
    };
    return has({"U8", "S8"}) ? 1 : has({"U16", "S16"}) ? 2 : has({"64", "F64"}) ? 8 : has({"128", "4"}) ? 16 : 4;
}

void expect_registers(const MachineInstruction& read, const std::string& text) {
    static const std::regex name(R"(\bR(\d+))");
    std::multiset<int> named;
    for (std::sregex_iterator at(text.begin(), text.end(), name), end; at != end; ++at)
        named.insert(std::stoi((*at)[1]));
    std::multiset<int> ours(read.sources.begin(), read.sources.end());
    ours.insert(read.destination);
    ours.erase(no_register);
    CHECK(ours == named);
}

TEST_CASE("instructions are read as nvdisasm reads them") {
    const ListedSection section = section_of_many_kinds();
    const std::vector<std::string> lines = disassembled(section);
    REQUIRE(lines.size() == section.instructions.size());
    std::set<std::string_view> opcodes;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::string& text = lines[index];
        CAPTURE(text);
        const MachineInstruction read = read_instruction(section.instructions[index].bits);
        const std::vector<std::string> words = words_between(text, " ,");
        const bool guarded = text.starts_with('@');
        const std::string& opcode = words[guarded ? 1 : 0];
        opcodes.insert(read.opcode);
        CHECK(read.opcode == opcode.substr(0, opcode.find('.')));
        if (read.flow == Flow::next) CHECK(read.predicated == guarded);
        if (read.pipe <= Pipe::tensor) expect_registers(read, text);
        if (read.pipe <= Pipe::fp64) CHECK((read.control.reuse != 0) == (text.find(".reuse") != std::string::npos));
        if (read.flow == Flow::branch || read.flow == Flow::call)
            CHECK(words.back() == fmt::format("{:#x}", (static_cast<s64>(index) + 1 + read.jump) * 16));
        if (read.opcode == "HMMA") CHECK(read.tensor_operations == 2 * 16 * 8 * 16);
        if (!read.access) continue;
        CHECK(read.access->width == width_named(opcode));
        CHECK(read.access->counts_lanes == (opcode.find("POPC") != std::string::npos));
        if (read.access->offset != 0) CHECK(text.find(fmt::format("{:#x}]", read.access->offset)) != std::string::npos);
    }
    CHECK(opcodes.size() > 60);
}

TEST_CASE("a load's result is awaited on the scoreboard that it sets") {
    const auto compiled = compile_kernel(
        {.source = {.name = "kernel.cu", .text = R"(extern "C" __global__ void k(float* x) { x[threadIdx.x] *= 3; })"},
         .build = Build::optimised});
    std::vector<MachineInstruction> code;
    const ListedSection section = find_in_listing(compiled->image.machine_code.listing, "k").value();
    code.reserve(section.instructions.size());
    for (const ListedInstruction& listed : section.instructions) code.push_back(read_instruction(listed.bits));
    const auto load = std::ranges::find(code, "LDG", &MachineInstruction::opcode);
    const auto product = std::ranges::find(code, "FMUL", &MachineInstruction::opcode);
    REQUIRE(load < product);
    CHECK(product->control.awaits == 1 << load->control.on_result.value());
    CHECK(product->control.stall >= 4);
    CHECK(!product->control.on_result);
}

TEST_CASE("a listing gives back its sections, and nothing of a damaged one") {
    const ListedSection section{"k", {0, 2}, {{{1, ~u64{0}}, 30}, {{2, 3}, 7}, {{4, 5}, 0}}};
    std::string listing;
    add_to_listing(listing, {"kk", {0}, {{{9, 9}, 1}}});
    add_to_listing(listing, section);
    CHECK(find_in_listing(listing, "k") == section);
    CHECK(!find_in_listing(listing, "kkk"));
    using Damage = std::pair<std::string_view, std::string_view>;
    const auto [from, to] =
        GENERATE(Damage{"0 2\t", "0 3\t"}, Damage{"0 2\t", "2 0\t"}, Damage{"0 2\t", "\t"}, Damage{"-23", "x"},
                 Damage{"ffff", "fffg"}, Damage{"5\n", "\n"}, Damage{"-7\t", "-7"});
    replace_each(listing, from, to);
    CHECK(!find_in_listing(listing, "k"));
}

}  // namespace
}  // namespace warpchalk::assembled
