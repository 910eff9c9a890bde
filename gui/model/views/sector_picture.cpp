// Global memory in the Memory view: the sectors that an access moves, and how much of them was wanted.
#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/phrases.hpp"
#include "gui/model/views/memory_model.hpp"
#include "sim/analysis/common/array_words.hpp"

namespace warpchalk::gui {
namespace {

// Up to this many sectors from first to last, those that do not move are drawn too.
constexpr u64 most_sectors_unfolded = 16;

struct TouchedSector {
    const inspect::Array* array = nullptr;
    std::map<u32, WantedBytes> wanted;  // By offset.
};

// Keyed by address over the size of a sector.
std::map<u64, TouchedSector> touched_sectors(const ShownAccess& access, u32 sector_bytes) {
    const u32 width = access.request().width;
    std::map<u64, TouchedSector> sectors;
    for (const LaneAccess& lane : access.lanes) {
        for (u32 done = 0; done < width && !lane.faulted; done += sector_bytes) {
            TouchedSector& sector = sectors[(lane.address + done) / sector_bytes];
            const auto offset = static_cast<u32>((lane.address + done) % sector_bytes);
            WantedBytes& bytes = sector.wanted[offset];
            sector.array = lane.array;
            bytes = {offset, std::min(width, sector_bytes), bytes.lanes | lane_bit(lane.lane),
                     element_text(lane, width)};
        }
    }
    const auto& [first, first_sector] = *sectors.begin();
    const u64 last = sectors.rbegin()->first;
    for (u64 key = first; key < last && last - first < most_sectors_unfolded; ++key) {
        sectors.try_emplace(key, TouchedSector{first_sector.array, {}});
    }
    return sectors;
}

Address start_of(const inspect::Array* array) {
    return array != nullptr ? array->begin : 0;
}

// For the sectors `first` to `last` of one line, which are all that is drawn of it.
std::vector<std::string> line_labels(const Machine& machine, const inspect::Array* array, u64 first, u64 last,
                                     u32 width) {
    const u64 line = first * machine.sector_bytes / machine.line_bytes;
    const u64 number = line - start_of(array) / machine.line_bytes;
    std::vector<std::string> labels{fmt::format("line {}", number), fmt::format("{}", number)};
    if (array == nullptr) return labels;
    const u32 size = array->element_size(width);
    const auto element_at = [&](Address address) {
        address = std::clamp(address, array->begin, array->begin + array->bytes - 1);
        const auto index = static_cast<u64>(inspect::element_index(*array, address, width));
        return inspect::element_name(*array, array->origin + index * size, size);
    };
    const std::string from = element_at(first * machine.sector_bytes);
    const std::string to = element_at((last + 1) * machine.sector_bytes - 1);
    const std::string range = from == to ? from : from + " to " + to;
    const char* part = (last + 1 - first) * machine.sector_bytes < machine.line_bytes ? "part of " : "";
    labels.insert(labels.begin(), {fmt::format("{}{}-byte line {} · {}", part, machine.line_bytes, number, range),
                                   fmt::format("{}line {} · {}", part, number, range)});
    return labels;
}

SectorPicture lay_out_sectors(const ShownAccess& access, const Machine& machine) {
    SectorPicture picture{std::string(machine.sector_noun), machine.sector_bytes};
    const u32 per_line = machine.line_bytes / machine.sector_bytes;
    std::optional<u64> previous;
    u64 first_of_line = 0;
    u64 skipped = 0;
    const inspect::Array* previous_array = nullptr;
    for (const auto& [key, touched] : touched_sectors(access, machine.sector_bytes)) {
        const std::size_t index = picture.sectors.size();
        Sector& sector = picture.sectors.emplace_back();
        sector.number = static_cast<s64>(key - start_of(touched.array) / machine.sector_bytes);
        sector.after_gap = previous && *previous + 1 != key;
        if (previous && previous_array == touched.array) skipped += key - *previous - 1;
        for (const auto& [offset, bytes] : touched.wanted) sector.wanted.push_back(bytes);
        if (!previous || *previous / per_line != key / per_line) {
            picture.lines.push_back({index});
            first_of_line = key;
        }
        picture.lines.back().last = index;
        picture.lines.back().labels = line_labels(machine, touched.array, first_of_line, key, access.request().width);
        previous = key;
        previous_array = touched.array;
    }
    const auto gaps = static_cast<u64>(std::ranges::count_if(picture.sectors, &Sector::after_gap));
    const bool even =
        gaps > 1 && std::ranges::adjacent_find(picture.sectors, [&](const Sector& one, const Sector& next) {
                        return next.after_gap && static_cast<u64>(next.number - one.number - 1) * gaps != skipped;
                    }) == picture.sectors.end();
    if (skipped > 0) {
        picture.folded = fmt::format("{} {}", counted(even ? skipped / gaps : skipped, machine.sector_noun),
                                     even ? "in each fold" : "folded away");
    }
    picture.lines_text = fmt::format("{} of {} bytes", counted(picture.lines.size(), "line"), machine.line_bytes);
    return picture;
}

SectorPiece piece_at(const inspect::Array& array, Address address, u32 width) {
    if (address - array.begin >= array.bytes)
        return {.size = 1, .labels = {"outside " + inspect::array_title(array), "outside"}};
    const inspect::ElementType type = inspect::type_at(array, address, 1);
    if (type.kind == inspect::ElementType::Kind::record) return {.size = 1, .labels = {"padding", "pad"}};
    const u32 size = type.size != 0 ? type.size : width;
    const std::string name = inspect::element_name(array, address, size);
    const std::size_t cut = name.find_last_of(".[");
    const std::string shortest =
        cut == std::string::npos ? std::to_string(inspect::element_index(array, address, size)) : name.substr(cut);
    if (!shortest.starts_with('[')) return {.size = size, .labels = {name, shortest}};
    return {.size = size, .labels = {name, shortest, shortest.substr(1, shortest.size() - 2)}};
}

void add_close_up(const ShownAccess& access, const LaneAccess& own, SectorPicture& picture) {
    const bool has_fields = !own.array->element.fields.empty() && access.request().width < own.array->element.size;
    if (picture.folded.empty() && !has_fields) return;
    const auto sector = std::ranges::find_if(picture.sectors, [&](const Sector& each) {
        return std::ranges::any_of(each.wanted,
                                   [&](const WantedBytes& bytes) { return has_lane(bytes.lanes, own.lane); });
    });
    picture.close_up = static_cast<std::size_t>(sector - picture.sectors.begin());
    const Address start = own.address / picture.sector_bytes * picture.sector_bytes;
    picture.pieces = pieces_of(*own.array, start, picture.sector_bytes, access.request().width);
    for (SectorPiece& piece : picture.pieces) {
        for (const WantedBytes& bytes : sector->wanted) {
            if (bytes.offset < piece.offset + piece.size && piece.offset < bytes.offset + bytes.size)
                piece.lanes |= bytes.lanes;
        }
    }
}

std::string spacing_sentence(const ShownAccess& access) {
    const std::vector<LaneAccess>& lanes = access.lanes;
    if (lanes.size() < 2) return "There is one lane.";
    const Address step = lanes[1].address - lanes[0].address;
    const auto uneven = [&](const LaneAccess& one, const LaneAccess& next) {
        return next.address - one.address != step;
    };
    if (std::ranges::adjacent_find(lanes, uneven) != lanes.end()) return "The lanes' addresses are not evenly spaced.";
    if (step == 0) return "Every lane has the same address.";
    return fmt::format("Neighbouring lanes are {} apart.", counted(std::min(step, 0 - step), "byte"));
}

std::vector<Figure> sector_figures(const ShownAccess& access, const SectorPicture& picture) {
    const AccessCost& cost = access.step.access->cost;
    const u32 size = picture.sector_bytes;
    const u32 width = access.request().width;
    const u64 moved = u64{cost.transactions} * size;
    const bool costly = cost.transactions > cost.ideal;
    std::vector<Range> numbers;
    for (const Sector& sector : picture.sectors) {
        if (sector.wanted.empty()) continue;
        if (numbers.empty() || numbers.back().last + 1 != sector.number)
            numbers.push_back({sector.number, sector.number});
        numbers.back().last = sector.number;
    }
    return {
        {with_commas(cost.transactions), picture.noun + (cost.transactions == 1 ? " moved" : "s moved"), costly,
         fmt::format("{} Byte b lies in {} b / {}, so they fall in {}{} {}. Each moves once, and whole.",
                     spacing_sentence(access), picture.noun, size, picture.noun, cost.transactions == 1 ? "" : "s",
                     listed(numbers))},
        {with_commas(cost.ideal), costly ? "would be enough" : "is the least possible", false,
         fmt::format("{} of {} {} {}. Side by side they would fill {} / {}, rounded up: {}.",
                     counted(cost.bytes / width, "different value"), counted(width, "byte"),
                     cost.bytes == width ? "is" : "are", counted(cost.bytes, "byte"), cost.bytes, size,
                     counted(cost.ideal, picture.noun))},
        {percent_text(cost.bytes, moved), "of the bytes used", costly,
         fmt::format("{} * {} = {} bytes move, and the lanes use {} of them: {} / {} = {}.", cost.transactions, size,
                     with_commas(moved), cost.bytes, cost.bytes, with_commas(moved), percent_text(cost.bytes, moved))}};
}

std::string waste_text(const AccessCost& cost, u64 moved) {
    const u64 used = cost.bytes;
    if (used == moved) return "nothing is wasted";
    if (cost.transactions <= cost.ideal) return "no fewer could";
    return (used * 2 == moved ? "half" : percent_text(moved - used, moved)) + " is wasted";
}

std::vector<std::string> sector_working(const ShownAccess& access, const LaneAccess& own, const Machine& machine) {
    const u64 byte = own.address - start_of(own.array);
    const u32 size = own.array != nullptr ? own.array->element_size(access.request().width) : 1;
    LaneMask together = 0;
    for (const LaneAccess& lane : access.lanes) {
        if (!lane.faulted && lane.address / machine.sector_bytes == own.address / machine.sector_bytes) {
            together |= lane_bit(lane.lane);
        }
    }
    return {
        fmt::format("byte {} * {}{} = {}", byte / size, size, byte % size == 0 ? "" : fmt::format(" + {}", byte % size),
                    byte),
        fmt::format("{} {} / {} = {}, {}", machine.sector_noun, byte, machine.sector_bytes, byte / machine.sector_bytes,
                    lane_count(together) == 1 ? "for this lane alone" : "with " + lanes_text(together))};
}

}  // namespace

std::vector<SectorPiece> pieces_of(const inspect::Array& array, Address start, u32 bytes, u32 width) {
    std::vector<SectorPiece> pieces;
    for (u32 offset = 0; offset < bytes;) {
        SectorPiece piece = piece_at(array, start + offset, width);
        piece.offset = offset;
        piece.size = std::min(piece.size, bytes - offset);
        offset += piece.size;
        if (!pieces.empty() && pieces.back().labels == piece.labels) {
            pieces.back().size += piece.size;
        } else {
            pieces.push_back(std::move(piece));
        }
    }
    return pieces;
}

void add_sectors(const Session& session, MemoryModel& model) {
    const ShownAccess& access = *session.moment.access;
    const Machine& machine = session.moment.launch->machine();
    const AccessCost& cost = access.step.access->cost;
    const u64 moved = u64{cost.transactions} * machine.sector_bytes;

    SectorPicture picture = lay_out_sectors(access, machine);
    model.figures = sector_figures(access, picture);
    model.caption = fmt::format("{} {} {}. {} in {}, so {} bytes move: {}.", warp_text(session.moment, true),
                                model.writes ? verb_of(access.request().kind) : "asks for", counted(cost.bytes, "byte"),
                                cost.bytes == 1 ? "It lies" : "They lie", counted(cost.transactions, picture.noun),
                                with_commas(moved), waste_text(cost, moved));

    const LaneAccess* own = model.chosen_lane ? access.of_lane(*model.chosen_lane) : nullptr;
    if (own != nullptr && !own->faulted) model.working_out = sector_working(access, *own, machine);
    if (own == nullptr || own->faulted) own = access.of_lane(lowest_lane(access.request().lanes));
    if (own->array != nullptr) add_close_up(access, *own, picture);
    const Traffic traffic = site_traffic(session);
    constexpr std::array kinds{"load", "store", "atomic"};
    const std::size_t column = std::max<std::size_t>(8, picture.noun.size() + 1);
    const std::string line = access.step.where->known() ? fmt::format(", line {}", access.step.where->line) : "";
    model.totals = {fmt::format("{:{}}  {}", "requests", column, with_commas(traffic.requests)),
                    fmt::format("{:{}}  {}", picture.noun + "s", column, with_commas(traffic.transactions)),
                    fmt::format("{:{}}  {}   excess {}", "ideal", column, with_commas(traffic.ideal),
                                with_commas(traffic.excess())),
                    fmt::format("{} of {} a lane{}", kinds[static_cast<std::size_t>(access.request().kind)],
                                counted(access.request().width, "byte"), line)};
    model.picture = std::move(picture);
}

}  // namespace warpchalk::gui
