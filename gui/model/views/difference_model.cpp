#include "gui/model/views/difference_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "gui/model/session/navigation.hpp"
#include "gui/model/threads/array_shape.hpp"
#include "sim/reference/pattern.hpp"

namespace warpchalk::gui {
namespace {

struct LatestDifferencePicture {
    ViewOptions show;
    std::shared_ptr<const DifferencePicture> picture;
};

std::size_t row_width_of(const Session& session, const reference::Comparison& comparison) {
    const reference::Result& result = comparison.result;
    if (result.launch != nullptr && result.pieces.size() == 1) {
        Session there = session;
        move_to(there, session.run->replay.launches()[result.launch->index].steps.begin + 1);
        if (const std::optional<u64> width = matrix_width(there, result.array)) return static_cast<std::size_t>(*width);
    }
    return reference::known_width(session.run->replay, comparison);
}

void fill_difference_bins(DifferencePicture& picture, std::size_t width) {
    using Agreement = DifferencePicture::Agreement;
    constexpr std::size_t most_across = 64;
    const reference::Comparison& comparison = *picture.comparison;
    const std::size_t each = comparison.found.places().size();
    const std::size_t height = (comparison.found.elements() + width - 1) / width;
    // Whole elements to a bin, or a regular pattern would be drawn with beats.
    const std::size_t down = (height + most_across - 1) / most_across;
    const std::size_t across = (width + most_across - 1) / most_across;
    picture.rows = (height + down - 1) / down;
    picture.columns = (width + across - 1) / across;
    picture.is_exact = down * across * each == 1;
    picture.bins.resize(picture.rows * picture.columns);
    if (down * across > 1) picture.layout += fmt::format(", {} to a cell", with_commas(down * across));
    // A bin has a piece of each of its rows. Once it is known to hold both kinds, the rest need no look.
    const std::size_t size = comparison.differs.size();
    for (std::size_t row = 0; row < height; row += comparison.first ? 1 : down) {
        for (std::size_t column = 0; column < picture.columns; ++column) {
            const std::size_t begin = (row * width + column * across) * each;
            const std::size_t end = std::min((row * width + std::min((column + 1) * across, width)) * each, size);
            DifferencePicture::Bin& bin = picture.bins[row / down * picture.columns + column];
            if (begin >= end || bin.agreement == Agreement::some) continue;
            if (!bin.index) {
                bin.index = begin;
                bin.agreement = comparison.differs[begin] ? Agreement::none : Agreement::all;
            }
            const std::size_t other = comparison.find(bin.agreement == Agreement::all, begin, end);
            if (other == end) continue;
            if (bin.agreement == Agreement::all) bin.index = other;
            bin.agreement = Agreement::some;
        }
    }
}

void shade_difference_bins(DifferencePicture& picture) {
    using reference::WideNumber;
    const reference::Comparison& comparison = *picture.comparison;
    WideNumber least = INFINITY;
    WideNumber most = -least;
    for (const DifferencePicture::Bin& bin : picture.bins) {
        if (!bin.index || !std::isfinite(comparison.expected[*bin.index])) continue;
        least = std::min(least, comparison.expected[*bin.index]);
        most = std::max(most, comparison.expected[*bin.index]);
    }
    if (least < most) {
        picture.least = fmt::format("{:.4g}", static_cast<f64>(least));
        picture.most = fmt::format("{:.4g}", static_cast<f64>(most));
    }
    const auto shade = [&](WideNumber number) {
        if (!std::isfinite(number)) return -1.0F;
        if (least >= most) return number == least ? 0.5F : number > least ? 1.0F : 0.0F;
        return static_cast<float>(std::clamp<WideNumber>((number - least) / (most - least), 0, 1));
    };
    for (DifferencePicture::Bin& bin : picture.bins) {
        if (!bin.index) continue;
        bin.found = shade(comparison.found[*bin.index]);
        bin.expected = shade(comparison.expected[*bin.index]);
    }
}

DifferencePicture difference_picture(const Session& session, std::shared_ptr<const reference::Comparison> compared) {
    constexpr std::size_t most_listed = 12;
    DifferencePicture picture{std::move(compared)};
    const reference::Comparison& comparison = *picture.comparison;
    const std::size_t count = comparison.found.elements();
    std::size_t width = row_width_of(session, comparison);
    if (width >= count) width = 0;
    picture.pattern = reference::pattern_sentences(comparison, width);
    picture.tolerance = reference::tolerance_sentence(comparison);
    if (!comparison.is_likely)
        picture.pattern.insert(picture.pattern.begin(), "Little but its length suggests that this is the reference.");
    if (width != 0) {
        picture.layout = fmt::format("{} of {}", counted((count + width - 1) / width, "row"), with_commas(width));
    } else {
        width = std::min(count, std::max<std::size_t>(8, std::bit_ceil(static_cast<std::size_t>(std::sqrt(count)))));
        if (width < count) picture.layout = fmt::format("one row, wrapped after every {}", with_commas(width));
    }
    fill_difference_bins(picture, width);
    shade_difference_bins(picture);
    for (std::size_t at = 0; picture.listed.size() < std::min<u64>(most_listed, comparison.differing); ++at)
        picture.listed.push_back(at = comparison.find(true, at, comparison.differs.size()));
    return picture;
}

DifferenceMenu results_menu(const Session& session, const Differences& found) {
    const std::string shown = found.comparisons.empty() ? "" : found.comparisons.front()->result.title;
    DifferenceMenu menu{"compared array", shown.empty() ? "Array" : shown};
    for (const reference::Result& result : run_results(session)) {
        const bool differs = std::ranges::any_of(
            found.comparisons, [&](const auto& one) { return one->result.title == result.title && one->first; });
        menu.items.push_back({result.title + (differs ? ", which differs" : ""), CompareBy{"array", result.title},
                              result.title == shown});
    }
    return menu;
}

DifferenceMenu references_menu(const Session& session, const reference::Comparison* shown, const Command& choose_file) {
    DifferenceMenu menu{"reference", shown != nullptr ? "with " + shown->reference_name : "Choose a reference"};
    const auto offer = [&](const std::string& label, const std::string& name) {
        if (std::ranges::count(menu.items, label, &DifferenceMenu::Item::label) == 0)
            menu.items.push_back(
                {label, CompareBy{"reference", name}, shown != nullptr && shown->reference_name == name});
    };
    for (const reference::Reference& own : reference::host_references(session.run->replay.recording()))
        offer(own.kept->name.empty() ? own.name + ", which the host freed" : "The host's " + own.name, own.name);
    if (session.reference) offer(session.reference->file.name, session.reference->file.name);
    if (session.beside.run) offer("The run that is side by side", other_run_name);
    if (const Scenario* scenario = session.target.scenario.get()) {
        const KnobValues now = completed(scenario->knobs, session.knobs);
        for (const Knob& knob : scenario->knobs) {
            if (const bool* on = std::get_if<bool>(&now.at(knob.name)))
                menu.items.push_back(
                    {fmt::format("{}: {}", knob.label, *on ? "off" : "on"), CompareWithVariant{knob.name, !*on}});
            for (const std::string& choice : knob.choices)
                if (KnobValue(choice) != now.at(knob.name))
                    menu.items.push_back(
                        {fmt::format("{}: {}", knob.label, choice), CompareWithVariant{knob.name, choice}});
        }
    }
    for (const reference::Result& result : run_results(session))
        if (!result.is_superseded && run_results(session).size() > 1 &&
            (shown == nullptr || result.title != shown->result.title))
            offer("The result " + result.title, result.title);
    menu.items.push_back({"A .npy or text file…", choose_file});
    return menu;
}

DifferenceMenu tolerance_menu(const reference::Comparison& shown) {
    DifferenceMenu menu{"tolerance", fmt::format("within {:g}", shown.allowance.share)};
    for (const char* share : {"0", "1e-09", "1e-06", "1e-05", "0.0001", "0.001", "0.01", "0.1"})
        menu.items.push_back(
            {share, CompareBy{"tolerance", share}, reference::tolerance_value(share) == shown.allowance.share});
    return menu;
}

}  // namespace

DifferenceModel difference_model(const Session& session, const Command& choose_file) {
    DifferenceModel model{"Why is my answer wrong?"};
    // Whoever opened the lesson in this view has asked to see them.
    if (session.question_open() && session.opened_in != session.view) {
        model.reason = "The results are hidden until the answer is revealed.";
        return model;
    }
    const Differences& found = differences(session);
    model.reason = found.reason;
    if (run_results(session).empty()) return model;
    const reference::Comparison* shown = found.comparisons.empty() ? nullptr : found.comparisons.front().get();
    if (run_results(session).size() > 1) model.menus.push_back(results_menu(session, found));
    model.menus.push_back(references_menu(session, shown, choose_file));
    if (shown == nullptr) return model;
    if (shown->has_floats()) model.menus.push_back(tolerance_menu(*shown));
    LatestDifferencePicture& latest = session.run->cache<LatestDifferencePicture>();
    if (!latest.picture || latest.picture->comparison.get() != shown || latest.show != session.show)
        latest = {session.show,
                  std::make_shared<const DifferencePicture>(difference_picture(session, found.comparisons.front()))};
    model.picture = latest.picture;
    model.caption = reference::verdict_sentence(*shown);
    return model;
}

}  // namespace warpchalk::gui
