#include "ui/figures/profile_chart.h"

#include "ui/figures/chart_style.h"
#include "ui/figures/theme.h"

#include <QChart>
#include <QCoreApplication>
#include <QFontMetrics>
#include <QLegendMarker>
#include <QLineSeries>
#include <QScatterSeries>
#include <QValueAxis>

#include <algorithm>
#include <array>
#include <cmath>

namespace cebag::ui {

namespace {

struct ProfileChart {
    Q_DECLARE_TR_FUNCTIONS(ProfileChart)
};

struct Group {
    QString answer;
    QList<QPointF> points;
};

/// In order of first appearance, so that a marker keeps its meaning while a sweep goes on. The
/// last of `most` groups takes all further answers.
QList<Group> groupsOf(const Profile& profile, qsizetype most) {
    QList<Group> groups;
    for (const Profile::Point& point : profile.points) {
        if (!point.score) {
            continue;
        }
        auto group = std::ranges::find(groups, point.answer.simplified(), &Group::answer);
        if (group == groups.end() && groups.size() < most) {
            group = groups.insert(group, {point.answer.simplified(), {}});
        } else if (group == groups.end()) {
            (--group)->answer = ProfileChart::tr("Other answers");
        }
        group->points.append({static_cast<double>(point.slice), *point.score});
    }
    return groups;
}

QValueAxis* axisOf(const QString& title, double low, double high, double step) {
    auto* axis = new QValueAxis;
    axis->setTitleText(title);
    axis->setRange(low, high);
    axis->setTickType(QValueAxis::TicksDynamic);
    axis->setTickInterval(step);
    axis->setLabelFormat("%g");
    return axis;
}

} // namespace

std::unique_ptr<QChart> profileChart(const Profile& profile, const QPalette& palette,
                                     const QFont& font) {
    double highest = 1;
    for (const Profile::Point& point : profile.points) {
        highest = std::max(highest, point.score.value_or(0));
    }
    auto chart = bareChart(palette, font);
    QValueAxis* across = axisOf(ProfileChart::tr("Slice"), profile.first - 0.5, profile.last + 0.5,
                                roundStep((profile.last - profile.first) / 6.0));
    QValueAxis* up =
        axisOf("CEBaG", highest * -0.08, highest * 1.08, roundStep(highest * 10 / 3) / 10.0);
    styleAxis(*across, palette, font);
    styleAxis(*up, palette, font);
    across->setGridLineVisible(false);
    chart->addAxis(across, Qt::AlignBottom);
    chart->addAxis(up, Qt::AlignLeft);
    const auto add = [&](QXYSeries* series, const QList<QPointF>& points, const QPen& pen) {
        series->append(points);
        chart->addSeries(series);
        series->attachAxis(across);
        series->attachAxis(up);
        series->setPen(pen);
    };

    QList<QList<QPointF>> stretches(1);
    for (const Profile::Point& point : profile.points) {
        if (point.score) {
            stretches.back().append({static_cast<double>(point.slice), *point.score});
        } else if (!stretches.back().isEmpty()) {
            stretches.emplace_back();
        }
    }
    for (const QList<QPointF>& stretch : stretches) {
        auto* line = new QLineSeries;
        add(line, stretch, QPen(palette.color(QPalette::PlaceholderText), 1));
        chart->legend()->markers(line).front()->setVisible(false);
    }

    const std::array shapes{QScatterSeries::MarkerShapeCircle, QScatterSeries::MarkerShapeTriangle,
                            QScatterSeries::MarkerShapeRectangle,
                            QScatterSeries::MarkerShapeRotatedRectangle};
    const std::array colours{palette.color(QPalette::Accent), QColor(0xe08214),
                             QColor(isDark(palette) ? 0xd98cc0 : 0xa8327f),
                             palette.color(QPalette::PlaceholderText)};
    std::size_t kind = 0;
    for (const Group& group : groupsOf(profile, shapes.size())) {
        auto* markers = new QScatterSeries;
        // A legend's labels are rich text.
        markers->setName(
            QFontMetrics(font).elidedText(group.answer, Qt::ElideRight, 110).toHtmlEscaped());
        markers->setMarkerShape(shapes.at(kind));
        markers->setMarkerSize(profile.points.size() > 80 ? 5 : 8);
        add(markers, group.points, QPen(colours.at(kind), 0));
        markers->setBrush(colours.at(kind++));
    }
    return chart;
}

} // namespace cebag::ui
