// The outer layer of a `.chalk` file: a signature, a version, and typed chunks that are each one zstd frame.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/base/files.hpp"
#include "sim/format/chalk_fields.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace warpchalk::chalk {

// The first byte is not text, and the last two show a transfer that changed line endings.
inline constexpr std::string_view signature =
    "\x89"
    "CHALK\r\n";
inline constexpr std::size_t chunk_type_bytes = 4;

class ChunkWriter {
public:
    ChunkWriter(const std::string& path, OutputFile::Mode mode, u32 version);

    // The payload is the pieces, one after another.
    void write(std::string_view type, std::span<const std::string_view> pieces);
    void commit() { file_.commit(); }

private:
    void compress(std::string_view piece, bool last);

    OutputFile file_;
    std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> zstd_;
    std::string buffer_;
    std::size_t buffered_ = 0;
    u64 chunks_ = 0;
};

struct Chunk {
    std::string_view type;
    std::string_view payload;
    std::shared_ptr<const void> owner;  // Of the payload.
};

// Throws Damaged.
class ChunkReader {
public:
    // `bytes` are those after the signature.
    ChunkReader(std::string_view bytes, MemoryBudget& budget);

    // These are empty where the bytes end too soon. The version comes first.
    std::optional<u32> version();
    std::optional<Chunk> next();
    bool at_end() const { return rest_.empty(); }

private:
    std::string_view rest_;
    MemoryBudget& budget_;
    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
    u64 chunks_ = 0;
};

}  // namespace warpchalk::chalk
