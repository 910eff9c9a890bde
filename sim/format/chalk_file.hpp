// Recordings as `.chalk` files (docs/recording.md). Reading one runs no native code and trusts nothing in it: a file
// that is cut short or damaged is an InputError, and one that is newer or past a limit is Unsupported.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"

namespace warpchalk {

inline constexpr u32 chalk_version = 1;
// The most memory that one recording may take once it is unpacked.
inline constexpr u64 chalk_memory_limit = u64{8} << 30;

// A chunk that a reader can do without. Its type is four characters, of which the first is a small letter.
struct OptionalChunk {
    std::string type;
    std::string payload;
    bool operator==(const OptionalChunk&) const = default;
};

struct ChalkFile {
    Recording recording;
    std::vector<OptionalChunk> optional_chunks;  // Pass them to `save_chalk`, so that none is lost.
};

// `name` is for messages.
ChalkFile parse_chalk(std::string_view bytes, std::string_view name, u64 memory_limit = chalk_memory_limit);
ChalkFile load_chalk(const std::string& path);
// The whole events that a ChalkWriter left, whether or not its process lived to call `finish`.
Recording salvage_chalk(const std::string& path);
// Whether the file begins as a recording does.
bool is_chalk_file(const std::string& path);

// Empty if there is none of that type.
std::string payload_of(std::span<const OptionalChunk> chunks, std::string_view type);

// Saves atomically.
void save_chalk(const std::string& path, const Recording& recording, std::span<const OptionalChunk> chunks = {});

class RecordingOutput;

// Writes a recording in place as it happens, for `salvage_chalk`. Not for several threads at once.
class ChalkWriter {
public:
    ChalkWriter(const std::string& path, const std::string& title, const Settings& settings);
    ~ChalkWriter();
    ChalkWriter(const ChalkWriter&) = delete;
    ChalkWriter& operator=(const ChalkWriter&) = delete;

    // The event is in the file when this returns. Its bytes are compressed from where they lie, and not kept.
    void append(const HostEvent& event);
    // It is written with the next event, or at the end.
    void add_call(HostCall call);
    // Takes only what is known at the end: the exit code, `unsupported` and the remarks.
    void finish(const Recording& ending);

private:
    std::unique_ptr<RecordingOutput> output_;
};

}  // namespace warpchalk
