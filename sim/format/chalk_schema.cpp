// To add a field, give it the next number at the end of its type's `describe`. Numbers are never changed or reused.
#include "sim/format/chalk_schema.hpp"

#include <fmt/format.h>
#include <algorithm>

#include <bit>
#include <concepts>
#include <tuple>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::chalk {
namespace {

// The type itself when reading, and const when writing.
template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

void describe(auto& io, Is<Dim3> auto& it) {
    io(1, it.x)(2, it.y)(3, it.z);
}
void describe(auto& io, Is<ThreadId> auto& it) {
    io(1, it.block)(2, it.thread);
}
void describe(auto& io, Is<StepName> auto& it) {
    io(1, it.launch)(2, it.block)(3, it.warp)(4, it.instruction);
}
void describe(auto& io, Is<Range> auto& it) {
    io(1, it.first)(2, it.last);
}
void describe(auto& io, Is<SourceLine> auto& it) {
    io(1, it.file)(2, it.line)(3, it.column);
}
void describe(auto& io, Is<SourceFile> auto& it) {
    io(1, it.name)(2, it.path)(3, it.text)(4, it.defines);
}
void describe(auto& io, Is<ChosenTurn> auto& it) {
    io(1, it.launch)(2, it.after)(3, it.block)(4, it.warp);
}
void describe(auto& io, Is<Settings> auto& it) {
    io(1, it.machine)(2, it.build)(3, it.schedule)(4, it.seed)(5, it.checks)(6, it.turns);
}
void describe(auto& io, Is<AssembledFunction> auto& it) {
    io(1, it.name)(2, it.registers)(3, it.frame_bytes);
}
void describe(auto& io, Is<MachineCode> auto& it) {
    io(1, it.functions)(2, it.of_other_build)(3, it.listing);
}
void describe(auto& io, Is<ModuleImage> auto& it) {
    io(1, it.ptx)(2, it.debug_ptx)(3, it.machine_code);
}
void describe(auto& io, Is<RelatedLine> auto& it) {
    io(1, it.where)(2, it.message)(3, it.step)(4, it.thread)(5, it.callers);
}
void describe(auto& io, Is<MissingWait::Side> auto& it) {
    io(1, it.operation)(2, it.stream)(3, it.writes);
}
void describe(auto& io, Is<MissingWait> auto& it) {
    io(1, it.earlier)(2, it.later)(3, it.address)(4, it.element)(5, it.call);
}
void describe(auto& io, Is<Finding> auto& it) {
    io(1, it.kind)(2, it.severity)(3, it.where)(4, it.message)(5, it.details)(6, it.advice)(7, it.related);
    io(8, it.callers)(9, it.kernel)(10, it.step)(11, it.thread)(12, it.thread_count)(13, it.threads);
    io(14, it.missing_wait)(15, it.seconds_saved);
}

void describe(auto& io, Is<host::AddSource> auto& it) {
    io(1, it.file);
}
void describe(auto& io, Is<host::LoadProgram> auto& it) {
    io(1, it.modules)(2, it.placed)(3, it.skews_constants)(4, it.may_make_streams);
}
void describe(auto& io, Is<host::Allocate> auto& it) {
    io(1, it.address)(2, it.size)(3, it.kind)(4, it.name)(5, it.element_type)(6, it.starts_unset)(7, it.extents);
}
void describe(auto& io, Is<host::Free> auto& it) {
    io(1, it.address);
}
void describe(auto& io, Is<host::CopyIn> auto& it) {
    io(1, it.to)(2, it.bytes)(3, it.symbol)(4, it.from);
}
void describe(auto& io, Is<host::CopyOut> auto& it) {
    io(1, it.from)(2, it.size)(3, it.to);
}
void describe(auto& io, Is<host::CopyWithin> auto& it) {
    io(1, it.to)(2, it.from)(3, it.size);
}
void describe(auto& io, Is<host::Fill> auto& it) {
    io(1, it.to)(2, it.size)(3, it.value);
}
void describe(auto& io, Is<host::LaunchKernel> auto& it) {
    io(1, it.program)(2, it.kernel)(3, it.grid)(4, it.block)(5, it.dynamic_shared_bytes)(6, it.arguments);
    io(7, it.cooperative)(8, it.heap_bytes)(9, it.pending_children)(10, it.opted_in_children)(11, it.may_wait);
    io(12, it.stack_bytes);
}
void describe(auto& io, Is<host::Output> auto& it) {
    io(1, it.text);
}
void describe(auto& io, Is<host::Mistake> auto& it) {
    io(1, it.finding);
}
void describe(auto& io, Is<host::CreateStream> auto& it) {
    io(1, it.stream)(2, it.kind)(3, it.name);
}
void describe(auto& io, Is<host::CreateEvent> auto& it) {
    io(1, it.event)(2, it.name);
}
void describe(auto& io, Is<host::RecordEvent> auto& it) {
    io(1, it.event);
}
void describe(auto& io, Is<host::Wait> auto& it) {
    io(1, it.awaited)(2, it.id);
}
void describe(auto& io, Is<host::Wrote> auto& it) {
    io(1, it.address)(2, it.size);
}
void describe(auto& io, Is<host::Access> auto& it) {
    io(1, it.address)(2, it.size)(3, it.writes)(4, it.polls);
}
void describe(auto& io, Is<host::Resume> auto& it) {
    io(1, it.launch)(2, it.last);
}
void describe(auto& io, Is<host::Operand> auto& it) {
    io(1, it.name)(2, it.element_type)(3, it.address)(4, it.run_bytes)(5, it.runs)(6, it.pitch);
}
void describe(auto& io, Is<host::LibraryCall::Result> auto& it) {
    io(1, it.place)(2, it.bytes);
}
void describe(auto& io, Is<host::LibraryCall> auto& it) {
    io(1, it.inputs)(2, it.results)(3, it.seconds)(4, it.host_seconds);
}
void describe(auto& io, Is<host::BeginRange> auto& it) {
    io(1, it.name)(2, it.parent)(3, it.is_mark);
}
void describe(auto& io, Is<host::EndRange> auto& it) {
    io(1, it.range);
}
void describe(auto& io, Is<host::Migrate> auto& it) {
    io(1, it.address)(2, it.size)(3, it.to_device);
}
// An action's kind is its place in host::Action, so new actions go at the end of that list.
void describe(auto& io, Is<HostEvent> auto& it) {
    io.choice(1, 2, it.action)(3, it.call)(4, it.callers)(5, it.stream)(6, it.thread)(7, it.in_graph)(8, it.continues);
}
void describe(auto& io, Is<HostTransfer> auto& it) {
    io(1, it.host)(2, it.device)(3, it.size)(4, it.to_device)(5, it.sample);
}
void describe(auto& io, Is<ManagedTouch> auto& it) {
    io(1, it.allocation)(2, it.pages)(3, it.sample);
}
void describe(auto& io, Is<HostCall> auto& it) {
    io(1, it.name)(2, it.callers)(3, it.first_event)(4, it.end_event)(5, it.error)(6, it.error_name);
    io(7, it.transfer)(8, it.touches);
}
void describe(auto& io, Is<KeptArray> auto& it) {
    io(1, it.name)(2, it.element_type)(3, it.bytes)(4, it.event)(5, it.copied_from)(6, it.copied_at);
}

void describe(auto& io, Is<Traffic> auto& it) {
    io(1, it.requests)(2, it.transactions)(3, it.ideal)(4, it.lines)(5, it.ideal_lines)(6, it.bytes);
}
void describe(auto& io, Is<Counts> auto& it) {
    io(1, it.global_load)(2, it.global_store)(3, it.global_atomic)(4, it.shared_load)(5, it.shared_store);
    io(6, it.shared_atomic)(7, it.branches)(8, it.divergent_branches);
}
void describe(auto& io, Is<LineCounts> auto& it) {
    io(1, it.where)(2, it.counts);
}
void describe(auto& io, Is<SiteCounts> auto& it) {
    io(1, it.pc)(2, it.counts);
}
void describe(auto& io, Is<Occupancy> auto& it) {
    io(1, it.registers)(2, it.spill_bytes)(3, it.shared_bytes)(4, it.blocks)(5, it.warps)(6, it.most_warps);
    io(7, it.limiter)(8, it.waves);
}
void describe(auto& io, Is<Operations> auto& it) {
    io(1, it.count)(2, it.peak_per_second);
}
void describe(auto& io, Is<LevelTraffic> auto& it) {
    io(1, it.read_bytes)(2, it.written_bytes)(3, it.hit_rate)(4, it.peak_bytes_per_second);
}
void describe(auto& io, Is<LineTime> auto& it) {
    io(1, it.where)(2, it.seconds);
}
void describe(auto& io, Is<Saving> auto& it) {
    io(1, it.cure)(2, it.where)(3, it.seconds);
}
void describe(auto& io, Is<KernelEstimate> auto& it) {
    io(1, it.lacks)(2, it.seconds)(3, it.cycles)(4, it.share_of_machine)(5, it.bottleneck)(6, it.bottleneck_use);
    io(7, it.machine_instructions)(8, it.asked_bytes)(9, it.residency)(10, it.fp32)(11, it.fp64)(12, it.tensor);
    io(13, it.shared)(14, it.l1)(15, it.l2)(16, it.dram)(17, it.lines)(18, it.savings);
}
void describe(auto& io, Is<LaunchReport> auto& it) {
    io(1, it.kernel)(2, it.grid)(3, it.block)(4, it.dynamic_shared_bytes)(5, it.where)(6, it.parent)(7, it.finished);
    io(8, it.instructions)(9, it.counts)(10, it.lines)(11, it.sites)(12, it.estimate);
}
void describe(auto& io, Is<RangeReport> auto& it) {
    io(1, it.name)(2, it.where)(3, it.parent)(4, it.is_mark)(5, it.ended)(6, it.first_launch)(7, it.launches);
    io(8, it.instructions)(9, it.copied_bytes);
}
void describe(auto& io, Is<Unchecked> auto& it) {
    io(1, it.what)(2, it.why)(3, it.where);
}
void describe(auto& io, Is<Caveat> auto& it) {
    io(1, it.kind)(2, it.severity)(3, it.where)(4, it.detail)(5, it.is_only_note)(6, it.instead);
}
void describe(auto& io, Is<TimedWork> auto& it) {
    io(1, it.kind)(2, it.operation)(3, it.stream)(4, it.launch)(5, it.bytes)(6, it.where)(7, it.start)(8, it.end);
    io(9, it.issued);
}
void describe(auto& io, Is<Timeline> auto& it) {
    io(1, it.work);
}
void describe(auto& io, Is<Report> auto& it) {
    io(1, it.settings)(2, it.sources)(3, it.launches)(4, it.findings)(5, it.exit_code)(6, it.unsupported);
    io(7, it.interrupted)(8, it.remarks)(9, it.unchecked)(10, it.lost)(11, it.ranges)(12, it.timeline);
}

// In the order of the enumeration. All enumerations are stored by name, so that a file does not depend on their order.
constexpr std::array<std::string_view, 6> allocation_kind_names{"device",   "managed",  "pinned",
                                                                "variable", "constant", "heap"};
constexpr std::array<std::string_view, 4> stream_kind_names{"blocking", "non-blocking", "per-thread", "graph-branch"};
constexpr std::array<std::string_view, 5> awaited_names{"device", "stream", "event", "thread-start", "thread-end"};

constexpr std::array<std::string_view, 8> cure_names{"coalesce",       "unconflict", "converge",       "fill-machine",
                                                     "full-occupancy", "no-spills",  "spread-atomics", "use-float"};

std::string_view name_of(Cure cure) {
    return cure_names.at(static_cast<std::size_t>(cure));
}
std::string_view name_of(AllocationKind kind) {
    return allocation_kind_names.at(static_cast<std::size_t>(kind));
}
std::string_view name_of(StreamKind kind) {
    return stream_kind_names.at(static_cast<std::size_t>(kind));
}
std::string_view name_of(host::Awaited awaited) {
    return awaited_names.at(static_cast<std::size_t>(awaited));
}

template <class Enum>
std::optional<Enum> value_among(std::span<const std::string_view> names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

template <class Enum>
std::optional<Enum> value_up_to(Enum last, std::string_view name) {
    for (u8 value = 0; value <= static_cast<u8>(last); ++value)
        if (name_of(Enum{value}) == name) return Enum{value};
    return std::nullopt;
}

template <class Enum>
std::optional<Enum> value_named(std::string_view name) {
    if constexpr (std::same_as<Enum, FindingKind>) return finding_kind_named(name);
    if constexpr (std::same_as<Enum, Severity>) return value_among<Enum>(severity_names, name);
    if constexpr (std::same_as<Enum, AllocationKind>) return value_among<Enum>(allocation_kind_names, name);
    if constexpr (std::same_as<Enum, StreamKind>) return value_among<Enum>(stream_kind_names, name);
    if constexpr (std::same_as<Enum, host::Awaited>) return value_among<Enum>(awaited_names, name);
    if constexpr (std::same_as<Enum, WorkKind>) return value_among<Enum>(work_kind_names, name);
    if constexpr (std::same_as<Enum, Cure>) return value_among<Enum>(cure_names, name);
    if constexpr (std::same_as<Enum, Bottleneck>) return value_up_to(Bottleneck::block_starts, name);
    if constexpr (std::same_as<Enum, OccupancyLimiter>) return value_up_to(OccupancyLimiter::shared, name);
    if constexpr (std::same_as<Enum, Build>) return value_among<Enum>(build_names, name);
    if constexpr (std::same_as<Enum, Schedule>) return value_among<Enum>(schedule_names, name);
    if constexpr (std::same_as<Enum, Checks>) return value_among<Enum>(checks_names, name);
}

template <class T>
concept StoredAsBytes = std::is_enum_v<T> || std::same_as<T, std::string> || std::same_as<T, Bytes> ||
                        std::same_as<T, std::vector<std::byte>>;

std::string_view as_characters(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class Encoder {
public:
    explicit Encoder(FieldWriter& out) : out_(out) {}

    template <class T>
    Encoder& operator()(u32 field, const T& value) {
        put(field, value);
        return *this;
    }

    Encoder& choice(u32 kind_field, u32 field, const host::Action& action) {
        out_.number(kind_field, action.index());
        std::visit([&](const auto& chosen) { put(field, chosen); }, action);
        return *this;
    }

private:
    template <class T>
    void put(u32 field, const T& value) {
        if constexpr (std::signed_integral<T>) {
            out_.number(field, static_cast<u64>(s64{value}));
        } else if constexpr (std::integral<T>) {
            out_.number(field, value);
        } else if constexpr (std::is_enum_v<T>) {
            out_.bytes(field, name_of(value));
        } else {
            out_.begin_record(field);
            describe(*this, value);
            out_.end_record();
        }
    }
    template <class T>
    void put(u32 field, const std::vector<T>& values) {
        for (const T& value : values) put(field, value);
    }
    template <class T>
    void put(u32 field, const std::optional<T>& value) {
        if (value) put(field, *value);
    }
    // Each is numbered, and written out only the first time.
    template <class T>
    void put(u32 field, const Shared<T>& value) {
        if (!value) return;
        const auto [place, is_new] = shared_.try_emplace(value.get(), shared_.size());
        out_.begin_record(field);
        out_.number(1, place->second);
        if (is_new) put(2, *value);
        out_.end_record();
    }
    void put(u32 field, double value) { out_.number(field, std::bit_cast<u64>(value)); }
    void put(u32 field, const std::string& text) { out_.bytes(field, text); }
    void put(u32 field, const Bytes& bytes) { out_.bytes(field, as_characters(bytes.view)); }
    void put(u32 field, const std::vector<std::byte>& bytes) { out_.bytes(field, as_characters(bytes)); }
    void put(u32 field, const std::map<std::string, Address>& addresses) {
        for (const auto& [name, address] : addresses) {
            out_.begin_record(field);
            (*this)(1, name)(2, address);
            out_.end_record();
        }
    }

    FieldWriter& out_;
    std::map<const void*, u64> shared_;
};

// A field that the file lacks keeps the value that it had.
class Decoder {
public:
    explicit Decoder(FieldReader& in) : in_(in) {}

    template <class T>
    Decoder& operator()(u32 field, T& value) {
        if (find<T>(field)) get(value);
        return *this;
    }
    template <class T>
    Decoder& operator()(u32 field, std::optional<T>& value) {
        if (find<T>(field)) get(value.emplace());
        return *this;
    }
    template <class T>
    Decoder& operator()(u32 field, Shared<T>& value) {
        if (!find<T>(field)) return *this;
        u64 number = 0;
        (*this)(1, number);
        Shared<T>& known = std::get<std::map<u64, Shared<T>>>(shared_)[number];
        if (find<T>(2)) {
            in_.budget().spend(2 * sizeof(T));
            const auto made = std::make_shared<T>();
            get(*made);
            known = {made};
        }
        if (!known) throw Damaged("it refers to a value that it lacks");
        in_.end_record();
        value = known;
        return *this;
    }
    template <class T>
        requires(!std::same_as<T, std::byte>)
    Decoder& operator()(u32 field, std::vector<T>& values) {
        while (find<T>(field)) {
            in_.budget().spend(2 * sizeof(T));  // A vector may hold twice the room that it uses.
            get(values.emplace_back());
        }
        return *this;
    }
    Decoder& operator()(u32 field, std::map<std::string, Address>& addresses) {
        while (in_.find(field, FieldType::record)) {
            std::pair<std::string, Address> entry;
            in_.budget().spend(2 * sizeof(entry));
            (*this)(1, entry.first)(2, entry.second);
            in_.end_record();
            addresses.insert(std::move(entry));
        }
        return *this;
    }

    Decoder& choice(u32 kind_field, u32 field, host::Action& action) {
        if (!in_.find(kind_field, FieldType::number)) throw Damaged("an event has no kind");
        choose(in_.number(), field, action);
        return *this;
    }

private:
    template <std::size_t Index = 0>
    void choose(u64 kind, u32 field, host::Action& action) {
        if constexpr (Index == std::variant_size_v<host::Action>) {
            throw Unsupported(fmt::format("it has an event of kind {}, which needs a newer warpchalk", kind));
        } else if (kind == Index) {
            (*this)(field, action.emplace<Index>());
        } else {
            choose<Index + 1>(kind, field, action);
        }
    }

    template <class T>
    bool find(u32 field) {
        if constexpr (std::is_arithmetic_v<T>) return in_.find(field, FieldType::number);
        return in_.find(field, StoredAsBytes<T> ? FieldType::bytes : FieldType::record);
    }

    template <class T>
    void get(T& value) {
        if constexpr (std::integral<T>) {
            const u64 number = in_.number();
            value = static_cast<T>(number);
            if (static_cast<u64>(value) != number) throw Damaged("a number is out of range");
        } else if constexpr (std::is_enum_v<T>) {
            const std::string_view name = in_.bytes();
            const std::optional<T> named = value_named<T>(name);
            if (!named)
                throw Unsupported(fmt::format("it uses {:?}, which needs a newer warpchalk", name.substr(0, 40)));
            value = *named;
        } else {
            describe(*this, value);
            in_.end_record();
        }
    }
    void get(double& value) { value = std::bit_cast<double>(in_.number()); }
    void get(std::string& text) { text = bytes_to_copy(); }
    void get(Bytes& bytes) { bytes = {std::as_bytes(std::span<const char>(in_.bytes())), in_.owner()}; }
    void get(std::vector<std::byte>& bytes) {
        const auto view = std::as_bytes(std::span<const char>(bytes_to_copy()));
        bytes.assign(view.begin(), view.end());
    }

    std::string_view bytes_to_copy() {
        const std::string_view bytes = in_.bytes();
        in_.budget().spend(bytes.size());
        return bytes;
    }

    FieldReader& in_;
    std::tuple<std::map<u64, Shared<KernelEstimate>>, std::map<u64, Shared<Timeline>>> shared_;
};

}  // namespace

void write_head(FieldWriter& out, const std::string& title, const Settings& settings) {
    Encoder{out}(1, title)(2, settings);
}

void read_head(FieldReader& in, Recording& recording) {
    Decoder{in}(1, recording.title)(2, recording.settings);
}

void write_event(FieldWriter& out, const HostEvent& event) {
    Encoder{out}(1, event);
}

void write_calls(FieldWriter& out, const std::vector<HostCall>& calls) {
    Encoder{out}(2, calls);
}

void read_events(FieldReader& in, Recording& recording) {
    Decoder{in}(1, recording.events)(2, recording.calls);
}

void write_end(FieldWriter& out, const Recording& recording) {
    Encoder{out}(1, recording.exit_code)(2, recording.unsupported)(3, recording.remarks)(4, recording.unchecked)(
        5, recording.host_arrays)(6, recording.caveats);
}

void read_end(FieldReader& in, Recording& recording) {
    Decoder{in}(1, recording.exit_code)(2, recording.unsupported)(3, recording.remarks)(4, recording.unchecked)(
        5, recording.host_arrays)(6, recording.caveats);
}

void write_report(FieldWriter& out, const Report& report) {
    Encoder{out}(1, report);
}

void read_report(FieldReader& in, Report& report) {
    Decoder{in}(1, report);
}

}  // namespace warpchalk::chalk
