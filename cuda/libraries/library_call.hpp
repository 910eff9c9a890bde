// What the libraries share. A function is a `library_call` that judges its arguments and submits a computation, which
// this computer carries out in the stream's turn. The simulation is told what that read and wrote.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "cuda/runtime/work/issue.hpp"

namespace warpchalk::runtime {

// How fast an H100 does one call.
struct LibrarySpeed {
    double host_seconds = 0;
    double fixed_seconds = 0;
    double bytes_per_second = 0;  // Of its operands; 0 if they are no limit.
    double arithmetic_seconds = 0;
};

// Memory that cannot be used is reported, and ends the computation with nothing written.
class Computation {
public:
    // For an operand that leaves its allocation.
    std::string_view advice_on_size = "Check the sizes that it is given, which count elements, and the allocation's.";
    LibrarySpeed speed;

    // Of a result, before room is made for it.
    void check(const host::Operand& result) const { require_usable(result, true); }
    // Its runs, one after another, as they were before the computation.
    std::vector<std::byte> read(host::Operand input);
    void write(host::Operand result, std::vector<std::byte> bytes);

    static void run(const std::function<void(Computation&)>& compute);

private:
    void require_usable(const host::Operand& operand, bool written) const;

    host::LibraryCall call_;
};

// In a graph it is run at each launch, so it holds what it needs by value.
void submit_computation(cudaStream_t stream, std::function<void(Computation&)> compute);

}  // namespace warpchalk::runtime
