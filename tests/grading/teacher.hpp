// A user who has made the exercise `hw` from the template: y = 2 * x, with one private input.
#pragma once

#include <map>
#include <string>

#include "tests/cli/user.hpp"

namespace warpchalk::testing {

// The kernel of a solution to `hw`, with the index `i` worked out on line 2 and this text on line 3.
inline std::string kernel_with(const std::string& body) {
    return "__global__ void scale(const float* x, float* y, int n) {\n"
           "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  " +
           body + "\n}\n";
}

inline const std::string right_kernel = kernel_with("if (i < n) y[i] = x[i] + x[i];");
inline const std::string unguarded_kernel = kernel_with("y[i] = 2 * x[i];");

using ByStudent = std::map<std::string, nlohmann::json>;

class Teacher : public User {
public:
    Teacher() { run("warpchalk new hw --exercise", 0); }

    ByStudent grade(const std::string& arguments, int status) const {
        run("warpchalk grade hw --json marks.json " + arguments, status);
        ByStudent students;
        const nlohmann::json marks = read_json("marks.json");
        for (const nlohmann::json& student : marks["students"])
            students[student["student"].get<std::string>()] = student;
        return students;
    }
};

inline std::string text_of(const nlohmann::json& value, const char* key) {
    return value.at(key).get<std::string>();
}

}  // namespace warpchalk::testing
