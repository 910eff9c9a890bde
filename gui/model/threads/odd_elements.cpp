#include "gui/model/threads/odd_elements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::array odd_kinds{Oddity::unwritten, Oddity::infinite, Oddity::nan};
constexpr u64 scanned_bytes = 1 << 18;

// The floating-point numbers in what a cell shows, by their places in the element.
void add_floats(const inspect::ElementType& type, u32 offset, std::vector<inspect::Field>& floats) {
    if (type.kind == inspect::ElementType::Kind::floating && type.size > 0)
        floats.push_back({.offset = offset, .type = type});
    for (const inspect::Field& field : type.fields) {
        for (u32 at = 0; at < field.bytes(); at += field.type.size)
            add_floats(field.type, offset + field.offset + at, floats);
    }
}

class NumberScan {
public:
    NumberScan(const ThreadsScene& scene, const ShownArray& shown) : scene_(scene), shown_(shown) {
        add_floats(inspect::type_at(shown.array, shown.address(shown.first), shown.width), shown.field, floats_);
        std::erase_if(floats_, [&](const inspect::Field& part) { return part.offset + part.type.size > shown.size; });
    }

    bool needed() const { return !floats_.empty(); }

    void scan(u64 first, u64 end, OddElements::Numbers& numbers) {
        numbers.nan.set(first, end, false);
        numbers.infinite.set(first, end, false);
        const u64 stride = std::max<u64>(1, scanned_bytes / shown_.size);
        for (; first < end; first += stride) {
            bytes_.resize(static_cast<std::size_t>(std::min(stride, end - first) * shown_.size));
            if (!read_array(scene_, shown_.array, shown_.array.begin + first * shown_.size, bytes_)) continue;
            for (const inspect::Field& part : floats_) scan_part(part, first, numbers);
        }
    }

private:
    void scan_part(const inspect::Field& part, u64 first, OddElements::Numbers& numbers) const {
        const std::size_t size = part.type.size;
        const std::size_t stride = shown_.size;
        const std::size_t length = bytes_.size();
        const auto* const bytes = reinterpret_cast<const u8*>(bytes_.data());
        const u8* known = nullptr;
        Oddity kind = Oddity::none;
        for (std::size_t top = part.offset + size - 1; top < length; top += stride) {
            // In every format, a number that is not finite has these bits of its last byte set.
            if ((bytes[top] & 0x7c) != 0x7c) continue;
            const std::size_t at = top + 1 - size;
            if (known == nullptr || std::memcmp(known, bytes + at, size) != 0)
                kind = oddity_of(inspect::numeric_value(part.type, std::span(bytes_).subspan(at)).value_or(0));
            known = bytes + at;
            const u64 element = first + at / stride;
            if (kind != Oddity::none)
                (kind == Oddity::nan ? numbers.nan : numbers.infinite).set(element, element + 1, true);
        }
    }

    const ThreadsScene& scene_;
    const ShownArray& shown_;
    std::vector<inspect::Field> floats_;
    std::vector<std::byte> bytes_;
};

// A large array is scanned again only where a kernel may have written to it since.
struct ScannedArray {
    std::shared_ptr<OddElements::Numbers> numbers;
    Position at = 0;
    std::vector<std::vector<Span>> writes;  // By part.
};

struct ScannedArrays {
    u32 launch = 0;
    std::map<std::tuple<Address, u32, u32, u32>, ScannedArray> arrays;
};

std::shared_ptr<OddElements::Numbers> no_odd_numbers(u64 count) {
    return std::make_shared<OddElements::Numbers>(OddElements::Numbers{ElementBits(count), ElementBits(count)});
}

std::shared_ptr<const OddElements::Numbers> odd_numbers(const ThreadsScene& scene, const ShownArray& shown, u64 block) {
    const inspect::Array& array = shown.array;
    const Replay& replay = scene.session.run->replay;
    const Position now = scene.moment.position;
    NumberScan scan(scene, shown);
    if (!scan.needed() || array.space == Space::local || !stand_at_array(scene, array, block, now))
        return no_odd_numbers(0);
    // While a launch is set aside, the host may write too.
    if (array.bytes <= scanned_bytes || replay.stretches().size() != replay.launches().size()) {
        const auto numbers = no_odd_numbers(shown.count);
        scan.scan(0, shown.count, *numbers);
        return numbers;
    }
    ScannedArrays& scanned = scene.session.run->cache<ScannedArrays>();
    if (scanned.launch != scene.launch.index) scanned = {scene.launch.index, {}};
    const auto [found, is_new] = scanned.arrays.try_emplace({array.begin, shown.size, shown.field, shown.width});
    ScannedArray& known = found->second;
    if (is_new) known.numbers = no_odd_numbers(shown.count);
    const Span between{std::min(known.at, now), std::max(known.at, now)};
    const auto intervenes = [&](Span span) { return span.begin < between.end && between.begin < span.end; };
    const u64 length = std::max(scanned_bytes / shown.size, shown.count / 64) + 1;
    for (u64 part = 0, first = 0; first < shown.count; ++part, first += length) {
        const u64 end = std::min(first + length, shown.count);
        if (part == known.writes.size()) {
            known.writes.push_back(replay.spans_touching({array.space, array.begin, array.bytes, array.id},
                                                         array.begin + first * shown.size, (end - first) * shown.size,
                                                         true));
        } else if (now == known.at || std::ranges::none_of(known.writes[part], intervenes)) {
            continue;
        }
        scan.scan(first, end, *known.numbers);
    }
    known.at = now;
    return known.numbers;
}

// Whether the launch has written to the array, or to this block's copy, and is known to write no more.
bool writing_is_over(const ThreadsScene& scene, const ShownArray& shown, u64 block) {
    const Replay& replay = scene.session.run->replay;
    const bool shared = shown.array.space == Space::shared;
    const bool seen_to_end = shared
                                 ? scene.trace.extent.end >= replay.span_of_blocks(scene.launch.index, block, block).end
                                 : scene.log->covers_until >= replay.launches()[scene.launch.index].steps.end;
    const ArrayAccesses* touches = scene.touches(shown.array);
    if (!seen_to_end || touches == nullptr) return false;
    const auto last = std::find_if(touches->runs.rbegin(), touches->runs.rend(), [&](const AccessRun& run) {
        return run.kind != AccessKind::load && (!shared || run.thread / scene.launch.block.count() == block);
    });
    return last != touches->runs.rend() && last->position <= scene.moment.position;
}

}  // namespace

Oddity oddity_of(double number) {
    return std::isnan(number) ? Oddity::nan : std::isinf(number) ? Oddity::infinite : Oddity::none;
}

std::string odd_count_text(const OddCount& odd) {
    constexpr std::array words{"", "unwritten", "inf", "NaN"};
    return fmt::format("{} {}", with_commas(odd.count), words[static_cast<std::size_t>(odd.kind)]);
}

std::string odd_element_text(const ShownArray& shown, Oddity kind, u64 element) {
    constexpr std::array words{"", "has not been written", "is infinite", "is NaN"};
    const Address address = shown.address(shown.first + static_cast<s64>(element));
    return fmt::format("{} {}", inspect::element_name(shown.array, address, shown.width),
                       words[static_cast<std::size_t>(kind)]);
}

OddElements::OddElements(const ThreadsScene& scene, const ShownArray& shown, const ArrayShape& shape, u64 block)
    : numbers_(odd_numbers(scene, shown, block)) {
    const inspect::Array& array = shown.array;
    if (array.space == Space::global) scene.session.run->replay.seek(scene.moment.position);
    if (!shown.written || !was_empty(scene, shown)) return;
    unwritten_ = unwritten_elements(scene.touches(array), tally_query(scene, shown, block), shown.count);
    if (array.space == Space::global) {
        const auto element = [&](Address address) {
            return (address - array.begin + shown.size - 1 - shown.field) / shown.size;
        };
        for (const auto& [from, to] : earlier_writes(*scene.session.run, scene.launch.index, array).by_kernels)
            unwritten_.set(element(from), element(to), false);
    }
    for (u64 end = shape.width; shape.padding > 0 && end - shape.padding < shown.count; end += shape.width)
        unwritten_.set(end - shape.padding, end, false);
    settled_ = writing_is_over(scene, shown, block);
}

const ElementBits& OddElements::bits_of(Oddity kind) const {
    return kind == Oddity::nan ? numbers_->nan : kind == Oddity::infinite ? numbers_->infinite : unwritten_;
}

std::vector<OddCount> OddElements::counts() const {
    std::vector<OddCount> counts;
    for (const Oddity kind : odd_kinds) {
        const u64 count = kind != Oddity::unwritten || settled_ ? bits_of(kind).size() : 0;
        if (count > 0) counts.insert(counts.begin(), {kind, count, bits_of(kind).next(0)});
    }
    return counts;
}

Oddity OddElements::at(u64 element) const {
    Oddity gravest = Oddity::none;
    for (const Oddity kind : odd_kinds) {
        if ((kind != Oddity::unwritten || settled_) && bits_of(kind).holds(element)) gravest = kind;
    }
    return gravest;
}

std::vector<OddSpot> OddElements::spots(const CellWindow& window) const {
    std::vector<OddSpot> spots;
    for (const Oddity kind : odd_kinds) {
        if (kind == Oddity::unwritten && !settled_ && !window.folded()) continue;
        std::vector<bool> seen(static_cast<std::size_t>(window.size()));
        for (u64 element = bits_of(kind).next(window.element(0)); element < window.count;) {
            const CellStretch stretch = window.stretch(element);
            if (stretch.cell && !seen[*stretch.cell]) spots.push_back({kind, element});
            if (stretch.cell) seen[*stretch.cell] = true;
            element = bits_of(kind).next(stretch.end);
        }
    }
    return spots;
}

}  // namespace warpchalk::gui
