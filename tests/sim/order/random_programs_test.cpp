// Seeded random programs of streams, events, host threads and host accesses, against an oracle that keeps every edge
// and every byte.
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>
#include <set>

#include "sim/device/simulation.hpp"

using namespace warpchalk;

namespace {

// With no lines of its own, so that each finding is on the line of its launch.
constexpr std::string_view strided_kernel = R"(
.version 8.0
.target sm_90
.address_size 64
.visible .entry strided(.param .u64 first, .param .u32 stride, .param .u32 kind, .param .u32 value) {
    .reg .pred %p<2>;
    .reg .b32 %r<5>;
    .reg .b64 %rd<2>;
    ld.param.u64 %rd0, [first];
    ld.param.u32 %r0, [stride];
    ld.param.u32 %r1, [kind];
    ld.param.u32 %r2, [value];
    mov.u32 %r3, %tid.x;
    mad.wide.u32 %rd1, %r3, %r0, %rd0;
    setp.eq.u32 %p0, %r1, 0;
    @%p0 ld.global.u8 %r4, [%rd1];
    setp.eq.u32 %p0, %r1, 1;
    @%p0 st.global.u8 [%rd1], %r2;
    setp.eq.u32 %p0, %r1, 2;
    @%p0 red.global.add.u32 [%rd1], %r2;
    ret;
})";

constexpr Address on_device = 0x2000'0000'0000;
constexpr Address pinned = 0x1800'0000'0000;
constexpr u64 array_bytes = 16384;

enum class Does : u8 { read, write, update, free };

struct Touch {
    Address byte = 0;
    Does does = Does::read;
    bool changes = true;  // Of a write.
};

bool clash(const Touch& earlier, const Touch& later) {
    if (earlier.byte != later.byte) return later.does == Does::free && (earlier.byte >= on_device);
    if (earlier.does != later.does) return true;
    return later.does == Does::write && later.changes;
}

class Oracle {
public:
    // Gives the latest event that it races with.
    std::optional<std::size_t> add(const HostEvent& event, std::vector<Touch> touches) {
        const std::size_t own = nodes_.size();
        nodes_.push_back({event.stream, std::move(touches), edges_into(event)});
        (event.stream != no_stream ? last_in_stream_[event.stream] : last_in_thread_[event.thread]) = own;
        if (const auto* record = std::get_if<host::RecordEvent>(&event.action)) records_[record->event] = own;
        if (const auto* made = std::get_if<host::CreateStream>(&event.action);
            made != nullptr && made->kind != StreamKind::non_blocking)
            blocking_.insert(made->stream);
        const std::optional<std::size_t> first = rival_of(own);
        // A reported race counts as mended.
        while (const std::optional<std::size_t> rival = rival_of(own)) nodes_[own].after.push_back(*rival);
        return first;
    }

private:
    struct Node {
        StreamId stream = no_stream;
        std::vector<Touch> touches;
        std::vector<std::size_t> after;
    };

    std::vector<std::size_t> edges_into(const HostEvent& event) const {
        std::vector<std::size_t> edges;
        const auto follow = [&](const std::map<u32, std::size_t>& latest, u32 key) {
            if (latest.contains(key)) edges.push_back(latest.at(key));
        };
        const auto follow_stream = [&](StreamId stream) {
            follow(last_in_stream_, stream);
            for (const StreamId other : stream == legacy_stream_id ? blocking_ : std::set<StreamId>{})
                follow(last_in_stream_, other);
        };
        follow(last_in_thread_, event.thread);
        follow_stream(event.stream);
        if (blocking_.contains(event.stream)) follow(last_in_stream_, legacy_stream_id);
        const auto* wait = std::get_if<host::Wait>(&event.action);
        if (wait == nullptr) return edges;
        if (wait->awaited == host::Awaited::device) {
            for (const auto& [stream, node] : last_in_stream_) edges.push_back(node);
        } else if (wait->awaited == host::Awaited::stream) {
            follow_stream(wait->id);
        } else {
            follow(wait->awaited == host::Awaited::event ? records_ : last_in_thread_, wait->id);
        }
        return edges;
    }

    std::optional<std::size_t> rival_of(std::size_t own) const {
        std::vector<bool> reached(own + 1);
        reached[own] = true;
        for (std::size_t node = own + 1; node-- > 0;) {
            for (const std::size_t before : nodes_[node].after) reached[before] = reached[before] || reached[node];
            if (reached[node] || nodes_[node].stream == no_stream) continue;
            for (const Touch& earlier : nodes_[node].touches)
                for (const Touch& later : nodes_[own].touches)
                    if (clash(earlier, later)) return node;
        }
        return std::nullopt;
    }

    std::vector<Node> nodes_;
    std::map<u32, std::size_t> last_in_stream_;
    std::map<u32, std::size_t> last_in_thread_;
    std::map<u32, std::size_t> records_;
    std::set<StreamId> blocking_;
};

class RandomProgram {
public:
    explicit RandomProgram(u32 seed) : random_(seed), simulation_({.build = Build::optimised}) {
        simulation_.apply({host::LoadProgram{.modules = {{std::string(strided_kernel)}}, .may_make_streams = true}});
        simulation_.apply({host::Allocate{on_device, array_bytes, AllocationKind::device}});
        simulation_.apply({host::Allocate{pinned, array_bytes, AllocationKind::pinned}});
        simulation_.apply({host::Fill{on_device, array_bytes}});
        for (u32 count = 0; count < 60; ++count) add_anything();
        add(host::Free{on_device}, any_stream(), {{0, Does::free}});
    }

    // By line: that of the operation that it races with.
    const std::map<u32, u32>& expected() const { return expected_; }
    std::map<u32, u32> found() const {
        std::map<u32, u32> rivals;
        for (const Finding& finding : simulation_.report().findings)
            if (finding.missing_wait) rivals[finding.where.line] = finding.related.at(0).where.line;
        return rivals;
    }

private:
    u32 below(std::size_t count) { return static_cast<u32>(random_() % count); }
    StreamId any_stream() { return legacy_stream_id + below(streams_); }
    // Around the end of a page.
    Address near(Address array) { return array + 4096 - 100 + below(200); }
    Address anywhere() { return near(below(3) == 0 ? pinned : on_device); }

    u8 byte_at(Address address) const {
        std::byte value{};
        simulation_.read(address, {&value, 1});
        return static_cast<u8>(value);
    }

    bool add(host::Action action, StreamId stream, std::vector<Touch> touches = {}) {
        const HostEvent event{std::move(action), "cudaCall", {{"main.cu", ++line_}}, stream, thread_};
        const std::optional<std::size_t> rival = oracle_.add(event, std::move(touches));
        if (rival) expected_[line_] = static_cast<u32>(*rival + 1);
        REQUIRE(simulation_.apply(event) == Outcome::done);
        return rival.has_value();
    }

    void add_launch() {
        const auto does = static_cast<Does>(below(3));
        const u32 width = does == Does::update ? 4 : 1;
        const Address first = anywhere() / width * width;
        const u32 stride = width * std::array{1U, 2U, 3U, 70U}[below(4)];
        const u32 threads = 1 + below(40);
        const std::array<u32, 3> numbers{stride, static_cast<u32>(does), below(3)};
        std::vector<std::byte> arguments(sizeof first + sizeof numbers);
        std::memcpy(arguments.data(), &first, sizeof first);
        std::memcpy(arguments.data() + sizeof first, numbers.data(), sizeof numbers);
        std::vector<Touch> touches;
        for (u32 byte = 0; byte < threads * width; ++byte) {
            const Address address = first + byte / width * stride + byte % width;
            touches.push_back({address, does, byte_at(address) != numbers[2]});
        }
        add(host::LaunchKernel{.kernel = "strided", .grid = {1}, .block = {threads}, .arguments = arguments},
            any_stream(), std::move(touches));
    }

    void add_transfer() {
        const u32 kind = below(4);
        const Address to = kind == 1 ? near(on_device) : kind == 2 ? near(pinned) : anywhere();
        const Address from = kind == 1 ? near(pinned) : near(on_device) + (kind == 3 && to >= on_device ? 300 : 0);
        const u32 size = 1 + below(40);
        const auto value = static_cast<u8>(below(3));
        std::vector<std::byte> source(size);
        simulation_.read(from, source);
        std::vector<Touch> touches;
        for (u32 at = 0; at < size; ++at) {
            if (kind != 0) touches.push_back({from + at, Does::read});
            touches.push_back({to + at, Does::write, byte_at(to + at) != (kind == 0 ? value : byte_at(from + at))});
        }
        const std::array<host::Action, 4> actions{host::Fill{to, size, value},
                                                  host::CopyIn{to, Bytes::owning(source), "", from},
                                                  host::CopyOut{from, size, to}, host::CopyWithin{to, from, size}};
        add(actions[kind], any_stream(), std::move(touches));
    }

    void add_host_access() {
        const host::Access access{near(pinned), 1 + below(8), below(2) == 0};
        std::vector<Touch> touches;
        touches.reserve(access.size);
        for (u32 at = 0; at < access.size; ++at)
            touches.push_back({access.address + at, access.writes ? Does::write : Does::read});
        const bool concerns = simulation_.concerns(access, no_stream, thread_);
        const bool guarded =
            std::ranges::any_of(simulation_.pending_for_host(no_stream, thread_), [&](const auto& run) {
                return (run.written || access.writes) && access.address < run.address + run.size &&
                       run.address < access.address + access.size;
            });
        const bool races = add(access, no_stream, std::move(touches));
        REQUIRE(concerns == races);
        REQUIRE((guarded || !races));
    }

    void start_or_join_thread() {
        if (thread_ != threads_.back() && below(2) == 0) {
            add(host::Wait{host::Awaited::thread_end, threads_.back()}, no_stream);
            threads_.pop_back();
            return;
        }
        const u32 parent = std::exchange(thread_, threads_.emplace_back(line_ + 1));
        add(host::Wait{host::Awaited::thread_start, parent}, no_stream);
    }

    void add_anything() {
        constexpr std::array kinds{StreamKind::blocking, StreamKind::non_blocking, StreamKind::per_thread};
        thread_ = threads_[below(threads_.size())];
        const u32 event = 1 + below(3);
        const u32 choice = below(40);
        if (choice < 9) return add_launch();
        if (choice < 16) return add_transfer();
        if (choice < 20) return add_host_access();
        if (choice < 21) return start_or_join_thread();
        if (choice < 24) {
            add(host::CreateStream{legacy_stream_id + streams_++, kinds[below(kinds.size())]}, no_stream);
        } else if (choice < 30) {
            add(host::RecordEvent{event}, any_stream());
        } else if (choice < 37) {
            add(host::Wait{host::Awaited::event, event}, choice < 35 ? any_stream() : no_stream);
        } else {
            add(choice < 39 ? host::Wait{host::Awaited::stream, any_stream()} : host::Wait{}, no_stream);
        }
    }

    std::mt19937 random_;
    Simulation simulation_;
    Oracle oracle_;
    std::map<u32, u32> expected_;
    u32 streams_ = 1;
    std::vector<u32> threads_{0};
    u32 thread_ = 0;
    u32 line_ = 0;
};

}  // namespace

TEST_CASE("random programs of streams race exactly where the oracle says, and with the same operation", "[order]") {
    constexpr u32 programs = 600;
    u32 racing = 0;
    for (u32 seed = 1; seed <= programs; ++seed) {
        CAPTURE(seed);
        const RandomProgram program(seed);
        REQUIRE(program.found() == program.expected());
        racing += program.expected().empty() ? 0 : 1;
    }
    CHECK(racing > programs / 2);
    CHECK(racing < programs);
}
