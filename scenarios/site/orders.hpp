// What a page asks of `warpchalk serve`, and what comes back. docs/serving.md has the HTTP side.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/scenario/scenario.hpp"
#include "sim/compiled/kernel_request.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::site {

// These are paths within a site. Every site has the first, and a server takes orders by POST at the others.
inline constexpr const char* offer_path = "server.json";
inline constexpr const char* kernel_route = "api/kernel";
inline constexpr const char* program_route = "api/program";

// Of the text in one order.
inline constexpr u64 most_kernel_bytes = u64{256} << 10;
inline constexpr u64 most_program_bytes = u64{4} << 20;
inline constexpr std::size_t most_program_files = 64;

// What stands behind a site.
struct Offer {
    bool compiles = false;
    std::string lack;  // Why a server does not. Empty for a site with no server.
};

struct KernelOrder {
    // Its name; the server has its headers, and an exercise's rules. Empty for a file of the user's own.
    std::string scenario;
    KernelRequest request;  // The compiler's flags and folders do not travel.
};

struct KernelAnswer {
    std::shared_ptr<const CompiledKernel> kernel;
    std::exception_ptr failure;  // In its place: what a KernelCompiler would throw.
    // For an exercise, why marking refuses the source, as `Marks::obstacle` says it. It may have compiled even so.
    std::string obstacle;

    // Throws the failure, if there is one.
    std::shared_ptr<const CompiledKernel> compiled() const;
};

struct ProgramOrder {
    std::string scenario;  // Empty unless it is a lesson's program, whose headers the server has.
    Sources files;         // Sources, headers and data, by `name`, which may have folders. `text` may be any bytes.
    std::vector<std::string> arguments;
    std::vector<std::string> defines;
    Settings settings;
    bool no_device = false;
};

// The server is away or busy, so the same order may succeed later.
class TryLater : public InputError {
public:
    using InputError::InputError;
};

std::string encode_offer(const Offer& offer);
Offer decode_offer(std::string_view text);

// For a scenario that is a whole program.
ProgramOrder program_order(const Scenario& scenario, const KnobValues& knobs, const Settings& settings);

// Each throws Unsupported for an order past a limit, and InputError for one that makes no sense.
std::string encode_order(const KernelOrder& order);
std::string encode_order(const ProgramOrder& order);
KernelOrder decode_kernel_order(std::string_view text);
ProgramOrder decode_program_order(std::string_view text);

std::string encode_answer(const KernelAnswer& answer);
// The answer to either order, if it is refused or fails. A program that ran is answered by its `.chalk` file.
std::string encode_failure(const std::exception_ptr& failure);

// `status` is HTTP's, or 0 if the server was not reached. Where the order itself was refused, these throw TryLater,
// Unsupported or InputError. The second also throws the program's own failure: a SourceError, if it does not compile.
KernelAnswer decode_kernel_answer(int status, std::string_view body);
Recording decode_program_answer(int status, std::string_view body);

}  // namespace warpchalk::site
