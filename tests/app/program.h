#pragma once

#include <QProcess>
#include <QTemporaryDir>

#include <nlohmann/json.hpp>

namespace cebag::test {

struct Finished {
    int status = -1; ///< -1 if it crashed or hung.
    QString out;
    QString errors;

    nlohmann::json json() const { return nlohmann::json::parse(out.toStdString()); }
};

/// Runs `cebag` from an empty folder, with the given variables and no others.
inline Finished runProgram(const QStringList& arguments, const QStringList& variables) {
    const QTemporaryDir home;
    QProcess process;
    process.setWorkingDirectory(home.path());
    process.setEnvironment(QStringList("HOME=" + home.path()) + variables);
    process.start(qEnvironmentVariable("CEBAG_BIN") + "/cebag", arguments);
    const bool ended =
        process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardOutput()),
            QString::fromUtf8(process.readAllStandardError())};
}

} // namespace cebag::test
