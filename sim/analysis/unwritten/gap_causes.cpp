#include "sim/analysis/unwritten/gap_causes.hpp"

#include <fmt/format.h>

#include "sim/analysis/common/array_words.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

// With no type to go by, a shorter gap may be a struct's padding.
constexpr s64 shortest_untyped_gap = 8;

std::string launch_cause(const WriteHistory::Writer& writer, u64 done, u64 wanted, bool only_start_done) {
    const u64 block = writer.block.count();
    const u64 blocks = writer.grid.count();
    if (only_start_done && blocks > 1 && done == block)
        return fmt::format(
            "All {} blocks wrote the same first {} elements, so the index seems to ignore blockIdx. It should be "
            "`blockIdx.x * blockDim.x + threadIdx.x`.",
            blocks, block);
    if (only_start_done && blocks > 1 && block > 1 && done == blocks + block - 1)
        return "The blocks wrote almost the same elements, as with an index of `blockIdx.x + threadIdx.x`. It should "
               "be "
               "`blockIdx.x * blockDim.x + threadIdx.x`.";
    if (done != blocks * block) return {};
    const std::string shortfall =
        fmt::format("The launch has only {} for {} elements. ", counted(done, "thread"), with_commas(wanted));
    if (writer.block.x != block)
        return shortfall +
               "Round the grid up in each dimension, as in `(width + block.x - 1) / block.x`, and keep the spare "
               "threads out with a guard.";
    if (wanted - done < block)
        return shortfall +
               fmt::format(
                   "Dividing {0} by {1} rounds down and loses the last block. Round up: `({0} + {1} - 1) / {1}`.",
                   wanted, block);
    return shortfall + fmt::format("With one element for each thread, it needs {} of {}.",
                                   counted((wanted + block - 1) / block, "block"), block);
}

RelatedLine writer_line(const WriteHistory::Writer& writer) {
    return {writer.where, fmt::format("{} writes to it, with {} of {}.", writer.kernel,
                                      counted(writer.grid.count(), "block"), counted(writer.block.count(), "thread"))};
}

}  // namespace

std::vector<Range> unwritten_elements(const WrittenBytes& written, u64 offset, u64 size, const inspect::Array& array,
                                      bool pitched) {
    const s64 element = array.element_size(1);
    std::vector<Range> elements;
    for (const Range& gap : written.gaps(offset, size)) {
        const s64 end = gap.last + 1;
        const s64 length = end - gap.first;
        if (pitched && end % pitch_alignment == 0 && length < pitch_alignment) continue;
        if (array.element.size == 0 && length < shortest_untyped_gap && !written.untouched()) continue;
        const Range whole{(gap.first + element - 1) / element, end / element - 1};
        if (whole.first <= whole.last) elements.push_back(whole);
    }
    return elements;
}

GapCause gap_cause(const WrittenBytes& written, const inspect::Array& array, const WriteHistory& history) {
    if (array.row_padding) return cuda_array_gap_cause(history);
    const std::vector<Range> gaps = unwritten_elements(written, 0, array.bytes, array, history.pitched);
    if (gaps.empty() || array.element.size == 0) return {};
    const u64 wanted = array.bytes / array.element.size;
    u64 done = wanted;
    for (const Range& gap : gaps) done -= static_cast<u64>(gap.last - gap.first + 1);

    if (history.host_bytes == wanted && array.element.size > 1 && done <= wanted / array.element.size + 1)
        return {fmt::format("The host set {0} bytes of it, and {0} is its number of elements. Sizes are in bytes: "
                            "write `{0} * sizeof({1})`.",
                            wanted, element_type_text(array)),
                RelatedLine{history.host_line, fmt::format("this sets only {}.", counted(wanted, "byte"))}};
    if (!history.writer && history.host_bytes != 0)
        return {"Check the size that is copied to it.",
                RelatedLine{history.host_line, fmt::format("this sets {} of its {}.", with_commas(history.host_bytes),
                                                           counted(array.bytes, "byte"))}};
    if (!history.writer) return {};
    const WriteHistory::Writer& writer = *history.writer;
    const bool only_start_done = gaps.size() == 1 && static_cast<u64>(gaps[0].first) == done;
    return {launch_cause(writer, done, wanted, only_start_done), writer_line(writer)};
}

GapCause cuda_array_gap_cause(const WriteHistory& history) {
    if (history.writer)
        return {"Check that the threads that write its surface cover every element, and that their x counts bytes.",
                writer_line(*history.writer)};
    if (history.host_bytes != 0)
        return {
            "Check the size that is copied to it: cudaMemcpy2DToArray takes the width in bytes, and cudaMemcpy3D "
            "in elements.",
            RelatedLine{history.host_line, "this copy fills only a part of it."}};
    return {
        "A CUDA array does not start as zeros, and nor does any level of a mipmap. Fill it first, with "
        "cudaMemcpy2DToArray, with cudaMemcpy3D or through a surface."};
}

}  // namespace warpchalk
