#pragma once

#include "core/domain/error.h"

#include <QTest>

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <functional>
#include <source_location>
#include <string>
#include <string_view>

namespace cebag::test {

/// The real model that the quick tests run. The `model` fixture downloads it.
inline constexpr const char* smallModel = "HuggingFaceTB/SmolVLM-256M-Instruct";

/// A file that an oracle script made with the outside libraries: "imaging/cases.json".
std::filesystem::path reference(const std::string& name);
nlohmann::json referenceJson(const std::string& name);

/// A path under the folder of public data, CEBAG_DATA.
std::filesystem::path data(const std::string& name);

/// Where the parity tests run their models: CEBAG_TEST_DEVICE, or else the processor.
std::string device();

void writeFile(const std::filesystem::path& path, std::string_view bytes);

/// The message of the Error that `work` throws. Empty if it throws none, or one that lacks a
/// cause or a next step.
QString errorOf(const std::function<void()>& work);

/// An empty folder that is removed at the end of its scope.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

using SuiteMain = int (*)(int argc, char** argv);
void addSuite(const std::source_location& where, SuiteMain run) noexcept;

/// Makes the Qt Test in csv_test.cpp what its folder's program runs as `runs_tests csv`.
template <typename Test, typename Application = QCoreApplication>
struct Suite {
    explicit Suite(const std::source_location& where = std::source_location::current()) noexcept {
        addSuite(where, [](int argc, char** argv) {
            const Application application(argc, argv);
            QCoreApplication::setAttribute(Qt::AA_Use96Dpi);
            Test test;
            return QTest::qExec(&test, argc, argv);
        });
    }
};

} // namespace cebag::test

/// Fails unless the QString `text` contains `part`.
#define VERIFY_CONTAINS(text, part)                                                                \
    do {                                                                                           \
        const QString& textToSearch = (text);                                                      \
        QVERIFY2(textToSearch.contains(part), qUtf8Printable("The text was: " + textToSearch));    \
    } while (false)

/// Skips the test when the public data is absent, except where CEBAG_REQUIRE_DATA makes it fail.
#define NEED_DATA(name)                                                                            \
    do {                                                                                           \
        if (!std::filesystem::exists(cebag::test::data(name))) {                                   \
            QVERIFY2(!qEnvironmentVariableIsSet("CEBAG_REQUIRE_DATA"), name " is missing");        \
            QSKIP("CEBAG_DATA has no " name "; see docs/development.md");                          \
        }                                                                                          \
    } while (false)
