#include "app/cli/terminal.h"

#include "core/domain/bytes.h"
#include "core/text/unicode.h"

#include <nlohmann/json.hpp>

#include <cstdio>
#include <format>
#include <iostream>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace cebag::cli {

void printJson(const nlohmann::ordered_json& value) {
    // A path need not be UTF-8.
    std::cout << value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

void printField(const std::string& name, const std::string& value) {
    std::cout << std::format("{:<15}{}\n", name, printable(value));
}

void printNote(const std::string& text) {
    std::cerr << printable(text) << '\n';
}

void printError(const Error& error) {
    printNote("cebag: " + error.cause());
    printNote(error.nextStep());
}

DownloadMeter::DownloadMeter() : terminal_(isatty(fileno(stderr)) != 0) {}

DownloadMeter::~DownloadMeter() {
    if (terminal_ && shown_ >= 0) {
        std::cerr << '\n';
    }
}

void DownloadMeter::show(const hub::Progress& progress) {
    const auto percent =
        static_cast<int>(progress.total == 0 ? 0 : 100 * progress.done / progress.total);
    if (const int step = terminal_ ? percent : percent / 10; step != shown_) {
        shown_ = step;
        const std::string line = std::format("{:3}%  {} of {}", percent, formatBytes(progress.done),
                                             formatBytes(progress.total));
        std::cerr << (terminal_ ? std::format("\r{:<30}", line) : line + '\n');
    }
}

} // namespace cebag::cli
