#include "tests/ui/workbench.h"

#include "resources/samples.h"
#include "tests/support/models.h"
#include "ui/widgets/banner.h"

#include <QAbstractButton>
#include <QAction>
#include <QClipboard>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QSettings>

namespace cebag::test {

Workbench::Workbench(const QVariantMap& preferences, const Registry& plugins) {
    {
        QSettings settings(path("settings.ini"), QSettings::IniFormat);
        for (const auto& [key, value] : preferences.asKeyValueRange()) {
            settings.setValue(key, value);
        }
    }
    window_ = std::make_unique<ui::MainWindow>(plugins, hub_.settings(scratch_ / "cache"),
                                               path("settings.ini"), ImageIndex(scratch_ / "index"),
                                               sampleCases());
    window_->resize(1366, 768);
    window_->show();
    activate();
    window_->start();
}

QVariantMap Workbench::withModel(bool answerOnOpening) {
    return {{"model/name", QString::fromStdString(smallModelSource().folder.string())},
            {"protocol/max_new_tokens", 12},
            {"view/answer_on_opening", answerOnOpening}};
}

QString Workbench::path(const QString& name) const {
    return QString::fromStdString((scratch_ / name.toStdString()).string());
}

void Workbench::activate() const {
    window_->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(window_.get()));
}

QWidget* Workbench::findWidget(const QString& name) const {
    QWidget* modal = QApplication::activeModalWidget();
    for (QWidget* widget : (modal ? modal : window_.get())->findChildren<QWidget*>()) {
        const auto* button = qobject_cast<QAbstractButton*>(widget);
        if (widget->isVisible() &&
            (widget->accessibleName() == name || (button && button->text().remove('&') == name))) {
            return widget;
        }
    }
    return nullptr;
}

QString Workbench::text(const QString& name) const {
    const QWidget* widget = find(name);
    return widget ? widget->property(widget->inherits("QPlainTextEdit") ? "plainText" : "text")
                        .toString()
                  : QString();
}

QString Workbench::messages() const {
    QString all;
    for (const ui::Banner* banner : window_->findChildren<ui::Banner*>()) {
        all += banner->text();
    }
    return all;
}

void Workbench::click(const QString& name) const {
    QWidget* widget = find(name);
    QVERIFY2(widget && widget->isEnabled(), qUtf8Printable(name + " cannot be clicked"));
    QTest::mouseClick(widget, Qt::LeftButton);
}

void Workbench::trigger(const QString& name) const {
    const QList<QAction*> actions = window_->findChildren<QAction*>();
    const auto found = std::ranges::find(
        actions, name, [](const QAction* action) { return action->text().remove('&'); });
    QVERIFY(found != actions.end());
    (*found)->trigger();
}

void Workbench::type(const QString& name, const QString& text) const {
    QWidget* box = find(name);
    QVERIFY2(box, qUtf8Printable(name + " is not on show"));
    box->setFocus();
    QTest::keySequence(box, QKeySequence::SelectAll);
    QTest::keyClick(box, Qt::Key_Delete);
    // Qt Test has no keys for most characters.
    QApplication::clipboard()->setText(text);
    QTest::keySequence(box, QKeySequence::Paste);
}

void Workbench::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(QApplication::focusWidget(), key, modifiers);
}

void Workbench::drop(const QStringList& files) const {
    QList<QUrl> urls;
    for (const QString& file : files) {
        urls.append(QUrl::fromLocalFile(file));
    }
    QMimeData data;
    data.setUrls(urls);
    const QPoint centre = window_->rect().center();
    QDragEnterEvent enter(centre, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window_.get(), &enter);
    QVERIFY(enter.isAccepted());
    QDropEvent drop(centre, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window_.get(), &drop);
}

void Workbench::open(const QStringList& files) const {
    drop(files);
    QTRY_VERIFY_WITH_TIMEOUT(!window_->findChild<QWidget*>("stopOpening")->isVisible(), patience);
}

void Workbench::drag(const QString& name, const QPoint& from, const QPoint& to) const {
    QWidget* widget = find(name);
    QVERIFY(widget);
    QTest::mousePress(widget, Qt::LeftButton, {}, from);
    QTest::mouseMove(widget, to);
    QTest::mouseRelease(widget, Qt::LeftButton, {}, to);
}

void Workbench::chooseFile(const QString& file) const {
    QTRY_VERIFY(qobject_cast<QFileDialog*>(QApplication::activeModalWidget()));
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    dialog->setDirectory(QFileInfo(file).dir());
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(QFileInfo(file).fileName());
    static_cast<QDialog*>(dialog)->accept();
    activate();
}

void Workbench::loadModel(const QString& name) const {
    if (!QApplication::activeModalWidget()) {
        click("Model");
    }
    type("Hub id or folder", name);
    click(find("Load") ? "Load" : "Download and load");
    if (find("Yes")) {
        click("Yes");
    }
    activate();
}

QByteArray Workbench::exported(const QString& name, Qt::Key key,
                               Qt::KeyboardModifiers modifiers) const {
    press(key, modifiers | Qt::ControlModifier);
    if (QTest::qWaitFor([] { return QApplication::activeModalWidget() != nullptr; }, patience) &&
        find("Image to export")) {
        click("Export with this image");
    }
    return savedAs(name);
}

QByteArray Workbench::savedAs(const QString& name) const {
    const QString before = messages();
    chooseFile(path(name));
    QFile file(path(name));
    const bool saved = QTest::qWaitFor(
        [&] { return text("Status") == "Saved " + name || !before.contains(messages()); },
        patience);
    return saved && file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

bool Workbench::waitFor(const QString& name) const {
    return QTest::qWaitFor([&] { return find(name) != nullptr; }, patience);
}

bool Workbench::waitForImage() const {
    return QTest::qWaitFor([this] { return view().image() != nullptr; }, patience);
}

Evidence Workbench::ask(const QString& question) const {
    type("Question", question);
    press(Qt::Key_Return);
    return waitForAnswer() ? sheet().evidence : Evidence();
}

ui::CaseSheet Workbench::sheet() const {
    return page().sheet().value_or(ui::InspectPage::Sheet()).content;
}

bool Workbench::waitForModel() const {
    return QTest::qWaitFor([this] { return !find("Cancel loading"); }, patience) &&
           !text("Model").contains("Model: none");
}

bool Workbench::waitForAnswer() const {
    return QTest::qWaitFor([this] { return page().hasAnswer(); }, patience);
}

QString Workbench::waitForMessage() const {
    return QTest::qWaitFor([this] { return !messages().isEmpty(); }, patience) ? messages()
                                                                               : QString();
}

} // namespace cebag::test
