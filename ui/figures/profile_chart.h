#pragma once

#include <QList>
#include <QString>

#include <memory>
#include <optional>

class QChart;
class QFont;
class QPalette;

namespace cebag::ui {

/// One question's answers along a series.
struct Profile {
    struct Point {
        int slice = 0;               ///< Counted from 1.
        std::optional<double> score; ///< Empty if the slice failed or its answer has none.
        QString answer;
    };

    int first = 1;
    int last = 1;
    QList<Point> points; ///< In order; those still to be asked are left out.
};

/// CEBaG against the slice, with a marker for each of the first few answers. A slice with no score
/// leaves a gap in the line.
std::unique_ptr<QChart> profileChart(const Profile& profile, const QPalette& palette,
                                     const QFont& font);

} // namespace cebag::ui
