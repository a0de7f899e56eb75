#pragma once

#include "core/imaging/tags.h"
#include "ui/session/background.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QTreeWidget;

namespace cebag::ui {

/// The DICOM tags of the image on show. It stays open beside the window, and follows the image.
class TagBrowser : public QDialog {
    Q_OBJECT

public:
    explicit TagBrowser(QWidget* parent);

    void setSource(Source source);
    void setIdentifiersHidden(bool hidden);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void load();
    void fill();

    Source source_;
    Result<std::vector<Tag>> tags_{std::vector<Tag>()};
    bool identifiersHidden_ = false;
    Latest loads_;
    QLineEdit* search_;
    QTreeWidget* tree_;
    QLabel* message_;
    QThreadPool pool_;
};

} // namespace cebag::ui
