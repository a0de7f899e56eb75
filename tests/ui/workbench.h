#pragma once

#include "tests/support/mock_hub.h"
#include "tests/support/support.h"
#include "ui/inspect/inspect_page.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QVariantMap>

namespace cebag::test {

/// How long a test waits for the model, in milliseconds, before it fails.
inline constexpr int patience = 120'000;

/// The real window, and a user's hands on it. Its hub is a mock, and its cache starts empty.
class Workbench {
public:
    /// The preferences are keys of the settings file.
    explicit Workbench(const QVariantMap& preferences = {});

    /// With the small model, and answers of a few tokens.
    static QVariantMap withModel(bool answerOnOpening);

    ui::MainWindow& window() const { return *window_; }
    ui::InspectPage& page() const { return *window_->findChild<ui::InspectPage*>(); }
    MockHub& hub() { return hub_; }
    QString path(const QString& name) const;

    /// The visible widget with this accessible name, or the visible button with this text.
    template <typename Widget = QWidget>
    Widget* find(const QString& name) const {
        return dynamic_cast<Widget*>(findWidget(name));
    }

    /// The text of such a widget; empty if it is not visible.
    QString text(const QString& name) const;
    /// All the messages on show.
    QString messages() const;

    void click(const QString& name) const;
    /// Replaces the text in a box.
    void type(const QString& name, const QString& text) const;
    /// Sends a key to whatever has the focus.
    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void drop(const QStringList& files) const;
    /// Gives the open file dialog a name, and accepts it.
    void chooseFile(const QString& file) const;
    /// Goes through the model dialog.
    void loadModel(const QString& name) const;

    [[nodiscard]] bool waitForModel() const;
    [[nodiscard]] bool waitForAnswer() const;
    /// Waits for a message, and returns it.
    QString waitForMessage() const;

private:
    QWidget* findWidget(const QString& name) const;
    void activate() const;

    Scratch scratch_;
    MockHub hub_;
    std::unique_ptr<ui::MainWindow> window_;
};

} // namespace cebag::test
