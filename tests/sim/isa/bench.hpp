// A simulated GPU with one module loaded, and the H100's recorded answers to compare it with.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/text.hpp"
#include "sim/device/simulation.hpp"
#include "sim/model/address_space.hpp"

namespace warpchalk::testing {

class Bench {
public:
    // `ptx` may leave out the module's opening directives.
    explicit Bench(std::string ptx, const Settings& settings = {});
    // Compiles device code first.
    static Bench of_cuda(const std::string& source, Build build, Schedule schedule = Schedule::in_order);

    Address upload(std::span<const std::byte> bytes);
    template <class T>
    Address upload(const std::vector<T>& values) {
        return upload(std::as_bytes(std::span{values}));
    }

    template <class T>
    std::vector<T> download(Address address, std::size_t count) const {
        std::vector<T> values(count);
        read(address, std::as_writable_bytes(std::span{values}));
        return values;
    }

    // Every parameter of the kernel has 64 bits.
    Outcome launch(const std::string& kernel, u32 blocks, u32 threads, const std::vector<u64>& arguments = {},
                   bool cooperative = false);
    Report report() const { return simulation_.report(); }
    // What the kernels have printed.
    const std::string& output() const { return output_; }
    // Runs `kernel(unsigned* out)` on zeros, and gives the words. Throws unless it ends with `Outcome::done`.
    std::vector<u32> results_of(const std::string& kernel, u32 blocks, u32 threads, std::size_t words,
                                bool cooperative = false);
    // The errors found, as "bad-free: MESSAGE", one to a line.
    std::string faults() const;

private:
    Bench(const ModuleImage& image, const Sources& sources, const Settings& settings);
    void read(Address address, std::span<std::byte> bytes) const;

    std::string output_;
    Simulation simulation_;
    AddressPlan addresses_;
};

// A line of a file in tests/data/hardware: "HEADING | ITEM ITEM ...".
struct HardwareRow {
    std::string heading;
    std::vector<std::vector<u64>> items;
};

std::string hardware_text(const std::string& name);
std::vector<HardwareRow> hardware_rows(const std::string& name);
// Hexadecimal numbers, with any one character between them.
std::vector<u64> hex_numbers(std::string_view text);

}  // namespace warpchalk::testing
