// The parts of a session, as plain data. The commands that change each are in the file of its name.
#pragma once

#include "gui/model/run/moment.hpp"
#include "gui/model/session/target.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/course/lecture/lecture.hpp"
#include "scenarios/course/predictions.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/origin/origin.hpp"
#include "sim/replay/witness.hpp"

namespace warpchalk::gui {

struct Playback {
    bool playing = false;
    double speed = 1;          // Steps a second.
    double since_step = 1000;  // Seconds.

    // How far values have travelled between lanes and memory, from 0 to 1.
    float travel() const;
    bool moving() const { return playing || travel() < 1; }
};

struct Reveal {
    Answer answer;
    std::string guess;
    Verdict verdict = Verdict::unreadable;
};

// The sizes that the user has dragged panes to, in design units; 0 for the size that suits what is in one.
struct Panes {
    float source = 0;  // The width of the left column.
    float page = 0;    // The height of the page or the findings, at its foot.
    float thread = 0;  // The height of the panel under the stage.
    bool operator==(const Panes&) const = default;
};

struct Look {
    bool present = false;
    bool light = false;
    float zoom = 1;
    Panes panes;
    bool operator==(const Look&) const = default;
};

// A second run beside the session's own.
struct SideBySide {
    Target target;
    KnobValues knobs;
    Settings settings;
    std::shared_ptr<Run> run;  // Null while there is no second run.
    // A lesson may name a step of each run: the second stands at its own while the session stands at `anchor`.
    std::optional<Position> opening;
    std::optional<Position> anchor;
};

struct Presenting {
    bool on_slide = false;  // The page's words and the source are shown in place of the picture.
    u32 steps_clicked = 0;
};

// The Host view's step. It holds for as long as the moment and the finding are what they were.
struct HostPlace {
    u64 step = 0;
    Position position = 0;
    std::optional<std::size_t> finding;
};

// Where the Scheduler view stands.
struct SchedulerPlace {
    std::optional<u32> cycle;         // Empty at the start.
    s64 wanted_step = 0;              // In place of that, if asked for before there was an estimate. As a Setup's.
    u32 came_from = 0;                // The cycle before the latest move.
    std::optional<std::size_t> warp;  // The one that was clicked, among the sample's.
};

// Part of an array, named so that it is found again in a run with other knobs.
struct WatchedCell {
    Space space = Space::global;
    u32 array = 0;   // inspect::Array::id
    u64 offset = 0;  // From inspect::Array::begin. It wraps round for a cell before the array.
    u32 bytes = 0;
    u64 block = 0;  // This and the kernel: of shared memory only.
    std::string name;
    std::string kernel;
    std::string tile;  // The name of a shared array, since its tiles have one id.

    bool operator==(const WatchedCell& other) const {
        return space == other.space && array == other.array && offset == other.offset && block == other.block &&
               kernel == other.kernel && tile == other.tile;
    }
};

// The run stops at any of them.
struct Breakpoints {
    std::vector<SourceLine> lines;   // Once a warp has run the line; only the followed thread's, if stepping is so.
    std::vector<ThreadId> threads;   // At the end of each of its lines.
    std::vector<WatchedCell> cells;  // At each access.

    bool empty() const { return lines.empty() && threads.empty() && cells.empty(); }
};

enum class GuessTopic : u8 {
    cost,   // The sectors, passes or addresses of the next access.
    lanes,  // Those that make the next access, or for which the next condition holds.
};

// Steps are kept by name, so that a question stays open while a knob is turned.
struct GuessState {
    std::optional<GuessTopic> topic;
    std::optional<StepName> before;
    std::optional<StepName> about;
    std::string typed;
    LaneMask picked = 0;
};

struct ChoosingTurns {
    bool on = false;
    std::size_t page = 0;
};

struct ValueRef {
    const Origin* origin = nullptr;
    u32 index = 0;

    const TracedValue& operator*() const { return origin->values[index]; }
    const TracedValue* operator->() const { return &**this; }
    ValueRef source(const ValueLink& link) const { return {origin, link.value}; }
    auto operator<=>(const ValueRef&) const = default;
};

struct TrailStop {
    u32 index = 0;  // Among the values of the stop before it.
    std::shared_ptr<const Origin> origin;
    bool traced_anew = false;  // The earlier search was cut short, and `origin` is one that began here.
    SourceLine named_line;     // On the box that led here. It may be a caller of the line that the step has.

    ValueRef value() const { return {origin.get(), traced_anew ? 0 : index}; }
};

// From the followed value, each stop being a source of the one before. The last has the focus.
using Trail = std::vector<TrailStop>;

struct HeldValue {
    Trail trail;
    std::string earlier_view = "threads";
};

struct FoundWitnesses {
    std::optional<Disagreement> found;
    u32 launch = 0;
    std::size_t shown = 0;
};

using TextsByName = std::map<std::string, std::string>;

// What became of the latest text that was handed in.
struct Edits {
    TextsByName texts;
    std::vector<Diagnostic> errors;
    std::string unanswered;               // Why no compiler has seen it.
    bool awaits_consent = false;          // It compiles, but has changed host code, which would run natively.
    std::vector<std::string> idle_knobs;  // The labels of those whose piece of the source was edited away.
};

struct SourceChoice {
    std::string file;  // Empty to show the one that is running.
    bool editing = false;
    bool ptx = false;
};

struct ExerciseChoices {
    std::size_t input = 0;
    std::optional<std::size_t> criterion;
    std::size_t hints = 0;
};

struct CourseModel;

struct StartScreen {
    std::shared_ptr<const CourseModel> model;
    std::string view;  // Choosing another closes it.
};

// Of the Real GPU view. A small stage has room for one at a time.
enum class GpuPart : u8 { values, counters, sweeps };

struct FolderEntry {
    std::string name;
    std::string kind;  // "folder", "scenario", "recording", "program" or "lecture".
};

struct FileBrowser {
    bool open = false;
    std::string folder;                                       // A whole path.
    std::shared_ptr<const std::vector<FolderEntry>> entries;  // Folders first; only what can be opened.
    std::string problem;
    std::string home;
};

// The whole paths that were opened together: most often one.
using RecentFile = std::vector<std::string>;

struct RecentFiles {
    std::vector<RecentFile> files;  // The latest comes first.

    void add(const RecentFile& file);
    bool operator==(const RecentFiles&) const = default;
};

struct LectureState {
    std::shared_ptr<const Lecture> lecture;  // Null until one is opened, or a bookmark is added.
    std::size_t current = 0;
    u32 clicked = 0;       // Of the current bookmark's `clicks`.
    bool walking = false;  // The clicker turns bookmarks and not pages, and the note is shown.
    bool listing = false;
    bool naming = false;  // The current bookmark is new, and its note is being asked for.
    std::vector<std::pair<std::size_t, Bookmark>> deleted;

    std::size_t size() const { return lecture ? lecture->bookmarks.size() : 0; }
    const Bookmark* bookmark() const { return current < size() ? &lecture->bookmarks[current] : nullptr; }
};

enum class SlideKind : u8 { steps, bookmarks, pages };

enum class ExportFormat : u8 { png, gif, html, program, svg, pdf };

// A figure is the stage alone, in large type. The last two are pages of A4, in a PDF.
enum class ExportLayout : u8 { window, figure, handout, worksheet };

struct PictureSize {
    u32 width = 1600;
    u32 height = 900;
};

// Steps are counted from 0, as the timeline counts them, and the others from 1. Both ends are included.
struct SlideRange {
    SlideKind kind = SlideKind::steps;
    u64 first = 0;
    u64 last = 0;

    u64 size() const { return last - first + 1; }
};

struct ExportOrder {
    ExportFormat format = ExportFormat::png;
    std::string path;
    std::optional<SlideRange> range;  // Without one, it is of the session as it stands.
    ExportLayout layout = ExportLayout::window;
    std::optional<PictureSize> size;
    double speed = 1;  // Of a GIF, in steps a second.
};

// The export sheet as the user has typed it.
struct ExportForm {
    std::string path;
    std::string first;
    std::string last;
    bool large_text = false;
};

struct ExportSheet {
    bool open = false;
    u64 openings = 0;
    ExportFormat format = ExportFormat::png;
    std::optional<SlideKind> kind;  // Of its range, if it has one.
    ExportLayout layout = ExportLayout::window;
    ExportForm form;        // To start from.
    std::string range;      // "of 10 accesses"
    std::string replacing;  // A file that the user has been warned of.
    std::string problem;
};

// Counts the times that the user has asked for the keyboard to go to the first knob.
struct KnobRequests {
    u32 count = 0;
    bool presented = false;  // Present mode shows them only on request.
};

class Estimator;

// What stays when another lesson or file is opened.
struct WindowState {
    LectureState lecture;
    RecentFiles recent;
    ExportSheet export_sheet;
    KnobRequests knob_requests;
    bool lane_table = false;
    bool keeps_progress = false;
    std::shared_ptr<Estimator> estimator;  // Null where there is no window.
    bool waits_for_estimates = true;       // Otherwise they are left to the background.
};

}  // namespace warpchalk::gui
