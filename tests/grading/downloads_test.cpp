// Whose work is whose in what a teacher downloads, and which file counts. Nothing is compiled.
#include <fmt/format.h>

#include <filesystem>

#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "tests/grading/packed.hpp"
#include "tests/grading/teacher.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// Solutions are told apart by the number on their first line.
std::string solution_number(std::size_t number) {
    return fmt::format("// {}\n{}", number, right_kernel);
}

std::vector<PackedFile> numbered_files(const std::vector<std::string>& names) {
    std::vector<PackedFile> files;
    for (const std::string& name : names) {
        const bool is_solution = lower_case(name).ends_with(".cu") && name.find("helper") == std::string::npos;
        files.push_back({name, is_solution ? solution_number(files.size() + 1) : "// Something else.\n"});
    }
    return files;
}

class Download {
public:
    void write(const std::vector<PackedFile>& files, const std::string& within = "") const {
        for (const PackedFile& file : files) folder_.write(within + file.name, file.bytes);
    }
    std::string path(const std::string& name) const { return folder_.path() + '/' + name; }

    grading::Roster roster(std::vector<std::string> names, bool each_is_one = false) const {
        for (std::string& name : names) name = path(name);
        return grading::find_submissions(exercise(), names, {each_is_one, path("hw-feedback")});
    }

    // "s1:2 s2:-" if the second solution counts for s1, and none for s2.
    std::string counted(const std::vector<std::string>& names, bool each_is_one = false) const {
        std::string text;
        const grading::Roster found = roster(names, each_is_one);
        for (const grading::Submission& submission : found.submissions) {
            const std::string chosen = chosen_text(submission);
            text += fmt::format("{}{}:{}", text.empty() ? "" : " ", submission.student,
                                chosen.starts_with("// ") ? chosen.substr(3, chosen.find('\n') - 3) : "-");
        }
        return text;
    }

    // The first student's note, and their file or the reason why there is none.
    std::string told(const std::string& name) const {
        const grading::Roster found = roster({name});
        return found.submissions.at(0).note + chosen_text(found.submissions.at(0));
    }

private:
    static const grading::Exercise& exercise() {
        static const Teacher teacher;
        static const grading::Exercise loaded = grading::load_exercise(teacher.run("printf %s \"$PWD/hw\"", 0).out);
        return loaded;
    }

    static std::string chosen_text(const grading::Submission& submission) {
        try {
            return grading::read_submitted(grading::main_file(exercise(), submission));
        } catch (const InputError& refusal) {
            return refusal.what();
        }
    }

    TemporaryFolder folder_;
};

const std::string early_attempt = "_attempt_2026-01-02-03-04-05";
const std::string late_attempt = "_attempt_2026-01-09-03-04-05";

}  // namespace

TEST_CASE("students are told apart in a download, zipped or not, and the latest attempt counts", "[downloads]") {
    const auto [names, expected] = GENERATE(table<std::vector<std::string>, std::string>({
        // Canvas
        {{"s1_101_5001_kernel-1.cu", "s2_LATE_102_5002_my_kernel.CU", "s3_103_5003_report.pdf", "s4_109_text.html"},
         "s1_101:1 s2_102:2 s3_103:- s4_109:-"},
        {{"s1_101_5001_kernel.cu", "s1_101_5009_kernel-1.cu"}, "s1_101:2"},
        {{"s1_101_5001_kernel.cu", "s1_101_5020_kernel (1).cu"}, "s1_101:2"},
        {{"s1_101_9999_kernel.cu", "s1_LATE_101_10020_kernel_v2.cu"}, "s1_101:2"},
        {{"s1_101_5001_kernel.cu", "s1_101_5020_final.cu"}, "s1_101:2"},
        {{"s1_101_5001_kernel.cu", "s1_101_5004_kernel_old.cu", "s1_101_5007_helper.cu"}, "s1_101:1"},
        {{"s1_101_5001_a.cu", "s1_101_5020_b.cu", "s1_102_5002_a.cu", "s2_103_5003_a.cu"},
         "s1_101:2 s1_102:3 s2_103:4"},
        {{"anon_aB3dE_5001_a.cu", "anon_aB3dE_5002_helper.cu", "LATE_anon_xY7zW_5003_b.cu"},
         "anon_aB3dE:1 anon_xY7zW:3"},
        {{"s1_7_31_a.cu", "s1_7_32_helper.cu", "s2_8_33_a.cu"}, "s1_7:1 s2_8:3"},
        {{"s1_101_question_77_5001_kernel.cu", "s1_101_question_78_5002_helper.cu", "s2_102_question_77_5003_a.cu"},
         "s1_101:1 s2_102:3"},
        {{"s_a101_question_7001_5001_kernel.cu", "s_a101_question_7002_5009_helper.cu",
          "b102_question_7002_5003_notes.pdf"},
         "b_102:- s_a_101:1"},
        {{"s1_101_question_77_5001_kernel.cu", "s1_101_question_78_5009_final.cu"}, "s1_101:1"},
        {{"s1_101_5001_hw1_question_2_2026_a.cu", "s2_102_5002_a.cu"}, "s1_101:1 s2_102:2"},
        // Not Canvas
        {{"hw1_question_2_1001_s1.cu", "hw1_question_2_1002_s2.cu"},
         "hw1_question_2_1001_s1:1 hw1_question_2_1002_s2:2"},
        {{"cs_344_1001_s1.cu", "cs_344_1002_s2.cu"}, "cs_344_1001_s1:1 cs_344_1002_s2:2"},
        {{"cs_344_1001_s1.cu", "cs_344_1002_s2.cu", "ee_344_1003_s3.cu"},
         "cs_344_1001_s1:1 cs_344_1002_s2:2 ee_344_1003_s3:3"},
        {{"lab_1_2026_a.cu", "lab_1_2026_b.cu"}, "lab_1_2026_a:1 lab_1_2026_b:2"},
        {{"s1/a.cu", "s1/fast_128_1024_a.txt", "s1/slow_256_2048_b.txt", "s2/a.cu"}, "s1:1 s2:4"},
        // Blackboard
        {{"HW 2_a_one" + early_attempt + "_kernel.cu", "HW 2_b_one" + late_attempt + "_kernel_v2.cu"},
         "a_one:1 b_one:2"},
        {{"HW 2_s1" + early_attempt + "_kernel.cu", "HW 2_s1" + late_attempt + "_kernel.cu"}, "s1:2"},
        {{"HW 2_s1" + early_attempt + "_kernel.cu", "HW 2_s1" + late_attempt + "_kernel_fixed.cu"}, "s1:2"},
        {{"hw_2_s1" + early_attempt + "_a.cu", "hw_2_s1" + late_attempt + "_report.pdf",
          "hw_2_s2" + late_attempt + ".txt"},
         "s1:1 s2:-"},
        // Moodle
        {{"S 1_11_assignsubmission_file_/kernel.cu", "S 1_11_assignsubmission_onlinetext/onlinetext.html"}, "S 1_11:1"},
        {{"S 1_11_assignsubmission_file/a.cu", "S 1_12_assignsubmission_file_b.cu"}, "S 1_11:1 S 1_12:2"},
        // Brightspace
        {{"11-70 - S 1 - Sep 20, 2026 935 PM/a.cu", "11-70 - S 1 - Oct 2, 2026 1022 AM/b.cu",
          "12-70 - S 1 - Oct 2, 2026 100 PM - a.cu", "12-70 - S 1 - Oct 2, 2026 1215 PM - a.cu", "index.html"},
         "S 1_11:2 S 1_12:3"},
        // Sakai
        {{"HW 2/S, 1(s1)/Submission attachment(s)/a.cu", "HW 2/S, 2(s2)/Submission attachment(s)/a.cu",
          "HW 2/S, 3(s3)/timestamp.txt", "HW 2/grades.csv"},
         "S, 1(s1):1 S, 2(s2):2 S, 3(s3):-"},
        // GitHub Classroom
        {{"hw-2-submissions/hw-2-s1/src/a.cu", "hw-2-submissions/hw-2-s2/README.md"}, "s1:1 s2:-"},
        // By hand
        {{"submissions/s1.cu", "submissions/s2.cu", "__MACOSX/submissions/._s1.cu"}, "s1:1 s2:2"},
        {{"s1/a.cu", "s2/a.cu", "kernel.cu"}, "kernel:3 s1:1 s2:2"},
        {{"s1.cu", "s1.cuh", "s.2.cu", "s.3/kernel.cu", "s4/x.cu", "s4/y.cu"}, "s.2:3 s.3:4 s1:1 s4:-"},
        {{"Kernel.CU", "old.cu"}, "c:1"},
    }));
    CAPTURE(names);
    const Download download;
    download.write(numbered_files(names), "c/");
    download.write({{"c.zip", packed("zip", numbered_files(names))}});
    CHECK(download.counted({"c"}) == expected);
    CHECK(download.counted({"c.zip"}) == expected);
}

TEST_CASE("where there is no telling whose work is whose, the cause is named", "[downloads]") {
    const auto [names, cause] = GENERATE(table<std::vector<std::string>, std::string>({
        {{"s1.cu", "s2.cu", "kernel.cu"}, "name kernel.cu after its student"},
        {{"hw2/s1/kernel.cu", "hw2/s2/report.pdf"}, "hw2 has s1 and s2"},
        {{"s1.cu", "s1 (1).cu", "s2.cu"}, "two attempts by one"},
        {{"monday/s1.cu", "monday/s2.cu", "friday/s3/kernel.cu", "friday/s4/kernel.cu"}, "one student or several"},
        {{"s1.cu", "s2.cu", "Late work/s3.cu", "Late work/s4.cu"}, "Late work may be one student or several"},
        {{"hw_2026_1001_kernel.cu", "hw_2026_1002_kernel.cu"}, "may be two students' files"},
    }));
    const Download download;
    download.write(numbered_files(names), "c/");
    CHECK_THROWS_WITH(download.roster({"c"}), ContainsSubstring("nothing was marked") && ContainsSubstring(cause));
}

TEST_CASE("a row says what was chosen, or that nothing was handed in", "[downloads]") {
    const auto [names, words] = GENERATE(table<std::vector<std::string>, std::string>({
        {{"s1_101_5001_kernel.cu", "s1_101_5009_kernel-1.cu"}, "The later upload counts: s1_101_5009_kernel-1.cu"},
        {{"HW_s1" + early_attempt + "_a.cu", "HW_s1" + late_attempt + ".txt"}, "Attempt 1 of 2 counts"},
        {{"HW_s1" + early_attempt + "_two.h", "HW_s1" + late_attempt + "_a.cu"},
         "two.h is from the attempt of 2026-01-02"},
        {{"HW_s1" + early_attempt + ".txt"}, "Nothing was handed in but HW_s1_attempt"},
        {{"s1_109_text.html"}, "Nothing was handed in but s1_109_text.html"},
        {{"s1/kernel.cu", "s1/old.cu", "s2/a.cu"}, "The kernel is in 2 files: kernel.cu and old.cu"},
        {{"11-70 - S - 2 mai 2026 0935/a.cu", "11-70 - S - 3 mai 2026 0935/a.cu"}, "Keep only the latest"},
    }));
    const Download download;
    download.write(numbered_files(names), "c/");
    CHECK_THAT(download.told("c"), ContainsSubstring(words));
}

TEST_CASE("Gradescope's list names the students, those with no folder too", "[downloads]") {
    std::vector<PackedFile> files = numbered_files({"export/submission_7/a.cu", "export/submission_8/a.cu"});
    files.push_back({"export/submission_metadata.yml",
                     "---\nsubmission_7:\n  :submitters:\n  - :name: s1\n    :sid: '1'\n  - :sid: '2'\n    :name: s2\n"
                     "  :history:\n  - :submitters:\n    - :name: s1\n"
                     "submission_9:\n  :submitters:\n  - :name: 's''3'\n"});
    const Download download;
    download.write({{"c.zip", packed("zip", files)}});
    CHECK(download.counted({"c.zip"}) == "s'3:- s1 and s2:1 submission_8:2");
}

TEST_CASE("what is named on the command line is told apart too", "[downloads]") {
    const Download download;
    download.write(
        numbered_files({"a/x.cu", "b/x.cu", "one/src/x.cu", "s1.cu", "hw-feedback/students/a/feedback.txt"}));
    CHECK(download.counted({"a/x.cu", "b/x.cu", "a/x.cu"}) == "a/x.cu:1 b/x.cu:2");
    CHECK(download.counted({"one"}, true) == "one:3");
    CHECK(download.counted({"."}) == "a:1 b:2 one:3 s1:4");

    std::vector<PackedFile> files = numbered_files({"s1_101_5001_a.cu", "s2_102_5002_a.cu", "s2_102_5030_a-1.cu"});
    download.write(
        {{"first.zip", packed("zip", {files[0], files[1]})}, {"second.zip", packed("zip", {files[0], files[2]})}});
    CHECK(download.counted({"second.zip", "first.zip"}) == "s1_101:1 s2_102:3");
}

TEST_CASE("a student's archive is a folder, and a bad one costs only that student", "[downloads]") {
    const std::vector<PackedFile> work{{"hw\\src\\a.cu", solution_number(1)}};
    std::string nested = packed("zip", work);
    for (int depth = 0; depth < 4; ++depth) nested = packed("zip", {{"in.zip", nested}});
    const std::vector<std::pair<PackedFile, std::string>> rows{
        {{"s1.zip", packed("zip", work)}, "// 1"},
        {{"s1.tar.gz", packed("tgz", work)}, "// 1"},
        {{"s1.7z", packed("7z", {{"a.cu", solution_number(1)}})}, "// 1"},
        {{"s1.zip", packed("zip", {work[0], {"old.zip", packed("zip", {{"kernel.cu", solution_number(3)}})}})},
         "hw/src/a.cu counts, and not old.zip/kernel.cu.// 1"},
        {{"s1.zip", packed("zip", work).substr(0, 100)}, "s1.zip is cut short"},
        {{"s1.zip", packed("zip", work, "password")}, "needs a password"},
        {{"s1.zip", packed("zip", {{"a.cu", "", "../hw/reference.cu"}})}, "a.cu is a link"},
        {{"s1.zip", packed("zip", {{"a.cu", std::string(2 << 20, ' ')}})}, "limit of 1 MiB"},
        {{"s1.zip", packed("zip", std::vector<PackedFile>(257, {"a.cu", std::string(1 << 20, ' ')}))},
         "limit of 256 MiB"},
        {{"s1.zip", nested}, "limit of 4 archives"},
    };
    for (const auto& [archive, words] : rows) {
        const Download download;
        download.write({{"c.zip", packed("zip", {archive, {"s2.cu", solution_number(2)}})}});
        CHECK_THAT(download.told("c.zip"), ContainsSubstring(words));
        CHECK(download.counted({"c.zip"}).ends_with(" s2:2"));
    }
}

TEST_CASE("an archive among what was unpacked from it is nobody's second submission", "[downloads]") {
    const auto [names, expected] = GENERATE(table<std::vector<std::string>, std::string>({
        {{"s1.cu", "s2/a.cu"}, "s1:1 s2:2"},
        {{"s1_101_5001_a.cu", "s2_102_5002_a.cu"}, "s1_101:1 s2_102:2"},
        {{"all/helper.cu", "all/kernel.cu"}, "all:2"},
    }));
    const Download download;
    download.write(numbered_files(names), "c/");
    download.write({{"c/all.zip", packed("zip", numbered_files(names))}});
    CHECK(download.counted({"c"}) == expected);
}

TEST_CASE("a class's archive that is cut short marks nobody", "[downloads]") {
    const std::string whole = packed("zip", numbered_files({"s1.cu", "s2.cu"}));
    const Download download;
    download.write({{"c.zip", whole.substr(0, whole.size() / 2)}});
    CHECK_THROWS_WITH(download.roster({"c.zip"}), ContainsSubstring("nothing was marked: c.zip"));
}

TEST_CASE("a name in an archive is read in its encoding, and leads nowhere outside", "[downloads]") {
    const Download download;
    download.write({{"mac.zip", packed("zip", numbered_files({"é1.cu", "核2.cu"}))},
                    {"windows.zip", packed("zip", numbered_files({"s\x82.cu", "s\x8a.cu"}))},
                    {"c/up.zip", packed("zip", numbered_files({"../s1.cu", download.path("s2.cu").substr(1)}))},
                    {"c/root.zip", packed("zip", numbered_files({download.path("s3.cu")}))}});
    CHECK(download.counted({"mac.zip"}) == "é1:1 核2:2");
    CHECK(download.counted({"windows.zip"}) == "sè:2 sé:1");
    download.write(numbered_files({"latin/s\xe9.cu", "latin/s\xe8.cu"}));
    CHECK(download.counted({"latin"}) == "sè:2 sé:1");
    CHECK(download.counted({"c/root.zip"}, true) == "root:1");
    CHECK(download.roster({"c/up.zip"}, true).submissions.at(0).files.at(0).name == "s1.cu");
    for (const char* name : {"s1.cu", "s2.cu", "s3.cu"}) CHECK(!std::filesystem::exists(download.path(name)));
}
