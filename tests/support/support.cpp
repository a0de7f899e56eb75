#include "tests/support/support.h"

#include <QTemporaryDir>

#include <nlohmann/json.hpp>

#include <fstream>

namespace cebag::test {

std::filesystem::path reference(const std::string& name) {
    return std::filesystem::path(qEnvironmentVariable("CEBAG_REFERENCES").toStdString()) / name;
}

nlohmann::json referenceJson(const std::string& name) {
    return nlohmann::json::parse(std::ifstream(reference(name)));
}

std::filesystem::path data(const std::string& name) {
    return std::filesystem::path(qEnvironmentVariable("CEBAG_DATA").toStdString()) / name;
}

std::string device() {
    return qEnvironmentVariable("CEBAG_TEST_DEVICE", "cpu").toStdString();
}

void writeFile(const std::filesystem::path& path, std::string_view bytes) {
    std::filesystem::create_directories(path.parent_path());
    // Never write through a link into the real model cache.
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
}

QString errorOf(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        if (!error.cause().empty() && !error.nextStep().empty()) {
            return QString::fromUtf8(error.what());
        }
    }
    return {};
}

Scratch::Scratch() {
    QTemporaryDir folder;
    folder.setAutoRemove(false);
    path_ = folder.path().toStdString();
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace cebag::test
