#include "sim/timeline/engines.hpp"

#include <algorithm>
#include <limits>

namespace warpchalk::timeline {
namespace {

constexpr u32 most_at_once = 128;  // CUDA's limit of resident grids.
constexpr double least_share = 1e-6;

bool is_large(const Job& job) {
    return job.share > 0.5;
}

}  // namespace

Task Engines::add(const Job& job, double not_before, std::span<const After> after) {
    const auto task = static_cast<Task>(tasks_.size());
    State state{.job = job, .start = not_before};
    state.job.share = std::clamp(job.share, least_share, 1.0);
    for (const auto& [earlier, delay] : after) {
        if (earlier == no_task) continue;
        if (tasks_[earlier].ended) {
            state.start = std::max(state.start, tasks_[earlier].end + delay);
        } else {
            links_.push_back({task, std::exchange(tasks_[earlier].first_link, static_cast<u32>(links_.size())), delay});
            ++state.awaited;
        }
    }
    tasks_.push_back(state);
    if (state.awaited == 0) release(task);
    return task;
}

Task Engines::join(Task first, Task second) {
    if (first == no_task || second == no_task || first == second) return std::max(first, second);
    return add({}, 0, std::array{After{first}, After{second}});
}

// The end of a task that needs no engine is known as soon as its start is.
void Engines::release(Task task) {
    State& state = tasks_[task];
    state.start += state.job.gap;
    if (state.job.engine != Engine::none) return arrivals_.push({state.start, task});
    end(task, state.start + state.job.seconds);
}

void Engines::end(Task task, double time) {
    State& state = tasks_[task];
    state.end = time;
    state.ended = true;
    last_end_ = std::max(last_end_, time);
    if (state.job.engine != Engine::none) {
        Queue& queue = queue_of(state.job.engine);
        queue.last_end = std::max(queue.last_end, time);
        if (is_large(state.job)) queue.last_large_end = std::max(queue.last_large_end, time);
    }
    for (u32 link = state.first_link; link != 0; link = links_[link].next) {
        State& follower = tasks_[links_[link].follower];
        follower.start = std::max(follower.start, time + links_[link].delay);
        if (--follower.awaited == 0) released_.push_back(links_[link].follower);
    }
}

// One host thread may issue work for a time that another's wait has already passed. It gets the room that was free.
void Engines::admit(Task task) {
    State& state = tasks_[task];
    Queue& queue = queue_of(state.job.engine);
    const bool large = is_large(state.job);
    const double since = std::max(state.start, large ? queue.last_end : queue.last_large_end);
    const bool had_room = queue.tasks.empty() ||
                          (!large && !is_large(tasks_[queue.tasks.front()].job) && queue.tasks.size() < most_at_once);
    if (since < now_ && had_room) {
        state.start = since;
        state.started = true;
        if (since + state.job.seconds <= now_) return end(task, since + state.job.seconds);
        state.job.seconds -= now_ - since;
    }
    queue.tasks.push_back(task);
}

void Engines::share_out() {
    const bool both_ways = !queue_of(Engine::copy_in).tasks.empty() && !queue_of(Engine::copy_out).tasks.empty();
    running_.clear();
    for (const Queue& queue : queues_) {
        double room = 1;
        for (std::size_t at = 0; at < std::min<std::size_t>(queue.tasks.size(), most_at_once) && room >= least_share;
             ++at) {
            State& state = tasks_[queue.tasks[at]];
            const double given = std::min(room, state.job.share);
            room -= given;
            if (!std::exchange(state.started, true)) state.start = now_;
            running_.push_back({queue.tasks[at], given / state.job.share * (both_ways ? state.job.pace_both_ways : 1)});
        }
    }
}

bool Engines::step() {
    if (!released_.empty()) {
        const Task task = released_.back();
        released_.pop_back();
        release(task);
        return true;
    }
    share_out();
    if (running_.empty() && arrivals_.empty()) return false;
    double next = arrivals_.empty() ? std::numeric_limits<double>::infinity() : std::max(arrivals_.top().first, now_);
    Task ending = no_task;
    for (const auto& [task, pace] : running_) {
        const double time = now_ + tasks_[task].job.seconds / pace;
        if (time >= next) continue;
        next = time;
        ending = task;
    }
    for (const auto& [task, pace] : running_)
        tasks_[task].job.seconds = std::max(0.0, tasks_[task].job.seconds - (next - now_) * pace);
    now_ = next;
    if (ending == no_task) {
        const Task task = arrivals_.top().second;
        arrivals_.pop();
        admit(task);
    } else {
        std::deque<Task>& queued = queue_of(tasks_[ending].job.engine).tasks;
        queued.erase(std::ranges::find(queued, ending));
        end(ending, now_);
    }
    return true;
}

double Engines::end_of(Task task) {
    while (!tasks_[task].ended) step();
    return tasks_[task].end;
}

double Engines::end_of_all() {
    while (step()) {
    }
    return last_end_;
}

}  // namespace warpchalk::timeline
