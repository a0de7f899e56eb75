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

Meter::Meter() : terminal_(isatty(fileno(stderr)) != 0) {}

Meter::~Meter() {
    if (lineOpen_) {
        std::cerr << '\n';
    }
}

void Meter::show(std::uintmax_t done, std::uintmax_t total, const std::string& words) {
    const std::scoped_lock lock(mutex_);
    const auto permille = static_cast<int>(total == 0 ? 0 : 1000 * done / total);
    if (const int step = terminal_ ? permille : permille / 100; step != shown_) {
        shown_ = step;
        lineOpen_ = terminal_ && done < total;
        const std::string line = std::format("{:3}%  {}", permille / 10, words);
        std::cerr << (terminal_ ? std::format("\r{:<60}", line) : line) << (lineOpen_ ? "" : "\n");
    }
}

void Meter::show(const hub::Progress& progress) {
    show(progress.done, progress.total,
         std::format("{} of {}", formatBytes(progress.done), formatBytes(progress.total)));
}

} // namespace cebag::cli
