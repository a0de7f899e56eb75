#include "ui/studies/sweep_panel.h"

#include "ui/figures/convert.h"
#include "ui/viewer/display.h"
#include "ui/widgets/chart_view.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QMouseEvent>
#include <QPushButton>
#include <QSpinBox>

namespace cebag::ui {

/// The plot, with a line at the slice on show that a click or a drag moves.
class ProfileView : public ChartView {
public:
    explicit ProfileView(std::function<void(int)> onPick)
        : ChartView(SweepPanel::tr("CEBaG along the series")), onPick_(std::move(onPick)) {
        setFixedHeight(150);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        viewport()->setCursor(Qt::PointingHandCursor);
    }

    void setSlice(int slice) {
        slice_ = slice;
        viewport()->update();
    }

protected:
    void drawForeground(QPainter* painter, const QRectF& /*exposed*/) override {
        const QRectF area = chart()->plotArea();
        const double x = chart()->mapToPosition({slice_ + 1.0, 0}).x();
        if (x >= area.left() && x <= area.right()) {
            painter->setPen(QPen(palette().windowText(), 1, Qt::DashLine));
            painter->drawLine(QLineF(x, area.top(), x, area.bottom()));
        }
    }

    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

    void mouseMoveEvent(QMouseEvent* event) override {
        if (event->buttons().testFlag(Qt::LeftButton) &&
            chart()->plotArea().contains(event->position())) {
            onPick_(qRound(chart()->mapToValue(event->position()).x()) - 1);
        }
    }

private:
    std::function<void(int)> onPick_;
    int slice_ = 0;
};

SweepPanel::SweepPanel(Sweep& sweep)
    : sweep_(&sweep),
      from_(new QSpinBox),
      to_(new QSpinBox),
      every_(new QSpinBox),
      go_(new QPushButton),
      status_(new ElidedLabel),
      plot_(new ProfileView([this](int slice) { Q_EMIT sliceWanted(slice); })) {
    from_->setAccessibleName(tr("First slice"));
    to_->setAccessibleName(tr("Last slice"));
    every_->setAccessibleName(tr("Step"));
    status_->setAccessibleName(tr("Progress along the series"));
    status_->setForegroundRole(QPalette::PlaceholderText);

    auto* row = new QHBoxLayout;
    for (const auto& [word, box] : {std::pair(tr("Slices"), from_), std::pair(tr("to"), to_),
                                    std::pair(tr("in steps of"), every_)}) {
        row->addWidget(new QLabel(word));
        row->addWidget(box);
    }
    row->addStretch();
    row->addWidget(go_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(row);
    layout->addWidget(plot_);
    layout->addWidget(status_);

    connect(sweep_, &Sweep::progressed, this, &SweepPanel::showProgress);
    connect(go_, &QPushButton::clicked, this, [this] {
        if (sweep_->isRunning()) {
            sweep_->stop();
        } else {
            Q_EMIT startWanted();
        }
    });
    showProgress();
}

void SweepPanel::setSeries(int slices, bool swept) {
    if (to_->maximum() != slices || to_->minimum() != 1) {
        for (QSpinBox* box : {from_, to_, every_}) {
            box->setRange(1, std::max(1, slices));
            box->setValue(box == to_ ? slices : 1);
        }
    }
    swept_ = swept;
    showProgress();
}

void SweepPanel::setSlice(int slice) {
    plot_->setSlice(slice);
}

std::vector<int> SweepPanel::range() const {
    std::vector<int> slices;
    const auto [first, last] = std::minmax({from_->value(), to_->value()});
    for (int slice = first; slice <= last; slice += every_->value()) {
        slices.push_back(slice - 1);
    }
    return slices;
}

void SweepPanel::showProgress() {
    go_->setText(sweep_->isRunning() ? tr("Stop") : tr("Ask each"));
    const bool shown = swept_ && sweep_->size() > 0;
    plot_->setVisible(shown);
    if (!shown) {
        status_->setText(sweep_->isRunning() ? tr("Another series is being asked about.")
                                             : tr("Puts your question to each slice on its own."));
        return;
    }
    const Profile profile = sweep_->profile();
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.85);
    plot_->replaceChart(profileChart(profile, palette(), small));
    const std::optional<WindowSetting> window = sweep_->firstImage()->window;
    const auto unscored = std::ranges::count_if(
        profile.points, [](const Profile::Point& point) { return !point.score; });
    status_->setText(tr("%1 of %2 slices").arg(profile.points.size()).arg(sweep_->size()) +
                     (unscored > 0 ? tr(", %1 with no score").arg(unscored) : QString()) +
                     (window ? ", " + describe(*window) : QString()) + ": " +
                     qString(sweep_->question()));
}

void SweepPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        showProgress();
    }
    QWidget::changeEvent(event);
}

} // namespace cebag::ui
