#pragma once

#include <QWidget>

#include <functional>

class QLabel;
class QPushButton;

namespace cebag::ui {

class AuditSession;

/// Chooses the library and the audit's models, and says what they are doing.
class LibraryBar : public QWidget {
    Q_OBJECT

public:
    explicit LibraryBar(AuditSession& session);

    /// Calls `proceed` at once, or else once the user has agreed to fetch the models.
    void withModels(const std::function<void()>& proceed);
    void setIdentifiersHidden(bool hidden);

private:
    void choose(bool folder);
    void chooseModels(const std::function<void()>& then);
    void showSkipped();
    void showState();

    AuditSession* session_;
    QLabel* state_;
    QPushButton* skipped_;
    QPushButton* stop_;
    bool identifiersHidden_ = false;
};

} // namespace cebag::ui
