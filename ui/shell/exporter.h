#pragma once

#include "core/identity/image_index.h"
#include "ui/figures/case_figure.h"

#include <QObject>

#include <functional>

class QFileInfo;
class QWidget;

namespace cebag::ui {

class InspectPage;

/// Takes the user from an export command to a saved file. No file that it writes holds an image's
/// name or tags, and none holds pixels that the user has not looked at.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(const InspectPage& page, ImageIndex index, QWidget* window);

    void exportView();
    void exportTokens();
    /// `then` is called once they are saved.
    void saveQuestions(const std::function<void()>& then = {});

    bool hasUnsavedAnswers() const;
    /// Calls `proceed` at once, or else once the user has saved those answers or given them up.
    void beforeLosingAnswers(const std::function<void()>& proceed);

    /// Asks where to save, and saves. `bytesFor` is called on another thread.
    void chooseFile(const QString& title, const QString& name, const QStringList& filters,
                    const std::function<std::string(const QFileInfo&)>& bytesFor,
                    const std::function<void()>& then = {});

Q_SIGNALS:
    void started();
    void saved(const QString& name);
    void failed(const cebag::Error& error, bool namesFile);

private:
    void chooseViewFile(const CaseSheet& sheet);

    const InspectPage* page_;
    ImageIndex index_;
    QWidget* window_;
    int savedUpTo_ = 0;
};

} // namespace cebag::ui
