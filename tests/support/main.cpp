#include "tests/support/support.h"

#include <iostream>
#include <map>

namespace {

std::map<std::string, cebag::test::SuiteMain>& suites() {
    static std::map<std::string, cebag::test::SuiteMain> byFile;
    return byFile;
}

} // namespace

void cebag::test::addSuite(const std::source_location& where, SuiteMain run) noexcept {
    suites()[std::filesystem::path(where.file_name()).filename().string()] = run;
}

int main(int argc, char** argv) {
    const auto suite = suites().find(argc > 1 ? argv[1] + std::string("_test.cpp") : "");
    if (suite == suites().end()) {
        std::cerr << "Name a test first, as ctest does. Qt Test's options may follow it.\n";
        return 2;
    }
    argv[1] = argv[0];
    return suite->second(argc - 1, argv + 1);
}
