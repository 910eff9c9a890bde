#include "sim/analysis/faults/overrun_causes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/common/source_text.hpp"
#include "sim/base/function_ref.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk {
namespace {

constexpr s64 widest_halo = 16;

struct NamedCount {
    std::string name;
    s64 value = 0;
};

// One thread's index, and what it may have been made from.
struct IndexSample {
    s64 index = 0;
    s64 x = 0;  // In the grid.
    s64 y = 0;
    s64 thread = 0;  // In its block.
};

std::vector<NamedCount> count_arguments(const Launch& launch) {
    std::vector<NamedCount> counts;
    const std::vector<const ptx::DebugVariable*> parameters = inspect::debug_parameters(*launch.kernel);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        if (parameters[index] == nullptr || !parameters[index]->type->is_integer()) continue;
        const u64 value = inspect::bits_of(inspect::argument_bytes(launch, index));
        if (value != 0 && value < u64{1} << 31) counts.push_back({parameters[index]->name, static_cast<s64>(value)});
    }
    return counts;
}

std::string count_text(s64 count) {
    return with_commas(static_cast<u64>(count));
}

// The evidence, and the causes that it is tried against. Each gives its advice, or nothing.
class Overrun {
public:
    Overrun(const Launch& launch, const RefusedAccess& access, const inspect::Array& array)
        : launch_(launch),
          array_(array),
          where_(access.occurrence.where),
          name_(inspect::array_title(array)),
          element_bytes_(array.element_size(access.width)),
          count_(static_cast<s64>(array.begin + array.bytes - array.origin) / element_bytes_),
          first_(inspect::element_index(array, access.lowest.address, access.width)),
          last_(inspect::element_index(array, access.highest.address + access.width - 1, access.width)),
          block_threads_(static_cast<s64>(launch.block.count())),
          columns_(s64{launch.grid.x} * launch.block.x),
          rows_(s64{launch.grid.y} * launch.block.y),
          arguments_(count_arguments(launch)),
          code_(code_leading_to(launch, where_)) {
        std::vector<RefusedLane> lanes = access.earliest;
        lanes.insert(lanes.end(), {access.lowest, access.highest});
        for (const RefusedLane& lane : lanes) {
            const auto [x, y, z] = grid_position(launch, lane.thread);
            samples_.push_back({inspect::element_index(array, lane.address, access.width), x, y, lane.thread.thread});
        }
    }

    std::string advice() const {
        using Cause = std::string (Overrun::*)() const;
        static constexpr std::array<Cause, 4> before{&Overrun::first_has_no_neighbour, &Overrun::signed_char,
                                                     &Overrun::negative_remainder, &Overrun::overflow};
        static constexpr std::array<Cause, 13> beyond{
            &Overrun::unsigned_wrap,       &Overrun::first_stride,     &Overrun::grid_index_in_shared,
            &Overrun::dynamic_shared_size, &Overrun::forgotten_sizeof, &Overrun::inclusive_bound,
            &Overrun::swapped_sides,       &Overrun::missing_guard,    &Overrun::missing_guard_in_2d,
            &Overrun::block_too_large,     &Overrun::length_too_large, &Overrun::last_has_no_neighbour,
            &Overrun::counted_from_one};
        for (const Cause cause : first_ < 0 ? std::span<const Cause>(before) : std::span<const Cause>(beyond))
            if (std::string text = (this->*cause)(); !text.empty()) return text;
        return {};
    }

private:
    bool all(FunctionRef<bool(const IndexSample&)> holds) const { return std::ranges::all_of(samples_, holds); }

    // The k for which every index is that coordinate plus k.
    std::optional<s64> offset_from(s64 IndexSample::* coordinate) const {
        const s64 offset = samples_[0].index - samples_[0].*coordinate;
        const bool constant =
            all([&](const IndexSample& sample) { return sample.index - sample.*coordinate == offset; });
        return constant ? std::optional(offset) : std::nullopt;
    }

    const NamedCount* argument_equal_to(s64 value) const {
        const auto found = std::ranges::find(arguments_, value, &NamedCount::value);
        return found == arguments_.end() ? nullptr : &*found;
    }

    std::string index_name(std::string_view otherwise) const {
        const Excerpt line = code_.lines(where_.line, where_.line);
        for (std::size_t at = 0; at < line.size(); ++at)
            if (line[at].text == array_.name && line[at + 1].text == "[" && is_word(line[at + 2].kind) &&
                line[at + 3].text == "]")
                return std::string(line[at + 2].text);
        return std::string(otherwise);
    }

    bool is_dynamic_shared() const {
        return array_.space == Space::shared && launch_.kernel->shared_arrays[array_.id].dynamic;
    }

    std::string first_has_no_neighbour() const {
        const auto at_edge = [&](const IndexSample& sample) {
            const s64 across = array_.space == Space::shared ? sample.thread % launch_.block.x : sample.x;
            return (sample.index >= -widest_halo && across < -first_) || (rows_ > 1 && sample.y < widest_halo);
        };
        if (!code_.has("-") || last_ >= 0 || !all(at_edge)) return {};
        const std::string edge = array_.space == Space::shared ? "block" : "array";
        return fmt::format(
            "An array starts at index 0, so the threads at the start of the {} have no neighbour on that side. "
            "Check that the index is at least 0 before you use it, and decide what the edge should get instead.",
            edge);
    }

    std::string signed_char() const {
        const auto loads_signed_byte = [](const OpInfo& info) {
            return info.type == ptx::Type::s8 || info.source_type == ptx::Type::s8;
        };
        if (first_ < -128 || std::ranges::none_of(launch_.kernel->info, loads_signed_byte)) return {};
        return "A `char` is signed, so the bytes from 128 up count as negative. If the index comes from one, use "
               "`unsigned char`.";
    }

    std::string negative_remainder() const {
        if (first_ <= -count_ || last_ >= 0 || !code_.has("%")) return {};
        return fmt::format(
            "In C, `%` gives a negative result for a negative number (line {}). {}", code_.line_of("%"),
            code_.has("*")
                ? "A product that overflows an int can turn negative: compute it as `unsigned` or `long long`. "
                  "To wrap a number that is meant to be negative, write `(a % n + n) % n`."
                : "To wrap round, write `(a % n + n) % n`.");
    }

    std::string overflow() const {
        constexpr s64 far = s64{1} << 24;
        if (first_ > -far) return {};
        return "An index so far below 0 usually comes from arithmetic that overflowed an int. Compute it as `size_t` "
               "or `long long`.";
    }

    std::string unsigned_wrap() const {
        constexpr s64 wrap = s64{1} << 32;
        if (last_ >= wrap || last_ < wrap - (1 << 20)) return {};
        return fmt::format(
            "{} is what {} becomes as an unsigned number, and threadIdx and blockIdx are unsigned. Keep the index "
            "in an `int`, and check that it is at least 0.",
            last_, last_ - wrap);
    }

    std::string first_stride() const {
        const Excerpt nearby = code_.lines(where_.line - std::min(where_.line, 4U), where_.line);
        const bool halves = nearby.has("/= 2") || nearby.has(">>= 1") || nearby.has("/ 2") || nearby.has(">> 1");
        if (!halves || offset_from(&IndexSample::thread) != block_threads_) return {};
        return fmt::format(
            "Each thread reaches {} elements ahead, the size of the whole block. A tree that folds the upper half "
            "onto the lower must start with a stride of half the block: `blockDim.x / 2`.",
            block_threads_);
    }

    std::string grid_index_in_shared() const {
        if (array_.space != Space::shared || launch_.grid.x == 1 || count_ < block_threads_ ||
            offset_from(&IndexSample::x) != 0)
            return {};
        return fmt::format(
            "The index is the thread's place in the whole grid, but each block has a {} of its own, which starts "
            "at 0. Index it with threadIdx.x.",
            name_);
    }

    std::string dynamic_shared_size() const {
        if (!is_dynamic_shared()) return {};
        const std::string size = fmt::format("{} * sizeof({})", last_ + 1, element_type_text(array_));
        if (array_.bytes == 0)
            return fmt::format(
                "An `extern __shared__` array gets its size from the launch, and this one gives none. Pass the "
                "bytes as a third value: `<<<blocks, threads, {}>>>`.",
                size);
        if (element_bytes_ > 1 && static_cast<s64>(array_.bytes) == last_ + 1)
            return fmt::format("The third value of the launch counts bytes, not elements. Pass `{}`.", size);
        if (last_ == count_) return {};
        return fmt::format("The launch gives {} only {}. If the indices are right, it needs at least `{}`.", name_,
                           counted(array_.bytes, "byte"), size);
    }

    std::string forgotten_sizeof() const {
        // A scenario gives its sizes in elements.
        if (array_.space != Space::global || !array_.declared_at.known() || is_scenario_buffer(array_)) return {};
        const auto bytes = static_cast<s64>(array_.bytes);
        const std::string type = element_type_text(array_);
        const Excerpt allocation = code_at(launch_, array_.declared_at);
        if (allocation.has("sizeof")) {
            if (bytes == sizeof(Address) && last_ > count_ && !allocation.has("* sizeof") &&
                !allocation.has("sizeof ( " + type + " )"))
                return fmt::format(
                    "It has 8 bytes, the size of a pointer: `sizeof` of a pointer is not the size of its array. "
                    "Allocate `count * sizeof({})`.",
                    type);
            if (element_bytes_ == 8 && bytes == 4 * (last_ + 1) &&
                (allocation.has("sizeof ( float )") || allocation.has("sizeof ( int )")))
                return fmt::format(
                    "The allocation allows 4 bytes for each element, but a {0} takes 8. Use `sizeof({0})`.", type);
            return {};
        }
        if (element_bytes_ == 1 || (bytes != last_ + 1 && (argument_equal_to(bytes) == nullptr || last_ < bytes / 2)))
            return {};
        return fmt::format(
            "The memory for {} was allocated as {} bytes, which is the number of elements that the kernel wants. Sizes "
            "are in "
            "bytes: allocate, and copy, `{} * sizeof({})`.",
            name_, count_text(bytes), bytes, type);
    }

    std::string inclusive_bound() const {
        if (first_ != count_ || last_ != count_) return {};
        const std::string ends = fmt::format("The index is just one too large: {} elements are numbered 0 to {}.",
                                             count_text(count_), count_ - 1);
        const std::string index = index_name("");
        const NamedCount* length = argument_equal_to(count_);
        for (const std::string& bound : {index, length != nullptr ? length->name : ""}) {
            if (bound.empty()) continue;
            if (const u32 line = code_.line_of(bound == index ? bound + " <=" : "<= " + bound))
                return fmt::format("{} The `<=` on line {} lets {} through: write `<`.", ends, line, count_);
        }
        if (const u32 line = length != nullptr ? code_.line_of("> " + length->name + " ) return") : 0)
            return fmt::format("{} The `>` on line {} lets {} through: write `>=`.", ends, line, count_);
        return {};
    }

    std::vector<std::pair<NamedCount, NamedCount>> matrix_sides() const {
        std::vector<std::pair<NamedCount, NamedCount>> sides;
        for (const NamedCount& a : arguments_)
            for (const NamedCount& b : arguments_)
                if (a.value * b.value == count_ && (&a != &b || argument_equal_to(a.value) == &a))
                    sides.emplace_back(a, b);
        std::ranges::stable_partition(sides, [](const auto& pair) { return pair.first.name != pair.second.name; });
        if (sides.empty() && columns_ * rows_ == count_) {
            sides.emplace_back(NamedCount{std::to_string(columns_), columns_},
                               NamedCount{std::to_string(rows_), rows_});
            sides.emplace_back(sides[0].second, sides[0].first);
        }
        return sides;
    }

    std::string swapped_sides() const {
        for (const auto& [longer, shorter] : matrix_sides()) {
            const s64 length = longer.value;
            const s64 breadth = shorter.value;
            for (const bool x_first : {true, false}) {
                const auto fits = [&](const IndexSample& sample) {
                    const s64 outer = x_first ? sample.x : sample.y;
                    const s64 inner = x_first ? sample.y : sample.x;
                    return outer < length && inner < breadth && sample.index == outer * length + inner;
                };
                if (rows_ == 1 || length <= breadth || !all(fits)) continue;
                return fmt::format(
                    "Rows and columns look swapped. The index works out as {0} * {2} + {1}, where {0} and {1} are the "
                    "thread's place in the grid; but {0} runs up to {4} and {1} only up to {5}. It should be {1} * {2} "
                    "+ {0}, "
                    "or {0} * {3} + {1}: the row times the length of a row, plus the column.",
                    x_first ? "x" : "y", x_first ? "y" : "x", longer.name, shorter.name, length - 1, breadth - 1);
            }
        }
        return {};
    }

    std::string missing_guard() const {
        if (array_.space != Space::global || rows_ != 1) return {};
        const bool direct = offset_from(&IndexSample::x) == 0;
        const auto is_length = [&](const NamedCount& n) {
            return n.value < columns_ && count_ % n.value == 0 &&
                   (n.value == count_ || columns_ - n.value < block_threads_) &&
                   all([&](const IndexSample& sample) { return sample.x >= n.value; });
        };
        const auto length = std::ranges::find_if(arguments_, is_length);
        const bool named = length != arguments_.end();
        if (!named && (!direct || last_ + 1 != columns_ || argument_equal_to(last_ + 1) != nullptr)) return {};
        const s64 wanted = named ? length->value : count_;
        return fmt::format(
            "The launch has {} threads for {} elements, so {} with nothing to do. Keep {} out with a guard: `if ({} < "
            "{})`.",
            count_text(columns_), count_text(wanted),
            columns_ - wanted == 1 ? "there is 1" : "there are " + count_text(columns_ - wanted),
            columns_ - wanted == 1 ? "it" : "them", direct ? index_name("i") : "i",
            named ? length->name : std::to_string(count_));
    }

    std::string missing_guard_in_2d() const {
        if (array_.space != Space::global || rows_ == 1) return {};
        for (const auto& [width, height] : matrix_sides()) {
            const s64 w = width.value;
            const s64 h = height.value;
            if (w > columns_ || h > rows_ ||
                !all([&](const IndexSample& sample) { return sample.x >= w || sample.y >= h; }))
                continue;
            return fmt::format(
                "The grid is {} x {} threads, and the matrix only {} x {}. Keep the spare threads out with a guard "
                "on both sides: `if (x < {} && y < {})`.",
                columns_, rows_, w, h, width.name, height.name);
        }
        return {};
    }

    std::string length_too_large() const {
        const NamedCount* length = argument_equal_to(last_ + 1);
        if (array_.space != Space::global || length == nullptr || first_ != count_) return {};
        return fmt::format(
            "This launch passes {} = {}, but an array of only {} as {}. Is that the length of another array, or is "
            "this one too short?",
            length->name, length->value, inspect::size_text(array_), name_);
    }

    std::string block_too_large() const {
        if (array_.space != Space::shared || block_threads_ <= count_) return {};
        if (array_.extents.size() == 2 && launch_.block.y > 1)
            return fmt::format(
                "A block has {} x {} threads, more than {} has elements. Make the launch and the array agree.",
                launch_.block.x, launch_.block.y, name_);
        if (offset_from(&IndexSample::thread) != 0) return {};
        return fmt::format(
            "A block has {} threads, and {} only {} elements. Let only the first threads do this, with `if ({} < {})`, "
            "or give it an element for every thread.",
            block_threads_, name_, count_, index_name("threadIdx.x"), count_);
    }

    std::string last_has_no_neighbour() const {
        const bool shared = array_.space == Space::shared;
        const s64 threads = shared ? block_threads_ : columns_;
        const auto at_edge = [&](const IndexSample& sample) {
            const s64 place = shared ? sample.thread : sample.x;
            return place < threads && sample.index > place && sample.index - place <= widest_halo;
        };
        if (array_.space == Space::local || array_.space == Space::constant || !code_at(launch_, where_).has("+") ||
            !all(at_edge))
            return {};
        return fmt::format(
            "The threads at the end have no neighbour on that side. Check that the whole index, with what is added "
            "to it, is less than {}.",
            count_);
    }

    std::string counted_from_one() const {
        if (first_ != count_ || last_ != count_ || count_ == 0) return {};
        const u32 line = code_.line_of("<=");
        return fmt::format("The index is just one too large: {} elements are numbered 0 to {}. {}", count_text(count_),
                           count_ - 1,
                           line != 0 ? fmt::format("Should the `<=` on line {} be `<`?", line)
                                     : "Does it count from 1, or does its largest value need an element of its own?");
    }

    const Launch& launch_;
    const inspect::Array& array_;
    SourceLine where_;
    std::string name_;
    s64 element_bytes_;
    s64 count_;
    s64 first_;  // The least and the greatest of the bad indices.
    s64 last_;
    s64 block_threads_;
    s64 columns_;  // Of threads, in the grid.
    s64 rows_;
    std::vector<NamedCount> arguments_;
    Excerpt code_;
    std::vector<IndexSample> samples_;
};

}  // namespace

std::string overrun_advice(const Launch& launch, const RefusedAccess& access, const inspect::Array& array) {
    return Overrun(launch, access, array).advice();
}

}  // namespace warpchalk
