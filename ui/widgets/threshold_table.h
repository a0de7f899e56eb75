#pragma once

#include <QWidget>

#include <array>

class QLabel;
class QPushButton;
class QSlider;

namespace cebag::ui {

/// A slider over the places where a threshold can stand, and the four kinds of case that it makes.
class ThresholdTable : public QWidget {
    Q_OBJECT

public:
    /// Two columns, two rows, and the four cells row by row.
    ThresholdTable(const QStringList& columns, const QStringList& rows, QStringList cells);

    /// It does not count as a move.
    void setPlaces(std::size_t count, std::size_t current);
    std::size_t place() const;
    void setCounts(const QString& title, const std::array<std::size_t, 4>& counts,
                   const QString& rates);
    QString nameOf(std::size_t cell) const { return names_.at(static_cast<qsizetype>(cell)); }

    /// A dash if there is no whole.
    static QString percent(std::size_t part, std::size_t whole);

Q_SIGNALS:
    void slid();
    void cellClicked(std::size_t cell);

private:
    QStringList names_;
    QLabel* title_;
    QSlider* slider_;
    std::array<QPushButton*, 4> cells_{};
    QLabel* rates_;
};

} // namespace cebag::ui
