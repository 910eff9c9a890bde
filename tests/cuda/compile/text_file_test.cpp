#include "sim/base/text_file.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/base/error.hpp"
#include "sim/base/pasted_characters.hpp"
#include "sim/base/paths.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace std::string_view_literals;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("text reads the same however it was saved") {
    const auto [how, bytes, text] = GENERATE(table<std::string_view, std::string_view, std::string_view>({
        {"empty", "", ""},
        {"UTF-8", "a\n// é 核\n", "a\n// é 核\n"},
        {"a mark", "\xef\xbb\xbfx\n", "x\n"},
        {"CRLF", "a\r\n\r\nb", "a\n\nb"},
        {"CR", "a\r\rb\r", "a\n\nb\n"},
        {"Latin-1", "// caf\xe9\n", "// café\n"},
        {"Latin-1 at the very end", "// caf\xe9", "// café"},
        {"Windows quotes", "\x93x\x94", "“x”"},
        {"UTF-16 LE", "\xff\xfex\0\r\0\n\0\xe9\0"sv, "x\né"},
        {"UTF-16 BE with a pair", "\xfe\xff\0x\xd8\x3d\xde\x00"sv, "x\U0001f600"},
        {"UTF-16 with no mark", "x\0y\0"sv, "xy"},
        {"Big5 that ends in a backslash's byte", "// \xa5\x5c\nx; \\\n", "// ¥＼\nx; \\\n"},
        {"half a pair", "\xff\xfe\x3d\xd8"sv, "\ufffd"},
    }));
    CAPTURE(how);
    CHECK(decode_text(bytes) == text);
}

TEST_CASE("text is written back as it was saved") {
    const std::string_view bytes = GENERATE("a\n// 核\n"sv, "\xef\xbb\xbfx\r\ny"sv, "// \x81\x8d\x93\xe9\xa5\x5c\r\n"sv,
                                            "\xff\xfex\0\r\0\n\0\xe9\0"sv, "\xfe\xff\0x\xd8\x3d\xde\x00"sv, "x\0y\0"sv);
    CHECK(encode_text(decode_text(bytes), bytes) == bytes);
    CHECK(encode_text("核", "caf\xe9") == "核");
}

TEST_CASE("a name is found in another case") {
    const testing::TemporaryFolder folder;
    const std::string saved = folder.write("KERNEL.CU", "");
    CHECK(path_in_any_case(folder.path() + "/kernel.cu") == saved);
    CHECK(path_in_any_case(folder.path() + "/other.cu") == folder.path() + "/other.cu");
    CHECK(has_extension(saved, ".cu"));
}

TEST_CASE("a file that is no text is refused with the reason") {
    const testing::TemporaryFolder folder;
    CHECK_THROWS_WITH(read_text_file(folder.path() + "/none.cu"), ContainsSubstring("none.cu: No such file"));
    CHECK_THROWS_WITH(read_text_file(folder.path()), ContainsSubstring("Is a directory"));
    CHECK_THROWS_WITH(read_text_file(folder.write("a.out", "\177ELF\0\0"sv)), ContainsSubstring("not a text file"));
    CHECK_THROWS_AS(read_text_file(folder.write("big.cu", std::string(max_text_file_bytes + 1, ' '))), Unsupported);
}

TEST_CASE("characters pasted from slides are named") {
    CHECK_THAT(pasted_character_hint("int\u00a0a = “b”;"), ContainsSubstring("non-breaking space"));
    CHECK_THAT(pasted_character_hint("printf(“b”);"), ContainsSubstring("curly quote"));
    CHECK(pasted_character_hint("printf(\"é\");").empty());
}
