#include "scenarios/scenario/recorder/timed_file.hpp"

#include <nlohmann/json.hpp>
#include <tuple>

#include "sim/base/error.hpp"
#include "sim/model/estimate.hpp"

namespace warpchalk {
namespace {

// A struct is the list of these. What has none is a value that JSON knows.
template <typename T>
constexpr auto kept_fields = std::tuple<>();
template <>
constexpr auto kept_fields<SourceLine> = std::make_tuple(&SourceLine::file, &SourceLine::line, &SourceLine::column);
template <>
constexpr auto kept_fields<SourceFile> = std::make_tuple(&SourceFile::name, &SourceFile::text);
template <>
constexpr auto kept_fields<Dim3> = std::make_tuple(&Dim3::x, &Dim3::y, &Dim3::z);
template <>
constexpr auto kept_fields<Settings> = std::make_tuple(&Settings::machine, &Settings::build, &Settings::checks);
template <>
constexpr auto kept_fields<Traffic> = std::make_tuple(&Traffic::requests, &Traffic::transactions, &Traffic::ideal,
                                                      &Traffic::lines, &Traffic::ideal_lines, &Traffic::bytes);
template <>
constexpr auto kept_fields<Counts> =
    std::make_tuple(&Counts::global_load, &Counts::global_store, &Counts::global_atomic, &Counts::shared_load,
                    &Counts::shared_store, &Counts::shared_atomic, &Counts::branches, &Counts::divergent_branches);
template <>
constexpr auto kept_fields<Occupancy> =
    std::make_tuple(&Occupancy::registers, &Occupancy::spill_bytes, &Occupancy::shared_bytes, &Occupancy::blocks,
                    &Occupancy::warps, &Occupancy::most_warps, &Occupancy::limiter, &Occupancy::waves);
template <>
constexpr auto kept_fields<LevelTraffic> =
    std::make_tuple(&LevelTraffic::read_bytes, &LevelTraffic::written_bytes, &LevelTraffic::hit_rate,
                    &LevelTraffic::peak_bytes_per_second);
template <>
constexpr auto kept_fields<Operations> = std::make_tuple(&Operations::count, &Operations::peak_per_second);
template <>
constexpr auto kept_fields<LineTime> = std::make_tuple(&LineTime::where, &LineTime::seconds);
template <>
constexpr auto kept_fields<Saving> = std::make_tuple(&Saving::cure, &Saving::where, &Saving::seconds);
template <>
constexpr auto kept_fields<KernelEstimate> = std::make_tuple(
    &KernelEstimate::lacks, &KernelEstimate::seconds, &KernelEstimate::cycles, &KernelEstimate::share_of_machine,
    &KernelEstimate::bottleneck, &KernelEstimate::bottleneck_use, &KernelEstimate::machine_instructions,
    &KernelEstimate::asked_bytes, &KernelEstimate::residency, &KernelEstimate::fp32, &KernelEstimate::fp64,
    &KernelEstimate::tensor, &KernelEstimate::shared, &KernelEstimate::l1, &KernelEstimate::l2, &KernelEstimate::dram,
    &KernelEstimate::lines, &KernelEstimate::savings);
template <>
constexpr auto kept_fields<LaunchReport> = std::make_tuple(
    &LaunchReport::kernel, &LaunchReport::grid, &LaunchReport::block, &LaunchReport::dynamic_shared_bytes,
    &LaunchReport::where, &LaunchReport::parent, &LaunchReport::finished, &LaunchReport::instructions,
    &LaunchReport::counts, &LaunchReport::estimate);
template <>
constexpr auto kept_fields<Finding> =
    std::make_tuple(&Finding::kind, &Finding::severity, &Finding::where, &Finding::message);
template <>
constexpr auto kept_fields<TimedWork> =
    std::make_tuple(&TimedWork::kind, &TimedWork::operation, &TimedWork::stream, &TimedWork::launch, &TimedWork::bytes,
                    &TimedWork::where, &TimedWork::start, &TimedWork::end, &TimedWork::issued);
template <>
constexpr auto kept_fields<Timeline> = std::make_tuple(&Timeline::work);
template <>
constexpr auto kept_fields<Report> =
    std::make_tuple(&Report::settings, &Report::sources, &Report::launches, &Report::findings, &Report::exit_code,
                    &Report::unsupported, &Report::timeline);
template <>
constexpr auto kept_fields<TimedCall> =
    std::make_tuple(&TimedCall::name, &TimedCall::number, &TimedCall::start, &TimedCall::end);
template <>
constexpr auto kept_fields<TimedMark> = std::make_tuple(&TimedMark::stream, &TimedMark::time);
template <>
constexpr auto kept_fields<TimedRun> = std::make_tuple(&TimedRun::lack, &TimedRun::report, &TimedRun::streams,
                                                       &TimedRun::output, &TimedRun::calls, &TimedRun::marks);

template <typename T>
constexpr bool has_kept_fields = std::tuple_size_v<decltype(kept_fields<T>)> != 0;
template <typename T>
concept KeptPointer = requires(T pointer) { pointer.use_count(); };
template <typename T>
concept KeptOptional = std::same_as<T, std::optional<typename T::value_type>>;
template <typename T>
concept KeptList = std::same_as<T, std::vector<typename T::value_type>>;

template <typename T>
nlohmann::json packed(const T& value) {
    if constexpr (KeptPointer<T> || KeptOptional<T>) {
        return value ? packed(*value) : nlohmann::json();
    } else if constexpr (KeptList<T>) {
        nlohmann::json items = nlohmann::json::array();
        for (const auto& item : value) items.push_back(packed(item));
        return items;
    } else if constexpr (has_kept_fields<T>) {
        nlohmann::json fields = nlohmann::json::array();
        std::apply([&](auto... field) { (fields.push_back(packed(value.*field)), ...); }, kept_fields<T>);
        return fields;
    } else {
        return value;
    }
}

template <typename T>
void unpack(const nlohmann::json& from, T& value) {
    if constexpr (KeptPointer<T>) {
        if (from.is_null()) return;
        auto made = std::make_shared<std::remove_const_t<typename T::element_type>>();
        unpack(from, *made);
        value = {std::move(made)};
    } else if constexpr (KeptOptional<T>) {
        if (!from.is_null()) unpack(from, value.emplace());
    } else if constexpr (KeptList<T>) {
        for (const nlohmann::json& item : from) unpack(item, value.emplace_back());
    } else if constexpr (has_kept_fields<T>) {
        std::size_t next = 0;
        std::apply([&](auto... field) { (unpack(from.at(next++), value.*field), ...); }, kept_fields<T>);
    } else {
        from.get_to(value);
    }
}

}  // namespace

// CBOR keeps every bit of a number, and output that is not UTF-8.
std::string encode_timed_run(const TimedRun& run) {
    std::string bytes;
    nlohmann::json::to_cbor(packed(run), bytes);
    return bytes;
}

TimedRun decode_timed_run(std::string_view bytes) {
    try {
        TimedRun run;
        unpack(nlohmann::json::from_cbor(bytes), run);
        return run;
    } catch (const nlohmann::json::exception&) {
        throw InputError("The file of these estimates is damaged.");
    }
}

}  // namespace warpchalk
