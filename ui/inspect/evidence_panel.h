#pragma once

#include "ui/figures/token_cells.h"
#include "ui/inspect/case_entry.h"
#include "ui/viewer/marks.h"

#include <QWidget>

#include <functional>
#include <stop_token>

class QComboBox;
class QLabel;
class QPushButton;

namespace cebag::ui {

class AnswerPanel;
class Conversation;
class ImagePanel;
class ModelService;

/// Where in the image the answer's evidence lies: a map made by hiding each region in turn, and a
/// region that the user hides by hand. Both belong to the answer and the image on show.
class EvidencePanel : public QWidget {
    Q_OBJECT

public:
    EvidencePanel(ModelService& service, const Conversation& conversation,
                  const AnswerPanel& answer, ImagePanel& image);
    ~EvidencePanel() override;

    /// What is drawn over the image, and a sentence that explains it; both may be empty.
    QList<Mark> marks() const;
    QString caption() const;
    void stop();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// An answer on one of its images.
    struct Subject {
        EntryPointer entry;
        Ids tokens;
        std::size_t image = 0;

        bool operator==(const Subject&) const = default;
    };

    /// Why there can be no map now; empty if there can.
    QString obstacle() const;
    void followCase();
    void mapNext();
    void hideByHand(const Region& region);
    /// Scores the answer with nothing hidden first, if that has not been done.
    void score(const std::optional<Region>& hidden, const std::function<void(Evidence)>& onScored);
    double fallIn(const Evidence& hidden) const;
    QString effectOfHiding(const Evidence& whole, const Evidence& hidden) const;
    QString words() const;
    void showState();

    ModelService* service_;
    const Conversation* conversation_;
    const AnswerPanel* answer_;
    ImagePanel* image_;
    QComboBox* token_;
    QComboBox* grid_;
    QPushButton* map_;
    QPushButton* byHand_;
    QLabel* words_;

    Subject subject_;
    QList<TokenCell> cells_;
    std::optional<Evidence> whole_;
    std::vector<Evidence> mapped_; ///< For the grid's first regions.
    std::optional<Region> handRegion_;
    std::optional<Evidence> handScored_;
    std::optional<std::stop_source> request_;
    QString failure_;
};

} // namespace cebag::ui
