#pragma once

#include "core/domain/error.h"
#include "core/hub/hub.h"

#include <nlohmann/json_fwd.hpp>

#include <mutex>
#include <string>

/// Results go to stdout, and everything else to stderr.
namespace cebag::cli {

void printJson(const nlohmann::ordered_json& value);
/// One line of a summary, with the values aligned.
void printField(const std::string& name, const std::string& value);
void printNote(const std::string& text);
void printError(const Error& error);

/// Progress: one line that rewrites itself on a terminal, and a line for each tenth in a log. Safe
/// to use from any thread.
class Meter {
public:
    Meter();
    ~Meter();
    Meter(const Meter&) = delete;
    Meter& operator=(const Meter&) = delete;

    void show(std::uintmax_t done, std::uintmax_t total, const std::string& words);
    void show(const hub::Progress& progress);

private:
    const bool terminal_;
    std::mutex mutex_;
    int shown_ = -1;
    bool lineOpen_ = false;
};

} // namespace cebag::cli
