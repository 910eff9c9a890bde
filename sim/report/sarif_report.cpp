#include "sim/report/sarif_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/base/text.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/report/kind_summaries.hpp"

namespace warpchalk {
namespace {

using Sarif = nlohmann::ordered_json;

constexpr std::size_t most_related_locations = 99;  // GitHub shows 100 locations of a result.

struct SarifRule {
    std::string_view id;
    std::string_view summary;
};

constexpr SarifRule unchecked_rule{"not-checked", "A part of the program was not checked."};
constexpr SarifRule failure_rule{"program-failed", "The program ended with a failure."};

// Braces would be placeholders, and `table[i](x)` a link.
std::string literal_message(std::string text) {
    replace_each(text, "{", "{{");
    replace_each(text, "}", "}}");
    replace_each(text, "](", "\\](");
    return text;
}

// For each line, the fingerprint by which GitHub follows an alert through edits: a hash of the 100 characters from its
// start, without blanks, and which occurrence of that hash it is. Empty unless the text is ASCII.
std::vector<std::string> line_fingerprints(std::string_view text) {
    constexpr std::size_t window = 100;
    constexpr u16 end_of_file = 0xffff;
    std::vector<u16> characters;
    std::vector<std::size_t> starts{0};
    for (const char letter : text) {
        if (static_cast<u8>(letter) > 0x7f) return {};
        if (letter == ' ' || letter == '\t' || letter == '\r') continue;
        characters.push_back(static_cast<u8>(letter));
        if (letter == '\n') starts.push_back(characters.size());
    }
    characters.push_back(end_of_file);
    characters.resize(characters.size() + window);
    std::map<u64, u32> seen;
    std::vector<std::string> fingerprints;
    for (const std::size_t start : starts) {
        u64 hash = 0;
        for (std::size_t at = start; at < start + window; ++at) hash = hash * 37 + characters[at];
        fingerprints.push_back(fmt::format("{:x}:{}", hash, ++seen[hash]));
    }
    return fingerprints;
}

class SarifWriter {
public:
    SarifWriter(const Report& report, const SarifSetting& setting) : report_(report), setting_(setting) {}

    void add(const Finding& finding) {
        std::string text = finding.kernel.empty() ? "" : fmt::format("In kernel {}: ", finding.kernel);
        text += finding.message;
        for (const std::string& detail : finding.details) text += '\n' + detail;
        text = literal_message(text);
        Sarif related = Sarif::array();
        // GitHub shows another place only if the message links to it.
        const auto link = [&](const SourceLine& where, const std::string& message) {
            text += '\n';
            if (where.known() && related.size() < most_related_locations) {
                Sarif place = location(where);
                place["id"] = related.size() + 1;
                place["message"] = {{"text", literal_message(message)}};
                related.push_back(std::move(place));
                text += fmt::format("[Line {}]({}): ", where.line, related.size());
            }
            text += literal_message(message);
        };
        for (const RelatedLine& other : finding.related) link(other.where, other.message);
        for (const SourceLine& caller : finding.callers) link(caller, "called from here.");
        if (!finding.advice.empty()) text += "\nHelp: " + literal_message(finding.advice);
        Sarif& result = add({name_of(finding.kind), summary_of(finding.kind)}, finding.severity, finding.where, text);
        if (!related.empty()) result["relatedLocations"] = std::move(related);
    }

    Sarif& add(const SarifRule& rule, Severity severity, SourceLine where, const std::string& text) {
        // GitHub refuses a result that has no place.
        if (!where.known()) where = {report_.sources.empty() ? "" : report_.sources.front().name, 1};
        Sarif result{{"ruleId", rule.id},
                     {"ruleIndex", index_of(rule, severity)},
                     {"level", name_of(severity)},
                     {"message", {{"text", text}}},
                     {"locations", Sarif::array({location(where)})}};
        if (const SourceFile* source = find_source(report_.sources, where.file)) {
            const auto [known, is_new] = fingerprints_.try_emplace(where.file);
            if (is_new) known->second = line_fingerprints(source->text);
            if (where.line <= known->second.size())
                result["partialFingerprints"] = {{"primaryLocationLineHash", known->second[where.line - 1]}};
        }
        return results_.emplace_back(std::move(result));
    }

    Sarif run() const {
        Sarif notifications = Sarif::array();
        for (const std::string& remark : report_.remarks)
            notifications.push_back({{"level", "note"}, {"message", {{"text", literal_message(remark)}}}});
        const Sarif invocation{{"executionSuccessful", true},
                               {"exitCode", exit_status(report_)},
                               {"toolExecutionNotifications", std::move(notifications)}};
        const std::string root = "file://" + uri_path(setting_.root);
        return {
            {"tool", {{"driver", {{"name", "warpchalk"}, {"semanticVersion", setting_.version}, {"rules", rules_}}}}},
            {"originalUriBaseIds", {{"%SRCROOT%", {{"uri", root.ends_with('/') ? root : root + '/'}}}}},
            {"invocations", Sarif::array({invocation})},
            {"results", results_}};
    }

private:
    Sarif location(const SourceLine& where) const {
        const auto known = setting_.paths.find(where.file);
        const std::string& path = known != setting_.paths.end() ? known->second
                                  : where.file.empty()          ? setting_.target
                                                                : where.file;
        const Sarif artifact = path.starts_with('/') ? Sarif{{"uri", "file://" + uri_path(path)}}
                                                     : Sarif{{"uri", uri_path(path)}, {"uriBaseId", "%SRCROOT%"}};
        return {{"physicalLocation", {{"artifactLocation", artifact}, {"region", {{"startLine", where.line}}}}}};
    }

    std::size_t index_of(const SarifRule& rule, Severity severity) {
        const auto [known, is_new] = rule_indices_.try_emplace(rule.id, rules_.size());
        if (!is_new) return known->second;
        const Sarif summary{{"text", rule.summary}};
        rules_.push_back(
            {{"id", rule.id},
             {"shortDescription", summary},
             {"fullDescription", summary},
             {"help", {{"text", fmt::format("{} `warpchalk view` shows the run step by step.", rule.summary)}}},
             {"defaultConfiguration", {{"level", name_of(severity)}}},
             {"properties", {{"tags", Sarif::array({severity == Severity::note ? "performance" : "correctness"})}}}});
        return known->second;
    }

    const Report& report_;
    const SarifSetting& setting_;
    Sarif rules_ = Sarif::array();
    Sarif results_ = Sarif::array();
    std::map<std::string_view, std::size_t> rule_indices_;
    std::map<std::string, std::vector<std::string>> fingerprints_;
};

}  // namespace

std::string uri_path(std::string_view path) {
    std::string text;
    for (const char letter : path) {
        const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                           (letter >= '0' && letter <= '9') ||
                           std::string_view("/-._~").find(letter) != std::string::npos;
        text += plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<u8>(letter));
    }
    return text;
}

std::string sarif_report(const Report& report, const SarifSetting& setting) {
    SarifWriter writer(report, setting);
    for (const Finding& finding : report.findings) writer.add(finding);
    const auto not_checked = [&](const SourceLine& where, const std::string& text) {
        writer.add(unchecked_rule, Severity::warning, where, literal_message(text));
    };
    for (const Unchecked& part : report.unchecked)
        not_checked(part.where, fmt::format("Not checked: {}. {}", part.what, part.why));
    if (!report.unsupported.empty()) not_checked({}, "The run stopped early. " + report.unsupported);
    if (report.interrupted) not_checked({}, "The run was interrupted.");
    if (report.exit_code != 0 && !report.interrupted && !report.has_errors()) {
        std::string text = fmt::format("The program ended with exit code {}.", report.exit_code);
        for (const std::string& remark : report.remarks) text += '\n' + remark;
        writer.add(failure_rule, Severity::error, {}, literal_message(text));
    }
    const Sarif log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Sarif::array({writer.run()})}};
    return log.dump(1, ' ', false, Sarif::error_handler_t::replace) + '\n';
}

}  // namespace warpchalk
