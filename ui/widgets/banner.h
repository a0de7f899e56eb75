#pragma once

#include "core/domain/error.h"

#include <QWidget>

class QLabel;

namespace cebag::ui {

/// A message with its next step, in the layout rather than in a dialog, so that work goes on.
/// It is hidden until there is something to say.
class Banner : public QWidget {
    Q_OBJECT

public:
    Banner();

    void say(const Error& error);
    /// Both parts; empty while it is hidden.
    QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* cause_;
    QLabel* nextStep_;
};

} // namespace cebag::ui
