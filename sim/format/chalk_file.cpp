#include "sim/format/chalk_file.hpp"

#include <fmt/format.h>

#include <deque>
#include <new>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/format/chalk_chunks.hpp"
#include "sim/format/chalk_schema.hpp"
#include "sim/ptx/file_paths.hpp"

namespace warpchalk {
namespace {

constexpr std::string_view head_chunk = "HEAD";
constexpr std::string_view events_chunk = "EVTS";
constexpr std::string_view end_chunk = "DONE";
// Small events compress far better together.
constexpr u64 events_chunk_bytes = u64{1} << 20;

bool is_optional_chunk(std::string_view type) {
    return type.size() == chalk::chunk_type_bytes && type[0] >= 'a' && type[0] <= 'z';
}

// A copy, if the event may tell where things are on this computer.
std::optional<HostEvent> made_portable(const HostEvent& event, const std::string& title) {
    // The title is the program's argv[0], which many print.
    if (const auto* output = std::get_if<host::Output>(&event.action)) {
        if (!title.starts_with('/') || output->text.find(title) == std::string::npos) return std::nullopt;
        HostEvent copy = event;
        replace_each(std::get<host::Output>(copy.action).text, title, ptx::portable_path(title));
        return copy;
    }
    const auto* source = std::get_if<host::AddSource>(&event.action);
    if (source == nullptr && !std::holds_alternative<host::LoadProgram>(event.action)) return std::nullopt;
    HostEvent copy = event;
    if (source != nullptr) {
        std::get<host::AddSource>(copy.action).file.path = ptx::portable_file(source->file.path);
        return copy;
    }
    for (ModuleImage& image : std::get<host::LoadProgram>(copy.action).modules) {
        image.ptx = ptx::without_local_paths(image.ptx);
        image.debug_ptx = ptx::without_local_paths(image.debug_ptx);
    }
    return copy;
}

}  // namespace

class RecordingOutput {
public:
    RecordingOutput(const std::string& path, OutputFile::Mode mode, const std::string& title, const Settings& settings)
        : chunks_(path, mode, chalk_version), title_(title) {
        const std::string shown(ptx::portable_path(title));
        chalk::write_head(fields_, shown, settings);
        flush(head_chunk);
    }

    // The event must live until its chunk is written.
    void add(const HostEvent& event, bool flush_now) {
        const std::optional<HostEvent> portable = made_portable(event, title_);
        chalk::write_event(fields_, portable ? copies_.emplace_back(*portable) : event);
        if (flush_now || fields_.size() >= events_chunk_bytes) flush_events();
    }

    void add(HostCall call) { calls_.push_back(std::move(call)); }

    void finish(const Recording& ending, std::span<const OptionalChunk> optional_chunks) {
        if (fields_.size() > 0 || !calls_.empty()) flush_events();
        for (const OptionalChunk& chunk : optional_chunks) {
            if (!is_optional_chunk(chunk.type)) throw std::invalid_argument("not an optional chunk: " + chunk.type);
            const std::string_view payload = chunk.payload;
            chunks_.write(chunk.type, {&payload, 1});
        }
        chalk::write_end(fields_, ending);
        flush(end_chunk);
        chunks_.commit();
    }

private:
    void flush_events() {
        chalk::write_calls(fields_, calls_);
        flush(events_chunk);
        calls_.clear();
        copies_.clear();
    }

    void flush(std::string_view type) {
        chalk::FieldWriter fields = std::exchange(fields_, {});
        fields.end_record();
        chunks_.write(type, fields.pieces());
    }

    chalk::ChunkWriter chunks_;
    std::string title_;
    chalk::FieldWriter fields_;
    std::vector<HostCall> calls_;
    std::deque<HostEvent> copies_;  // Those that `fields_` borrows from.
};

namespace {

void read_chunk_into(ChalkFile& file, const chalk::Chunk& chunk, chalk::MemoryBudget& budget) {
    if (is_optional_chunk(chunk.type)) {
        budget.spend(2 * sizeof(OptionalChunk));
        file.optional_chunks.push_back({std::string(chunk.type), std::string(chunk.payload)});
        return;
    }
    chalk::FieldReader fields(chunk.payload, chunk.owner, budget);
    if (chunk.type == head_chunk) {
        chalk::read_head(fields, file.recording);
    } else if (chunk.type == events_chunk) {
        chalk::read_events(fields, file.recording);
    } else if (chunk.type == end_chunk) {
        chalk::read_end(fields, file.recording);
    } else {
        throw Unsupported(fmt::format("it has a chunk of type {:?}, which needs a newer warpchalk", chunk.type));
    }
    fields.end_record();
}

// False if the bytes end before the last chunk does.
bool read_chunks_into(ChalkFile& file, std::string_view bytes, u64 memory_limit) {
    chalk::MemoryBudget budget(memory_limit);
    chalk::ChunkReader reader(bytes, budget);
    const std::optional<u32> version = reader.version();
    if (!version) return false;
    if (*version == 0) throw chalk::Damaged("its format version is 0");
    if (*version > chalk_version) {
        throw Unsupported(fmt::format("it has format version {}, and this warpchalk reads up to {}; get a newer one",
                                      *version, chalk_version));
    }
    for (bool first = true; const std::optional<chalk::Chunk> chunk = reader.next(); first = false) {
        if (first != (chunk->type == head_chunk)) throw chalk::Damaged("its chunks are out of order");
        read_chunk_into(file, *chunk, budget);
        if (chunk->type != end_chunk) continue;
        if (!reader.at_end()) throw chalk::Damaged("something follows its end");
        return true;
    }
    return false;
}

bool parse_chalk_into(ChalkFile& file, std::string_view bytes, std::string_view name, u64 memory_limit) {
    if (chalk::signature.starts_with(bytes)) return false;
    if (!bytes.starts_with(chalk::signature)) throw InputError(fmt::format("{} is not a warpchalk recording", name));
    try {
        return read_chunks_into(file, bytes.substr(chalk::signature.size()), memory_limit);
    } catch (const chalk::Damaged& damage) {
        throw InputError(fmt::format("the recording {} is damaged: {}", name, damage.what()));
    } catch (const Unsupported& reason) {
        throw Unsupported(fmt::format("cannot open the recording {}: {}", name, reason.what()));
    } catch (const std::bad_alloc&) {
        throw Unsupported(fmt::format("cannot open the recording {}: this computer has too little memory", name));
    }
}

}  // namespace

ChalkFile parse_chalk(std::string_view bytes, std::string_view name, u64 memory_limit) {
    ChalkFile file;
    if (!parse_chalk_into(file, bytes, name, memory_limit)) {
        throw InputError(fmt::format("the recording {} is cut short: it ends after {}; copy or record it again", name,
                                     counted(bytes.size(), "byte")));
    }
    return file;
}

ChalkFile load_chalk(const std::string& path) {
    return parse_chalk(read_file(path, chalk_memory_limit, chalk::signature), path);
}

Recording salvage_chalk(const std::string& path) {
    ChalkFile file;
    parse_chalk_into(file, read_file(path, chalk_memory_limit, chalk::signature), path, chalk_memory_limit);
    return std::move(file.recording);
}

bool is_chalk_file(const std::string& path) {
    return read_file_start(path, chalk::signature.size()) == chalk::signature;
}

std::string payload_of(std::span<const OptionalChunk> chunks, std::string_view type) {
    for (const OptionalChunk& chunk : chunks)
        if (chunk.type == type) return chunk.payload;
    return {};
}

void save_chalk(const std::string& path, const Recording& recording, std::span<const OptionalChunk> chunks) {
    RecordingOutput output(path, OutputFile::Mode::atomic, recording.title, recording.settings);
    for (const HostEvent& event : recording.events) output.add(event, false);
    for (const HostCall& call : recording.calls) output.add(call);
    output.finish(recording, chunks);
}

ChalkWriter::ChalkWriter(const std::string& path, const std::string& title, const Settings& settings)
    : output_(std::make_unique<RecordingOutput>(path, OutputFile::Mode::in_place, title, settings)) {}

ChalkWriter::~ChalkWriter() = default;

void ChalkWriter::append(const HostEvent& event) {
    output_->add(event, true);
}

void ChalkWriter::add_call(HostCall call) {
    output_->add(std::move(call));
}

void ChalkWriter::finish(const Recording& ending) {
    output_->finish(ending, {});
}

}  // namespace warpchalk
