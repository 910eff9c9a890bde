#include "tests/sim/isa/bench.hpp"

#include <charconv>
#include <stdexcept>

#include "sim/base/files.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::testing {
namespace {

ModuleImage whole_module(std::string ptx) {
    if (ptx.find(".version") == std::string::npos) ptx.insert(0, ".version 9.0\n.target sm_90\n.address_size 64\n");
    return {.ptx = std::move(ptx)};
}

}  // namespace

Bench::Bench(std::string ptx, const Settings& settings) : Bench(whole_module(std::move(ptx)), {}, settings) {}

Bench::Bench(const ModuleImage& image, const Sources& sources, const Settings& settings)
    : simulation_(settings, {.on_output = [this](std::string_view text) { output_ += text; }}) {
    for (const auto& file : sources) simulation_.apply({host::AddSource{file}});
    simulation_.apply({host::LoadProgram{.modules = {image}}});
}

Address Bench::upload(std::span<const std::byte> bytes) {
    const Address address = addresses_.take(bytes.size());
    simulation_.apply({host::Allocate{.address = address, .size = bytes.size(), .name = "buffer"}});
    simulation_.apply({host::CopyIn{.to = address, .bytes = {bytes}}});
    return address;
}

void Bench::read(Address address, std::span<std::byte> bytes) const {
    if (!simulation_.read(address, bytes)) throw std::runtime_error("the bytes to download are not allocated");
}

Outcome Bench::launch(const std::string& kernel, u32 blocks, u32 threads, const std::vector<u64>& arguments,
                      bool cooperative) {
    const auto bytes = std::as_bytes(std::span{arguments});
    return simulation_.apply({host::LaunchKernel{.kernel = kernel,
                                                 .grid = {blocks},
                                                 .block = {threads},
                                                 .arguments = {bytes.begin(), bytes.end()},
                                                 .cooperative = cooperative}});
}

std::vector<u32> Bench::results_of(const std::string& kernel, u32 blocks, u32 threads, std::size_t words,
                                   bool cooperative) {
    const Address out = upload(std::vector<u32>(words));
    if (launch(kernel, blocks, threads, {out}, cooperative) != Outcome::done)
        throw std::runtime_error(kernel + " did not finish. " + report().unsupported + faults());
    return download<u32>(out, words);
}

std::string Bench::faults() const {
    std::string text;
    for (const Finding& finding : report().findings)
        if (finding.severity == Severity::error)
            text += std::string{name_of(finding.kind)} + ": " + finding.message + "\n";
    return text;
}

std::string hardware_text(const std::string& name) {
    return read_file(WARPCHALK_SOURCE_DIR "/tests/data/hardware/" + name, u64{1} << 24);
}

std::vector<HardwareRow> hardware_rows(const std::string& name) {
    std::vector<HardwareRow> rows;
    for (const std::string& line : words_between(hardware_text(name), "\n")) {
        const std::size_t bar = line.rfind(" | ");
        HardwareRow& row = rows.emplace_back(line.substr(0, bar));
        for (const std::string& item : words_between(line.substr(bar + 3), " ")) row.items.push_back(hex_numbers(item));
    }
    return rows;
}

std::vector<u64> hex_numbers(std::string_view text) {
    std::vector<u64> numbers;
    for (std::size_t place = 0; place < text.size(); ++place) {
        const auto parsed = std::from_chars(text.data() + place, text.data() + text.size(), numbers.emplace_back(), 16);
        place = static_cast<std::size_t>(parsed.ptr - text.data());
    }
    return numbers;
}

}  // namespace warpchalk::testing
