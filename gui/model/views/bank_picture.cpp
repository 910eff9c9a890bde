// Shared memory in the Memory view: one column for each bank, and the passes in which an access is served.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gui/model/session/phrases.hpp"
#include "gui/model/views/memory_model.hpp"

namespace warpchalk::gui {
namespace {

// Up to this many rows from first to last, those that no lane wants are drawn too.
constexpr u64 most_rows_unfolded = 6;

// Words are numbered from the start of the block's shared memory, which is what decides their banks.
u64 shared_word(Address address) {
    return (address - shared_window) / Machine::bank_bytes;
}

std::map<u64, BankWord> wanted_words(const ShownAccess& access) {
    const u32 width = access.request().width;
    std::map<u64, BankWord> words;
    for (const LaneAccess& lane : access.lanes) {
        if (lane.faulted) continue;
        for (u64 word = shared_word(lane.address); word <= shared_word(lane.address + width - 1); ++word) {
            words[word].lanes |= lane_bit(lane.lane);
            words[word].span = word == shared_word(lane.address) ? std::max(width / Machine::bank_bytes, 1U) : 0;
            words[word].tip = element_text(lane, width);
        }
    }
    return words;
}

std::vector<BankRow> bank_rows(const std::map<u64, BankWord>& wanted, const inspect::Array& array, u32 banks) {
    const u64 first_row = wanted.begin()->first / banks;
    const u64 last_row = wanted.rbegin()->first / banks;
    std::vector<BankRow> rows;
    bool gap = false;
    for (u64 row = first_row; row <= last_row; ++row) {
        if (last_row - first_row >= most_rows_unfolded && wanted.lower_bound(row * banks)->first / banks != row) {
            gap = true;
            continue;
        }
        rows.push_back({{}, std::exchange(gap, false)});
        for (u64 word = row * banks; word < (row + 1) * banks; ++word) {
            const auto found = wanted.find(word);
            BankWord& cell = rows.back().words.emplace_back(found == wanted.end() ? BankWord{} : found->second);
            cell.number = static_cast<s64>(word - shared_word(array.begin));
            cell.in_array = word >= shared_word(array.begin) && word <= shared_word(array.begin + array.bytes - 1);
        }
    }
    return rows;
}

// A wide access is served to a part of the warp at a time, and only lanes of one part can be in each other's way.
std::vector<LaneMask> parts_of_warp(const ShownAccess& access, const Machine& machine) {
    const u32 filling_the_banks =
        std::max(machine.banks / std::max(access.request().width / Machine::bank_bytes, 1U), 1U);
    std::vector<LaneMask> parts;
    for (const u32 size : {filling_the_banks, 2 * filling_the_banks}) {
        parts.clear();
        for (u32 first = 0; first < machine.warp_size; first += size)
            if (const LaneMask part = access.request().lanes & first_lanes(size) << first; part != 0)
                parts.push_back(part);
        if (parts.size() <= access.step.access->cost.ideal) break;
    }
    return parts;
}

// By bank.
std::vector<u32> words_wanted_by(LaneMask lanes, const std::map<u64, BankWord>& wanted, u32 banks) {
    std::vector<u32> depth(banks);
    for (const auto& [word, cell] : wanted) depth[word % banks] += (cell.lanes & lanes) != 0 ? 1 : 0;
    return depth;
}

std::string bank_caption(const Moment& moment, const std::vector<u32>& depth, std::size_t words) {
    const AccessCost& cost = moment.access->step.access->cost;
    const u32 lanes = lane_count(moment.access->request().lanes);
    const std::string who = warp_text(moment, true);
    const std::string passes = counted(cost.transactions, "pass");
    const bool loads = moment.access->request().kind == AccessKind::load;
    if (cost.transactions > cost.ideal) {
        const u32 deepest = std::ranges::max(depth);
        const auto banks = static_cast<u64>(std::ranges::count(depth, deepest));
        const std::string verdict = fmt::format("{} where {} would do", passes, cost.ideal);
        if (cost.ideal > 1 && moment.access->request().width > Machine::bank_bytes)
            return fmt::format("{} is served in {} parts, and lanes of one part meet in a bank: {}.", who,
                               number_word(cost.ideal), verdict);
        if (deepest == 1) return fmt::format("{} has lanes that must take turns: {}.", who, verdict);
        return fmt::format("{} {} {} different words {} {}: {}.", who, loads ? "wants" : "writes", number_word(deepest),
                           loads ? "from" : "to", banks == 1 ? "one bank" : "each of " + counted(banks, "bank"),
                           verdict);
    }
    const std::string start =
        fmt::format("{} {} {}", who, loads ? "wants" : "writes", words == 1 ? "one word" : counted(words, "word"));
    if (words == 1 && lanes > 1 && loads)
        return fmt::format("{} for all {} lanes: a broadcast, in {}.", start, lanes, passes);
    if (cost.transactions > 1) return fmt::format("{}: {}, and no fewer would do.", start, passes);
    if (words < lanes && loads) return start + ", and lanes that share one get it by broadcast: 1 pass.";
    return start + (words == 1 ? ": 1 pass." : ", each in a bank of its own: 1 pass.");
}

std::string passes_sentences(const ShownAccess& access, const std::map<u64, BankWord>& wanted,
                             const std::vector<u32>& depth, u64 first_word) {
    const AccessCost& cost = access.step.access->cost;
    const auto busiest = static_cast<u64>(std::ranges::max_element(depth) - depth.begin());
    std::vector<Range> words;
    for (const auto& [word, cell] : wanted) {
        if (word % depth.size() == busiest)
            words.push_back({static_cast<s64>(word - first_word), static_cast<s64>(word - first_word)});
    }
    const std::string rule = "A bank serves one word in a pass, to all the lanes that want it.";
    const std::string passes = counted(cost.transactions, "pass");
    const std::string crowding =
        words.size() == 1 ? "No bank is asked for two"
                          : fmt::format("The busiest, bank {}, is asked for words {}", busiest, listed(words));
    if (words.size() == cost.transactions) return fmt::format("{} {}: {}.", rule, crowding, passes);
    const std::string_view other = access.request().width > Machine::bank_bytes
                                       ? "An access this wide is also served to a part of the warp at a time"
                                       : "Lanes that update one word atomically also take turns";
    return fmt::format("{} {}. {}: {} in all.", rule, crowding, other, passes);
}

std::vector<Figure> bank_figures(const ShownAccess& access, std::string passes, std::size_t words, u32 banks) {
    const AccessCost& cost = access.step.access->cost;
    const bool costly = cost.transactions > cost.ideal;
    return {{with_commas(cost.transactions), cost.transactions == 1 ? "pass" : "passes", costly, std::move(passes)},
            {with_commas(cost.ideal), costly ? "would do" : "is ideal", false,
             fmt::format(
                 "{} banks serve up to {} words in a pass. Spread evenly over them, this access's {} would take {}.",
                 banks, banks, counted(words, "word"), counted(cost.ideal, "pass"))}};
}

std::vector<std::string> bank_working(const ShownAccess& access, const LaneAccess& own, const BankPicture& picture,
                                      std::span<const LaneMask> parts) {
    const u64 banks = picture.conflicted.size();
    const u64 word = shared_word(own.address);
    const LaneMask part = *std::ranges::find_if(parts, [&](LaneMask lanes) { return has_lane(lanes, own.lane); });
    LaneMask rivals = 0;
    LaneMask sharers = 0;
    for (const LaneAccess& lane : access.lanes) {
        if (!has_lane(part, lane.lane) || lane.lane == own.lane || shared_word(lane.address) % banks != word % banks)
            continue;
        (shared_word(lane.address) == word ? sharers : rivals) |= lane_bit(lane.lane);
    }
    const u64 start = own.array != nullptr ? shared_word(own.array->begin) : 0;
    const std::string sum =
        start % banks == 0 ? fmt::format("{}", word - start) : fmt::format("({} + {})", start, word - start);
    const auto pass =
        std::ranges::find_if(picture.passes, [&](const BankPass& each) { return has_lane(each.lanes, own.lane); });
    return {
        fmt::format("bank {} % {} = {}{}", sum, banks, word % banks, rivals == 0 ? "" : ", with " + lanes_text(rivals)),
        fmt::format("served in pass {}{}", pass - picture.passes.begin() + 1,
                    sharers == 0 ? "" : ", the same word as " + lanes_text(sharers))};
}

}  // namespace

void add_banks(const Session& session, MemoryModel& model) {
    const Moment& moment = session.moment;
    const ShownAccess& access = *moment.access;
    const Machine& machine = moment.launch->machine();
    const AccessCost& cost = access.step.access->cost;
    const inspect::Array& array = *access.of_lane(lowest_lane(access.request().lanes))->array;
    const std::map<u64, BankWord> wanted = wanted_words(access);

    BankPicture picture{.rows = bank_rows(wanted, array, machine.banks), .name = inspect::array_title(array)};
    const std::vector<u32> depth = words_wanted_by(access.request().lanes, wanted, machine.banks);
    const std::vector<LaneMask> parts = parts_of_warp(access, machine);
    picture.conflicted.resize(machine.banks);
    for (const LaneMask part : parts) {
        const std::vector<u32> words = words_wanted_by(part, wanted, machine.banks);
        for (u32 bank = 0; bank < machine.banks; ++bank)
            if (cost.transactions > cost.ideal && words[bank] > 1) picture.conflicted[bank] = true;
    }
    for (const LaneMask lanes : shared_passes(machine, access.request())) {
        if (model.chosen_lane && has_lane(lanes, *model.chosen_lane))
            picture.pass = static_cast<u32>(picture.passes.size());
        picture.passes.push_back({lanes, lanes == 0 ? "no lanes" : lanes_text(lanes)});
    }
    picture.pass = std::min(session.pass.value_or(picture.pass), static_cast<u32>(picture.passes.size()) - 1);

    const auto words = static_cast<s64>(round_up(array.bytes, Machine::bank_bytes) / Machine::bank_bytes);
    picture.details = fmt::format(
        "shared memory of {} · words {} to {} of {} · one column per bank{}", block_text(*moment.launch, model.block),
        with_commas(static_cast<u64>(std::max<s64>(0, picture.rows.front().words.front().number))),
        with_commas(static_cast<u64>(std::min(words - 1, picture.rows.back().words.back().number))),
        with_commas(static_cast<u64>(words)),
        std::ranges::any_of(picture.rows, &BankRow::after_gap) ? " · untouched rows folded" : "");
    picture.brief = fmt::format("{} · one column per bank", counted(static_cast<u64>(words), "shared word"));
    model.figures = bank_figures(access, passes_sentences(access, wanted, depth, shared_word(array.begin)),
                                 wanted.size(), machine.banks);
    model.caption = bank_caption(moment, depth, wanted.size());

    const LaneAccess* own = model.chosen_lane ? access.of_lane(*model.chosen_lane) : nullptr;
    if (own != nullptr && !own->faulted) model.working_out = bank_working(access, *own, picture, parts);
    const Traffic traffic = site_traffic(session);
    model.totals = {"requests  " + with_commas(traffic.requests), "passes    " + with_commas(traffic.transactions),
                    fmt::format("ideal     {}   excess {}", with_commas(traffic.ideal), with_commas(traffic.excess())),
                    "Nsight Compute calls a pass a wavefront"};
    model.picture = std::move(picture);
}

}  // namespace warpchalk::gui
