#include "cli/serve/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

#include "sim/base/text.hpp"

namespace warpchalk::serve {

bool accepts_gzip(const Call& call) {
    const std::string codings = lower_case(call.header("accept-encoding"));
    return std::ranges::any_of(split(codings, ","), [](std::string_view coding) {
        const std::vector<std::string> words = words_between(coding, " ;=");
        return !words.empty() && words.front() == "gzip" && number_in<f64>(words.back()) != 0;
    });
}

std::string gzipped(std::string_view bytes, int effort) {
    constexpr int window_with_gzip_header = MAX_WBITS + 16;
    z_stream stream{};
    if (deflateInit2(&stream, effort, Z_DEFLATED, window_with_gzip_header, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    std::string packed(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return packed.substr(0, stream.total_out);
}

}  // namespace warpchalk::serve
