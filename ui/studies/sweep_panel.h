#pragma once

#include "ui/studies/sweep.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QSpinBox;

namespace cebag::ui {

class ProfileView;

/// Chooses a range of slices for a sweep, and plots its scores along the series.
class SweepPanel : public QWidget {
    Q_OBJECT

public:
    explicit SweepPanel(Sweep& sweep);

    /// `swept` says whether the sweep belongs to this series; if not, its plot is put away.
    void setSeries(int slices, bool swept);
    void setSlice(int slice);
    /// The chosen slices, counted from 0.
    std::vector<int> range() const;

Q_SIGNALS:
    void startWanted();
    void sliceWanted(int slice);

protected:
    void changeEvent(QEvent* event) override;

private:
    void showProgress();

    Sweep* sweep_;
    bool swept_ = false;
    QSpinBox* from_;
    QSpinBox* to_;
    QSpinBox* every_;
    QPushButton* go_;
    QLabel* status_;
    ProfileView* plot_;
};

} // namespace cebag::ui
