#include "ui/inspect/evidence_panel.h"

#include "core/inference/occlusion.h"
#include "core/stats/cebag.h"
#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/inspect/conversation.h"
#include "ui/viewer/image_panel.h"
#include "ui/viewer/image_view.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>

#include <cmath>

namespace cebag::ui {

namespace {

/// The hues of the image's gain, on a scale that is as fixed.
QColor colourOf(double fall) {
    constexpr double strongest = 2;
    QColor colour(fall > 0 ? 0x2f8fff : 0xff4fb0);
    colour.setAlphaF(
        static_cast<float>(0.6 * std::sqrt(std::min(1.0, std::abs(fall) / strongest))));
    return colour;
}

} // namespace

EvidencePanel::EvidencePanel(ModelService& service, const Conversation& conversation,
                             const AnswerPanel& answer, ImagePanel& image)
    : service_(&service),
      conversation_(&conversation),
      answer_(&answer),
      image_(&image),
      token_(new QComboBox),
      grid_(new QComboBox),
      map_(new QPushButton),
      byHand_(new QPushButton(tr("Hide by hand"))),
      words_(plainLabel()) {
    token_->setAccessibleName(tr("Evidence for"));
    token_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    grid_->setAccessibleName(tr("Regions"));
    grid_->setToolTip(tr("Each region takes about as long as a question on a new image"));
    for (const int side : {3, 4, 6, 8}) {
        grid_->addItem(QString("%1 × %1").arg(side), side);
    }
    grid_->setCurrentIndex(1);
    byHand_->setCheckable(true);
    byHand_->setToolTip(tr("Drag over the image to hide that part, and see the scores move"));
    words_->setAccessibleName(tr("What the evidence shows"));
    words_->setAlignment(Qt::AlignTop);
    words_->setMinimumHeight(3 * fontMetrics().lineSpacing());

    auto* row = new QHBoxLayout;
    row->addWidget(token_, 1);
    for (QWidget* widget : std::initializer_list<QWidget*>{grid_, map_, byHand_}) {
        row->addWidget(widget);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(row);
    layout->addWidget(words_);

    connect(token_, &QComboBox::activated, this, &EvidencePanel::showState);
    connect(grid_, &QComboBox::activated, this, [this] {
        mapped_.clear();
        stop();
    });
    connect(map_, &QPushButton::clicked, this, [this] {
        const bool wasBusy = request_.has_value();
        byHand_->setChecked(false);
        wasBusy ? stop() : mapNext();
    });
    connect(byHand_, &QPushButton::toggled, this, [this] {
        handRegion_.reset();
        handScored_.reset();
        stop();
    });
    connect(&image.view(), &ImageView::regionDrawn, this, &EvidencePanel::hideByHand);
    connect(&conversation, &Conversation::changed, this, &EvidencePanel::followCase);
    connect(&answer, &AnswerPanel::wordsChanged, this, &EvidencePanel::followCase);
    connect(&image, &ImagePanel::indexChanged, this, &EvidencePanel::followCase);
}

EvidencePanel::~EvidencePanel() {
    if (request_) {
        request_->request_stop();
    }
}

void EvidencePanel::showEvent(QShowEvent* /*event*/) {
    followCase();
}

void EvidencePanel::hideEvent(QHideEvent* /*event*/) {
    // Another page, or a window that is minimised, leaves the map to be finished.
    if (isHidden()) {
        stop();
    }
}

QString EvidencePanel::obstacle() const {
    const EntryPointer& entry = conversation_->current();
    if (!conversation_->hasAnswer() || answer_->questionIsTouched() || answer_->answerIsTouched()) {
        return tr("Ask first. Then see which parts of the image the answer rests on.");
    }
    if (entry->source.images.empty()) {
        return tr("This case has no image.");
    }
    const std::optional<ModelInfo>& model = service_->model();
    if (!model || model->label != entry->findings.model ||
        !entry->findings.settings.ends_with(
            settingsLine("", describe(conversation_->protocol())))) {
        return tr("This takes the model and protocol that gave the answer: %1; %2.")
            .arg(qString(entry->findings.model), qString(entry->findings.settings));
    }
    return {};
}

void EvidencePanel::followCase() {
    if (isHidden()) {
        return;
    }
    Subject now;
    if (obstacle().isEmpty()) {
        now.entry = conversation_->current();
        std::ranges::transform(now.entry->findings.shown()->tokens, std::back_inserter(now.tokens),
                               &AnswerToken::id);
        const Sources& images = now.entry->source.images;
        now.image = static_cast<std::size_t>(
            std::ranges::find_if(images,
                                 [this](const Source& image) {
                                     return image_->current() &&
                                            sameFrame(image, image_->current());
                                 }) -
            images.begin());
    }
    if (now != subject_ || token_->count() == 0) {
        subject_ = now;
        whole_.reset();
        mapped_.clear();
        handRegion_.reset();
        handScored_.reset();
        failure_.clear();
        cells_ =
            now.entry ? cellsOf(now.entry->findings.shown()->tokens, true) : QList<TokenCell>();
        token_->clear();
        token_->addItem(tr("The whole answer"));
        for (const TokenCell& cell : cells_) {
            token_->addItem(tr("Token %1: %2").arg(token_->count()).arg(cell.label));
        }
        stop();
    }
    showState();
}

void EvidencePanel::stop() {
    if (request_) {
        request_->request_stop();
        request_.reset();
    }
    showState();
}

void EvidencePanel::score(const std::optional<Region>& hidden,
                          const std::function<void(Evidence)>& onScored) {
    // Scored in the same way as the others, so that rounding does not pass for evidence.
    if (!whole_ && hidden) {
        score(std::nullopt, [=, this](Evidence whole) {
            whole_ = std::move(whole);
            score(hidden, onScored);
        });
        return;
    }
    const auto onDone = [=, this](const Result<Evidence>& scored) {
        request_.reset();
        if (scored.ok()) {
            onScored(scored.value());
        } else {
            failure_ = qString(conversation_->forTheScreen(scored.error()).what());
        }
        showState();
    };
    failure_.clear();
    request_ =
        service_->scoreHidden(conversation_->currentQuestion(), *subject_.entry->findings.shown(),
                              subject_.image, hidden, onDone);
    showState();
}

void EvidencePanel::mapNext() {
    const std::vector<Region> regions = gridOf(grid_->currentData().toInt());
    if (mapped_.size() < regions.size()) {
        score(regions[mapped_.size()], [this](Evidence scored) {
            mapped_.push_back(std::move(scored));
            mapNext();
        });
    }
}

void EvidencePanel::hideByHand(const Region& region) {
    handRegion_ = region;
    handScored_.reset();
    stop();
    score(region, [this](Evidence scored) { handScored_ = std::move(scored); });
}

double EvidencePanel::fallIn(const Evidence& hidden) const {
    const int cell = token_->currentIndex() - 1;
    const Evidence whole = whole_.value_or(hidden);
    return cell < 0 ? fallOf(whole, hidden)
                    : cellsOf(whole.tokens, true).at(cell).logp -
                          cellsOf(hidden.tokens, true).at(cell).logp;
}

QList<Mark> EvidencePanel::marks() const {
    if (isHidden()) {
        return {};
    }
    if (handRegion_) {
        return {{*handRegion_, QColor(90, 90, 90, 215), tr("Hidden"), true}};
    }
    QList<Mark> all;
    const std::vector<Region> regions = gridOf(grid_->currentData().toInt());
    for (std::size_t i = 0; i < mapped_.size(); ++i) {
        const double fall = fallIn(mapped_[i]);
        all.append({regions.at(i), colourOf(fall), formatNumber(fall, 2, true)});
    }
    return all;
}

QString EvidencePanel::effectOfHiding(const Evidence& whole, const Evidence& hidden) const {
    const int cell = token_->currentIndex() - 1;
    QString text =
        cell < 0
            ? tr("With that part hidden, the answer is %1.").arg(timesAsLikely(-fallIn(hidden)))
            : tr("With that part hidden, “%1” goes from %2 to %3.")
                  .arg(cells_.at(cell).label,
                       formatProbability(cellsOf(whole.tokens, true).at(cell).logp),
                       formatProbability(cellsOf(hidden.tokens, true).at(cell).logp));
    const Result<Cebag> before = cebagOf(whole);
    const Result<Cebag> after = cebagOf(hidden);
    if (before.ok() && after.ok()) {
        const auto move = [&](const QString& name, double Cebag::* term) {
            return QString("%1\u00a0%2\u00a0→\u00a0%3")
                .arg(name, formatNumber(before.value().*term, 2),
                     formatNumber(after.value().*term, 2));
        };
        text += '\n' + QStringList{move("CEBaG", &Cebag::score), move("σ", &Cebag::sigma),
                                   move("E", &Cebag::evidence), move("G", &Cebag::gain)}
                           .join(",  ");
    }
    return text;
}

QString EvidencePanel::caption() const {
    if (marks().isEmpty()) {
        return {};
    }
    if (handRegion_) {
        return whole_ && handScored_ ? effectOfHiding(*whole_, *handScored_) : QString();
    }
    const int cell = token_->currentIndex() - 1;
    return tr("How far the log-probability of %1 falls, in nats, when each region is hidden. Blue "
              "supports it; pink counts against it. It shows what the model used, not where a "
              "finding is.")
        .arg(cell < 0 ? tr("the answer") : u'“' + cells_.at(cell).label + u'”');
}

QString EvidencePanel::words() const {
    if (!subject_.entry || !failure_.isEmpty()) {
        return subject_.entry ? failure_ : obstacle();
    }
    if (request_) {
        const int side = grid_->currentData().toInt();
        return handRegion_ ? tr("The model is looking at the image without that part…")
                           : tr("Hiding region %1 of %2…").arg(mapped_.size() + 1).arg(side * side);
    }
    if (byHand_->isChecked() && !handScored_) {
        return tr("Drag over the image to hide a part of it.");
    }
    return caption().isEmpty() ? tr("Map hides each region in turn, and shows how far the answer's "
                                    "log-probability falls.")
                               : caption();
}

void EvidencePanel::showState() {
    const int side = grid_->currentData().toInt();
    const bool possible = subject_.entry != nullptr;
    map_->setText(request_ ? tr("Stop") : tr("Map"));
    map_->setEnabled(possible && (request_ || byHand_->isChecked() ||
                                  std::cmp_less(mapped_.size(), side * side)));
    for (QWidget* widget : std::initializer_list<QWidget*>{token_, grid_, byHand_}) {
        widget->setEnabled(possible);
    }
    words_->setText(words());
    image_->view().setDrawsRegions(possible && !isHidden() && byHand_->isChecked());
    image_->view().setMarks(marks());
}

} // namespace cebag::ui
