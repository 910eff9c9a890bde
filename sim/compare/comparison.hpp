// The simulator set beside a GPU's results, launch by launch. docs/compare.md has the evidence that each cause needs.
// Not compared: shared and local memory, and what `malloc` in a kernel hands out.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/compare/gpu_results.hpp"
#include "sim/model/report.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk::compare {

// Why two values differ. All but the last are expected.
enum class Cause : u8 { same, fused, approximate, atomics, order, race, unwritten, undefined, address, unexplained };

// As the JSON report has it: "fused".
std::string_view name_of(Cause cause);
// "the assembler fused a multiply and an add"
std::string_view reason_of(Cause cause);

// One number of an array, as the two sides have it.
struct Cell {
    std::string name;  // "y[17]", "p[3].vx"
    s64 index = 0;
    std::string simulated;
    std::string real;
    Cause cause = Cause::same;
    std::optional<u64> ulps;  // Between floating-point numbers.
    std::string writer;       // Of a difference: "thread 5 of block 2, at scale.cu:6". Empty if no thread wrote it.
};

// An array that either side changed.
struct ArrayComparison {
    std::string name;
    std::string size;               // "18 floats"
    std::map<Cause, u64> causes;    // How many numbers differ, and why.
    std::vector<Cell> differences;  // The first few of each cause.
    std::vector<Cell> sample;       // Neighbours, from about the first difference on.
};

struct CounterRow {
    const CounterKind* kind = nullptr;
    u64 simulated = 0;
    u64 real = 0;
    std::string note;  // Why they differ.
};

struct LaunchComparison {
    std::string text;      // "scale<<<3, 8>>>(x, y, 18)"
    u32 first_launch = 0;  // Its place among the simulator's launches, which include those that threads make.
    f64 microseconds = 0;
    std::optional<f64> estimated_microseconds;  // Like the GPU's, with what timing a launch adds.
    u64 bytes_compared = 0;
    std::vector<ArrayComparison> arrays;
    std::vector<CounterRow> counters;
    std::vector<std::string> remarks;  // On faults and printed text.
    Cause printed = Cause::same;       // Why the text that the kernel printed differs.
    bool calls_driver = false;         // For printf, malloc or a child launch.
    bool mismatch = false;

    u64 differences() const;
};

// One setting of a sweep's knob.
struct SweepPoint {
    std::string value;
    f64 cost = 0;  // Simulated: sectors or wavefronts per request.
    std::optional<f64> microseconds;
    std::optional<f64> gigabytes_per_second;
};

struct SweepResult {
    std::string title;
    std::string knob;
    std::string size;          // "blocks = 60000, threads = 256"
    std::string counted;       // "sectors per global load"
    std::string counted_size;  // The same knobs as in `size`, as the simulator had them.
    std::vector<SweepPoint> points;
    std::optional<Provenance> origin;  // Empty if it is not recorded.
};

struct Comparison {
    Provenance origin;
    bool recorded = true;  // And not measured just now.
    std::vector<LaunchComparison> launches;
    std::string stopped;       // Why the comparison ends early.
    std::string no_counters;   // Why none are compared.
    std::string no_estimates;  // Why some launch has none.
    std::vector<SweepResult> sweeps;

    bool mismatch() const;
};

// Simulates the recording. After each launch the simulator takes over the GPU's values, so that every launch starts
// from the same memory on both sides and no difference is blamed on a later one.
// Throws InputError if the results cannot be those of this recording.
Comparison judge(const Recording& recording, const GpuResults& results, const RunControl& control = {});

// What may be sent to a GPU: the events before the first launch that does not end, or that cannot be simulated.
struct SafePart {
    std::size_t events = 0;
    std::string stopped;  // Empty if that is all of them.
};
SafePart safe_part(const Recording& recording, const RunControl& control = {});

// In the order of `counter_kinds`.
Counters counters_of(const Counts& counts);
// Leaves out the kinds of access that neither side made.
std::vector<CounterRow> counter_rows(const Counters& simulated, const Counters& real, bool calls_driver);

}  // namespace warpchalk::compare
