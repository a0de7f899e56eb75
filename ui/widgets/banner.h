#pragma once

#include "core/domain/error.h"

#include <QWidget>

class QLabel;
class QToolButton;

namespace cebag::ui {

/// A message with its next step, in the layout rather than in a dialog, so that work goes on.
/// It is hidden until there is something to say.
class Banner : public QWidget {
    Q_OBJECT

public:
    Banner();

    void say(const Error& error);
    /// The same, with a button for more.
    void sayWithDetails(const Error& error);
    /// Both parts; empty while it is hidden.
    QString text() const;

Q_SIGNALS:
    void detailsWanted();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* cause_;
    QLabel* nextStep_;
    QToolButton* details_;
};

} // namespace cebag::ui
