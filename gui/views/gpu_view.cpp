// Simulated and real values side by side, the hardware's counters, and a sweep.
#include <fmt/format.h>

#include <algorithm>

#include "gui/draw/diagram.hpp"
#include "gui/model/views/gpu_model.hpp"
#include "gui/views/view.hpp"
#include "sim/compare/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr float compared_array_height = 118;
constexpr float compared_band_height = 85;
constexpr float least_lower_height = 230;

struct ChartBar {
    std::string place;
    double height = 0;
    std::string figure;
    bool chosen = false;
};

struct BarChart {
    std::string title;
    std::string across;  // What the places are.
    std::vector<ChartBar> bars;
};

struct SweepCharts {
    std::string title;
    std::string origin;
    BarChart simulated;
    BarChart real;
};

std::string sweep_note(const compare::SweepResult& sweep) {
    std::string counted = sweep.counted_size == sweep.size ? "" : fmt::format("Counted with {}. ", sweep.counted_size);
    if (!sweep.origin) return counted;
    return fmt::format("{}Timed{}{}, optimised and warm. {}", counted, sweep.size.empty() ? "" : " with ", sweep.size,
                       compare::origin_text(*sweep.origin, true));
}

SweepCharts sweep_charts(const compare::SweepResult& sweep, const KnobValues& knobs) {
    const bool has_rates = sweep.points.front().gigabytes_per_second.has_value();
    SweepCharts charts{sweep.title,
                       sweep_note(sweep),
                       {"Simulated: " + sweep.counted, sweep.knob},
                       {has_rates ? "GPU: useful GB/s" : "GPU: microseconds", sweep.knob}};
    const auto knob = knobs.find(sweep.knob);
    for (const compare::SweepPoint& point : sweep.points) {
        const bool chosen = knob != knobs.end() && knob_text(knob->second) == point.value;
        charts.simulated.bars.push_back({point.value, point.cost, fmt::format("{:.3g}", point.cost), chosen});
        if (const std::optional<f64> measured = has_rates ? point.gigabytes_per_second : point.microseconds)
            charts.real.bars.push_back({point.value, *measured, fmt::format("{:.0f}", *measured), chosen});
    }
    return charts;
}

void draw_bar_chart(Canvas& canvas, Rect rect, const BarChart& chart, Colour colour) {
    constexpr float figure_height = 22;
    const Theme& theme = canvas.theme;
    canvas.text_in(rect.cut_top(24, 2), chart.title, {Face::bold, 15.5F, colour}, Align::centre);
    canvas.text_in(rect.cut_bottom(20), chart.across, theme.note(), Align::centre);
    const Rect places = rect.cut_bottom(24);
    if (rect.h < 2 * figure_height || chart.bars.empty()) return;
    const double tallest = std::max(1e-9, std::ranges::max(chart.bars, {}, &ChartBar::height).height);
    const float pitch = rect.w / real(chart.bars.size());
    Rect columns = rect;
    for (const ChartBar& bar : chart.bars) {
        Rect column = columns.cut_left(pitch);
        const Rect filled = column.cut_bottom(real(bar.height / tallest) * (rect.h - figure_height));
        canvas.fill(filled.inset(pitch * 0.17F, 0), bar.chosen ? theme.chosen : colour);
        canvas.text_if_fits(column.cut_bottom(figure_height).inset(1, 0), bar.figure, theme.code());
        canvas.text_if_fits({column.x + 1, places.y, pitch - 2, places.h}, bar.place, theme.figures());
    }
    canvas.line({rect.x, rect.bottom()}, {rect.right(), rect.bottom()}, theme.rule);
}

void draw_sweep(Canvas& canvas, Rect area, const SweepCharts& charts) {
    const Theme& theme = canvas.theme;
    heading(canvas, area.cut_top(heading_height, 6), charts.title);
    const TextStyle small = theme.note().sized(12.5F);
    Rect foot = area.cut_bottom(paragraph_height(canvas, charts.origin, small, area.w), 2);
    paragraph(canvas, foot, charts.origin, small);
    const Rect first = area.w < area.h * 1.5F ? area.cut_top(area.h / 2 - 4, 8) : area.cut_left(area.w / 2 - 12, 24);
    BarChart simulated = charts.simulated;
    if (first.w < 260) simulated.title = "Simulated cost";
    draw_bar_chart(canvas, first, simulated, theme.read);
    if (charts.real.bars.empty()) return draw_reason(canvas, area, "The GPU's times are not recorded.");
    draw_bar_chart(canvas, area, charts.real, theme.write);
}

void draw_counters(Canvas& canvas, Rect area, const std::vector<compare::CounterRow>& rows) {
    constexpr float figure_width = 82;
    const Theme& theme = canvas.theme;
    Rect header = area.cut_top(heading_height, 6);
    canvas.text_in(header.cut_right(figure_width), "GPU", theme.note(), Align::right);
    canvas.text_in(header.cut_right(figure_width), "simulated", theme.note(), Align::right);
    heading(canvas, header, "Counters");
    const float pitch = std::min(30.0F, area.h / real(rows.size()));
    for (const compare::CounterRow& counter : rows) {
        Rect row = area.cut_top(pitch);
        canvas.line({row.x, row.y}, {row.right(), row.y}, theme.rule);
        const Colour ink = counter.note.empty() ? theme.good : theme.chosen;
        canvas.text_in(row.cut_right(figure_width - 4, 4), with_commas(counter.real), theme.figures().in(ink),
                       Align::right);
        canvas.text_in(row.cut_right(figure_width - 4, 4), with_commas(counter.simulated), theme.figures(),
                       Align::right);
        canvas.text_in(row, counter.kind->title, theme.body().sized(14.5F));
    }
}

Colour colour_of_cause(const Theme& theme, compare::Cause cause) {
    return cause == compare::Cause::unexplained ? theme.bad : theme.chosen;
}

void draw_compared_cell(Canvas& canvas, Rect column, const compare::Cell& cell) {
    const Theme& theme = canvas.theme;
    const bool same = cell.cause == compare::Cause::same;
    if (canvas.hovering(column))
        canvas.tooltip(same ? cell.name : fmt::format("{}: {}", cell.name, reason_of(cell.cause)));
    canvas.text_if_fits(column.cut_top(18), std::to_string(cell.index), theme.index().sized(12.5F));
    const Rect ours = column.cut_top(32, 3);
    canvas.fill(ours, theme.raised, 4);
    if (!same) canvas.outline(ours, colour_of_cause(theme, cell.cause), 4);
    canvas.text_in(ours.inset(3, 0), cell.simulated, theme.figures(), Align::centre);
    const Rect theirs = column.cut_top(32);
    canvas.fill(theirs, same ? theme.raised : colour_of_cause(theme, cell.cause), 4);
    canvas.text_in(theirs.inset(3, 0), cell.real, theme.figures().in(same ? theme.text : theme.on_bright),
                   Align::centre);
}

float compared_cell_width(const Canvas& canvas, const compare::ArrayComparison& array) {
    const TextStyle style = canvas.theme.figures();
    float width = 40;
    for (const compare::Cell& cell : array.sample)
        width = std::max({width, canvas.width(cell.simulated, style) + 12, canvas.width(cell.real, style) + 12});
    return width;
}

void draw_compared_array(Canvas& canvas, Rect area, const compare::ArrayComparison& array) {
    const Theme& theme = canvas.theme;
    Rect title = area.cut_top(24, 2);
    title.cut_left(canvas.text_in({title.x, title.y, title.w / 3, title.h}, array.name, theme.figures().sized(17)), 12);
    title.cut_left(canvas.text({title.x, title.centre().y}, array.size, theme.note()), 16);
    const Colour ink = array.causes.empty() ? theme.good : colour_of_cause(theme, array.causes.rbegin()->first);
    draw_excerpt(canvas, title, compare::array_verdict_text(array), theme.body().in(ink));
    const float width = compared_cell_width(canvas, array);
    Rect band;
    std::size_t drawn = 0;
    for (const compare::Cell& cell : array.sample) {
        if (band.w < width + 24) {
            if (band.h > 0 && area.h < compared_band_height) break;
            band = area.cut_top(compared_band_height, 10);
            Rect sides = band.cut_left(82);
            sides.cut_top(18);
            canvas.text_in(sides.cut_top(32, 3), "simulated", theme.body());
            canvas.text_in(sides.cut_top(32), "GPU", theme.body());
        }
        draw_compared_cell(canvas, band.cut_left(width, 3), cell);
        ++drawn;
    }
    if (drawn < array.sample.size()) canvas.text({band.x + 6, band.y + 50}, "…", theme.body());
}

// Those that differ come first, since not all may fit. Each has `height`, and goes on in further bands if that allows.
void draw_compared_arrays(Canvas& canvas, Rect& area, const compare::LaunchComparison& launch, float height,
                          float kept_free) {
    std::vector<const compare::ArrayComparison*> arrays;
    arrays.reserve(launch.arrays.size());
    for (const compare::ArrayComparison& array : launch.arrays) arrays.push_back(&array);
    std::ranges::stable_sort(arrays, std::greater{}, [](const compare::ArrayComparison* array) {
        return array->causes.empty() ? compare::Cause::same : array->causes.rbegin()->first;
    });
    std::vector<std::string> others;
    for (const compare::ArrayComparison* array : arrays) {
        if (array == arrays.front() || area.h - height >= kept_free) {
            draw_compared_array(canvas, area.cut_top(height, 8), *array);
        } else {
            others.push_back(fmt::format("{} ({})", array->name, compare::array_verdict_text(*array)));
        }
    }
    if (!others.empty()) draw_excerpt(canvas, area.cut_top(20, 6), "Also: " + listed(others), canvas.theme.note());
    if (!arrays.empty()) return;
    draw_reason(canvas, area.cut_top(80),
                launch.remarks.empty() ? "Neither side changed any memory." : launch.remarks.front());
}

struct ShownGpuPart {
    std::optional<GpuPart> part;
    void operator()(Session& session) const { session.gpu_part = part; }
};

struct GpuPicture {
    std::shared_ptr<const GpuModel> model;
    const compare::LaunchComparison* launch = nullptr;
    std::vector<SweepCharts> sweeps;
    std::vector<GpuPart> parts;  // That have something to show; never empty.
    std::size_t shown = 0;

    bool has(GpuPart part) const { return std::ranges::count(parts, part) != 0; }
};

void draw_gpu_header(Canvas& canvas, Rect row, const GpuPicture& picture, bool with_tabs, Commands& commands) {
    constexpr std::array titles{"Values", "Counters", "Sweep"};
    const GpuModel& model = *picture.model;
    const Emphasis emphasis = model.can_run ? Emphasis::primary : Emphasis::disabled;
    const char* tip = model.can_run ? "Run this on the GPU of this computer" : "This computer has no NVIDIA driver";
    const bool narrow = row.w < 450;
    if (button(canvas, row.cut_right(narrow ? 60 : 140, 12), "run on gpu", narrow ? "Run" : "Run on the GPU", emphasis,
               tip) &&
        model.can_run)
        commands.emplace_back(run_on_gpu);
    for (std::size_t i = 0; with_tabs && picture.parts.size() > 1 && i < picture.parts.size(); ++i) {
        const char* title = titles[static_cast<std::size_t>(picture.parts[i])];
        if (button(canvas, row.cut_left(84, 6), title, title, i == picture.shown ? Emphasis::primary : Emphasis::plain))
            commands.emplace_back(ShownGpuPart{picture.parts[i]});
    }
    if (!model.comparison || row.w <= 100) return;
    std::string origin = compare::origin_text(model.comparison->origin, model.comparison->recorded);
    if (canvas.width(origin, canvas.theme.note()) > row.w) origin = origin.substr(0, origin.find(','));
    draw_excerpt(canvas, row, origin, canvas.theme.note());
}

// With no sweep to share the stage, the rest grows to fill it.
float gpu_magnification(Rect area, const GpuPicture& picture) {
    if (picture.launch == nullptr || picture.has(GpuPart::sweeps)) return 1;
    const float counters = real(picture.launch->counters.size());
    const float needed =
        real(picture.launch->arrays.size()) * (compared_array_height + 8) + (counters > 0 ? least_lower_height : 24);
    return std::clamp(area.h / needed, 1.0F, 1.35F);
}

void draw_gpu_parts(Canvas& canvas, Rect area, const GpuPicture& picture, bool small) {
    const auto shows = [&](GpuPart part) { return small ? picture.parts[picture.shown] == part : picture.has(part); };
    const GpuModel& model = *picture.model;
    const bool more = shows(GpuPart::counters) || shows(GpuPart::sweeps);
    if (picture.launch != nullptr && shows(GpuPart::values)) {
        const bool alone = !more && !picture.has(GpuPart::counters);
        const float share = (area.h - 24) / real(std::max<std::size_t>(picture.launch->arrays.size(), 1)) - 8;
        draw_compared_arrays(canvas, area, *picture.launch, std::max(compared_array_height, alone ? share : 0),
                             more ? least_lower_height : 24);
    } else if (picture.launch == nullptr && !(small && more)) {
        draw_reason(canvas, area.cut_top(more ? 80 : area.h),
                    model.comparison ? model.comparison->stopped : model.absence);
    }
    area.cut_top(small ? 0 : 10);
    const bool spare_room = shows(GpuPart::values) && picture.has(GpuPart::counters) &&
                            area.h > 24 * real(picture.launch->counters.size() + 1);
    if (shows(GpuPart::counters) || spare_room)
        draw_counters(canvas, area.cut_left(shows(GpuPart::sweeps) ? 336 : 460, 36), picture.launch->counters);
    const float height = area.h / real(std::max<std::size_t>(picture.sweeps.size(), 1));
    for (std::size_t i = 0; shows(GpuPart::sweeps) && i < picture.sweeps.size(); ++i)
        draw_sweep(canvas, area.cut_top(height), picture.sweeps[i]);
}

void draw_gpu_picture(Canvas& canvas, Rect area, const GpuPicture& picture, Commands& commands) {
    const bool small = area.h < 420 || area.w < 860;
    draw_gpu_header(canvas, area.cut_top(small ? 26 : 30, 6), picture, small, commands);
    canvas.magnified(area, small ? 1 : gpu_magnification(area, picture),
                     [&](Rect room) { draw_gpu_parts(canvas, room, picture, small); });
}

Stage withheld_gpu_stage(const Session& session) {
    Stage stage{"First make your prediction.", thread_details(session)};
    stage.draw = [](Canvas& canvas, Rect area, const Playback&, Commands&) {
        draw_reason(canvas, area, "What the GPU did would give the answer away. It is shown after Reveal.");
    };
    return stage;
}

}  // namespace

Stage prepare_gpu_view(const Session& session) {
    if (gpu_results_withheld(session)) return withheld_gpu_stage(session);
    GpuPicture picture{gpu_model(session)};
    const GpuModel& model = *picture.model;
    picture.launch = shown_launch(model, session);
    for (const compare::SweepResult& sweep : model.sweeps) picture.sweeps.push_back(sweep_charts(sweep, session.knobs));
    if (picture.launch != nullptr || picture.sweeps.empty()) picture.parts.push_back(GpuPart::values);
    if (picture.launch != nullptr && !picture.launch->counters.empty()) picture.parts.push_back(GpuPart::counters);
    if (!picture.sweeps.empty()) picture.parts.push_back(GpuPart::sweeps);
    // Values that agree have less to tell than a sweep.
    const bool differs = picture.launch != nullptr && picture.launch->differences() != 0;
    const GpuPart usual = differs ? GpuPart::values : GpuPart::sweeps;
    const auto wanted = std::ranges::find(picture.parts, session.gpu_part.value_or(usual));
    picture.shown = static_cast<std::size_t>(wanted - picture.parts.begin()) % picture.parts.size();

    Stage stage{model.comparison ? compare::verdict_text(*model.comparison)
                                 : "A real GPU's results are not recorded for this run.",
                gpu_details(model, session)};
    stage.keys = {{'h', "On a small stage: values, counters or the sweep",
                   ShownGpuPart{picture.parts[(picture.shown + 1) % picture.parts.size()]}}};
    stage.draw = [shown = std::move(picture)](Canvas& canvas, Rect area, const Playback&, Commands& commands) {
        draw_gpu_picture(canvas, area, shown, commands);
    };
    return stage;
}

}  // namespace warpchalk::gui
