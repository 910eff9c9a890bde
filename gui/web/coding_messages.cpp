#include "gui/web/coding_messages.hpp"

#include <fmt/format.h>

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/exercise_model.hpp"
#include "gui/panels/code_lines.hpp"
#include "gui/web/programs.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::gui {
namespace {

// More than this is slow to lay out.
constexpr std::size_t most_output_bytes = 200'000;

u32 packed(Colour colour) {
    return static_cast<u32>(colour.red << 16 | colour.green << 8 | colour.blue);
}

// A script counts text in UTF-16.
u32 script_length(std::string_view text) {
    u32 units = 0;
    for (const char byte : text) units += is_continuation(byte) ? 0U : static_cast<u8>(byte) >= 0xf0 ? 2U : 1U;
    return units;
}

Js js_tokens(const HighlightedFile& file, const Theme& theme) {
    std::vector<u32> numbers;
    u32 at = 0;
    for (std::size_t line = 0; line < file.lines.size(); ++line) {
        const std::string_view text = file.lines[line];
        std::size_t passed = 0;
        const auto reach = [&](std::size_t byte) {
            byte = std::clamp(byte, passed, text.size());
            return at += script_length(text.substr(0, byte).substr(std::exchange(passed, byte)));
        };
        for (const inspect::Highlight& token : file.tokens[line]) {
            const u32 colour = packed(token_colour(theme, token.kind));
            if (colour != packed(theme.text))
                numbers.insert(numbers.end(), {reach(token.begin), reach(token.end), colour});
        }
        at = reach(text.size()) + 1;
    }
    return Js(emscripten::typed_memory_view(numbers.size(), numbers.data())).call<Js>("slice");
}

// `column` counts bytes from 1, and is 0 if it is not known.
Js js_place(const TextBuffer& buffer, u32 line, u32 column) {
    const std::size_t offset = buffer.offset_of({line, std::max(column, 1U) - 1});
    return Js(script_length(std::string_view(buffer.text()).substr(0, offset)));
}

Js js_palette(const Theme& theme) {
    return js_object("panel", packed(theme.panel), "chosen", packed(theme.chosen), "bright", packed(theme.on_bright));
}

std::string plain_words(const std::string& prose) {
    return read_prose(prose).text;
}

std::string outcome_of(const Report& report) {
    const auto bugs = static_cast<u64>(
        std::ranges::count_if(report.findings, [](const Finding& one) { return one.severity != Severity::note; }));
    const bool is_whole = report.unsupported.empty() && report.unchecked.empty();
    std::string text = bugs > 0   ? fmt::format("The check found {}. ", counted(bugs, "problem"))
                       : is_whole ? "The check found no problem. "
                                  : "";
    text += is_whole ? fmt::format("The program ended with status {}.", report.exit_code)
                     : "Not all of the program was checked.";
    for (const std::string& remark : report.remarks) text += ' ' + plain_words(remark);
    return text;
}

}  // namespace

Js js_source(Editor& editor, const Theme& theme) {
    const EditedSource& source = editor.shown();
    const SourceModel& model = source.model;
    const TextBuffer& buffer = editor.document()->buffer;
    const Js marks = js_list(model.marks, [](const auto& on_line) {
        const LineMark& mark = on_line.second;
        return js_object("line", on_line.first, "text", mark.text, "tip", plain_words(mark.tip), "kind",
                         std::string(mark.error   ? "error"
                                     : mark.aside ? "aside"
                                                  : "cost"),
                         "finding", mark.finding ? Js(static_cast<u32>(*mark.finding)) : Js::null());
    });
    const Js errors = js_list(source.errors, [&](const Diagnostic& error) {
        const SourceLine& where = error.where;
        return js_object("line", where.line, "at",
                         where.column == 0 ? Js::null() : js_place(buffer, where.line, where.column), "message",
                         error.message);
    });
    Js underline = Js::null();
    if (const auto& range = model.underline)
        underline = js_object("from", js_place(buffer, range->line, range->column), "to",
                              js_place(buffer, range->end_line, range->end_column));
    const u32 cursor = script_length(std::string_view(buffer.text()).substr(0, buffer.cursor()));
    return js_object("path", editor.document()->home().path, "name", model.file_name, "text", buffer.text(), "cursor",
                     cursor, "focused", editor.focused(), "tokens", js_tokens(*model.file, theme), "line", model.line,
                     "underline", underline, "marks", marks, "errors", errors, "breakpoints",
                     js_list(model.breakpoints, [](u32 line) { return Js(line); }), "palette", js_palette(theme));
}

Js js_exercise(const Session& session) {
    const std::optional<ExerciseModel> model = exercise_model(session);
    if (!model) return Js::null();
    std::vector<std::string> words{model->task, model->trouble};
    for (const CriterionRow& row : model->rows)
        words.push_back(fmt::format("{}: {}. {} {}", row.name, row.points, row.why, row.hint));
    words.insert(words.end(), model->hints.begin(), model->hints.end());
    std::erase(words, "");
    return js_object("verdict", model->verdict, "paragraphs",
                     js_list(words, [](const std::string& prose) { return Js(plain_words(prose)); }));
}

Js js_program(const Session& session) {
    if (!session.target.program) return Js::null();
    const Replay& replay = session.run->replay;
    const std::string_view printed = replay.output();
    std::string output(printed.substr(0, most_output_bytes));
    if (printed.size() > output.size())
        output += fmt::format("\n[{} more bytes are not shown]", with_commas(printed.size() - output.size()));
    const std::string outcome = is_unbuilt(replay.recording()) ? "It has not run." : outcome_of(session.run->report());
    return js_object("output", output, "outcome", outcome, "arguments",
                     program_arguments_in(session.target.program->folder));
}

}  // namespace warpchalk::gui
