#include "gui/model/waiting/copies_picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/waiting/copy_panels.hpp"
#include "sim/analysis/common/array_words.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_group_cards = 5;

// The groups of one number, of all a warp's lanes.
struct WarpGroup {
    CopyState state = CopyState::landed;
    bool committed = true;
    u64 bytes = 0;
    std::vector<CopiedStretch> from;
    std::vector<CopiedStretch> to;
};

class CopiesMaker {
public:
    CopiesMaker(const Session& session, const CopyLog& log)
        : session_(session), moment_(session.moment), log_(log), warp_(moment_.warp.warp) {
        const auto latest = log.latest.find(warp_);
        const bool superseded = latest == log.latest.end() || latest->second.line_over ||
                                (moment_.accessed() && latest->second.position != moment_.position);
        if (!superseded) event_ = &latest->second;
        // Often one warp, or one thread, copies for the whole block.
        if (std::ranges::none_of(log.groups, [&](const CopyGroup& group) { return warp_of(group) == warp_; }))
            warp_ = warp_of(log.groups.back());
    }

    CopiesPicture make() && {
        std::vector<CopiedStretch> from;
        std::vector<CopiedStretch> to;
        for (const CopyGroup& group : log_.groups) {
            if (warp_of(group) != warp_) continue;
            WarpGroup& all = groups_[group.number];
            all.state = std::max(all.state, state_of(group));
            all.committed &= group.committed || group.landed != 0;
        }
        for (const auto& [ends, index, started] : log_.copies) {
            const CopyGroup& group = log_.groups[index];
            const CopyState state =
                event_ != nullptr && started == event_->position ? CopyState::starting : state_of(group);
            from.push_back({ends.from.array, ends.from.address, ends.from.array != nullptr ? ends.bytes : 0, state});
            to.push_back({ends.to.array, ends.to.address, ends.bytes, state});
            if (warp_of(group) != warp_) continue;
            WarpGroup& all = groups_[group.number];
            all.state = std::max(all.state, state);
            all.bytes += ends.bytes;
            all.from.push_back(from.back());
            all.to.push_back(to.back());
        }
        CopyPanels sources(session_, from, false);
        CopyPanels targets(session_, to, true);
        for (const CopiedStretch& stretch : from) sources.mark(stretch);
        for (const CopiedStretch& stretch : to) targets.mark(stretch);
        add_cards(sources, targets);
        drop_overwritten_links();
        const SourceLine& where = event_ != nullptr ? *event_->where : *moment_.step->where;
        picture_.code = quoted_code(moment_.launch->kernel->program->sources(), where);
        picture_.heading =
            fmt::format("{} · groups of warp {}", block_text(*moment_.launch, moment_.warp.block), warp_);
        picture_.caption = event_ != nullptr ? event_caption(to) : step_caption(session_);
        picture_.of_step = event_ != nullptr;
        if (event_ == nullptr) mark_early_use(targets);
        picture_.sources = sources.finish();
        picture_.targets = targets.finish();
        return std::move(picture_);
    }

private:
    u32 warp_of(const CopyGroup& group) const { return group.thread / moment_.warp_size(); }

    CopyState state_of(const CopyGroup& group) const {
        if (group.landed == 0) return CopyState::in_flight;
        return event_ != nullptr && group.landed == event_->position ? CopyState::landing : CopyState::landed;
    }

    std::string group_name(u32 number) const { return log_.whole ? fmt::format("group {}", number) : "a group"; }

    // Those that are pending or landing, and the one that landed last.
    void add_cards(const CopyPanels& sources, const CopyPanels& targets) {
        bool has_landed_card = false;
        for (auto one = groups_.rbegin(); one != groups_.rend(); ++one) {
            const auto& [number, group] = *one;
            if (group.state >= CopyState::in_flight && group.committed) ++picture_.pending;
            if ((group.state == CopyState::landed && has_landed_card) || picture_.groups.size() == most_group_cards)
                continue;
            has_landed_card |= group.state < CopyState::in_flight;
            picture_.groups.insert(picture_.groups.begin(),
                                   {group_name(number), group.bytes == 0 ? "empty" : counted(group.bytes, "byte"),
                                    group.state, group.committed, sources.links(group.from), targets.links(group.to)});
        }
    }

    // A buffer that is being filled again no longer holds what landed there.
    void drop_overwritten_links() {
        for (auto card = picture_.groups.begin(); card != picture_.groups.end(); ++card) {
            if (card->state != CopyState::landed) continue;
            std::erase_if(card->to, [&](const CopyLink& link) {
                return std::any_of(std::next(card), picture_.groups.end(),
                                   [&](const GroupCard& later) { return std::ranges::count(later.to, link) != 0; });
            });
        }
    }

    void mark_early_use(CopyPanels& targets) {
        if (!moment_.accessed() || session_.withholding_findings()) return;
        const Request& request = moment_.access->request();
        const LaneAccess* first = nullptr;
        for (const LaneAccess& lane : moment_.access->lanes) {
            if (lane.faulted || !log_.is_in_flight(lane.address, request.width)) continue;
            targets.mark({lane.array, lane.address, request.width, CopyState::read_too_soon});
            if (first == nullptr) first = &lane;
        }
        if (first == nullptr) return;
        picture_.of_step = true;
        picture_.caption =
            fmt::format("{} {} {} while its copy is still in flight: no wait has covered it.", warp_text(moment_, true),
                        verb_of(request.kind), element_text(*first, request.width));
    }

    std::string pending_sentence() const {
        return picture_.pending == 0 ? "No group is in flight."
                                     : fmt::format("{} {} in flight.", capitalised(number_word(picture_.pending)),
                                                   picture_.pending == 1 ? "group is" : "groups are");
    }

    std::string start_caption(std::span<const CopiedStretch> targets) const {
        u64 bytes = 0;
        std::string name = "no array";
        for (const CopiedStretch& target : targets) {
            if (target.state != CopyState::starting) continue;
            if (bytes == 0) name = inspect::array_title(*target.array);
            bytes += target.bytes;
        }
        return fmt::format("starts copying {} into {}, and goes on without waiting.", counted(bytes, "byte"), name);
    }

    std::string wait_caption() const {
        const CopyStep& step = event_->step;
        if (step.sources_only) return "waits only until its copies have read their sources.";
        std::vector<std::string> landing;
        for (const auto& [number, group] : groups_)
            if (group.state == CopyState::landing) landing.push_back(std::to_string(number));
        const std::string outcome = landing.empty() ? "nothing lands"
                                    : landing.size() > 3 || !log_.whole
                                        ? counted(landing.size(), "group") + (landing.size() == 1 ? " lands" : " land")
                                    : landing.size() == 1 ? "group " + landing.front() + " lands"
                                                          : "groups " + listed(landing) + " land";
        const std::string until = step.ending == CopyStep::Ending::mbarrier ? "at the copies' barrier"
                                  : step.groups_left == 0                   ? "for all its groups"
                                  : step.groups_left == 1
                                      ? "for all but its newest group"
                                      : fmt::format("for all but its {} newest groups", number_word(step.groups_left));
        return fmt::format("waits {}: {}. {}", until, outcome, pending_sentence());
    }

    std::string event_caption(std::span<const CopiedStretch> targets) const {
        using Action = CopyStep::Action;
        const Action action = event_->step.action;
        const std::string deed = action == Action::start    ? start_caption(targets)
                                 : action == Action::commit ? "commits its copies as a group. " + pending_sentence()
                                 : action == Action::signal ? "ties its copies to a barrier. " + pending_sentence()
                                                            : wait_caption();
        return warp_text(moment_, true) + " " + deed;
    }

    const Session& session_;
    const Moment& moment_;
    const CopyLog& log_;
    u32 warp_;
    const CopyEvent* event_ = nullptr;  // The step's.
    std::map<u32, WarpGroup> groups_;
    CopiesPicture picture_;
};

}  // namespace

std::optional<CopiesPicture> copies_picture(const Session& session) {
    const Moment& moment = session.moment;
    if (!moment.step || !has_async_copies(*moment.launch->kernel)) return std::nullopt;
    const CopyLog& log = copy_log(session, moment.warp.block);
    if (log.copies.empty()) return std::nullopt;
    return CopiesMaker(session, log).make();
}

}  // namespace warpchalk::gui
