// The Host view: both memories after one step of the host, and what crossed the bus between them.
#pragma once

#include <array>
#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/run/host_trace.hpp"

namespace warpchalk::gui {

struct CardCell {
    std::string value;   // "?" where nothing has been written.
    std::string before;  // Until what is on its way arrives.
    bool changed = false;
};

// One page, or several where an array has many.
struct CardPage {
    PageHome home = PageHome::nowhere;
    PageHome before = PageHome::nowhere;
};

struct ArrayCard {
    enum class Role : u8 { none, read, written };

    std::size_t array = 0;
    std::string name;
    std::string extent;  // "20 floats"
    std::string tag;     // "read", "freed", "3 of 7 pages here"
    Role role = Role::none;
    bool freed = false;
    bool foreseen = false;  // A host array that no call has used yet: its values are those that it will have by then.
    bool fresh = false;     // Allocated by this step.
    std::vector<CardCell> cells;
    bool has_more = false;
    std::vector<CardPage> pages;
    bool holds_values = true;  // Not so on the side that a managed array's first page is away from.
    u32 rank = 0;              // Cards with a high one are the first to be left out.
};

struct MemorySide {
    std::string title;
    std::string processor;  // What the CPU or the GPU is doing.
    bool busy = false;
    std::string empty_reason;
    std::vector<ArrayCard> cards;
    u64 alive = 0;  // Arrays, with those that have no card.
};

// Between two cards, by their arrays. An end is missing where a failed call had no array there.
struct BusCrossing {
    std::optional<std::size_t> on_host;
    std::optional<std::size_t> on_device;
    bool to_device = false;
    bool failed = false;
    std::string label;    // "80 bytes", "7 pages"
    bool launch = false;  // It goes from processor to processor.
};

// One of two operations that nothing orders.
struct UnorderedWork {
    std::string stream;  // "stream upload", "the host"
    std::string line;    // "line 21"
    std::string what;    // As `work_name` has it.
    std::string verb;    // "writes"
    bool writes = false;
};

struct MissingWaitModel {
    UnorderedWork earlier;
    UnorderedWork later;
    std::string element;
    std::string call;  // The one that is missing.
};

struct HostModel {
    std::string caption;
    std::string range;  // NVTX's, after those around it: "step / upload".
    std::string line;   // "line 21"
    std::string code;
    std::string result;  // The error, if the call failed.
    bool failed = false;
    MemorySide host;
    MemorySide device;
    u32 most_cards = 0;  // On either side in the whole trace, so that cards keep their size.
    std::vector<BusCrossing> crossings;
    u64 bytes_to_device = 0;  // So far.
    u64 bytes_to_host = 0;
    std::optional<MissingWaitModel> missing_wait;  // Drawn in place of the memories.
    std::string trouble;                           // The step's first finding.
    u32 output_lines = 0;                          // Of the whole run, as far as it matters for the room that they get.
    std::vector<std::string> output;               // Its last lines so far.
    std::size_t new_output = 0;                    // How many of them this step printed.
    ThreadDetails details;
};

// With `other_output`, its lines stand in for those that the run has printed so far.
HostModel host_model(const Session& session, const std::string* other_output = nullptr);

// "80 bytes", "1.5 MiB"
std::string bytes_text(u64 bytes);
// How many pages cross the bus in a step: of one array, or of all.
u64 pages_crossing(const HostStep& step, PageHome to, std::optional<std::size_t> array = {});
// Whether a kernel's results lie in a device array after that step, with no copy made of them since.
bool holds_uncopied_results(const HostTrace& trace, std::size_t array, std::size_t step);
// "kernel scale", "cudaMemcpyAsync"
std::string work_name(const Session& session, const HostStep& step);
std::string host_caption(const Session& session, std::size_t step);

struct ArrayContents {
    std::array<std::byte, host_sample_bytes> bytes{};
    SampleMask known;
};

ArrayContents array_contents(Run& run, std::size_t array, std::size_t step);

}  // namespace warpchalk::gui
