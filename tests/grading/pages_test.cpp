// The web pages of `grade`: the class's, and each student's.
#include <regex>

#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

namespace {

// From one mark of a page to the next, with a space for each run of tags.
std::string words_from(const std::string& page, const std::string& first, const std::string& last) {
    const std::size_t start = page.find(first);
    REQUIRE(start != std::string::npos);
    static const std::regex tags(R"(\s*(<[^>]*>\s*)+)");
    return std::regex_replace(page.substr(start, page.find(last, start) - start), tags, " ");
}

// The label and the caption of the picture to which the student's page links for this criterion.
std::string linked_picture(const std::string& page, const std::string& criterion) {
    const std::string link = "href=\"#";
    std::size_t at = 0;
    for (int left = std::stoi(page.substr(page.find(link, page.find(criterion)) + link.size(), 9)); left > 0; --left)
        at = page.find("<li data-shapes", at + 1);
    return words_from(page.substr(at), "<li", "</li>");
}

}  // namespace

TEST_CASE("the class's page has the marks, the commonest faults and the times in order", "[pages]") {
    const Teacher teacher;
    teacher.write("class/a-own-way.cu", kernel_with("y[i] = x[i] * 2;"));
    teacher.write("class/b-unguarded.cu", unguarded_kernel);
    teacher.write("class/c-unguarded.cu", kernel_with("y[i]=2*x[i];"));
    teacher.write("class/d-slow.cu",
                  kernel_with("if (i >= n) return; float s = 0; for (int k = 0; k < 4 * n; ++k) s = s * 0 + x[i];\n"
                              "y[i] = 2 * s;"));
    teacher.write("class/e-right.cu", right_kernel);
    teacher.write("class/f-typo.cu", kernel_with("y[i] = 2 * z[i];"));
    teacher.write("class/g-thrice.cu", kernel_with("if (i < n) y[i] = 3 * x[i];"));
    teacher.write("hw/private.toml", "input = [{name = 'few', set = {n = 3}}]");
    teacher.run("mkdir out; warpchalk grade hw class --html out/class.html", 1);
    const std::string page = teacher.read("out/class.html");

    CHECK(words_from(page, "<div class=\"figures\">", "<h2>") ==
          " 7 students 2 passed 4 failed 1 refused 5.86 mean, of 10 7 median ");
    CHECK_THAT(words_from(page, "<h2>Scores", "<h2>Criteria"),
               ContainsSubstring("Scores 2 0 1 2 3 4 5 6 3 7 8 9 2 10"));
    CHECK_THAT(words_from(page, "<h2 id=\"findings\"", "<h2 id=\"failures\""),
               ContainsSubstring("3 students out-of-bounds 3 y[i] = 2 * x[i]; With the example, at line 3: ") &&
                   ContainsSubstring("From b-unguarded , and 1 other with the same line."));
    CHECK_THAT(words_from(page, "<h2 id=\"failures\"", "<h2 id=\"times\""),
               ContainsSubstring("1 student It does not compile f-typo.cu:3: error: identifier &#34;z&#34;") &&
                   ContainsSubstring("The output is wrong with whole blocks 3 if (i &#60; n) y[i] = 3 * x[i];"));
    const std::string times = words_from(page, "<h2 id=\"times\"", "<h2 id=\"students\"");
    CHECK_THAT(times, ContainsSubstring("with negative numbers, in the optimised build on an H100") &&
                          ContainsSubstring("The reference") && !ContainsSubstring("g-thrice"));
    CHECK_THAT(times, ContainsSubstring("a-own-way * , b-unguarded * , c-unguarded * ") &&
                          Catch::Matchers::Matches(".* 5 [0-9.]+ [^ ]+ d-slow "));
    CHECK_THAT(page, ContainsSubstring("href=\"../hw-feedback/students/e-right/feedback.html\""));

    const std::string part = teacher.run("warpchalk grade hw class --shard 6/8 --no-feedback --html -", 1).out;
    CHECK_THAT(part, ContainsSubstring("part 6 of 8") && ContainsSubstring("f-typo") && !ContainsSubstring("e-right") &&
                         !ContainsSubstring("feedback.html") && ContainsSubstring("none is timed"));
    CHECK_THAT(teacher.run("warpchalk grade hw class --shard 8/8 --html -", 0).out, ContainsSubstring("no students"));
    teacher.run("warpchalk grade hw class --html same.html --csv same.html", 2);
}

TEST_CASE("a student's page opens each public failure at its step, and no private one", "[pages]") {
    const Teacher teacher;
    teacher.write("hw/private.toml", "input = [{name = 'secret', set = {n = 777}, fill = {x = 31337}}]");
    teacher.write("a.cu", kernel_with("if (i < 100) y[i] = 2 * x[i];"));
    teacher.run("warpchalk grade hw a.cu --html class.html", 1);
    const std::string page = teacher.read("hw-feedback/students/a/feedback.html");
    const std::string teachers = teacher.read("hw-feedback/private/a/feedback.html");
    CHECK_THAT(
        words_from(page, "<article", "</article>"),
        ContainsSubstring("Not passed. The score is 2 of 10.") &&
            ContainsSubstring("Failed Right on every size 0 of 3 With a private input: the output is wrong. Failed"));
    for (const char* secret : {"secret", "n = 777", "31337", "62674", "2.0f * x[i]"}) {
        CHECK_THAT(page, !ContainsSubstring(secret));
        CHECK_THAT(teacher.read("class.html"), !ContainsSubstring(secret));
    }
    CHECK_THAT(teachers, ContainsSubstring("should be 62674") && ContainsSubstring("Do not hand it back"));
    CHECK_THAT(teacher.run("warpchalk grade hw a.cu --no-feedback --show-private --html -", 1).out,
               ContainsSubstring("wrong with secret") && ContainsSubstring("describes private inputs"));
#if WARPCHALK_GUI
    CHECK_THAT(linked_picture(page, "No bug is found"),
               ContainsSubstring("The step of the failure") && ContainsSubstring("12 lanes are past the end of x"));
    CHECK_THAT(linked_picture(teachers, "Right on every size"), ContainsSubstring("The step of failure 1"));
    CHECK_THAT(linked_picture(teachers, "No bug is found"), ContainsSubstring("The step of failure 2"));
#else
    CHECK_THAT(page, ContainsSubstring("open criterion-3.chalk with warpchalk"));
#endif
}

TEST_CASE("what students wrote stays text in the pages", "[pages]") {
    const Teacher teacher;
    const std::string markup = "<img src=x onerror=\"f()\">";
    teacher.write("class/" + markup + "/" + markup + ".cu",
                  kernel_with("y[i] = 2 * x[i]; // </pre></script>" + markup));
    teacher.write("class/a#b%/a.cu", "#error " + markup + " \x1b \n");
    teacher.run(
        "warpchalk grade hw class --feedback 'javascript:f()' --html c.html; cp java*/students/*img*/*.html d.html", 0);
    for (const char* file : {"c.html", "d.html", "javascript:f()/students/a#b%/feedback.html"}) {
        CAPTURE(file);
        CHECK_THAT(teacher.read(file), ContainsSubstring("&#60;img src=x onerror=&#34;f()&#34;&#62;") &&
                                           !ContainsSubstring("<img") && !ContainsSubstring("\x1b"));
    }
    CHECK_THAT(teacher.read("c.html"),
               ContainsSubstring("href=\"javascript%3Af%28%29/students/a%23b%25/feedback.html\""));
}
