// A command and its options, as plain data. Each command fills one in, in its own file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/request.hpp"

namespace warpchalk::cli {

// Values arrive as text, so that every option is read by the strict rules of option_values.hpp. Throws InputError.
using OptionReader = std::function<void(const std::string&)>;

struct Option {
    enum class Kind : u8 { value, flag, words };

    Kind kind = Kind::value;
    std::string names;  // "-o,--output"; for words, their name in the help.
    std::string value;  // "FILE"
    std::string help;
    std::string group;  // Its heading in the help.
    OptionReader read;  // Called for each occurrence.
};

class Command {
public:
    Command(std::string command_name, Request& shared) : name(std::move(command_name)), request(shared) {}

    void add(std::string names, std::string value, std::string help, OptionReader read);
    void add_flag(std::string names, std::string help, bool& given);
    // An option that may be given many times.
    void add_list(std::string names, std::string value, std::string help, std::vector<std::string>& list);
    // A file to write, refused at once if it cannot be.
    void add_output(std::string names, std::string help, std::string& path);
    // The words that are not options.
    void add_words(std::string label, std::string help, std::vector<std::string>& words);

    // Options that several commands share, and which fill in the Request.
    void add_target();
    void add_place_options();
    void add_reference_options();
    void add_jobs();
    // These come last, under headings of their own.
    void add_run_options();

    // Throws InputError if a file that the options name to be written is one that is read, or is named twice.
    void refuse_lost_files() const;

    // A struct for the options that only this command has. It lives as long as the Command does.
    template <class Options>
    Options& own() {
        const auto made = std::make_shared<Options>();
        owned_.push_back(made);
        return *made;
    }

    std::string name;
    Request& request;
    std::string summary;
    std::string usage = "[OPTIONS]";  // What follows its name.
    std::string examples;
    std::string group = "OPTIONS";  // The heading of the options that are added next.
    std::vector<Option> options;
    // Returns the exit status, or throws InputError or Unsupported.
    std::function<int(const Request&)> run;

private:
    void add_source_options();
    void add_simulator_options();

    std::vector<std::pair<std::string, const std::string*>> outputs_;  // Each option, and its file.
    std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace warpchalk::cli
