#include "sim/format/chalk_chunks.hpp"

#include <fmt/format.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "sim/base/host_size.hpp"

namespace warpchalk::chalk {
namespace {

constexpr std::size_t version_bytes = 4;
constexpr std::size_t chunk_size_bytes = 8;
constexpr std::size_t chunk_check_bytes = 4;
constexpr std::size_t chunk_header_bytes = chunk_type_bytes + chunk_size_bytes + chunk_check_bytes;
// Buffers are compressed while the recorded program waits.
constexpr int fastest_compression = 1;

std::string little_endian(u64 value, std::size_t bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
    return text;
}

u64 from_little_endian(std::string_view bytes) {
    u64 value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) value |= u64{static_cast<u8>(bytes[i])} << (8 * i);
    return value;
}

// zstd checks the payload. This checks the type and the size, and by the index that no chunk was lost or moved.
std::string chunk_header(std::string_view type, u64 size, u64 index) {
    const std::string header = std::string(type) + little_endian(size, chunk_size_bytes);
    u32 hash = 0x811c'9dc5;  // FNV-1a
    for (const char byte : header + little_endian(index, 8)) hash = (hash ^ static_cast<u8>(byte)) * 0x0100'0193;
    return header + little_endian(hash, chunk_check_bytes);
}

}  // namespace

ChunkWriter::ChunkWriter(const std::string& path, OutputFile::Mode mode, u32 version)
    : file_(path, mode), zstd_(ZSTD_createCCtx(), &ZSTD_freeCCtx), buffer_(ZSTD_CStreamOutSize(), '\0') {
    if (!zstd_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, fastest_compression);
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_checksumFlag, 1);
    file_.write(std::string(signature) + little_endian(version, version_bytes));
}

void ChunkWriter::write(std::string_view type, std::span<const std::string_view> pieces) {
    u64 size = 0;
    for (const std::string_view piece : pieces) size += piece.size();
    buffered_ = chunk_header(type, size, chunks_++).copy(buffer_.data(), chunk_header_bytes);
    ZSTD_CCtx_setPledgedSrcSize(zstd_.get(), size);
    for (const std::string_view piece : pieces) compress(piece, false);
    compress({}, true);
}

void ChunkWriter::compress(std::string_view piece, bool last) {
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    for (bool more = last || !piece.empty(); more;) {
        ZSTD_outBuffer out{buffer_.data(), buffer_.size(), buffered_};
        const std::size_t left = ZSTD_compressStream2(zstd_.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left) != 0) throw std::runtime_error(ZSTD_getErrorName(left));
        buffered_ = out.pos;
        if (last || buffered_ == buffer_.size()) {
            file_.write({buffer_.data(), buffered_});
            buffered_ = 0;
        }
        more = last ? left != 0 : in.pos < in.size;
    }
}

ChunkReader::ChunkReader(std::string_view bytes, MemoryBudget& budget)
    : rest_(bytes), budget_(budget), zstd_(ZSTD_createDCtx(), &ZSTD_freeDCtx) {
    if (!zstd_) throw std::bad_alloc();
}

std::optional<u32> ChunkReader::version() {
    if (rest_.size() < version_bytes) return std::nullopt;
    const u64 version = from_little_endian(rest_.substr(0, version_bytes));
    rest_.remove_prefix(version_bytes);
    return static_cast<u32>(version);
}

std::optional<Chunk> ChunkReader::next() {
    if (rest_.size() <= chunk_header_bytes) return std::nullopt;
    const auto damaged = [&] { return Damaged(fmt::format("chunk {} fails its checksum", chunks_ + 1)); };
    const std::string_view type = rest_.substr(0, chunk_type_bytes);
    const u64 size = from_little_endian(rest_.substr(chunk_type_bytes, chunk_size_bytes));
    if (!rest_.starts_with(chunk_header(type, size, chunks_))) throw damaged();

    const std::string_view frame = rest_.substr(chunk_header_bytes);
    const std::size_t stored = ZSTD_findFrameCompressedSize(frame.data(), frame.size());
    if (ZSTD_getErrorCode(stored) == ZSTD_error_srcSize_wrong) return std::nullopt;
    if (ZSTD_isError(stored) != 0) throw damaged();

    budget_.spend(size);
    budget_.spend(sizeof(Chunk));
    const std::size_t length = host_size(size);
    // Not cleared, so that a size that is a lie takes no real memory.
    const std::shared_ptr<void> payload(std::malloc(std::max<std::size_t>(length, 1)), &std::free);
    if (!payload) throw std::bad_alloc();
    if (ZSTD_decompressDCtx(zstd_.get(), payload.get(), length, frame.data(), stored) != length) throw damaged();
    rest_ = frame.substr(stored);
    ++chunks_;
    return Chunk{type, {static_cast<const char*>(payload.get()), length}, payload};
}

}  // namespace warpchalk::chalk
