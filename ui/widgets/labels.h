#pragma once

#include <QLabel>

/// A QLabel takes text that looks like markup for markup. These never do, so they are what shows
/// anything written by a user, a model or a file.
namespace cebag::ui {

/// Wraps, and can be selected.
QLabel* plainLabel(const QString& text = {}, QPalette::ColorRole colour = QPalette::WindowText);

/// One line that gives way when there is no room, with the whole text as its tooltip.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(Qt::TextElideMode mode = Qt::ElideRight);

    QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode mode_;
};

} // namespace cebag::ui
