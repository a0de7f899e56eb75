#pragma once

#include "app/startup.h"
#include "resources/samples.h"
#include "ui/shell/main_window.h"
#include "ui/shell/style.h"
#include "ui/widgets/banner.h"

#include <QApplication>
#include <QDir>
#include <QSettings>

namespace cebag {

/// The real window, on show, with its settings and its index in `folder`. It has yet to start.
inline std::unique_ptr<ui::MainWindow> windowIn(const QDir& folder, const QString& model = {}) {
    QApplication::setStyle(new ui::Style);
    const QString settings = folder.filePath("settings.ini");
    QSettings(settings, QSettings::IniFormat).setValue("model/name", model);
    auto window = std::make_unique<ui::MainWindow>(
        builtInPlugins(), hub::Settings::fromEnvironment(), settings,
        ImageIndex(folder.filesystemAbsolutePath() / "index"), sampleCases());
    window->showMaximized();
    return window;
}

/// Throws any message that the window shows meanwhile.
inline void waitUntil(const QWidget& window, const std::function<bool()>& done) {
    while (!done()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        if (const QString message = window.findChild<ui::Banner*>()->text(); !message.isEmpty()) {
            throw Error(message.toStdString(), "");
        }
    }
}

template <typename Object>
Object* named(const QObject& parent, const char* property, const QString& name) {
    for (Object* object : parent.findChildren<Object*>()) {
        if (object->property(property).toString().remove('&') == name) {
            return object;
        }
    }
    throw Error("The window has no '" + name.toStdString() + "'.", "");
}

} // namespace cebag
