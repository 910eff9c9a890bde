// A GPU's results, and a comparison, as JSON. docs/compare.md has the fields.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/base/error.hpp"
#include "sim/compare/wording.hpp"

namespace warpchalk::compare {
namespace {

using Node = nlohmann::ordered_json;

constexpr int results_format = 1;
constexpr std::string_view hex_digits = "0123456789abcdef";

std::string hex_of(std::span<const std::byte> bytes) {
    std::string text;
    text.reserve(2 * bytes.size());
    for (const std::byte byte : bytes) {
        text += hex_digits[static_cast<u8>(byte) / 16];
        text += hex_digits[static_cast<u8>(byte) % 16];
    }
    return text;
}

std::vector<std::byte> bytes_of_hex(const std::string& text) {
    std::vector<std::byte> bytes(text.size() / 2);
    if (text.size() % 2 != 0 || text.find_first_not_of(hex_digits) != std::string::npos)
        throw std::invalid_argument("some bytes are not hexadecimal");
    const auto digit = [&](std::size_t at) { return text[at] <= '9' ? text[at] - '0' : text[at] - 'a' + 10; };
    for (std::size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = static_cast<std::byte>(16 * digit(2 * i) + digit(2 * i + 1));
    return bytes;
}

std::string text_of(const Node& node, int indent) {
    return node.dump(indent, ' ', false, Node::error_handler_t::replace);
}

template <class Items, class Convert>
Node list_of(const Items& items, Convert convert) {
    Node list = Node::array();
    for (const auto& item : items) list.push_back(convert(item));
    return list;
}

Node origin_node(const Provenance& origin) {
    return {{"name", origin.gpu}, {"driver", origin.driver}, {"date", origin.date}};
}

Node patch_node(const Patch& patch) {
    return Node::array({patch.allocation, patch.offset, hex_of(patch.bytes)});
}

Node gpu_launch_node(const GpuLaunch& launch) {
    Node node{{"microseconds", launch.microseconds}};
    if (!launch.error.empty()) node["error"] = launch.error;
    if (!launch.printed.empty()) node["printed"] = hex_of(std::as_bytes(std::span(launch.printed)));
    for (std::size_t i = 0; launch.counters && i < counter_kinds.size(); ++i)
        node["counters"][std::string(counter_kinds[i].name)] = (*launch.counters)[i];
    if (!launch.written.empty()) node["written"] = list_of(launch.written, patch_node);
    if (!launch.unfused.empty()) node["unfused"] = list_of(launch.unfused, patch_node);
    return node;
}

std::vector<Patch> patches_in(const Node& launch, const char* key) {
    std::vector<Patch> patches;
    if (!launch.contains(key)) return patches;
    for (const Node& patch : launch.at(key))
        patches.push_back(
            {patch.at(0).get<u32>(), patch.at(1).get<u64>(), bytes_of_hex(patch.at(2).get<std::string>())});
    return patches;
}

GpuLaunch gpu_launch_in(const Node& node) {
    GpuLaunch launch{node.value("error", ""), node.at("microseconds").get<f64>(), patches_in(node, "written"),
                     patches_in(node, "unfused")};
    for (const std::byte byte : bytes_of_hex(node.value("printed", ""))) launch.printed += static_cast<char>(byte);
    if (!node.contains("counters")) return launch;
    Counters& counters = launch.counters.emplace();
    for (std::size_t i = 0; i < counters.size(); ++i)
        counters[i] = node.at("counters").at(std::string(counter_kinds[i].name)).get<u64>();
    return launch;
}

GpuResults results_in(const Node& node) {
    const Node& gpu = node.at("gpu");
    GpuResults results{.key = node.at("key").get<std::string>(),
                       .label = node.value("label", ""),
                       .origin = {gpu.at("name").get<std::string>(), gpu.at("driver").get<std::string>(),
                                  gpu.at("date").get<std::string>()},
                       .stopped = node.value("stopped", ""),
                       .no_counters = node.value("no_counters", "")};
    for (const Node& launch : node.at("launches")) results.launches.push_back(gpu_launch_in(launch));
    return results;
}

template <class T>
Node node_or_null(const std::optional<T>& value) {
    return value ? Node(*value) : Node();
}

Node difference_node(const Cell& cell) {
    return {{"element", cell.name},
            {"index", cell.index},
            {"simulated", cell.simulated},
            {"gpu", cell.real},
            {"ulps", node_or_null(cell.ulps)},
            {"cause", name_of(cell.cause)},
            {"writer", cell.writer}};
}

Node array_node(const ArrayComparison& array) {
    Node causes = Node::object();
    for (const auto& [cause, count] : array.causes) causes[std::string(name_of(cause))] = count;
    return {{"name", array.name}, {"causes", causes}, {"differences", list_of(array.differences, difference_node)}};
}

Node compared_launch_node(const LaunchComparison& launch) {
    Node counters = Node::object();
    for (const CounterRow& row : launch.counters)
        counters[std::string(row.kind->name)] = {{"simulated", row.simulated}, {"gpu", row.real}, {"note", row.note}};
    return {{"launch", launch.text},
            {"mismatch", launch.mismatch},
            {"microseconds", launch.microseconds},
            {"estimated_microseconds", node_or_null(launch.estimated_microseconds)},
            {"bytes_compared", launch.bytes_compared},
            {"arrays", list_of(launch.arrays, array_node)},
            {"counters", counters},
            {"remarks", launch.remarks}};
}

Node sweep_node(const SweepResult& sweep) {
    const auto point_node = [](const SweepPoint& point) -> Node {
        return {{"value", point.value},
                {"simulated", point.cost},
                {"microseconds", node_or_null(point.microseconds)},
                {"gigabytes_per_second", node_or_null(point.gigabytes_per_second)}};
    };
    return {{"title", sweep.title},
            {"knob", sweep.knob},
            {"counted", sweep.counted},
            {"counted_size", sweep.counted_size},
            {"gpu", sweep.origin ? origin_node(*sweep.origin) : Node()},
            {"points", list_of(sweep.points, point_node)}};
}

}  // namespace

std::string encode_results(std::span<const GpuResults> all) {
    std::string text = fmt::format(R"({{"format": {}, "results": [)", results_format);
    for (const GpuResults& results : all) {
        Node node{{"key", results.key}, {"label", results.label}, {"gpu", origin_node(results.origin)}};
        if (!results.stopped.empty()) node["stopped"] = results.stopped;
        if (!results.no_counters.empty()) node["no_counters"] = results.no_counters;
        node["launches"] = list_of(results.launches, gpu_launch_node);
        text += (&results == all.data() ? "\n" : ",\n") + text_of(node, -1);
    }
    return text + "\n]}\n";
}

std::vector<GpuResults> decode_results(std::string_view text, std::string_view name) {
    const auto damaged = [&](const std::exception& error) {
        return InputError(fmt::format("the GPU results in {} are damaged: {}", name, shortened(error.what(), 160)));
    };
    // Copying and destroying a value recurse, so that great depth would overflow the stack.
    const auto shallow = [](int depth, Node::parse_event_t /*event*/, Node& /*parsed*/) {
        if (depth > 16) throw std::invalid_argument("they are nested too deeply");
        return true;
    };
    std::vector<GpuResults> all;
    try {
        const Node document = Node::parse(text, shallow);
        if (document.at("format").get<int>() > results_format)
            throw Unsupported(fmt::format("the GPU results in {} need a newer warpchalk", name));
        for (const Node& results : document.at("results")) all.push_back(results_in(results));
    } catch (const Node::exception& error) {
        throw damaged(error);
    } catch (const std::invalid_argument& error) {
        throw damaged(error);
    }
    return all;
}

std::string comparison_json(const Comparison& comparison) {
    const Node document{{"format", 1},
                        {"gpu", origin_node(comparison.origin)},
                        {"recorded", comparison.recorded},
                        {"mismatch", comparison.mismatch()},
                        {"stopped", comparison.stopped},
                        {"no_counters", comparison.no_counters},
                        {"no_estimates", comparison.no_estimates},
                        {"launches", list_of(comparison.launches, compared_launch_node)},
                        {"sweeps", list_of(comparison.sweeps, sweep_node)}};
    return text_of(document, 2) + '\n';
}

}  // namespace warpchalk::compare
