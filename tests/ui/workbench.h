#pragma once

#include "app/startup.h"
#include "tests/support/mock_hub.h"
#include "tests/support/support.h"
#include "ui/inspect/inspect_page.h"
#include "ui/shell/main_window.h"
#include "ui/viewer/image_panel.h"
#include "ui/viewer/image_view.h"

#include <QApplication>
#include <QVariantMap>

namespace cebag::test {

/// How long a test waits for the model, in milliseconds, before it fails.
inline constexpr int patience = 120'000;

/// A file of the made-up patient, whose name must show nowhere but on the screen.
inline QString patient(const std::string& name) {
    return QString::fromStdString(reference("patient/" + name).string());
}

/// The real window, and a user's hands on it. Its hub is a mock, and its cache starts empty.
class Workbench {
public:
    /// The preferences are keys of the settings file.
    explicit Workbench(const QVariantMap& preferences = {},
                       const Registry& plugins = builtInPlugins());

    /// With the small model, and answers of a few tokens.
    static QVariantMap withModel(bool answerOnOpening);

    ui::MainWindow& window() const { return *window_; }
    ui::InspectPage& page() const { return *window_->findChild<ui::InspectPage*>(); }
    ui::ImageView& view() const { return page().imagePanel().view(); }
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

    /// Gives the window the keyboard again, as a window manager does after a dialog.
    void activate() const;
    void click(const QString& name) const;
    /// Chooses the menu item with this text.
    void trigger(const QString& name) const;
    /// Replaces the text in a box.
    void type(const QString& name, const QString& text) const;
    /// Sends a key to whatever has the focus.
    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void drop(const QStringList& files) const;
    /// Drops the files, and waits until they have been read.
    void open(const QStringList& files) const;
    void drag(const QString& name, const QPoint& from, const QPoint& to) const;
    /// Waits for a file dialog, gives it a name, and accepts it.
    void chooseFile(const QString& file) const;
    /// Goes through the model dialog.
    void loadModel(const QString& name) const;

    /// Goes through an export, accepting the image as it is. Gives the file once it is saved.
    QByteArray exported(const QString& name, Qt::Key key,
                        Qt::KeyboardModifiers modifiers = {}) const;
    /// The same from its file dialog on.
    QByteArray savedAs(const QString& name) const;

    [[nodiscard]] bool waitFor(const QString& name) const;
    [[nodiscard]] bool waitForModel() const;
    [[nodiscard]] bool waitForImage() const;
    [[nodiscard]] bool waitForAnswer() const;
    /// Types the question, presses Enter and waits. Empty if no answer comes.
    Evidence ask(const QString& question) const;
    /// Of the answer on show; empty if there is none.
    ui::CaseSheet sheet() const;
    /// Waits for a message, and returns it.
    QString waitForMessage() const;

private:
    QWidget* findWidget(const QString& name) const;

    Scratch scratch_;
    MockHub hub_;
    std::unique_ptr<ui::MainWindow> window_;
};

} // namespace cebag::test
