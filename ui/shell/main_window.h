#pragma once

#include "core/identity/image_index.h"
#include "ui/audit/audit_session.h"
#include "ui/risk/risk_session.h"
#include "ui/session/model_service.h"
#include "ui/session/preferences.h"
#include "ui/tokens/detector_session.h"

#include <QMainWindow>

class QLabel;
class QProgressBar;
class QPushButton;
class QStackedWidget;
class QTabBar;

namespace cebag::ui {

class Banner;
class Exporter;
class InspectPage;
class Opener;
class RunCommands;

/// The workbench's window: menus, the model's state, and the pages.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(const Registry& registry, const hub::Settings& hub, QString preferencesFile,
               const ImageIndex& index, const Dataset& samples);
    ~MainWindow() override;

    /// Loads the model of last time, or on a first start offers one.
    void start();
    /// Studies, datasets, tables and images.
    void open(const QStringList& paths);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addFileMenu();
    void addModelMenu();
    void addViewMenu();
    void addImageMenu();
    void addHelpMenu();
    void addBars();
    void connectMessages();
    void showPage(int index);
    void showTabs() const;
    void showModelState();
    void applyTheme() const;
    void savePreferences() const;

    void chooseModel();
    void editProtocol();

    Registry registry_;
    hub::Settings hub_;
    QString preferencesFile_;
    Preferences preferences_;
    ModelChoice lastChoice_; ///< Whether or not it loaded, so that trying again needs no retyping.
    std::shared_ptr<ImageCache> images_;
    ModelService service_;
    RiskSession risk_;
    AuditSession audit_;
    DetectorSession detectors_;
    Banner* banner_;
    InspectPage* page_;
    Opener* opener_;
    Exporter* exporter_;
    RunCommands* runs_;
    QStackedWidget* pages_;
    QTabBar* pageTabs_;
    QList<QAction*> inspectActions_; ///< Their keys are left to the other page while that shows.
    QAction* hideIdentifiers_;
    QPushButton* modelButton_;
    QLabel* runsOn_;
    QPushButton* protocolButton_;
    QLabel* status_;
    QProgressBar* progress_;
    QPushButton* cancelLoad_;
};

} // namespace cebag::ui
