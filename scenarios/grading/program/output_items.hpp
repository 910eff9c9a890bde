// A program's output as a row of numbers and words, and when it agrees with the right one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/grading/exercise/program_rules.hpp"
#include "sim/reference/numbers/numbers.hpp"

namespace warpchalk::grading {

struct OutputItem {
    enum class Kind : u8 { word, integer, fraction };

    reference::WideNumber value = 0;
    f64 last_place = 0;  // What one in its last printed digit is worth.
    u32 begin = 0;       // In the output's bytes.
    u32 size = 0;
    Kind kind = Kind::word;
};

// White space is no item, and nor is anything in a line that the exercise ignores.
class OutputItems {
public:
    // Past `most` items, the rest is left unread.
    OutputItems(const ProgramRules& rules, const ProgramOutput& output, std::string_view bytes,
                std::size_t most = ~std::size_t{0});

    std::size_t size() const { return items_.size(); }
    const OutputItem& operator[](std::size_t index) const { return items_[index]; }
    std::string_view text(std::size_t index) const;

    // The indices at which the other is not as good as this, which is right; with those that only this has.
    std::vector<std::size_t> differences(const OutputItems& given, f64 tolerance) const;
    // In sentences; empty if the other agrees.
    std::string complaint(const OutputItems& given, f64 tolerance) const;

private:
    void read_line(std::size_t begin, std::size_t end, std::size_t most);
    std::string shown(std::size_t index) const;
    std::string line_at(std::size_t index) const;

    const ProgramRules& rules_;
    const ProgramOutput& output_;
    std::string bytes_;
    std::vector<OutputItem> items_;
};

// "the output", "out.txt"
std::string name_in_words(const ProgramOutput& output);

}  // namespace warpchalk::grading
