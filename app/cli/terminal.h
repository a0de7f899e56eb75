#pragma once

#include "core/domain/error.h"
#include "core/hub/hub.h"

#include <nlohmann/json_fwd.hpp>

#include <string>

/// Results go to stdout, and everything else to stderr.
namespace cebag::cli {

void printJson(const nlohmann::ordered_json& value);
/// One line of a summary, with the values aligned.
void printField(const std::string& name, const std::string& value);
void printNote(const std::string& text);
void printError(const Error& error);

/// A download's progress: one line that rewrites itself on a terminal, and a line for each tenth
/// in a log.
class DownloadMeter {
public:
    DownloadMeter();
    ~DownloadMeter();
    DownloadMeter(const DownloadMeter&) = delete;
    DownloadMeter& operator=(const DownloadMeter&) = delete;

    void show(const hub::Progress& progress);

private:
    bool terminal_;
    int shown_ = -1;
};

} // namespace cebag::cli
