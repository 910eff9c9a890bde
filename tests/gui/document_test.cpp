#include "gui/model/editing/document.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>

#include "gui/desktop/platform.hpp"
#include "scenarios/course/catalogue.hpp"
#include "sim/base/files.hpp"
#include "sim/base/text_file.hpp"
#include "tests/gui/user_data.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

// A Document saves nothing when it is destroyed, so opening another is as after a crash.
Document document_at(const std::string& path) {
    return {desktop_platform().files, desktop_platform().files.home_of(path), ""};
}

}  // namespace

TEST_CASE("an edited lesson becomes the user's own copy, until it is reverted", "[editor]") {
    const TemporaryUserData data;
    const std::string path = find_lesson("threads").value().folder + "/kernel.cu";
    const std::string shipped = read_text_file(path);
    Document first = document_at(path);
    first.buffer.paste("// mine\n");
    first.keep();
    CHECK(data.read("warpchalk/edits/lessons/threads/kernel.cu") == "// mine\n" + shipped);
    CHECK(read_text_file(path) == shipped);

    Document next = document_at(path);
    CHECK(next.buffer.text() == "// mine\n" + shipped);
    CHECK(next.modified());
    next.revert();
    CHECK(document_at(path).buffer.text() == shipped);
    CHECK(!std::filesystem::exists(next.home().own_copy));
    next.buffer.undo();
    next.keep();
    CHECK(document_at(path).buffer.text() == "// mine\n" + shipped);
}

TEST_CASE("the user's file is written only by saving, and then as it was encoded", "[editor]") {
    const TemporaryUserData data;
    const TemporaryFolder folder;
    const std::string path = folder.write("k.cu", "// caf\xe9\r\nb\r\n");
    Document first = document_at(path);
    first.buffer.paste("é\n");
    first.keep();
    CHECK(folder.read("k.cu") == "// caf\xe9\r\nb\r\n");

    Document next = document_at(path);
    CHECK(next.buffer.text() == "é\n// café\nb\n");
    next.save();
    CHECK(folder.read("k.cu") == "\xe9\r\n// caf\xe9\r\nb\r\n");
    CHECK(!next.modified());
    CHECK(!std::filesystem::exists(next.home().draft));
}

TEST_CASE("homework is saved unasked, and reverts to what another editor last saved", "[editor]") {
    const TemporaryUserData data;
    const TemporaryFolder folder;
    FileHome home = desktop_platform().files.home_of(folder.write("k.cu", "a\r\n"));
    home.is_homework = true;
    Document document(desktop_platform().files, home, "");
    document.buffer.type("mine ");
    document.keep();
    CHECK(folder.read("k.cu") == "mine a\r\n");
    document.revert();
    CHECK(folder.read("k.cu") == "a\r\n");

    folder.write("k.cu", "theirs\n");
    document.reload();
    document.buffer.type("more");
    document.keep();
    document.revert();
    CHECK(folder.read("k.cu") == "theirs\n");
}

TEST_CASE("another editor's changes are merged in, and a collision loses neither side", "[editor]") {
    const TemporaryUserData data;
    const TemporaryFolder folder;
    const std::string path = folder.write("k.cu", "a\nb\nc\n");
    Document document = document_at(path);
    document.buffer.type("mine ");
    folder.write("k.cu", "a\nb\ntheirs c\n");
    document.reload();
    CHECK(document.buffer.text() == "mine a\nb\ntheirs c\n");
    CHECK(!document.in_conflict());

    const std::string theirs = "their own a\nb\ntheirs c\n";
    folder.write("k.cu", theirs);
    document.save();
    CHECK(document.in_conflict());
    CHECK(folder.read("k.cu") == theirs);
    CHECK(document_at(path).in_conflict());
    CHECK(document_at(path).buffer.text() == "mine a\nb\ntheirs c\n");

    SECTION("keeping mine") {
        document.save();
        CHECK(folder.read("k.cu") == "mine a\nb\ntheirs c\n");
    }
    SECTION("taking theirs") {
        document.revert();
        CHECK(document.buffer.text() == theirs);
        document.buffer.undo();
        CHECK(document.buffer.text() == "mine a\nb\ntheirs c\n");
    }
    CHECK(!document.in_conflict());
}

TEST_CASE("a draft of format 1 is recovered, and one that cannot be read is set aside", "[editor]") {
    const TemporaryUserData data;
    const TemporaryFolder folder;
    const std::string path = folder.write("k.cu", "a\nb\nc, changed since\n");
    const std::string draft = desktop_platform().files.home_of(path).draft.substr(data.path().size() + 1);
    data.write(draft, "warpchalk draft 1\n6\na\nb\nc\nmine\nb\nc\n");
    CHECK(document_at(path).buffer.text() == "mine\nb\nc, changed since\n");

    data.write(draft, "warpchalk draft 2\n");
    CHECK_THAT(document_at(path).trouble(), ContainsSubstring("newer format"));
    CHECK(data.read(draft + ".unread") == "warpchalk draft 2\n");
}

TEST_CASE("edits that cannot be kept stay in the buffer, and the reason is given", "[editor]") {
    const TemporaryUserData data;
    data.write("warpchalk", "a file where a folder should be");
    Document document = document_at(find_lesson("threads").value().folder + "/kernel.cu");
    document.buffer.paste("// mine\n");
    document.keep();
    CHECK_THAT(document.trouble(), ContainsSubstring("cannot write"));
    CHECK(document.buffer.text().starts_with("// mine"));
}
