#pragma once

#include "ui/session/model_service.h"
#include "ui/session/preferences.h"
#include "ui/shell/exports.h"

#include <QMainWindow>

class QLabel;
class QProgressBar;
class QPushButton;

namespace cebag::ui {

class Banner;
class InspectPage;

/// The workbench's window: menus, the model's state, and the page.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(const Registry& registry, const hub::Settings& hub, QString preferencesFile,
               const Dataset& samples);
    ~MainWindow() override;

    /// Loads the model of last time, or on a first start offers one.
    void start();
    /// Images, and datasets' folders.
    void open(const QStringList& paths);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addFileMenu();
    void addModelMenu();
    void addViewMenu();
    void addHelpMenu();
    void addBars();
    void showModelState();
    void applyTheme() const;
    void savePreferences() const;

    void chooseFiles(bool dataset);
    void chooseExport(const QString& title, const QStringList& filters,
                      WriteExport (*prepare)(const CaseSheet&, const QString&));
    void chooseModel();
    void editProtocol();

    Registry registry_;
    hub::Settings hub_;
    QString preferencesFile_;
    Preferences preferences_;
    ModelChoice lastChoice_; ///< Whether or not it loaded, so that trying again needs no retyping.
    std::shared_ptr<ImageCache> images_;
    ModelService service_;
    Banner* banner_;
    InspectPage* page_;
    QPushButton* modelButton_;
    QLabel* runsOn_;
    QPushButton* protocolButton_;
    QLabel* status_;
    QProgressBar* progress_;
    QPushButton* cancelLoad_;
};

} // namespace cebag::ui
